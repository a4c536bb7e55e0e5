#include "execops/key_rounds.h"
#include "execops/operators.h"
#include "execops/spilled_closure.h"

namespace weft::execops {
namespace {

using federation::Reach;

const Variable kNode = "#node";
// Its last edge, its place among the origins, and what the workers note of it as they walk.
constexpr size_t kBytesPerNode = 48;

/// The steps that have been fetched, between numbered nodes. One term in two graphs is two nodes.
class Edges {
 public:
  Edges(const Reach& reach, const Execution& execution, Workspace& workspace)
      : reach_(reach),
        execution_(execution),
        workspace_(workspace),
        nodes_({kNode, reach.graph}),
        reservation_(workspace.memory()) {}

  /// Many threads may call it at once.
  void add(const Batch& steps) {
    if (steps.rows == 0) return;
    std::unique_lock lock(mutex_);
    if (spilled_) {
      lock.unlock();
      return spilled_->add(steps);
    }
    const std::vector<uint32_t> from = nodes_.insert(ends(steps, reach_.from));
    const std::vector<uint32_t> to = nodes_.insert(ends(steps, reach_.to));
    last_edge_.resize(nodes_.size(), kNone);
    for (size_t i = 0; i < steps.rows; ++i) {
      edges_.push_back({to[i], std::exchange(last_edge_[from[i]], static_cast<uint32_t>(edges_.size()))});
    }
    reservation_.resize(nodes_.bytes() + edges_.size() * sizeof(Edge) + nodes_.size() * kBytesPerNode);
    if (reservation_.should_spill()) spill();
  }

  /// Null while the steps fit in memory. Otherwise it has them all.
  SpilledClosure* spilled() { return spilled_ ? &*spilled_ : nullptr; }

  const Batch& nodes() const { return nodes_.rows(); }

  template <class Visit>
  void for_each_successor(uint32_t node, const Visit& visit) const {
    for (uint32_t edge = last_edge_[node]; edge != kNone; edge = edges_[edge].previous) visit(edges_[edge].to);
  }

  /// Takes the lists.
  Batch take_pairs(rdf::Selection& froms, rdf::Selection& tos) const {
    Batch pairs = nodes().take(std::exchange(froms, {}));
    pairs.variables[0] = reach_.from;
    if (reach_.graph.empty()) pairs.keep_columns({&reach_.from, 1});
    pairs.set(reach_.to, nodes().take(std::exchange(tos, {})).columns[0]);
    return pairs;
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  struct Edge {
    uint32_t to, previous;
  };

  Batch ends(const Batch& steps, const Variable& end) const {
    Batch nodes{steps.rows, {kNode}, {*steps.find(end)}};
    if (const rdf::Column* graphs = steps.find(reach_.graph)) nodes.set(reach_.graph, *graphs);
    return nodes;
  }

  void spill() {
    spilled_.emplace(reach_, execution_, workspace_);
    rdf::Selection froms;
    rdf::Selection tos;
    for (uint32_t node = 0; node < nodes_.size(); ++node) {
      for_each_successor(node, [&](uint32_t next) {
        froms.push_back(node);
        tos.push_back(next);
        if (tos.size() == execution_.settings().batch_rows) spilled_->add(take_pairs(froms, tos));
      });
    }
    spilled_->add(take_pairs(froms, tos));
    nodes_ = rdf::RowSet({});
    edges_ = std::vector<Edge>();
    last_edge_ = std::vector<uint32_t>();
    reservation_.resize(0);
  }

  const Reach& reach_;
  const Execution& execution_;
  Workspace& workspace_;
  std::optional<SpilledClosure> spilled_;
  std::mutex mutex_;
  rdf::RowSet nodes_;
  std::vector<Edge> edges_;
  std::vector<uint32_t> last_edge_;
  Reservation reservation_;
};

class Closure final : public Operator {
 public:
  Closure(Execution& execution, OperatorPtr step, Reach reach)
      : Operator(execution), step_(std::move(step)), reach_(std::move(reach)) {}

 private:
  Task<> produce(Run run, Sink& sink) override {
    const std::optional<Batch> starts = starts_of(run);
    Edges edges(reach_, execution(), workspace());
    co_await explore(starts, edges, run);
    if (edges.spilled() != nullptr)
      co_return co_await edges.spilled()->walk(starts ? &*starts : nullptr, sink, run.context);

    rdf::Selection origins = rdf::all_rows(edges.nodes().rows);
    if (starts) {
      rdf::RowSet wanted({reach_.from});
      wanted.insert(*starts);
      const Batch nodes{origins.size(), {reach_.from}, {edges.nodes().columns[0]}};
      origins = wanted.select_present(nodes);
    }
    std::atomic<size_t> next = 0;
    const size_t lanes = std::min(run.threads(), origins.size());
    co_await async::for_each(run.context, lanes, lanes,
                             [&](size_t, const async::Context&) { return walk(edges, origins, next, sink); });
  }

  std::optional<Batch> starts_of(const Run& run) const {
    if (reach_.start->is_bound()) return Batch{1, {reach_.from}, {{reach_.start.get()}}};
    if (!run.keys || reach_.start_key.empty()) return std::nullopt;
    return Batch{run.keys->rows, {reach_.from}, {*run.keys->find(reach_.start_key)}};
  }

  /// Fetches at least the steps that can be reached from the starts.
  Task<> explore(const std::optional<Batch>& starts, Edges& edges, Run run) {
    KeyRounds rounds(reach_.frontier);
    FunctionSink add([&](Batch steps) -> Task<> {
      rounds.keep_requested(steps);
      edges.add(steps);
      co_return;
    });
    // An unbound key asks for the whole.
    Batch frontier = starts.value_or(Batch{.rows = 1});
    for (size_t known = 0;;) {
      const std::shared_ptr<const Batch> keys = rounds.next_keys({&frontier, 1});
      if (keys && keys->rows == 0) co_return;
      co_await step_->run(run.with_keys(keys), add);
      if (!keys || reach_.single_step) co_return;
      if (edges.spilled() != nullptr) {
        frontier = {.rows = 1};
        continue;
      }
      frontier = edges.nodes().slice(known, edges.nodes().rows);
      frontier.variables[0] = reach_.from;
      known = edges.nodes().rows;
    }
  }

  Task<> walk(const Edges& edges, const rdf::Selection& origins, std::atomic<size_t>& next, Sink& sink) const {
    std::vector<size_t> reached_from(edges.nodes().rows, SIZE_MAX);
    rdf::Selection froms;
    rdf::Selection tos;
    for (size_t i = next++; i < origins.size(); i = next++) {
      if (reach_.skips_start) reached_from[origins[i]] = i;
      const auto reach = [&](uint32_t node) {
        if (std::exchange(reached_from[node], i) != i) tos.push_back(node);
      };
      edges.for_each_successor(origins[i], reach);
      for (size_t at = froms.size(); at < tos.size() && !reach_.single_step; ++at)
        edges.for_each_successor(tos[at], reach);
      froms.resize(tos.size(), origins[i]);
      if (tos.size() >= settings().batch_rows) co_await sink.push(edges.take_pairs(froms, tos));
    }
    co_await sink.push(edges.take_pairs(froms, tos));
  }

  OperatorPtr step_;
  Reach reach_;
};

}  // namespace

OperatorPtr make_closure(Execution& execution, OperatorPtr step, Reach reach) {
  return std::make_shared<Closure>(execution, std::move(step), std::move(reach));
}

}  // namespace weft::execops
