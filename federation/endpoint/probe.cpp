#include "federation/endpoint/probe.h"

#include <algorithm>
#include <cmath>

#include "federation/endpoint/request_form.h"
#include "federation/endpoint/whole_answer.h"

namespace weft::federation {

using async::Task;
using namespace sparql;

namespace {

constexpr size_t kPatternsInRequest = 24;
// Counting distinct values costs an engine twenty times as much as counting rows.
constexpr size_t kSampleRows = 5000;
const Variable kTag = "#pattern";
const Variable kCount = "#count";
const Variable kSubjects = "#subjects";
const Variable kObjects = "#objects";

PatternPtr branch(PatternPtr pattern, size_t tag) {
  std::vector<Variable> variables = (pattern->possible & VariableSet{kCount, kSubjects, kObjects}).list();
  variables.push_back(kTag);
  return Select{tagged(std::move(pattern), kTag, static_cast<int64_t>(tag)), variables}.as_pattern();
}

PatternPtr any_of(Union branches) {
  return branches.operands.size() == 1 ? branches.operands[0] : make_pattern(std::move(branches));
}

/// Matches at least what the triple pattern does.
PatternPtr matches_of(const Endpoint& endpoint, const TriplePattern& triple) {
  // Until the engine is known, the pattern is written so that the least standard one misses nothing.
  const Profile& profile = endpoint.known_profile() != nullptr ? endpoint.profile() : virtuoso_profile();
  const Request request{.pattern = make_pattern(Bgp{{triple}})};
  return RequestForm(request, profile, endpoint.source().config().union_default_graph).select(nullptr).pattern;
}

/// The distinct subjects and objects among the first matches. Null unless they are two variables.
PatternPtr sample_of(const PatternPtr& matches, const TriplePattern& triple) {
  const Variable* subject = triple.subject.variable();
  const Variable* object = triple.object.variable();
  if (subject == nullptr || object == nullptr || *subject == *object) return nullptr;
  const Select first{.pattern = matches, .variables = {*subject, *object}, .limit = kSampleRows};
  return make_pattern(Group{first.as_pattern(),
                            {},
                            {{.result = kSubjects, .argument = make_expr(*subject), .distinct = true},
                             {.result = kObjects, .argument = make_expr(*object), .distinct = true}}});
}

/// A subject's triples mostly come together. Objects recur anywhere: the fewer in the sample, the fewer are still to
/// come.
void scale_sample(Estimate& estimate) {
  const double samples = estimate.rows / kSampleRows;
  if (samples <= 1) return;
  estimate.subjects *= samples;
  estimate.objects *= std::pow(samples, 0.5 + 0.5 * estimate.objects / kSampleRows);
}

/// Virtuoso, even behind a proxy that hides its name, holds that this is 0.
PatternPtr one_half() {
  const auto integer = [](int64_t value) { return make_expr(rdf::OwnedTerm(rdf::Term::integer(value))); };
  return make_pattern(Extend{make_pattern(Bgp{}), kCount, make_call(Function::Divide, {integer(1), integer(2)})});
}

Task<> probe_for_counts(Endpoint& endpoint, std::span<const TriplePattern> patterns, std::span<Estimate> estimates,
                        Caller caller) {
  Union branches;
  for (size_t tag = 0; tag < patterns.size(); ++tag) {
    const Select matches{.pattern = matches_of(endpoint, patterns[tag]), .limit = caller.count_limit};
    branches.operands.push_back(branch(count_of(matches.as_pattern(), kCount), tag));
    if (PatternPtr sample = sample_of(matches.pattern, patterns[tag])) branches.operands.push_back(branch(sample, tag));
  }
  if (endpoint.known_profile() == nullptr) branches.operands.push_back(branch(one_half(), patterns.size()));
  if (branches.operands.empty()) co_return;

  Select select{.variables = {kTag, kCount, kSubjects, kObjects}, .limit = branches.operands.size()};
  select.pattern = any_of(std::move(branches));
  const rdf::Batch reply = co_await WholeAnswer::collect(endpoint, std::move(select), caller);
  for (size_t row = 0; row < reply.rows; ++row) {
    const auto number = [&](size_t column) {
      return static_cast<double>(whole_number(reply.columns[column][row]).value_or(-1));
    };
    if (number(0) == static_cast<double>(patterns.size()) && number(1) == 0) endpoint.identify(virtuoso_profile());
    if (number(0) < 0 || number(0) >= static_cast<double>(patterns.size())) continue;
    Estimate& estimate = estimates[static_cast<size_t>(number(0))];
    if (number(1) >= 0) {
      estimate.rows = number(1);
      estimate.at_least = estimate.rows >= static_cast<double>(caller.count_limit);
    }
    estimate.subjects = std::max(estimate.subjects, number(2));
    estimate.objects = std::max(estimate.objects, number(3));
  }
  std::ranges::for_each(estimates, scale_sample);
  endpoint.identify(generic_profile());
}

/// Cheaper than counting, where none is expected to match. If one does, all keep the estimate of "some".
Task<> probe_for_any(Endpoint& endpoint, std::span<const TriplePattern> patterns, std::span<Estimate> estimates,
                     Caller caller) {
  Union branches;
  for (const TriplePattern& triple : patterns) branches.operands.push_back(matches_of(endpoint, triple));
  Select select{.pattern = any_of(std::move(branches)), .limit = 1};
  const rdf::Batch reply = co_await WholeAnswer::collect(endpoint, std::move(select), caller);
  if (reply.rows == 0) std::ranges::fill(estimates, Estimate());
}

}  // namespace

Task<std::vector<Estimate>> probe_endpoint(Endpoint& endpoint, std::span<const TriplePattern> patterns, Caller caller) {
  // Counts are remembered with the time of the probe, so none may come from a reply that was kept.
  caller.replies = nullptr;
  // A pattern for which no count comes back may still match.
  std::vector<Estimate> estimates(patterns.size(), Estimate{.rows = 1, .at_least = true});
  const bool wants_counts = caller.count_limit > 1 || endpoint.known_profile() == nullptr;
  const size_t requests = std::max<size_t>(1, (patterns.size() + kPatternsInRequest - 1) / kPatternsInRequest);
  co_await async::for_each(caller.context, requests, requests, [&](size_t index, async::Context lane) {
    const size_t first = index * kPatternsInRequest;
    const size_t count = std::min(kPatternsInRequest, patterns.size() - first);
    return (wants_counts ? probe_for_counts : probe_for_any)(
        endpoint, patterns.subspan(first, count), std::span(estimates).subspan(first, count), caller.in(lane));
  });
  co_return estimates;
}

}  // namespace weft::federation
