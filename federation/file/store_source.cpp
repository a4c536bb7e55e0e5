#include "federation/file/store_source.h"

#include <algorithm>

#include "federation/file/id_pattern.h"
#include "federation/file/join_cursor.h"

namespace weft::federation {
namespace {

constexpr double kWorkPerShare = 32768;
/// More shares than lanes, for some turn out larger than others.
constexpr size_t kSharesPerLane = 8;

/// One call of `fetch`.
struct Evaluation {
  std::shared_ptr<const QuadStore> store;
  const Request& request;
  JoinPlan plan;
  Sink& sink;
  size_t batch_rows;

  size_t count_shares(size_t lanes) const {
    // One cursor stops sooner, and repeats fewer rows.
    if (lanes == 1 || request.limit || (request.distinct && request.variables.size() <= 1)) return 1;
    const auto most = static_cast<double>(lanes * kSharesPerLane);
    return static_cast<size_t>(std::max(1.0, std::min(most, plan.work / kWorkPerShare)));
  }

  async::Task<> push_share(JoinCursor::Share share, async::Context context) const {
    JoinCursor cursor(store->dictionary, plan, request, share);
    // Under `distinct` some rows may still be equal, so only the sink knows when there are enough.
    uint64_t wanted = request.limit && !request.distinct ? *request.limit : UINT64_MAX;
    const size_t full = std::clamp<uint64_t>(request.limit.value_or(batch_rows), 1, batch_rows);
    while (wanted > 0 && !cursor.done()) {
      rdf::Batch batch = rdf::Batch::with_variables(request.variables);
      const size_t rows = std::min<uint64_t>(full, wanted);
      for (rdf::Column& column : batch.columns) column.reserve(plan.work >= static_cast<double>(rows) ? rows : 0);
      while (batch.rows < rows && !cursor.done()) {
        context.throw_if_stopped();
        cursor.fill(batch, rows);
      }
      if (batch.rows == 0) break;
      wanted -= batch.rows;
      batch.owners.push_back(store);
      co_await sink.push(std::move(batch));
    }
  }
};

std::string spell(const sparql::Slot& slot) {
  return slot.variable() != nullptr ? "?" + *slot.variable() : rdf::to_ntriples(slot.term()->get());
}

}  // namespace

async::Task<> StoreSource::check(Caller caller) { co_await snapshot(Freshness::Current, caller); }

async::Task<std::vector<Estimate>> StoreSource::probe(std::vector<sparql::TriplePattern> patterns, Caller caller) {
  const Snapshot store = co_await snapshot(Freshness::Current, caller);
  std::vector<Estimate> estimates;
  estimates.reserve(patterns.size());
  for (const sparql::TriplePattern& pattern : patterns) {
    const IdPattern ids(*store, pattern);
    Estimate& estimate = estimates.emplace_back(ids.estimate());
    if (caller.wants_values && estimate.rows > 0)
      estimate.values = ids.table().values(ids.constants()[kPredicate], store->dictionary);
  }
  co_return estimates;
}

bool StoreSource::evaluates(const sparql::PatternPtr& pattern) const { return pattern->as<sparql::Bgp>() != nullptr; }

async::Task<> StoreSource::fetch(const Request& request, Sink& sink, Caller caller) {
  const Snapshot store = co_await snapshot(Freshness::LastSeen, caller);
  const Evaluation evaluation{store, request, plan_join(*store, request), sink, caller.settings->batch_rows};
  const size_t lanes = caller.context.runtime->workers().threads();
  const size_t shares = evaluation.count_shares(lanes);
  const async::IndexedTask push_share = [&](size_t index, async::Context lane) {
    return evaluation.push_share({index, shares}, std::move(lane));
  };
  co_await async::for_each(caller.context, shares, lanes, push_share);
}

std::string StoreSource::describe(const Request& request) const {
  std::string text;
  for (const sparql::TriplePattern& triple : std::get<sparql::Bgp>(request.pattern->op).triples) {
    const std::string spelled = spell(triple.subject) + " " + spell(triple.predicate) + " " + spell(triple.object);
    if (!text.empty()) text += '\n';
    text += triple.graph ? "GRAPH " + spell(*triple.graph) + " { " + spelled + " }" : spelled + " .";
  }
  return text;
}

}  // namespace weft::federation
