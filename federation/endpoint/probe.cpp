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
const Variable kTag = "#part";
const Variable kCount = "#count";
const Variable kSubjects = "#subjects";
const Variable kObjects = "#objects";
const Variable kFirst = "#first";
const Variable kLast = "#last";
const Variable kLiteral = "#literal";
const VariableSet kAnswers = {kCount, kSubjects, kObjects, kFirst, kLast, kLiteral};

/// A row of the reply.
struct Answer {
  const rdf::Batch& reply;
  size_t row;

  rdf::Term term(const Variable& variable) const { return (*reply.find(variable))[row]; }
  /// Negative if there is none.
  double number(const Variable& variable) const {
    return static_cast<double>(whole_number(term(variable)).value_or(-1));
  }
};

/// Many questions of one row each, as the tagged branches of one request.
class Questionnaire {
 public:
  using Reader = std::function<void(const Answer&)>;

  void add(PatternPtr question, Reader read) {
    std::vector<Variable> variables = (question->possible & kAnswers).list();
    variables.push_back(kTag);
    variables_ |= VariableSet(variables);
    branches_.push_back(Select{tagged(std::move(question), kTag, std::ssize(readers_)), variables}.as_pattern());
    readers_.push_back(std::move(read));
  }

  Task<> ask(Endpoint& endpoint, Caller caller) const {
    if (readers_.empty()) co_return;
    Select select{
        .pattern = union_of(branches_), .variables = variables_.list(), .limit = readers_.size(), .fills_limit = true};
    const rdf::Batch reply = co_await WholeAnswer::collect(endpoint, std::move(select), caller);
    for (size_t row = 0; row < reply.rows; ++row) {
      const Answer answer{reply, row};
      const double tag = answer.number(kTag);
      if (tag >= 0 && tag < static_cast<double>(readers_.size())) readers_[static_cast<size_t>(tag)](answer);
    }
  }

 private:
  std::vector<PatternPtr> branches_;
  VariableSet variables_;
  std::vector<Reader> readers_;
};

/// Matches at least what the triple patterns do, each by itself.
PatternPtr matches_of(const Endpoint& endpoint, std::span<const TriplePattern> triples) {
  // Until the engine is known, the pattern is written so that the least standard one misses nothing.
  const Profile& profile = endpoint.known_profile() != nullptr ? endpoint.profile() : virtuoso_profile();
  std::vector<PatternPtr> branches;
  for (const TriplePattern& triple : triples) {
    const Request request{.pattern = make_pattern(Bgp{{triple}})};
    branches.push_back(RequestForm(request, profile, endpoint.source().config()).select(nullptr).pattern);
  }
  return union_of(std::move(branches));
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

void ask_count(Questionnaire& questions, const Endpoint& endpoint, const TriplePattern& triple, size_t limit,
               Estimate& estimate) {
  const Select matches{.pattern = matches_of(endpoint, {&triple, 1}), .limit = limit};
  questions.add(count_of(matches.as_pattern(), kCount), [&estimate, limit](const Answer& answer) {
    if (answer.number(kCount) < 0) return;
    estimate.rows = answer.number(kCount);
    estimate.at_least = estimate.rows >= static_cast<double>(limit);
  });
  if (PatternPtr sample = sample_of(matches.pattern, triple)) {
    questions.add(std::move(sample), [&estimate](const Answer& answer) {
      estimate.subjects = std::max(0.0, answer.number(kSubjects));
      estimate.objects = std::max(0.0, answer.number(kObjects));
    });
  }
}

/// Cheaper than counting, where none is expected to match. If one does, all get the estimate of "some".
void ask_for_any(Questionnaire& questions, const Endpoint& endpoint, std::span<const TriplePattern> triples,
                 std::span<Estimate> estimates) {
  if (triples.empty()) return;
  const Select first{.pattern = matches_of(endpoint, triples), .limit = 1};
  questions.add(count_of(first.as_pattern(), kCount), [estimates](const Answer& answer) {
    if (answer.number(kCount) == 0) std::ranges::fill(estimates, Estimate());
  });
}

/// Spelling a value is the dear part, so equal ones are merged first.
void ask_range(Questionnaire& questions, const Endpoint& endpoint, const RangeQuestion& question, IriRange& range) {
  const ExprPtr value = make_expr(question.variable);
  const ExprPtr text = make_call(Function::Str, {value});
  using enum Aggregate::Kind;
  Group extremes{.aggregates = {{kFirst, Min, text},
                                {kLast, Max, text},
                                {kLiteral, Max, make_call(Function::IsLiteral, {value})}}};
  Select values{matches_of(endpoint, question.triples), {question.variable}, !question.row_limit, question.row_limit};
  if (question.row_limit) {
    const Variable rows = "#rows";
    values = {make_pattern(Group{values.as_pattern(), {question.variable}, {Aggregate{.result = rows}}}),
              {question.variable, rows}};
    extremes.aggregates.insert(extremes.aggregates.end(), {{kCount, Sum, make_expr(rows)}, {kSubjects, Count}});
  }
  extremes.input = values.as_pattern();
  questions.add(make_pattern(std::move(extremes)), [&range, limit = question.row_limit](const Answer& answer) {
    if (limit) range = {.rows = answer.number(kCount), .values = answer.number(kSubjects)};
    const bool is_whole = !limit || (range.rows > 0 && range.rows < static_cast<double>(*limit));
    if (is_whole && !may_be_true(answer.term(kLiteral)))
      range.prefix = common_prefix(answer.term(kFirst).text(), answer.term(kLast).text());
  });
}

/// Virtuoso, even behind a proxy that hides its name, holds that this is 0.
void ask_for_one_half(Questionnaire& questions, Endpoint& endpoint) {
  const auto integer = [](int64_t value) { return make_expr(rdf::OwnedTerm(rdf::Term::integer(value))); };
  questions.add(
      make_pattern(Extend{make_pattern(Bgp{}), kCount, make_call(Function::Divide, {integer(1), integer(2)})}),
      [&endpoint](const Answer& answer) {
        if (answer.number(kCount) == 0) endpoint.identify(virtuoso_profile());
      });
}

/// The rules of a language put "a" before "B".
void ask_for_order(Questionnaire& questions, bool& is_by_code_point) {
  const Variable letter = "#letter";
  const auto letters =
      std::make_shared<rdf::Batch>(rdf::Batch{2, {letter}, {{rdf::Term::string("a"), rdf::Term::string("B")}}});
  questions.add(
      make_pattern(Group{make_pattern(Values{letters}), {}, {{kFirst, Aggregate::Kind::Min, make_expr(letter)}}}),
      [&is_by_code_point](const Answer& answer) { is_by_code_point = answer.term(kFirst).text() == "B"; });
}

}  // namespace

