#include "weft/mediator.h"

#include <algorithm>

#include "mediator/explanation.h"
#include "mediator/export/running_export.h"
#include "mediator/running_query.h"
#include "mediator/terms.h"
#include "rdf/read/reader.h"
#include "sparql/parameters.h"
#include "sparql/parser.h"

namespace weft {
namespace {

using mediator::RunningQuery;

rdf::OwnedTerm owned(const Term& term) {
  rdf::Arena arena;
  return rdf::OwnedTerm(mediator::internal_term(term, arena));
}

sparql::Query parse(std::string_view text, const QueryOptions& options, const mediator::Engine& engine) {
  if (options.graphs) const federation::Grant checked(*options.graphs);
  sparql::Query query = sparql::parse_query(text, {options.file, options.base, engine.prefixes});
  query.pattern = engine.functions.mark_calls(query.pattern);
  if (options.default_graphs.empty() && options.named_graphs.empty()) return query;
  query.dataset = sparql::Dataset();
  for (const std::string& iri : options.default_graphs) query.dataset->default_graphs.push_back(owned(Term::iri(iri)));
  for (const std::string& iri : options.named_graphs) query.dataset->named_graphs.push_back(owned(Term::iri(iri)));
  return query;
}

sparql::OwnFunctions internal_functions(const std::map<std::string, Function>& functions) {
  sparql::OwnFunctions own;
  for (const auto& entry : functions) {
    own.by_iri[entry.first] = [function = entry.second](std::span<const rdf::Term> arguments, rdf::Arena& arena) {
      std::vector<Term> given(arguments.size());
      std::ranges::transform(arguments, given.begin(), mediator::public_term);
      const Term result = function(given);
      // The only blank nodes that it can know are its arguments.
      const auto same = std::ranges::find(given, result);
      return same != given.end() ? arguments[same - given.begin()] : mediator::internal_term(result, arena);
    };
  }
  return own;
}

async::Task<> try_source(federation::Source& source, const federation::Settings& settings, async::Context context,
                         SourceHealth& health) {
  health.name = source.name();
  health.type = source.config().type;
  health.address = source.address();
  federation::Traffic traffic;
  const federation::Caller caller{std::move(context), &settings, &traffic};
  try {
    co_await source.check(caller);
  } catch (const Error& error) {
    health.error = error.what();
    health.is_misconfigured = dynamic_cast<const InputError*>(&error) != nullptr;
  }
}

}  // namespace

Mediator::Mediator(const Catalog& catalog)
    : engine_(std::make_shared<mediator::Engine>(
          *catalog.content_,
          catalog.allows_any_service_ ? federation::OtherServices::Allow : federation::OtherServices::Refuse,
          internal_functions(catalog.functions_))) {}

Results Mediator::query(std::string_view sparql, const QueryOptions& options) const {
  return Results(
      std::make_unique<RunningQuery>(engine_, parse(sparql, options, *engine_), options, RunningQuery::Goal::Answer));
}

PreparedQuery Mediator::prepare(std::string_view sparql, const QueryOptions& options) const {
  PreparedQuery prepared;
  prepared.engine_ = engine_;
  prepared.query_ = std::make_shared<sparql::Query>(parse(sparql, options, *engine_));
  prepared.options_ = options;
  return prepared;
}

Results PreparedQuery::query(const Bindings& parameters) const {
  sparql::Parameters values;
  for (const auto& [variable, term] : parameters) {
    if (!term) throw InputError("the parameter ?" + variable + " has no value");
    values.emplace(variable, owned(term));
  }
  return Results(
      std::make_unique<RunningQuery>(engine_, with_parameters(*query_, values), options_, RunningQuery::Goal::Answer));
}

Results::Form PreparedQuery::form() const { return mediator::form_of(*query_); }

std::string Mediator::explain(std::string_view sparql, const ExplainOptions& how, const QueryOptions& options) const {
  RunningQuery query(engine_, parse(sparql, options, *engine_), options,
                     how.analyze ? RunningQuery::Goal::Answer : RunningQuery::Goal::PlanOnly);
  while (query.next()) {
  }
  if (how.warn) std::ranges::for_each(query.execution().warnings(), how.warn);
  if (how.miss) std::ranges::for_each(query.execution().missing_sources(), how.miss);
  return mediator::explanation(query.statistics(true), how);
}

Export Mediator::export_data(const ExportOptions& options) const {
  return Export(std::make_unique<mediator::RunningExport>(engine_, options));
}

void Mediator::check(std::string_view sparql, const QueryOptions& options) const { parse(sparql, options, *engine_); }

std::vector<SourceHealth> Mediator::check_sources(std::stop_token stop) const {
  const auto& sources = engine_->federation.sources();
  std::vector<SourceHealth> health(sources.size());
  const mediator::Scheduler::Lease runtime = engine_->scheduler.lease();
  const async::Context context{runtime.get(), std::move(stop)};
  async::wait(*runtime, async::for_each(context, sources.size(), sources.size(), [&](size_t i, async::Context lane) {
    return try_source(*sources[i], engine_->settings, std::move(lane), health[i]);
  }));
  return health;
}

Totals Mediator::totals() const { return engine_->totals.read(); }
Totals Mediator::reset_totals() const { return engine_->totals.reset(); }

std::string_view version() { return WEFT_VERSION; }

std::vector<std::string_view> rule_names() { return {planner::rule_names().begin(), planner::rule_names().end()}; }

std::string file_iri(const std::filesystem::path& file) { return rdf::file_url(file); }

}  // namespace weft
