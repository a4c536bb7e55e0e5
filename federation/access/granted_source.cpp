#include "federation/access/granted_source.h"

#include <algorithm>
#include <deque>

#include "async/signal.h"
#include "federation/access/merged_graphs.h"
#include "federation/distinct_sink.h"
#include "federation/endpoint/endpoint_source.h"
#include "federation/federation.h"
#include "federation/sinks.h"
#include "sparql/traversal.h"

namespace weft::federation {

using async::Task;
using namespace sparql;

namespace {

/// With more wildcards than this, a database is asked for all of a grant at once.
constexpr size_t kMostPieces = 16;
/// A longer list of graphs goes to a database as keys, which it cuts into blocks.
constexpr size_t kMostGraphsInFilter = 1000;

/// A failure that quotes no data, and so is not hidden.
struct UnclearDefaultGraph : SourceError {
  explicit UnclearDefaultGraph(const SourceError& error) : SourceError(error) {}
};

bool reads_default_graph(const PatternPtr& pattern) {
  return any_pattern(pattern, [](const Pattern& node) {
    const auto* bgp = node.as<Bgp>();
    return node.as<PathPattern>() != nullptr ||
           (bgp != nullptr && std::ranges::any_of(bgp->triples, [](const TriplePattern& t) { return !t.graph; }));
  });
}

/// For a pattern whose count would tell of other graphs.
Estimate guess_by_shape(const TriplePattern& triple) {
  if (triple.subject.term() != nullptr) return {.rows = 10};
  if (triple.object.term() != nullptr) return {.rows = 200};
  return {.rows = triple.predicate.term() != nullptr ? 10'000.0 : 100'000.0};
}

}  // namespace

/// What the query has found out about the source, which its parts share.
struct GrantedSource::Learnt {
  /// Whether the default graph holds the named ones.
  enum class Graphs { Unknown, Apart, Merged };

  Learnt(const Federation& federation, Source& source, const Grant& grant)
      : endpoint(&source), has_union(source.config().union_default_graph), may_read_default(grant.has_default_graph()) {
    std::optional<bool> merges = source.config().merges_graphs;
    if (!merges && !source.traits().is_endpoint) merges = false;
    std::string url = source.config().url;
    if (const auto listed = merges != false ? listed_default_graphs(url, grant) : std::nullopt) {
      may_read_default = listed->is_any_granted;
      url = listed->url;
      merges = false;
    }
    if (may_read_default) endpoint = &federation.without_union(source, url);
    const bool makes_no_difference = !may_read_default && (has_union || !grant.has_named_graphs());
    if (makes_no_difference) merges = false;
    if (merges) graphs = *merges ? Graphs::Merged : Graphs::Apart;
  }

  Source* endpoint;
  bool has_union;
  /// As `endpoint` gives it, if that keeps its graphs apart.
  bool may_read_default;
  std::atomic<Graphs> graphs = Graphs::Unknown;
  async::Semaphore finding_out{1};
  /// Until then, an endpoint does not know its engine, and claims to evaluate more than it may.
  std::atomic<bool> has_been_probed = false;
};

/// The rows of one request on their way from the source.
class GrantedSource::Delivery {
 public:
  Delivery(Translation translation, const Order& order, const Caller& caller, std::vector<Order>& orders)
      : parts_(std::move(translation.parts)), order_(order) {
    if (translation.may_repeat) distinct_.emplace(order.request, *order.sink, caller);
    for (Translation::Part& part : parts_) {
      inlets_.emplace_back([this, &part](rdf::Batch rows) { return pass_on(std::move(rows), part); });
      orders.push_back({std::move(part.request), &inlets_.back()});
    }
  }

  Task<> finish() {
    if (distinct_) co_await distinct_->finish();
  }

 private:
  Task<> pass_on(rdf::Batch rows, const Translation::Part& part) {
    for (const Variable& graph : part.graphs) {
      const rdf::Columns names(rows, {&graph, 1});
      rows.keep_rows(rdf::rows_where(rows.rows, [&](uint32_t row) { return part.grant->allows(names.at(row, 0)); }));
    }
    if (rows.rows == 0) co_return;
    if (distinct_) co_return co_await distinct_->push(std::move(rows));
    rows.keep_columns(order_.request.variables);
    co_await order_.sink->push(std::move(rows));
  }

