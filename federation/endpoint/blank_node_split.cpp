#include "federation/endpoint/blank_node_split.h"

#include <algorithm>
#include <set>

#include "async/signal.h"
#include "federation/endpoint/select.h"
#include "federation/file/memory_source.h"
#include "federation/sinks.h"

namespace weft::federation {

using async::Task;
using namespace sparql;

class BlankNodeSplit::Part : public Source {
 public:
  explicit Part(Source& endpoint) : Source(endpoint.config(), endpoint.address()), endpoint_(endpoint) {}

  Task<> check(Caller caller) override { return endpoint_.check(caller); }
  Task<std::vector<Estimate>> probe(std::vector<TriplePattern> patterns, Caller caller) override {
    return endpoint_.probe(std::move(patterns), caller);
  }
  bool evaluates(const PatternPtr& /*pattern*/) const override { return false; }

 protected:
  Source& endpoint() const { return endpoint_; }

 private:
  Source& endpoint_;
};

class BlankNodeSplit::GroundPart final : public Part {
 public:
  using Part::Part;

  Task<> fetch(const Request& request, Sink& sink, Caller caller) override {
    FunctionSink ground([&](rdf::Batch batch) -> Task<> {
      batch.keep_rows(rdf::rows_where(batch.rows, [&](uint32_t row) {
        return std::ranges::none_of(batch.columns, [&](const rdf::Column& column) { return column[row].is_blank(); });
      }));
      batch.keep_columns(request.variables);
      if (batch.rows > 0) co_await sink.push(std::move(batch));
    });
    const Request whole = with_all_variables(request);
    co_await endpoint().fetch(whole, ground, caller);
  }

  std::string describe(const Request& request) const override {
    return endpoint().describe(with_all_variables(request));
  }
  Traits traits() const override { return {.row_cost = endpoint().traits().row_cost}; }

 private:
  static Request with_all_variables(const Request& request) {
    return {request.pattern, request.pattern->possible.list(), request.keys, request.filters};
  }
};

class BlankNodeSplit::BlankPart final : public Part {
 public:
  using Part::Part;

  bool cover(const TriplePattern& triple) {
    const Shape shape = {iri_in(triple.subject), iri_in(triple.predicate), iri_in(triple.object),
                         triple.graph ? iri_in(*triple.graph) : kDefaultGraph};
    const std::scoped_lock lock(mutex_);
    return !shapes_.insert(shape).second || !is_fetched_;
  }

  void forget_reply() {
    is_fetched_ = false;
    store_.reset();
  }

  Task<> fetch(const Request& request, Sink& sink, Caller caller) override {
    {
      const async::Semaphore::Permit alone = co_await loading_.acquire(caller.context);
      if (!store_) store_ = co_await load(caller);
    }
    co_await store_->fetch(request, sink, caller);
  }

  std::string describe(const Request& /*request*/) const override {
    return "its triples with blank nodes, which one request fetches for the whole query";
  }

 private:
  /// The IRIs of subject, predicate, object and graph; empty where anything may stand.
  using Shape = std::array<std::string, 4>;
  static constexpr const char* kDefaultGraph = " ";
  static inline const std::array<Variable, 4> kColumns = {"s", "p", "o", "g"};
  static inline const Variable kShape = "shape";

  static std::string iri_in(const Slot& slot) {
    return slot.term() != nullptr && (*slot.term())->is_iri() ? std::string((*slot.term())->text()) : "";
  }

  std::vector<PatternPtr> branches_for(const Shape& shape) const {
    std::array<Slot, 4> slots;
    std::vector<ExprPtr> tests;
    for (size_t i = 0; i < slots.size(); ++i) {
      slots[i] = shape[i].empty() ? Slot(kColumns[i]) : Slot(rdf::OwnedTerm::iri(shape[i]));
      if (shape[i].empty() && i != 1) tests.push_back(make_call(Function::IsBlank, {make_expr(kColumns[i])}));
    }
    std::vector<std::optional<Slot>> graphs = {slots[3]};
    if (shape[3] == kDefaultGraph) graphs = {std::nullopt};
    if (shape[3] == kDefaultGraph && config().union_default_graph) graphs.emplace_back(Slot("any"));
    std::vector<PatternPtr> branches;
    for (const std::optional<Slot>& graph : graphs) {
      if (tests.empty()) break;
      branches.push_back(
          make_pattern(Filter{make_pattern(Bgp{{{slots[0], slots[1], slots[2], graph}}}), disjunction(tests)}));
    }
    return branches;
  }

  std::vector<Shape> settle_shapes() {
    const std::scoped_lock lock(mutex_);
    is_fetched_ = true;
    return {shapes_.begin(), shapes_.end()};
  }

  Task<std::unique_ptr<Source>> load(Caller caller) {
    const std::vector<Shape> shapes = settle_shapes();
    Union all;
    for (size_t i = 0; i < shapes.size(); ++i) {
      for (const PatternPtr& branch : branches_for(shapes[i]))
        all.operands.push_back(tagged(branch, kShape, static_cast<int64_t>(i)));
    }
    CollectingSink reply;
    if (!all.operands.empty()) {
      Request request{.variables = {kColumns[0], kColumns[1], kColumns[2], kColumns[3], kShape}};
      request.pattern = union_of(std::move(all.operands));
      co_await endpoint().fetch(request, reply, caller);
    }
    SourceConfig plain = config();
    plain.union_default_graph = false;
    co_return make_memory_source(std::move(plain), as_quads(reply.take(), shapes));
  }

  std::vector<rdf::Batch> as_quads(rdf::Batch rows, const std::vector<Shape>& shapes) const {
    if (rows.rows == 0) return {};
    rdf::Arena& arena = rows.new_arena();
    for (size_t row = 0; row < rows.rows; ++row) {
      const auto number = static_cast<size_t>(whole_number(rows.columns.back()[row]).value_or(-1));
      if (number >= shapes.size()) throw failure("sent a row that answers no part of the request");
      for (size_t i = 0; i < kColumns.size(); ++i) {
        const std::string& iri = shapes[number][i];
        if (!iri.empty() && iri != kDefaultGraph) rows.columns[i][row] = arena.iri(iri);
        if (i < 3 && !rows.columns[i][row].is_bound()) throw failure("sent a triple that lacks a term");
      }
    }
    rows.keep_columns(kColumns);
    return {std::move(rows)};
  }

  std::mutex mutex_;
  std::set<Shape> shapes_;
  bool is_fetched_ = false;
  async::Semaphore loading_{1};
  std::unique_ptr<Source> store_;
};

BlankNodeSplit::BlankNodeSplit(Source& endpoint)
    : ground_(std::make_unique<GroundPart>(endpoint)), blank_(std::make_unique<BlankPart>(endpoint)) {}
BlankNodeSplit::~BlankNodeSplit() = default;

Source& BlankNodeSplit::without_blank_nodes() { return *ground_; }
Source& BlankNodeSplit::with_blank_nodes() { return *blank_; }
bool BlankNodeSplit::cover(const TriplePattern& triple) { return blank_->cover(triple); }
void BlankNodeSplit::forget_reply() { blank_->forget_reply(); }

}  // namespace weft::federation
