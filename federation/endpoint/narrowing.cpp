#include "federation/endpoint/narrowing.h"

#include <algorithm>

#include "federation/endpoint/cautious_filter.h"
#include "federation/endpoint/portable.h"
#include "federation/endpoint/pushdown.h"
#include "federation/endpoint/whole_answer.h"
#include "federation/sinks.h"
#include "sparql/evaluator.h"
#include "sparql/ordering.h"

namespace weft::federation {

using async::Task;
using namespace sparql;
using Narrowings = std::vector<RequestForm::Narrowing>;

namespace {

// Fewer rows cost less than one more request does.
constexpr double kLeastRows = 2000;
// Virtuoso sorts at most 10,000.
constexpr uint64_t kMostFirstRows = 2000;
constexpr double kRowsForEachFirst = 10;

RequestForm form_of(const Endpoint& endpoint, const Request& request, const RequestForm::Narrowing& narrowing = {}) {
  return {request, endpoint.profile(), endpoint.source().config(), narrowing};
}

/// Any true rows, as many as are wanted, show how far the first ones can reach. The engine's own first make a good
/// guess.
Task<Narrowings> to_first_rows(Endpoint& endpoint, const Request& request, Caller caller) {
  const auto& [key, wanted] = *request.first;
  const RequestForm form = form_of(endpoint, request);
  Select sample = form.select(nullptr);
  sample.pattern = make_pattern(OrderBy{sample.pattern, {key}});
  sample.limit = wanted + wanted / 4 + 11;
  // Whatever is put around it then leaves the limit beside the order.
  sample = {sample.as_pattern(), sample.variables};
  CollectingSink checked;
  RequestForm::Checker checker(endpoint.source(), form, nullptr, checked);
  rdf::Batch rows;
  try {
    rows = co_await WholeAnswer::collect(endpoint, sample, caller);
  } catch (const SourceError&) {
    co_return Narrowings(1);  // It may not manage to sort so many, or to send them in pages, and still send all.
  }
  if (rows.rows > 0) co_await checker.push(std::move(rows));
  rows = checked.take();
  if (const ExprPtr condition = conjunction(request.filters)) rows.keep_rows(Evaluator(condition, {}).select(rows));
  if (rows.rows < wanted) co_return Narrowings(1);
  const rdf::Column& values = *rows.find(*key.value->as<Variable>());
  const SortColumn column{values, key.descending};
  const ExprPtr reach = cautious_filter_up_to(key, values[sorted_rows({&column, 1}, rows.rows, wanted).back()]);
  co_return Narrowings(1, {.condition = reach});
}

/// Whether no two of those rows agree on all subjects and predicates and the languages of their objects, and so no row
/// repeats, in whatever spelling.
Task<bool> has_no_repeats(Endpoint& endpoint, const Request& request, const ExprPtr& condition, Caller caller) {
  const VariableSet resources = resource_variables(*request.pattern->as<Bgp>());
  const Variable rows = "#rows";
  const Variable most = "#most";
  Group alike{form_of(endpoint, request, {condition}).matches(), resources.list(), {Aggregate{.result = rows}}};
  for (const Variable& object : request.pattern->certain - resources) {
    alike.keys.push_back("#language" + std::to_string(alike.keys.size()));
    alike.input = make_pattern(Extend{alike.input, alike.keys.back(), make_call(Function::Lang, {make_expr(object)})});
  }
  std::vector<Variable> selected = alike.keys;
  selected.push_back(rows);
  const Select groups{make_pattern(std::move(alike)), selected};
  const Select largest{make_pattern(Group{groups.as_pattern(), {}, {{most, Aggregate::Kind::Max, make_expr(rows)}}}),
                       {most}};
  const rdf::Batch reply = co_await WholeAnswer::collect(endpoint, largest, caller);
  co_return reply.rows == 1 && whole_number((*reply.find(most))[0]) == 1;
}

/// The variables that may hold literals, and by which rows would be merged.
VariableSet merged_objects(const Request& request) {
  return (request.distinct ? VariableSet(request.variables) : request.pattern->certain) -
         resource_variables(*request.pattern->as<Bgp>());
}

/// Two conditions, of which each row that binds all of `variables` passes just one.
struct IriTests {
  explicit IriTests(const VariableSet& variables) {
    // Virtuoso takes !isIRI of a subject to be false, so the other test names what else a value can be.
    std::vector<ExprPtr> is_iri;
    std::vector<ExprPtr> is_other;
    for (const Variable& variable : variables) {
      is_iri.push_back(make_call(Function::IsIri, {make_expr(variable)}));
      is_other.push_back(make_call(Function::IsBlank, {make_expr(variable)}));
      is_other.push_back(make_call(Function::IsLiteral, {make_expr(variable)}));
    }
    all_iris = conjunction(std::move(is_iri));
    any_other = disjunction(std::move(is_other));
  }

  ExprPtr all_iris, any_other;
};

/// IRIs merge rightly. Blank nodes go with the literals, so that they all come in one reply.
Task<Narrowings> to_merged_rows(Endpoint& endpoint, const Request& request, Caller caller) {
  const VariableSet resources = resource_variables(*request.pattern->as<Bgp>());
  const VariableSet wanted(request.variables);
  const VariableSet objects = merged_objects(request);
  const IriTests tests(objects | wanted);
  Narrowings parts = {{.condition = tests.all_iris, .iris = objects}, {.condition = tests.any_other}};
  if (!request.distinct && resources.includes(wanted))
    parts[1].has_no_repeats = co_await has_no_repeats(endpoint, request, tests.any_other, caller);
  co_return parts;
}

}  // namespace

bool may_be_narrowed(const Request& request, const Profile& profile) {
  const auto* bgp = request.pattern->as<Bgp>();
  if (profile.matches_terms || bgp == nullptr || request.keys || request.limit || request.expected_rows < kLeastRows)
    return false;
  const VariableSet resources = resource_variables(*bgp);
  if (!request.first) {
    return (request.distinct || request.counts) && !resources.empty() && !merged_objects(request).empty() &&
           request.variables.size() < request.pattern->certain.size();
  }
  const Variable* sorted = request.first->key.value->as<Variable>();
  // A portable filter needs nothing of the query's own, such as its NOW.
  return sorted != nullptr && (VariableSet(request.variables) - resources).contains(*sorted) &&
         request.first->rows <= kMostFirstRows && std::ranges::all_of(request.filters, is_portable) &&
         request.expected_rows >= kRowsForEachFirst * static_cast<double>(request.first->rows);
}

Task<Narrowings> narrowings_of(Endpoint& endpoint, const Request& request, Caller caller) {
  return request.first ? to_first_rows(endpoint, request, std::move(caller))
                       : to_merged_rows(endpoint, request, std::move(caller));
}

}  // namespace weft::federation