Task<Findings> probe_endpoint(Endpoint& endpoint, Probe probe, Caller caller) {
  // Counts are remembered with the time of the probe, so none may come from a reply that was kept.
  caller.replies = nullptr;
  const std::span<const TriplePattern> patterns = probe.patterns;
  // A pattern for which no count comes back may still match.
  Findings found{std::vector(patterns.size(), Estimate{.rows = 1, .at_least = true}),
                 std::vector<IriRange>(probe.ranges.size())};
  const bool wants_counts = caller.count_limit > 1 || endpoint.known_profile() == nullptr;
  std::vector<Questionnaire> requests(
      std::max<size_t>(1, (patterns.size() + kPatternsInRequest - 1) / kPatternsInRequest));
  // First, since a time limit cuts off the last answers.
  if (endpoint.known_profile() == nullptr) {
    for (Questionnaire& request : requests) ask_for_one_half(request, endpoint);
  }
  for (size_t first = 0; first < patterns.size(); first += kPatternsInRequest) {
    Questionnaire& request = requests[first / kPatternsInRequest];
    const size_t count = std::min(kPatternsInRequest, patterns.size() - first);
    if (!wants_counts) ask_for_any(request, endpoint, patterns.subspan(first, count), {&found.estimates[first], count});
    for (size_t i = first; i < first + count && wants_counts; ++i)
      ask_count(request, endpoint, patterns[i], caller.count_limit, found.estimates[i]);
  }
  bool is_by_code_point = false;
  if (!probe.ranges.empty() && endpoint.profile().orders_by_code_point) {
    for (size_t i = 0; i < probe.ranges.size(); ++i)
      ask_range(requests.back(), endpoint, *probe.ranges[i], found.ranges[i]);
    if (&endpoint.profile() == &generic_profile()) ask_for_order(requests.back(), is_by_code_point);
  }

  co_await async::for_each(caller.context, requests.size(), requests.size(), [&](size_t index, async::Context lane) {
    return requests[index].ask(endpoint, caller.in(lane));
  });
  endpoint.identify(generic_profile());
  std::ranges::for_each(found.estimates, scale_sample);
  if (&endpoint.profile() != &generic_profile()) is_by_code_point = endpoint.profile().orders_by_code_point;
  if (!is_by_code_point) std::ranges::fill(found.ranges, IriRange());
  co_return found;
}

}  // namespace weft::federation
