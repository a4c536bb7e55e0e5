#include "federation/endpoint/fan.h"

#include <algorithm>

#include "sparql/printer.h"

namespace weft::federation {

using namespace sparql;

namespace {

// With more keys than this, an arm's filter spares more rows than sharing the keys saves.
constexpr size_t kFewKeys = 400;
constexpr double kRowsDearToScan = 10'000;
const Variable kSubject = "#subject";
const Variable kPredicate = "#predicate";
const Variable kObject = "#object";

const TriplePattern& triple_of(const Order& order) { return order.request.pattern->as<Bgp>()->triples.front(); }

bool is_arm(const Order& order) {
  const Request& request = order.request;
  if (single_triple(*request.pattern) == nullptr || !request.keys || request.keys->variables.size() != 1) return false;
  const TriplePattern& triple = triple_of(order);
  return triple.subject == Slot(request.keys->variables[0]) && triple.predicate.term() != nullptr &&
         is_printable(triple.predicate.term()->get()) && triple.variables().size() == 2 &&
         triple.object.variable() != nullptr && triple.object != triple.subject &&
         (request.filters.empty() || request.keys->rows <= kFewKeys);
}

bool is_of_same_star(const Order& a, const Order& b) {
  return triple_of(a).graph == triple_of(b).graph && a.request.keys->columns == b.request.keys->columns;
}

async::Task<> deal(rdf::Batch rows, const std::vector<const Order*>& arms) {
  const rdf::Column& predicates = *rows.find(kPredicate);
  for (const Order* arm : arms) {
    const TriplePattern& triple = triple_of(*arm);
    const rdf::Term predicate = triple.predicate.term()->get();
    rdf::Batch part = rows.take(rdf::rows_where(rows.rows, [&](uint32_t row) { return predicates[row] == predicate; }));
    std::ranges::replace(part.variables, kSubject, *triple.subject.variable());
    std::ranges::replace(part.variables, kObject, *triple.object.variable());
    part.keep_columns(arm->request.variables);
    if (part.rows > 0) co_await arm->sink->push(std::move(part));
  }
}

}  // namespace

Fans::Fans(std::span<const Order> orders, const Profile& profile) {
  std::vector<std::vector<const Order*>> stars;
  for (const Order& order : orders) {
    if (!profile.prefers_predicate_lists || !is_arm(order)) {
      orders_.push_back(order);
      continue;
    }
    const auto star = std::ranges::find_if(stars, [&](const auto& arms) { return is_of_same_star(*arms[0], order); });
    (star != stars.end() ? *star : stars.emplace_back()).push_back(&order);
  }
  for (const std::vector<const Order*>& arms : stars) orders_.push_back(arms.size() == 1 ? *arms[0] : merge(arms));
}

Order Fans::merge(const std::vector<const Order*>& arms) {
  std::vector<ExprPtr> listed = {make_expr(kPredicate)};
  for (const Order* arm : arms) {
    const rdf::OwnedTerm& predicate = *triple_of(*arm).predicate.term();
    const auto is_it = [&](const ExprPtr& other) {
      return other->as<rdf::OwnedTerm>() && *other->as<rdf::OwnedTerm>() == predicate;
    };
    if (std::ranges::none_of(listed, is_it)) listed.push_back(make_expr(predicate));
  }
  // Given the IRIs themselves, it may scan a predicate, and not look up the subjects. Their text costs a quarter more.
  if (std::ranges::any_of(arms, [](const Order* arm) { return arm->request.expected_rows > kRowsDearToScan; })) {
    listed[0] = make_call(Function::Str, {listed[0]});
    for (ExprPtr& iri : std::span(listed).subspan(1))
      iri = make_expr(rdf::OwnedTerm(rdf::Term::string(iri->as<rdf::OwnedTerm>()->get().text())));
  }
  auto keys = std::make_shared<rdf::Batch>(*arms[0]->request.keys);
  keys->variables = {kSubject};
  Request request{
      .pattern = make_pattern(Bgp{{{Slot(kSubject), Slot(kPredicate), Slot(kObject), triple_of(*arms[0]).graph}}}),
      .variables = {kSubject, kPredicate, kObject},
      .keys = std::move(keys),
      .filters = {make_call(Function::In, std::move(listed))}};
  return {std::move(request), &sinks_.emplace_back([arms](rdf::Batch rows) { return deal(std::move(rows), arms); })};
}

}  // namespace weft::federation
