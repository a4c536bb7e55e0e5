#include "federation/view/derived_fetch.h"

#include <algorithm>
#include <deque>

#include "federation/distinct_sink.h"
#include "federation/sinks.h"
#include "rdf/row_set.h"
#include "sparql/traversal.h"

namespace weft::federation::view {
namespace {

using namespace sparql;
using rdf::Term;

const TriplePattern& triple_of(const Request& request) { return request.pattern->as<Bgp>()->triples.front(); }

std::vector<Slot> slots_of(const TriplePattern& pattern) {
  std::vector<Slot> slots = {pattern.subject, pattern.predicate, pattern.object};
  if (pattern.graph) slots.push_back(*pattern.graph);
  return slots;
}

/// Whether it has the same value whichever IRI its one variable has.
bool is_blind_to_iris(const ExprPtr& expr) {
  const auto* constant = expr->as<rdf::OwnedTerm>();
  const auto* call = expr->as<Call>();
  const bool reads_iri =
      expr->as<NamedCall>() != nullptr || (constant != nullptr && (*constant)->is_iri()) ||
      (call != nullptr && (call->function == Function::Str || call->function == Function::Iri ||
                           call->function == Function::Datatype || call->function == Function::StrDt));
  return !reads_iri && std::ranges::all_of(arguments(*expr), is_blind_to_iris);
}

ExprPtr is_among(const Variable& variable, const Terms& terms) {
  std::vector<ExprPtr> arguments = {make_expr(variable)};
  for (const Term term : terms) arguments.push_back(make_expr(rdf::OwnedTerm(term)));
  return make_call(Function::In, std::move(arguments));
}

ExprPtr on_held_object(const ExprPtr& expr) {
  return expr->as<Variable>() != nullptr ? make_expr(kQuadColumns[kObject]) : map_arguments(expr, on_held_object);
}

/// Keeps the wanted columns, and one with blank nodes under another name: a node that comes in two replies of an
/// endpoint has been counted twice, and the caller can tell that only from their labels.
void project(rdf::Batch& batch, std::vector<Variable> wanted, const Source& source) {
  for (size_t i = 0; i < batch.columns.size() && !source.traits().keeps_blank_labels; ++i) {
    if (std::ranges::count(wanted, batch.variables[i]) > 0 || std::ranges::none_of(batch.columns[i], &Term::is_blank))
      continue;
    batch.variables[i] = wanted.emplace_back("#blank" + std::to_string(i));
  }
  batch.keep_columns(wanted);
}

}  // namespace

DerivedFetch::DerivedFetch(const View& view, const Request& request, Source& source)
    : view_(view), request_(request), source_(source), pattern_(triple_of(request)) {
  if (const Variable* subject = pattern_.subject.variable(); subject != nullptr && request.distinct) {
    ignores_subject_ = std::ranges::count(slots_of(pattern_), pattern_.subject) == 1 &&
                       std::ranges::count(request.variables, *subject) == 0 &&
                       (!request.keys || request.keys->find(*subject) == nullptr);
  }
  for (const ExprPtr& filter : request.filters) {
    const Variable* object = pattern_.object.variable();
    if (object != nullptr && filter->variables == VariableSet{*object} && view.keeps_literals_of(pattern_) &&
        is_blind_to_iris(filter)) {
      filters_.push_back(on_held_object(filter));
    }
  }
  Way seen = way_of(pattern_);
  for (size_t i = 0; i < seen.choices.size() && request.keys && request.keys->rows > 0; ++i) {
    const Variable* variable = slot_at(pattern_, i).variable();
    const rdf::Column* keys = variable != nullptr ? request.keys->find(*variable) : nullptr;
    if (keys != nullptr) seen.choices[i] = TermTable::without_repeats(*keys);
  }
  for (const Way& way : view.premises(seen)) add_requests(way);
}

void DerivedFetch::add_requests(const Way& way) {
  TriplePattern open{Slot(kQuadColumns[kSubject]), Slot(kQuadColumns[kPredicate]), Slot(kQuadColumns[kObject]),
                     pattern_.graph};
  // One position that is left open goes as keys: a product of two could be large.
  std::shared_ptr<const rdf::Batch> keys;
  if (const Variable* graph = open.graph ? open.graph->variable() : nullptr) {
    const rdf::Column* names = request_.keys ? request_.keys->find(*graph) : nullptr;
    if (names != nullptr) keys = as_table(kQuadColumns[kGraph], TermTable::without_repeats(*names));
    open.graph = Slot(kQuadColumns[kGraph]);
  }
  std::optional<Position> keyed;
  for (const Position i : {kPredicate, kObject, kSubject})
    keyed = way.choices[i] && !is_spelled_out(way, i) ? i : keyed;
  if (keyed) keys = as_table(kQuadColumns[*keyed], *way.choices[*keyed]);
  // Keys are sent once and not for each alternative, but to a database, whose mapping rules most of those out.
  Way listed = way;
  std::vector<ExprPtr> filters = filters_;
  for (const Position i : {kPredicate, kObject}) {
    if (!keyed || !way.choices[i] || way.choices[i]->size() == 1 || source_.config().type == "sql") continue;
    if (i != keyed && is_spelled_out(way, i) && std::ranges::all_of(*way.choices[i], &Term::is_iri))
      filters.push_back(is_among(kQuadColumns[i], *way.choices[i]));
    listed.choices[i].reset();
  }
  if (keyed) listed.choices[*keyed].reset();
  const std::vector<TriplePattern> patterns = spell_out(listed, open);
  for (const TriplePattern& held : patterns) {
    VariableSet variables = held.variables();
    if (way.typed_end) variables = variables - VariableSet{kQuadColumns[way.is_inverse() ? kSubject : kObject]};
    if (ignores_subject_) variables = variables - VariableSet{kQuadColumns[kSubject]};
    Request& request =
        requests_.emplace_back(Request{.pattern = make_pattern(Bgp{{held}}),
                                       .variables = variables.list(),
                                       .keys = keys,
                                       .filters = filters,
                                       .distinct = way.typed_end || ignores_subject_,
                                       .expected_rows = request_.expected_rows / static_cast<double>(patterns.size())});
    std::erase_if(request.filters, [&](const ExprPtr& filter) { return !variables.includes(filter->variables); });
  }
}

rdf::Batch DerivedFetch::solutions(const rdf::Batch& matches, const TriplePattern& held) const {
  const std::vector<Slot> slots = slots_of(pattern_);
  std::array<size_t, 4> first_use{};
  for (size_t i = 0; i < slots.size(); ++i) first_use[i] = std::ranges::find(slots, slots[i]) - slots.begin();
  const std::vector<Slot> held_slots = slots_of(held);
  const rdf::Columns columns(matches, kQuadColumns);
  std::array<rdf::Column, 4> found;
  std::vector<Triple> seen;
  const Term any_subject = Term::iri("urn:weft:subject");
  for (size_t row = 0; row < matches.rows; ++row, seen.clear()) {
    const auto held_at = [&](size_t i) {
      return held_slots[i].term() != nullptr ? held_slots[i].term()->get() : columns.at(row, i);
    };
    view_.derive({ignores_subject_ ? any_subject : held_at(kSubject), held_at(kPredicate), held_at(kObject)}, seen);
    for (const Triple& triple : seen) {
      const std::array quad = {triple[kSubject], triple[kPredicate], triple[kObject],
                               pattern_.graph ? held_at(kGraph) : Term()};
      // An end that was not fetched is unbound.
      bool fits = triple[kSubject].is_bound() && triple[kObject].is_bound();
      for (size_t i = 0; i < slots.size(); ++i)
        fits = fits && quad[i] == (slots[i].term() != nullptr ? slots[i].term()->get() : quad[first_use[i]]);
      for (size_t i = 0; i < slots.size() && fits; ++i) found[i].push_back(quad[i]);
    }
  }
  rdf::Batch batch{.rows = found[kSubject].size(), .owners = matches.owners};
  batch.owners.insert(batch.owners.end(), {view_.vocabulary, view_.schema});
  for (const Slot& slot : held_slots) {
    if (slot.term() != nullptr) batch.owners.push_back(slot.term()->arena());
  }
  for (size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].variable() != nullptr) batch.set(*slots[i].variable(), std::move(found[i]));
  }
  return batch;
}

async::Task<> DerivedFetch::run(Sink& sink, Caller caller) const {
  std::optional<rdf::RowSet> keys;
  if (request_.keys) keys.emplace(request_.keys->variables).insert(*request_.keys);
  FunctionSink projecting([&](rdf::Batch batch) -> async::Task<> {
    project(batch, request_.variables, source_);
    if (batch.rows > 0) co_await sink.push(std::move(batch));
  });
  const Request all_variables{request_.pattern, request_.pattern->possible.list()};
  DistinctSink distinct(all_variables, projecting, caller);
  std::deque<FunctionSink> inlets;
  std::vector<Order> orders;
  for (const Request& held : requests_) {
    inlets.emplace_back([&, triple = &triple_of(held)](rdf::Batch matches) {
      rdf::Batch batch = solutions(matches, *triple);
      if (keys) batch.keep_rows(keys->select_present(batch));
      return request_.distinct ? projecting.push(std::move(batch)) : distinct.push(std::move(batch));
    });
    orders.push_back({held, &inlets.back()});
  }
  if (!orders.empty()) co_await source_.fetch_all(orders, caller);
  co_await distinct.finish();
}

}  // namespace weft::federation::view
