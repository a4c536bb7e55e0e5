#include "mediator/survey.h"

namespace weft::mediator {

using async::Task;
using federation::Estimate;
using federation::Source;

// Files and databases answer a probe from what they hold anyway.
bool Survey::is_worth_remembering(const Source& source) const {
  return !source.keeps_blank_labels() && directory_.is_in_catalog(source);
}

Task<> Survey::answer(const planner::Questions& questions, Memory memory, async::Context context) {
  const bool uses_summaries = planner::Rules(execution_.settings().rules_off).has(planner::Rule::Summaries);
  planner::Questions open;
  for (const auto& [source, patterns] : questions) {
    if (patterns.empty()) open.try_emplace(source);
    const bool may_recall = memory == Memory::Use && is_worth_remembering(*source);
    const auto summary = uses_summaries ? memory_.trusted_summary(*source) : nullptr;
    if (summary) knowledge_.set_summary(*source, summary);
    for (const auto& [key, triple] : patterns) {
      if (knowledge_.find(*source, key) != nullptr) continue;
      if (summary && !triple.graph && is_worth_remembering(*source)) {
        knowledge_.set(*source, key, summary->estimate(triple));
        continue;
      }
      const std::optional<SourceMemory::Count> count = may_recall ? memory_.find(*source, key) : std::nullopt;
      if (count) knowledge_.set(*source, key, count->estimate);
      if (!count) open[source].emplace(key, triple);
      if (count && count->estimate.rows == 0 && !count->is_trusted) assumed_[source].emplace(key, triple);
    }
    // A source that must be asked anyway confirms in the same request.
    if (open.contains(source) && assumed_.contains(source)) open[source].merge(assumed_.extract(source).mapped());
  }
  const Found learn = [this](Source& source, const std::string& key, Estimate estimate) {
    if (is_worth_remembering(source)) memory_.remember(source, key, estimate);
    const std::scoped_lock lock(mutex_);
    knowledge_.set(source, key, estimate);
  };
  co_await probe(open, std::nullopt, learn, context);
}

Task<> Survey::confirm(async::Context context) {
  const Found check = [](Source& source, const std::string& /*key*/, Estimate estimate) {
    if (estimate.rows > 0) throw execops::AssumptionFailed("source '" + source.name() + "' has new data");
  };
  co_await probe(assumed_, 1, check, context);
}

Task<> Survey::probe(const planner::Questions& questions, std::optional<size_t> count_limit, const Found& found,
                     async::Context context) {
  std::vector<const planner::Questions::value_type*> by_source;
  for (const auto& entry : questions) by_source.push_back(&entry);
  co_await async::for_each(context, by_source.size(), by_source.size(), [&](size_t i, async::Context lane) -> Task<> {
    Source& source = *by_source[i]->first;
    std::vector<sparql::TriplePattern> patterns;
    for (const auto& [key, triple] : by_source[i]->second) patterns.push_back(triple);
    std::vector<Estimate> estimates;
    const bool answered = co_await execution_.call(source, lane, failure_, [&](federation::Caller caller) -> Task<> {
      if (count_limit) caller.count_limit = *count_limit;
      estimates = co_await source.probe(patterns, caller);
    });
    size_t next = 0;
    for (const auto& [key, triple] : by_source[i]->second) {
      if (answered) {
        found(source, key, estimates.at(next++));
      } else if (!count_limit) {
        // The answer is partial: this plan, and no later one, goes without the source.
        const std::scoped_lock lock(mutex_);
        knowledge_.set(source, key, {});
      }
    }
  });
}

}  // namespace weft::mediator
