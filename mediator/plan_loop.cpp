#include "mediator/plan_loop.h"

#include <algorithm>

#include "federation/view/implied_types.h"
#include "planner/correlation.h"
#include "planner/partitioning.h"
#include "sparql/repeatable.h"
#include "sparql/traversal.h"

namespace weft::mediator {

using async::Task;
using execops::Execution;
using execops::OutputGate;
using execops::Run;
using namespace sparql;

namespace {

bool reads_data(const PatternPtr& pattern) {
  return any_pattern(pattern, [](const Pattern& node) {
    return node.as<PathPattern>() != nullptr || (node.as<Bgp>() != nullptr && !node.as<Bgp>()->triples.empty());
  });
}

}  // namespace

PlanLoop::PlanLoop(Engine& engine, Execution& execution, const Query& query, const QueryOptions& options)
    : Operator(execution),
      engine_(engine),
      query_(query),
      sources_(engine.federation, options),
      pattern_(planner::query_pattern(query, sources_.members(), fresh_)) {}

Task<> PlanLoop::plan_only(async::Context context) {
  Survey survey(execution(), sources_, engine_.source_memory, Execution::Failure::AsSettingsSay);
  co_await plan_query(survey, Survey::Memory::Ignore, context);
}

Task<> PlanLoop::produce(Run run, execops::Sink& sink) {
  OutputGate gate(execution(), pattern_.variables, sink);
  const bool remembers = planner::Rules(settings().rules_off).has(planner::Rule::RememberedStatistics);
  // Each failure splits one more endpoint, covers one more pattern or ends the use of memory, so the loop ends.
  for (Survey::Memory memory = remembers ? Survey::Memory::Use : Survey::Memory::Ignore;;) {
    Survey survey(execution(), sources_, engine_.source_memory, Execution::Failure::AsSettingsSay);
    co_await plan_query(survey, memory, run.context);
    try {
      co_await run_plan(survey, gate, run);
      survey.plan_has_run();
      break;
    } catch (const execops::BlankNodesSpread& spread) {
      if (!gate.restart() || !sources_.split(spread.source())) {
        throw spread.source().failure(
            "sent blank nodes in more than one reply, too late to fetch them all in one; narrow the query, or put its "
            "patterns for this source in one SERVICE");
      }
    } catch (const execops::AssumptionFailed&) {
      if (!gate.restart()) throw;
      memory = Survey::Memory::Ignore;
    }
    sources_.forget_replies();
    execution().replies().clear();
  }
  co_await gate.finish();
}

Task<> PlanLoop::plan_query(Survey& survey, Survey::Memory memory, async::Context context) {
  planner::Planner planner(settings(), survey.knowledge(), sources_, fresh_);
  planner::Demand demand{.scope = planner.scope_over(sources_.members(), query_.dataset ? &*query_.dataset : nullptr),
                         .variables = VariableSet(pattern_.variables)};
  // A graph is a set, unless each solution adds blank nodes of its own.
  const auto makes_nodes = [](const TriplePattern& triple) {
    return std::ranges::any_of(triple.variables(), is_hidden);
  };
  demand.distinct = !pattern_.triples.empty() && std::ranges::none_of(pattern_.triples, makes_nodes);
  if (engine_.federation.sources().empty() && !planner::has_endpoint_service(pattern_.pattern) &&
      reads_data(pattern_.pattern)) {
    execution().warn("there are no sources, so no pattern matches; give a catalog with -c, or a source with -s");
  }
  const auto* schema = engine_.federation.schema();
  PatternPtr prepared = planner.prepare(
      schema != nullptr ? federation::view::without_implied_types(pattern_.pattern, *schema) : pattern_.pattern,
      demand.scope);
  tree_ = co_await build(planner, std::move(prepared), std::move(demand), survey, memory, context);
  unmatched_ = survey.unmatched();
  ++plans_;
}

Task<std::unique_ptr<OperatorTree>> PlanLoop::build(planner::Planner& planner, PatternPtr pattern,
                                                    planner::Demand demand, Survey& survey, Survey::Memory memory,
                                                    async::Context context) {
  const async::Clock::time_point asked = async::Clock::now();
  // Once the engine behind a SERVICE is known, there may be more to ask.
  for (int rounds = planner::has_endpoint_service(pattern) ? 2 : 1; rounds > 0; --rounds) {
    planner::Questions questions;
    planner.add_questions(pattern, demand.scope, questions);
    co_await survey.answer(questions, memory, context);
  }

  const async::Clock::time_point start = async::Clock::now();
  probing_nanoseconds_ += (start - asked).count();
  const planner::PlanPtr plan = survey.cheaper_plan(planner, pattern, demand);
  sources_.announce(plan);
  auto tree = std::make_unique<OperatorTree>(partitioned(plan, planner::Rules(settings().rules_off)), execution(),
                                             [this](const planner::op::Service& node) { return make_service(node); });
  planning_nanoseconds_ += (async::Clock::now() - start).count();
  co_return tree;
}

Task<> PlanLoop::run_plan(Survey& survey, OutputGate& gate, Run run) {
  async::StopScope scope(run.context);
  gate.begin_plan(risk(), scope.context());
  const async::ContextTask confirm = [&](async::Context lane) -> Task<> {
    co_await survey.confirm(lane);
    gate.confirm();
  };
  const async::ContextTask execute = [&](async::Context lane) { return tree_->root()->run(run.in(lane), gate); };
  if (survey.has_assumptions()) co_return co_await async::both(scope, execute, confirm);
  gate.confirm();
  co_await execute(scope.context());
}

OutputGate::Risk PlanLoop::risk() const {
  // An endpoint that gets one request without keys sends one reply.
  std::map<const federation::Source*, int> requests;
  bool may_spread = false;
  bool has_rounds = false;
  for_each_node(tree_->plan(), [&](const planner::Plan& node) {
    may_spread |= node.as<planner::op::Service>() != nullptr;
    has_rounds |= node.as<planner::op::Join>() || node.as<planner::op::Lateral>() || node.as<planner::op::Closure>();
    if (const auto* fetch = node.as<planner::op::Fetch>()) {
      for (const federation::Source* source : fetch->subquery.sources) {
        if (source->traits().keeps_blank_labels) continue;
        ++requests[source];
        // It may read the default graph and the named ones apart.
        may_spread |= source->wrapped() != nullptr;
      }
    }
  });
  may_spread |= std::ranges::any_of(requests, [&](const auto& entry) { return has_rounds || entry.second > 1; });
  if (!may_spread) return OutputGate::Risk::None;
  // The nodes of an endpoint that is split already get new labels with each plan.
  return is_repeatable(pattern_.pattern) && plans_ == 1 ? OutputGate::Risk::BlankNodes
                                                        : OutputGate::Risk::BlankNodesUnrepeatable;
}

}  // namespace weft::mediator