  std::vector<Translation::Part> parts_;
  const Order& order_;
  std::deque<FunctionSink> inlets_;
  std::optional<DistinctSink> distinct_;
};

GrantedSource::GrantedSource(const Federation& federation, Source& source, const Grant& grant, Causes causes)
    : Source(source.config(), causes == Causes::Shown ? source.address() : source.name()),
      learnt_(std::make_shared<Learnt>(federation, source, grant)),
      source_(*learnt_->endpoint),
      grant_(grant),
      causes_(causes) {}

GrantedSource::GrantedSource(const GrantedSource& whole, Source& part)
    : Source(whole.config(), whole.address()),
      learnt_(whole.learnt_),
      source_(part),
      grant_(whole.grant_),
      causes_(whole.causes_) {}

GraphLimit GrantedSource::limit() const {
  const Learnt::Graphs graphs = learnt_->graphs;
  return {grant_,
          {.own_triples = learnt_->may_read_default && graphs != Learnt::Graphs::Merged,
           .named_graphs = grant_.has_named_graphs() && (learnt_->has_union || graphs != Learnt::Graphs::Apart)}};
}

Task<> GrantedSource::find_out_merging(Caller caller) {
  const async::Semaphore::Permit alone = co_await learnt_->finding_out.acquire(caller.context);
  if (learnt_->graphs != Learnt::Graphs::Unknown) co_return;
  const std::optional<bool> merges = co_await default_graph_merges_named(*learnt_->endpoint, grant_, caller);
  if (!merges) {
    throw UnclearDefaultGraph(
        failure("does not show whether its default graph merges its named graphs, which a user's 'graphs' depend on; "
                "set 'merges_graphs' on it to true or false"));
  }
  learnt_->graphs = *merges ? Learnt::Graphs::Merged : Learnt::Graphs::Apart;
}

template <class Cause>
Task<> GrantedSource::hiding(Task<> task) const {
  try {
    co_await task;
  } catch (const Cancelled&) {
    throw;
  } catch (const UnclearDefaultGraph&) {
    throw;
  } catch (const Cause& cause) {
    // The sinks that it pushes to may fail on behalf of another source.
    const auto* of_source = dynamic_cast<const SourceError*>(&cause);
    if (causes_ == Causes::Shown || (of_source != nullptr && of_source->source() != name())) throw;
    std::throw_with_nested(failure("failed; try again, or ask whoever runs weft for the cause"));
  }
}

Task<> GrantedSource::check(Caller caller) { return hiding<Error>(source_.check(caller)); }

Task<std::vector<Estimate>> GrantedSource::probe(std::vector<TriplePattern> patterns, Caller caller) {
  std::vector<Estimate> estimates(patterns.size());
  co_await hiding<Error>(probe_into(patterns, estimates, caller));
  co_return estimates;
}

Task<> GrantedSource::probe_into(const std::vector<TriplePattern>& patterns, std::vector<Estimate>& estimates,
                                 Caller caller) {
  if (reads_default_graph(make_pattern(Bgp{patterns}))) co_await find_out_merging(caller);
  std::vector<size_t> counted;
  std::vector<TriplePattern> asked;
  for (size_t i = 0; i < patterns.size(); ++i) {
    const std::vector<TriplePattern> readings = limit().readings(patterns[i]);
    if (!readings.empty()) estimates[i] = guess_by_shape(patterns[i]);
    if (readings.size() != 1 || !graph_variables(readings).empty()) continue;
    counted.push_back(i);
    asked.push_back(readings.front());
  }
  const std::vector<Estimate> found = co_await source_.probe(asked, caller);
  learnt_->has_been_probed = true;
  // Other kinds may estimate from all their data, and a file counts distinct values over all its graphs.
  const bool counts_matches = source_.traits().is_endpoint || config().type == "file";
  for (size_t i = 0; i < counted.size(); ++i) {
    if (found[i].rows > 0 && !counts_matches) continue;
    estimates[counted[i]] = {.rows = found[i].rows, .at_least = found[i].at_least};
  }
}

bool GrantedSource::evaluates(const PatternPtr& pattern) const {
  if (learnt_->graphs == Learnt::Graphs::Unknown && reads_default_graph(pattern)) return false;
  const GraphLimit limit = this->limit();
  const PatternPtr rewritten = limit.rewrite(pattern);
  if (!rewritten) return false;
  if (source_.evaluates(rewritten)) return true;
  const auto* filter = pattern->as<Bgp>() != nullptr ? rewritten->as<Filter>() : nullptr;
  return filter != nullptr && source_.evaluates(filter->input);
}

void GrantedSource::add_checked_parts(const Request& request, const std::vector<TriplePattern>& readings,
                                      Translation& translation) const {
  // A database makes a WHERE of one wildcard or one list, but not of a choice among them.
  std::vector<Grant> pieces;
  if (config().type == "sql" && graph_variables(readings).size() == 1) pieces = grant_.pieces();
  if (pieces.empty() || pieces.size() > kMostPieces) pieces = {grant_};
  for (Grant& piece : pieces) translation.parts.push_back(checked_here(request, readings, std::move(piece)));
}

GrantedSource::Translation::Part GrantedSource::checked_here(Request request,
                                                             const std::vector<TriplePattern>& readings,
                                                             Grant grant) const {
  const VariableSet graphs = graph_variables(readings);
  request.pattern = make_pattern(Bgp{readings});
  request.variables = (VariableSet(request.variables) | graphs).list();
  request.limit.reset();
  // An engine with its own idea of expressions is sent only tests of a bare variable, to which STR is then added.
  const Profile* profile = learnt_->endpoint->engine();
  const bool is_standard = profile == nullptr || profile->standard_expressions;
  const std::vector<rdf::OwnedTerm> listed = grant.listed_graphs();
  const bool fits_filter = listed.empty() || (config().type == "sql" && listed.size() <= kMostGraphsInFilter);
  for (const Variable& graph : graphs) {
    if (request.keys || fits_filter) {
      request.filters.push_back(
          grant.condition(graph, is_standard ? Grant::Spelling::Standard : Grant::Spelling::WithoutStr));
      continue;
    }
    rdf::Batch keys{listed.size(), {graph}, {{}}};
    for (const rdf::OwnedTerm& name : listed) keys.columns[0].push_back(name.get());
    request.keys = std::make_shared<rdf::Batch>(rdf::detached(std::move(keys)));
  }
  return {std::move(request), graphs, std::move(grant)};
}

GrantedSource::Translation GrantedSource::translate(const Request& request) const {
  const GraphLimit limit = this->limit();
  const auto* bgp = request.pattern->as<Bgp>();
  Request sent = request;
  sent.pattern = limit.rewrite(request.pattern);
  if (bgp != nullptr && !sent.pattern) return {};
  if (sent.pattern && (sent.pattern->as<Bgp>() != nullptr || source_.evaluates(sent.pattern))) return {{{sent}}};

  if (const auto* filter = bgp != nullptr ? sent.pattern->as<Filter>() : nullptr) {
    Translation translation;
    add_checked_parts(request, filter->input->as<Bgp>()->triples, translation);
    return translation;
  }
  if (bgp == nullptr || bgp->triples.size() != 1) throw failure("changed while the query ran; run it again");
  Translation translation{.may_repeat = !request.distinct};
  if (translation.may_repeat) sent.variables = request.pattern->certain.list();
  sent.counts = false;
  for (const TriplePattern& reading : limit.readings(bgp->triples.front())) {
    add_checked_parts(sent, {reading}, translation);
  }
  return translation;
}

Task<> GrantedSource::fetch(const Request& request, Sink& sink, Caller caller) {
  const Order order{request, &sink};
  co_await fetch_all(std::span(&order, 1), caller);
}

Task<> GrantedSource::fetch_all(std::span<const Order> orders, Caller caller) {
  return hiding<SourceError>(deliver(orders, std::move(caller)));
}

Task<> GrantedSource::deliver(std::span<const Order> orders, Caller caller) {
  if (!learnt_->has_been_probed) co_await probe({}, caller);
  std::deque<Delivery> deliveries;
  std::vector<Order> sent;
  for (const Order& order : orders) {
    if (reads_default_graph(order.request.pattern)) co_await find_out_merging(caller);
    deliveries.emplace_back(translate(order.request), order, caller, sent);
  }
  if (!sent.empty()) co_await source_.fetch_all(sent, caller);
  for (Delivery& delivery : deliveries) co_await delivery.finish();
}

std::string GrantedSource::describe(const Request& request) const {
  std::string text;
  for (const Translation::Part& part : translate(request).parts) text += source_.describe(part.request) + "\n";
  return text;
}

}  // namespace weft::federation
