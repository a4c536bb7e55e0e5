#pragma once

#include <memory>

#include "execops/output_gate.h"
#include "mediator/engine.h"
#include "mediator/operator_tree.h"
#include "mediator/query_sources.h"
#include "planner/query_pattern.h"

namespace weft::mediator {

/// Gives the solutions of one query: it plans, runs the plan behind the output gate, and plans again when an assumption
/// fails.
class PlanLoop final : public execops::Operator {
 public:
  /// The query must outlive it.
  PlanLoop(Engine& engine, execops::Execution& execution, const sparql::Query& query, const QueryOptions& options = {});

  const planner::QueryPattern& pattern() const { return pattern_; }
  /// Makes a plan from live probes, and does not run it.
  async::Task<> plan_only(async::Context context);

  /// The last plan; null if there was none. Only while it does not run.
  const OperatorTree* tree() const { return tree_.get(); }
  uint64_t plans() const { return plans_; }
  double planning_seconds() const { return static_cast<double>(planning_nanoseconds_) / 1e9; }
  double probing_seconds() const { return static_cast<double>(probing_nanoseconds_) / 1e9; }
  /// The patterns of the last plan that no source has a match for. Only while it does not run.
  const std::vector<sparql::TriplePattern>& unmatched() const { return unmatched_; }

 private:
  async::Task<> produce(execops::Run run, execops::Sink& sink) override;
  async::Task<> plan_query(Survey& survey, Survey::Memory memory, async::Context context);
  async::Task<std::unique_ptr<OperatorTree>> build(planner::Planner& planner, sparql::PatternPtr pattern,
                                                   planner::Demand demand, Survey& survey, Survey::Memory memory,
                                                   async::Context context);
  async::Task<> run_plan(Survey& survey, execops::OutputGate& gate, execops::Run run);
  execops::OutputGate::Risk risk() const;

  // late_service.cpp
  execops::OperatorPtr make_service(const planner::op::Service& node);
  async::Task<execops::OperatorPtr> plan_service(planner::op::Service node, rdf::OwnedTerm address, execops::Run run);

  Engine& engine_;
  const sparql::Query& query_;
  planner::FreshVariables fresh_;
  QuerySources sources_;
  planner::QueryPattern pattern_;
  std::unique_ptr<OperatorTree> tree_;
  std::atomic<uint64_t> plans_ = 0;
  std::atomic<int64_t> planning_nanoseconds_ = 0, probing_nanoseconds_ = 0;
  std::vector<sparql::TriplePattern> unmatched_;
};

}  // namespace weft::mediator
