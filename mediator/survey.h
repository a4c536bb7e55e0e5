#pragma once

#include <mutex>
#include <optional>

#include "execops/execution.h"
#include "mediator/plan_trial.h"
#include "mediator/range_offer.h"
#include "planner/planner.h"

namespace weft::mediator {

/// Finds out, for one plan, which sources match which patterns, and with which IRIs. It plans on memory where it has
/// enough, and confirms live: a remembered "no match" or range is only an assumption, until `confirm` has asked again.
class Survey {
 public:
  /// `failure` is as for the plan's requests.
  Survey(execops::Execution& execution, const planner::SourceDirectory& directory, SourceMemory& memory,
         execops::Execution::Failure failure)
      : execution_(execution), directory_(directory), memory_(memory), failure_(failure) {}

  enum class Memory { Use, Ignore };
  async::Task<> answer(const planner::Questions& questions, Memory memory, async::Context context);
  const planner::Knowledge& knowledge() const { return knowledge_; }
  /// Plans with the remembered ranges only if they save more work than it takes to confirm them. `knowledge` has them
  /// afterwards in any case, and must serve no further plan.
  planner::PlanPtr cheaper_plan(planner::Planner& planner, const sparql::PatternPtr& pattern,
                                const planner::Demand& demand);

  /// The patterns that no source has a match for.
  const std::vector<sparql::TriplePattern>& unmatched() const { return unmatched_; }
  /// To its end, so that its time is worth remembering.
  void plan_has_run() const;

  bool has_assumptions() const { return !assumed_.empty(); }
  /// Throws AssumptionFailed if a source now has data that it was assumed not to have.
  async::Task<> confirm(async::Context context);

 private:
  /// What to ask one source. Both are by their keys.
  struct Inquiry {
    std::map<std::string, sparql::TriplePattern> patterns;
    std::vector<AskedRange> ranges;
  };
  using Inquiries = std::map<federation::Source*, Inquiry>;
  /// Gets null for a source that has failed, where the answer may be partial.
  using Reader = std::function<void(federation::Source&, const Inquiry&, const federation::Findings*)>;

  void recall_counts(const planner::Questions& questions, Memory memory, Inquiries& open);
  void recall_range(const AskedRange& asked, const planner::Questions& questions, Memory memory, Inquiries& open);
  bool may_be_shared(const federation::RangeQuestion& question, const planner::Members& members) const;
  void note_unmatched(const planner::Questions& questions);
  void remember_round_trip() const;
  void learn(federation::Source& source, const Inquiry& inquiry, const federation::Findings* found);
  async::Task<> probe(const Inquiries& inquiries, std::optional<size_t> count_limit, const Reader& read,
                      async::Context context);
  bool is_worth_remembering(const federation::Source& source) const;

  execops::Execution& execution_;
  const planner::SourceDirectory& directory_;
  SourceMemory& memory_;
  execops::Execution::Failure failure_;
  std::mutex mutex_;
  planner::Knowledge knowledge_;
  /// The variables whose range has been thought about.
  sparql::VariableSet ranged_;
  bool wants_values_ = false;
  /// Remembered ranges that a plan may assume.
  RangesBySource offered_;
  std::optional<PlanTrial> trial_;
  std::vector<sparql::TriplePattern> unmatched_;
  Inquiries assumed_;
};

}  // namespace weft::mediator
