// Builds summaries, by SPARQL inside a SERVICE. A standard endpoint does the work itself; any other source is read
// once.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "federation/endpoint/profile.h"
#include "federation/summary/iri_range.h"
#include "federation/summary/summarizer.h"
#include "federation/summary/summary_file.h"
#include "mediator/plan_loop.h"
#include "sparql/parser.h"
#include "weft/mediator.h"

namespace weft {
namespace {

using async::Task;
using federation::common_prefix;
using federation::may_be_true;
using federation::Source;
using federation::Summary;

constexpr size_t kSourcesAtOnce = 8;

constexpr std::string_view kCounts =
    "SELECT ?p (COUNT(*) AS ?n) (COUNT(DISTINCT ?s) AS ?subjects) (COUNT(DISTINCT ?o) AS ?objects) { ?s ?p ?o } GROUP "
    "BY ?p";
constexpr std::string_view kKinds =
    "SELECT DISTINCT ?p (isBlank(?s) AS ?blankSubject) (isBlank(?o) AS ?blankObject) (isLiteral(?o) AS ?literal) { ?s "
    "?p ?o }";
// What the first and the last IRI of a host have in common, all those between them have too.
constexpr std::string_view kRanges =
    "SELECT ?p ?host (MIN(STR(?{0})) AS ?first) (MAX(STR(?{0})) AS ?last) "
    "{{ ?s ?p ?o FILTER(isIRI(?{0})) BIND(STRBEFORE(STRAFTER(STR(?{0}), '//'), '/') AS ?host) }} GROUP BY ?p ?host";

double number(rdf::Term term) {
  const rdf::LexicalForm form(term);
  double value = 1;
  std::from_chars(form.view().data(), form.view().data() + form.view().size(), value);
  return value;
}

class Analyzer {
 public:
  Analyzer(mediator::Engine& engine, Source& source) : engine_(engine), source_(source) {}

  Task<Summary> summarize(async::Context context) {
    summary_.time = std::chrono::system_clock::now();
    federation::CollectingSink nothing;
    if (source_.traits().is_endpoint) co_await run("SELECT * { ?s ?p ?o } LIMIT 1", nothing, context);
    const federation::Profile* profile = source_.engine();
    if (profile != nullptr) summary_.engine = profile->name;
    if (profile != nullptr && profile->standard_expressions && source_.wrapped() == nullptr) {
      co_await ask_for_figures(*profile, context);
    } else {
      federation::Summarizer summarizer;
      co_await run("SELECT * { ?s ?p ?o }", summarizer, context);
      summarizer.finish(summary_);
    }
    co_return std::move(summary_);
  }

 private:
  using Row = std::array<rdf::Term, 4>;

  Task<> ask_for_figures(const federation::Profile& profile, async::Context context) {
    co_await for_each_row(std::string(kCounts), context, [](Summary::Predicate& predicate, const Row& row) {
      predicate.counts = {number(row[1]), number(row[2]), number(row[3])};
    });
    co_await for_each_row(std::string(kKinds), context, [](Summary::Predicate& predicate, const Row& row) {
      predicate.subjects.has_blank_nodes |= may_be_true(row[1]);
      predicate.objects.has_blank_nodes |= may_be_true(row[2]);
      predicate.objects.has_literals |= may_be_true(row[3]);
    });
    const auto prefix_of = [&](const Row& row) {
      return profile.orders_by_code_point ? common_prefix(row[2].text(), row[3].text()) : "";
    };
    co_await for_each_row(fmt::format(kRanges, "s"), context, [&](Summary::Predicate& predicate, const Row& row) {
      predicate.subjects.add_prefix(prefix_of(row));
    });
    co_await for_each_row(fmt::format(kRanges, "o"), context, [&](Summary::Predicate& predicate, const Row& row) {
      predicate.objects.add_prefix(prefix_of(row));
    });
  }

  /// Returns the variables that it selects.
  Task<std::vector<rdf::Variable>> run(std::string select, federation::Sink& sink, async::Context context) {
    sparql::Query query = sparql::parse_query(select);
    const sparql::Slot address(rdf::OwnedTerm::iri("urn:source:" + source_.name()));
    query.pattern = sparql::make_pattern(sparql::Service{address, query.pattern});
    execops::Execution execution(engine_.settings, sparql::Environment::for_query(""), engine_.memory);
    mediator::PlanLoop solutions(engine_, execution, query);
    const execops::Run whole{.context = std::move(context)};
    co_await solutions.run(whole, sink);
    if (!execution.missing_sources().empty()) throw SourceError(source_.name(), execution.warnings().front());
    co_return query.variables;
  }

  Task<> for_each_row(std::string select, async::Context context,
                      std::function<void(Summary::Predicate&, const Row&)> visit) {
    federation::CollectingSink sink;
    const std::vector<rdf::Variable> variables = co_await run(std::move(select), sink, std::move(context));
    const rdf::Batch rows = sink.take();
    const rdf::Columns columns(rows, variables);
    for (size_t i = 0; i < rows.rows; ++i) {
      const Row row = {columns.at(i, 0), columns.at(i, 1), columns.at(i, 2), columns.at(i, 3)};
      // Some engines give one empty group for no data.
      if (row[0].is_bound()) visit(summary_.predicates[std::string(row[0].text())], row);
    }
  }

  mediator::Engine& engine_;
  Source& source_;
  Summary summary_;
};

Task<Analysis> analyze_source(mediator::Engine& engine, Source& source, async::Context context) {
  Analysis analysis{.name = source.name(), .is_trusted = source.config().tolerated_age.count() > 0};
  try {
    Analyzer analyzer(engine, source);
    Summary built = co_await analyzer.summarize(context);
    const auto summary = std::make_shared<const Summary>(std::move(built));
    engine.source_memory.remember(source, summary);
    analysis.predicates = summary->predicates.size();
    for (const auto& entry : summary->predicates) analysis.triples += static_cast<uint64_t>(entry.second.counts.rows);
    analysis.summary_bytes = save_summary(*summary, source.config());
  } catch (const Error& error) {
    analysis.error = error.what();
  }
  co_return analysis;
}

}  // namespace

void Mediator::analyze(const std::function<void(const Analysis&, size_t, size_t)>& report) const {
  engine_->federation.forget_replies();
  const std::vector<Source*>& members = engine_->federation.members();
  std::mutex mutex;
  size_t done = 0;
  const async::IndexedTask analyze_member = [&](size_t i, async::Context lane) -> Task<> {
    const Analysis analysis = co_await analyze_source(*engine_, *members[i], lane);
    const std::scoped_lock lock(mutex);
    report(analysis, ++done, members.size());
  };
  async::wait(engine_->runtime, async::for_each({&engine_->runtime}, members.size(), kSourcesAtOnce, analyze_member));
}

}  // namespace weft
