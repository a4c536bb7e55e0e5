#pragma once

#include <mutex>
#include <optional>

#include "execops/execution.h"
#include "mediator/source_memory.h"
#include "planner/planner.h"

namespace weft::mediator {

/// Finds out, for one plan, which sources match which patterns. It plans on memory where it has enough, and confirms
/// live: a remembered "no match" is then only an assumption, until `confirm` has asked again.
class Survey {
 public:
  /// `failure` is as for the plan's requests.
  Survey(execops::Execution& execution, const planner::SourceDirectory& directory, SourceMemory& memory,
         execops::Execution::Failure failure)
      : execution_(execution), directory_(directory), memory_(memory), failure_(failure) {}

  enum class Memory { Use, Ignore };
  async::Task<> answer(const planner::Questions& questions, Memory memory, async::Context context);
  const planner::Knowledge& knowledge() const { return knowledge_; }

  bool has_assumptions() const { return !assumed_.empty(); }
  /// Throws AssumptionFailed if a pattern now matches where it was assumed not to.
  async::Task<> confirm(async::Context context);

 private:
  using Found = std::function<void(federation::Source&, const std::string& key, federation::Estimate)>;
  async::Task<> probe(const planner::Questions& questions, std::optional<size_t> count_limit, const Found& found,
                      async::Context context);
  bool is_worth_remembering(const federation::Source& source) const;

  execops::Execution& execution_;
  const planner::SourceDirectory& directory_;
  SourceMemory& memory_;
  execops::Execution::Failure failure_;
  std::mutex mutex_;
  planner::Knowledge knowledge_;
  planner::Questions assumed_;
};

}  // namespace weft::mediator
