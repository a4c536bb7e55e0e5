#include "mediator/survey.h"

#include <algorithm>

#include "planner/cost.h"

namespace weft::mediator {

using async::Task;
using federation::Findings;
using federation::RangeProber;
using federation::RangeQuestion;
using federation::Source;

namespace {

// Ranges spare sending each key to every member, so the more members there are, the more reading they are worth.
constexpr size_t kFewestMembersForRanges = 3;
constexpr size_t kRangeRowsForEachMember = 4000;
// The values of one subject are few, so that only a round trip is to be gained.
constexpr size_t kRangeRowsForFewKeys = 2500;
constexpr size_t kMostRangeRows = 250'000;
constexpr size_t kMostPatternsInRanges = 64;

/// One for each variable that joins patterns, and is a subject in one of them.
std::vector<std::shared_ptr<const RangeQuestion>> range_questions(const planner::Questions& questions) {
  std::vector<std::shared_ptr<const RangeQuestion>> ranges;
  if (!questions.members || questions.members->size() < kFewestMembersForRanges) return ranges;
  const size_t row_limit = std::min(kMostRangeRows, kRangeRowsForEachMember * questions.members->size());
  size_t patterns = 0;
  for (const auto& [variable, triples] : questions.uses) {
    if (triples.size() < 2 || std::ranges::count(triples, sparql::Slot(variable), &sparql::TriplePattern::subject) == 0)
      continue;
    patterns += triples.size();
    if (patterns > kMostPatternsInRanges) return {};
    const auto has_known_subject = [](const sparql::TriplePattern& triple) { return triple.subject.term() != nullptr; };
    RangeQuestion question{
        .variable = variable,
        .row_limit = std::ranges::any_of(triples, has_known_subject) ? kRangeRowsForFewKeys : row_limit};
    for (const sparql::TriplePattern& triple : triples) {
      if (std::ranges::count(question.triples, triple) == 0) question.triples.push_back(triple);
    }
    ranges.push_back(std::make_shared<RangeQuestion>(std::move(question)));
  }
  return ranges;
}

}  // namespace

void Survey::remember_round_trip() const {
  if (const auto fastest = execution_.fastest_round_trip()) memory_.remember_round_trip(*fastest);
}

void Survey::plan_has_run() const {
  remember_round_trip();
  if (trial_) trial_->finish();
}

bool Survey::is_worth_remembering(const Source& source) const {
  return source.traits().has_dear_probes && directory_.is_in_catalog(source);
}

Task<> Survey::answer(const planner::Questions& questions, Memory memory, async::Context context) {
  Inquiries open;
  recall_counts(questions, memory, open);
  if (planner::Rules(execution_.settings().rules_off).has(planner::Rule::IriRanges)) {
    wants_values_ |= questions.members != nullptr;
    for (const auto& question : range_questions(questions)) {
      if (ranged_.contains(question->variable) || !may_be_shared(*question, questions.members)) continue;
      ranged_.insert(question->variable);
      recall_range({question, planner::range_key(*question)}, questions, memory, open);
    }
  }
  for (auto& [source, inquiry] : open) {
    if (auto offered = offered_.extract(source))
      std::ranges::move(offered.mapped(), std::back_inserter(inquiry.ranges));
  }
  // What may be sent to an endpoint depends on its engine, which any probe tells.
  for (const auto& [source, patterns] : questions.patterns) {
    if (source->traits().is_endpoint && source->engine() == nullptr) open.try_emplace(source);
  }
  // A source that must be asked anyway confirms in the same request.
  for (auto& [source, inquiry] : open) {
    if (auto assumed = assumed_.extract(source)) inquiry.patterns.merge(assumed.mapped().patterns);
  }
  const Reader read = [this](Source& source, const Inquiry& asked, const Findings* found) {
    learn(source, asked, found);
  };
  co_await probe(open, std::nullopt, read, context);
  remember_round_trip();
  if (execution_.missing_sources().empty()) note_unmatched(questions);
}

void Survey::note_unmatched(const planner::Questions& questions) {
  std::map<std::string_view, const sparql::TriplePattern*> suspects;
  for (const auto& [source, patterns] : questions.patterns) {
    for (const auto& [key, triple] : patterns) {
      const sparql::TriplePattern*& suspect = suspects.try_emplace(key, &triple).first->second;
      if (suspect != nullptr && knowledge_.find(*source, key)->rows > 0) suspect = nullptr;
    }
  }
  unmatched_.clear();
  for (const auto& [key, triple] : suspects) {
    if (triple != nullptr) unmatched_.push_back(*triple);
  }
}

void Survey::recall_counts(const planner::Questions& questions, Memory memory, Inquiries& open) {
  const bool uses_summaries = planner::Rules(execution_.settings().rules_off).has(planner::Rule::Summaries);
  for (const auto& [source, patterns] : questions.patterns) {
    const bool may_recall = memory == Memory::Use && is_worth_remembering(*source);
    const auto summary = uses_summaries ? memory_.trusted_summary(*source) : nullptr;
    if (summary) knowledge_.set_summary(*source, summary);
    for (const auto& [key, triple] : patterns) {
      if (knowledge_.find(*source, key) != nullptr) continue;
      if (summary && !triple.graph && is_worth_remembering(*source)) {
        knowledge_.set(*source, key, summary->estimate(triple));
        continue;
      }
      const auto count = may_recall ? memory_.counts().find(*source, key) : std::nullopt;
      if (count) knowledge_.set(*source, key, count->finding);
      if (!count) open[source].patterns.emplace(key, triple);
      if (count && count->finding.rows == 0 && !count->is_trusted) assumed_[source].patterns.emplace(key, triple);
    }
  }
}

/// False where each of the patterns is known to match at one member at most, so that no key would be sent in vain.
bool Survey::may_be_shared(const RangeQuestion& question, const planner::Members& members) const {
  return std::ranges::any_of(question.triples, [&](const sparql::TriplePattern& triple) {
    const std::string key = planner::pattern_key(triple);
    return std::ranges::count_if(*members, [&](const planner::Member& member) {
             const federation::Estimate* estimate = knowledge_.find(*member.origin, key);
             return estimate == nullptr || estimate->rows > 0;
           }) > 1;
  });
}

void Survey::recall_range(const AskedRange& asked, const planner::Questions& questions, Memory memory,
                          Inquiries& open) {
  for (const planner::Member& member : *questions.members) {
    Source& source = *member.origin;
    // The parts of a split endpoint have the same range, so that no variable would be local.
    if (member.source != &source || dynamic_cast<RangeProber*>(&source) == nullptr || knowledge_.has_summary(source))
      continue;
    const auto known = memory == Memory::Use ? memory_.ranges().find(source, asked.key) : std::nullopt;
    if (!known) {
      open[&source].ranges.push_back(asked);
    } else if (known->is_trusted) {
      knowledge_.set_range(source, asked.question, known->finding);
    } else if (!known->finding.prefix.empty()) {
      offered_[&source].push_back({asked.question, asked.key, known->finding});
    }
  }
}

void Survey::learn(Source& source, const Inquiry& inquiry, const Findings* found) {
  const bool remembers = found != nullptr && is_worth_remembering(source);
  const std::scoped_lock lock(mutex_);
  // If the answer is partial, this plan, and no later one, goes without the source.
  if (found == nullptr) knowledge_.set_empty(source);
  size_t next = 0;
  for (const auto& [key, triple] : inquiry.patterns) {
    const federation::Estimate estimate = found != nullptr ? found->estimates.at(next++) : federation::Estimate();
    knowledge_.set(source, key, estimate);
    if (remembers) memory_.counts().remember(source, key, estimate);
  }
  for (size_t i = 0; i < inquiry.ranges.size() && found != nullptr; ++i) {
    knowledge_.set_range(source, inquiry.ranges[i].question, found->ranges[i]);
    if (remembers) memory_.ranges().remember(source, inquiry.ranges[i].key, found->ranges[i]);
  }
}

planner::PlanPtr Survey::cheaper_plan(planner::Planner& planner, const sparql::PatternPtr& pattern,
                                      const planner::Demand& demand) {
  planner::PlanPtr by_keys = planner.plan(pattern, demand);
  RangeOffer offer(std::exchange(offered_, {}));
  if (offer.assumed.empty()) return by_keys;
  double confirming = 0;
  for (const auto& [source, ranges] : offer.assumed) {
    if (!assumed_.contains(source)) confirming += planner::kRequestWork;
    for (const AskedRange& asked : ranges) knowledge_.set_range(*source, asked.question, asked.range);
    for (const AskedRange& asked : offer.to_confirm[source]) confirming += planner::work_to_confirm(asked.range);
  }
  planner.forget_estimates();
  planner::PlanPtr by_ranges = planner.plan(pattern, demand);
  planner::Cost cost_by_ranges = planner::cost_of(*by_ranges);
  cost_by_ranges.work += confirming;

  std::string shape;
  for (const AskedRange& asked : offer.assumed.begin()->second) shape += asked.key;
  trial_.emplace(memory_, *offer.assumed.begin()->first, shape, planner::cost_of(*by_keys), cost_by_ranges);
  if (trial_->sends_keys()) return by_keys;
  for (auto& entry : offer.to_confirm) assumed_[entry.first].ranges = std::move(entry.second);
  return by_ranges;
}

Task<> Survey::confirm(async::Context context) {
  const Reader check = [](Source& source, const Inquiry& assumed, const Findings* found) {
    if (found == nullptr) return;
    const auto matches = [](const federation::Estimate& estimate) { return estimate.rows > 0; };
    const auto still_holds = [](const AskedRange& asked, const federation::IriRange& now) {
      return now.prefix.starts_with(asked.range.prefix);
    };
    if (std::ranges::any_of(found->estimates, matches) ||
        !std::ranges::equal(assumed.ranges, found->ranges, still_holds))
      throw execops::AssumptionFailed("source '" + source.name() + "' has new data");
  };
  co_await probe(assumed_, 1, check, context);
}

Task<> Survey::probe(const Inquiries& inquiries, std::optional<size_t> count_limit, const Reader& read,
                     async::Context context) {
  std::vector<const Inquiries::value_type*> by_source;
  for (const auto& entry : inquiries) by_source.push_back(&entry);
  co_await async::for_each(context, by_source.size(), by_source.size(), [&](size_t i, async::Context lane) -> Task<> {
    Source& source = *by_source[i]->first;
    const Inquiry& inquiry = by_source[i]->second;
    federation::Probe probe;
    for (const auto& [key, triple] : inquiry.patterns) probe.patterns.push_back(triple);
    for (const AskedRange& asked : inquiry.ranges) probe.ranges.push_back(asked.question);
    Findings found;
    const bool answered = co_await execution_.call(source, lane, failure_, [&](federation::Caller caller) -> Task<> {
      if (count_limit) caller.count_limit = *count_limit;
      // Those of a wrapper's source tell of more than the wrapper shows.
      caller.wants_values = wants_values_ && source.wrapped() == nullptr;
      if (probe.ranges.empty()) {
        found.estimates = co_await source.probe(probe.patterns, caller);
      } else {
        found = co_await dynamic_cast<RangeProber&>(source).probe_with_ranges(probe, caller);
      }
    });
    read(source, inquiry, answered ? &found : nullptr);
  });
}

}  // namespace weft::mediator
