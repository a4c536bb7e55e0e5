#pragma once

#include <map>
#include <unordered_map>

#include "planner/demand.h"
#include "planner/join_order.h"
#include "planner/knowledge.h"
#include "planner/plan.h"
#include "planner/rules.h"

namespace weft::planner {

/// How one query reaches sources.
class SourceDirectory {
 public:
  virtual ~SourceDirectory() = default;
  /// The source at a SERVICE address. Throws as `Federation::make_service` does.
  virtual federation::Source& service(std::string_view address) = 0;
  virtual bool is_in_catalog(const federation::Source& source) const = 0;
  /// What stands for the source in a plan: itself, or, once its blank nodes have turned out to matter, two parts.
  virtual std::vector<Member> parts_of(federation::Source& source) = 0;
};

/// What a planner would like to know.
struct Questions {
  /// The triple patterns to probe, by source and `pattern_key`.
  std::map<federation::Source*, std::map<std::string, sparql::TriplePattern>> patterns;
  /// The patterns over several members that have each variable as their subject or object.
  std::map<Variable, std::vector<sparql::TriplePattern>> uses;
  /// Those members.
  Members members;
};

/// Turns algebra into a physical plan. It contacts nothing: `questions` says what it would like to know first.
/// One planner plans one pattern, on one thread.
class Planner {
 public:
  Planner(const federation::Settings& settings, const Knowledge& knowledge, SourceDirectory& directory,
          FreshVariables& fresh);

  Scope scope_over(const std::vector<federation::Source*>& sources, const sparql::Dataset* dataset);
  /// Normalizes and rewrites. Throws InputError for a function that weft would have to evaluate, and does not know.
  PatternPtr prepare(const PatternPtr& pattern, const Scope& scope);
  /// These two take a prepared pattern.
  void add_questions(const PatternPtr& pattern, const Scope& scope, Questions& questions);
  PlanPtr plan(const PatternPtr& pattern, const Demand& demand);
  /// Before planning again with more knowledge.
  void forget_estimates();

 private:
  // planner.cpp: the nodes that need little thought, and what holds for all
  PlanPtr plan_node(const PatternPtr& pattern, const Demand& demand);
  PlanPtr plan_union(const sparql::Union& alternatives, const Demand& demand);
  PlanPtr plan_graph(const sparql::Graph& graph, const Demand& demand);
  /// For a scope whose graph is a variable.
  PlanPtr join_with_graph_names(const PlanPtr& left, double rows, const Demand& demand);
  PlanPtr with_carried_variables(PlanPtr plan, const Demand& demand);
  const Size& size_of(const PatternPtr& pattern, const Scope& scope);
  Size derive_size(const PatternPtr& pattern, const Scope& scope);

  // plan_modifiers.cpp
  PlanPtr plan_filter(const sparql::Filter& filter, const Demand& demand);
  PlanPtr plan_extend(const sparql::Extend& extend, const Demand& demand);
  /// Plans in the scope that a sub-select has, and adds the outer variables that it hides afterwards.
  PlanPtr inside_select(const sparql::Project& select, const Demand& demand,
                        const std::function<PlanPtr(const Demand&)>& plan_inside);
  PlanPtr plan_project(const sparql::Project& project, const Demand& demand);
  PlanPtr plan_distinct(const PatternPtr& input, const Demand& demand);
  PlanPtr plan_slice(const sparql::Slice& slice, const Demand& demand);
  PlanPtr plan_rows_in_range(const sparql::Slice& slice, const Demand& demand);
  PlanPtr plan_order(const sparql::OrderBy& order, const Demand& demand);
  PlanPtr plan_group(const sparql::Group& group, const Demand& demand);

  // early_aggregation.cpp
  /// The same groups, with the patterns of one source aggregated before they are joined. Null where that does not pay.
  PatternPtr aggregated_early(const sparql::Group& group, const Demand& demand);

  // plan_requests.cpp: what goes to which source
  /// Triple patterns that go to each of some sources as one request.
  struct Leaf {
    std::vector<sparql::TriplePattern> triples;
    std::vector<Member> members;
    Size size;
    /// No two members give the same solution.
    bool is_disjoint = false;
  };
  /// Over those of `members` at which it may match.
  Leaf leaf_of(const sparql::TriplePattern& triple, const std::vector<Member>& members) const;
  /// A leaf for each pattern. It also finds the variables that join only within a member.
  std::vector<Leaf> single_leaves(const std::vector<sparql::TriplePattern>& triples, const Scope& scope,
                                  VariableSet& local) const;
  std::vector<Leaf> leaves_of(const std::vector<sparql::TriplePattern>& triples, const Demand& demand) const;
  std::vector<Leaf> group_leaves(const std::vector<Leaf>& leaves, const VariableSet& local, const Demand& demand) const;
  PlanPtr plan_leaf(const Leaf& leaf, std::vector<ExprPtr> filters, const Demand& demand) const;
  /// Null unless one source holds all that the pattern matches, and can evaluate it.
  PlanPtr plan_at_one_source(const PatternPtr& pattern, const Demand& demand);
  PlanPtr make_fetch(const PatternPtr& pattern, const Leaf& leaf, std::vector<ExprPtr> filters,
                     const Demand& demand) const;
  /// `fetch` with each source asked for only its first rows; null where that could be wrong.
  static PlanPtr first_rows_of_each(const PlanPtr& fetch, const std::vector<sparql::OrderKey>& keys, uint64_t rows);
  /// `left`, the plan of the join's left side, with the right side in the same request. Null unless each of its
  /// solutions finds all its matches at the member that gave it.
  PlanPtr with_optional_at_each(const PlanPtr& left, const sparql::LeftJoin& join, const Demand& demand) const;
  std::optional<std::vector<Member>> sole_member(const PatternPtr& pattern, const Scope& scope);

  // plan_join.cpp
  /// Takes nested joins apart.
  static void flatten(const PatternPtr& pattern, std::vector<sparql::TriplePattern>& triples,
                      std::vector<PatternPtr>& others);
  /// One input of a join: triple patterns, another pattern, a finished plan, or a branch of several.
  struct Operand {
    std::variant<Leaf, PatternPtr, PlanPtr, std::vector<Operand>> what;
    VariableSet certain;
    std::vector<ExprPtr> filters;
    JoinInput input;
  };
  PlanPtr plan_join(const PatternPtr& pattern, std::vector<ExprPtr> conditions, const Demand& demand);
  PlanPtr plan_chain(const std::vector<Operand>& operands, std::vector<ExprPtr> conditions, const Demand& demand);
  std::vector<Operand> operands_of(const PatternPtr& pattern, const Demand& demand);
  Operand operand_of(const PatternPtr& pattern, const Scope& scope);
  void link_by_equalities(std::vector<Operand>& operands, const std::vector<ExprPtr>& conditions);
  std::vector<Operand> in_join_order(std::vector<Operand> operands, const Demand& demand) const;
  PlanPtr plan_operand(const Operand& operand, Demand demand);
  /// Null unless the product has a limit that a factor may be cut to.
  PlanPtr plan_first_rows(const Operand& factor, const VariableSet& variables, const Demand& product);

  // plan_join_step.cpp
  PlanPtr plan_left_join(const sparql::LeftJoin& join, const Demand& demand);
  PlanPtr plan_minus(const sparql::Minus& minus, const Demand& demand);
  /// `demand` is that of the join's result.
  PlanPtr join_with(PlanPtr left, const Operand& right, sparql::JoinSemantics semantics, double rows,
                    const Demand& demand);
  federation::KeyFlow key_flow(const Plan& left, const Operand& right, const Demand& demand) const;
  federation::KeyFlow key_flow(const VariableSet& keys, const Size& right) const;
  static size_t first_round_rows(const Demand& demand);

  // plan_exists.cpp
  /// Replaces each EXISTS in `expr` by a variable that it adds to `plan`, whose columns it all keeps.
  ExprPtr mark_exists(const ExprPtr& expr, PlanPtr& plan, const Demand& demand);
  PlanPtr plan_exists(PlanPtr left, const PatternPtr& pattern, const Variable& mark, const Demand& demand);
  PlanPtr plan_lateral(PlanPtr left, const PatternPtr& pattern, VariableSet used, sparql::JoinSemantics semantics,
                       const std::function<PlanPtr(const Demand&)>& plan_right, const Demand& demand);
  static PlanPtr seed_plan(const Outer& outer);

  // plan_path.cpp
  PatternPtr path_step(const sparql::Path& path, const Variable& from, const Variable& to, const Scope& scope);
  PlanPtr plan_path(const sparql::PathPattern& path, const Demand& demand);
  PlanPtr plan_steps(const sparql::Slot& from, const sparql::Path& path, const sparql::Slot& to, const Demand& demand);
  PlanPtr plan_no_steps(const sparql::Slot& from, const sparql::Slot& to, const Demand& demand);
  Size size_of_path(const sparql::PathPattern& path, const Scope& scope);

  // plan_service.cpp
  /// A SERVICE that weft evaluates itself, over that one source.
  struct OpenedService {
    PatternPtr body;
    Scope scope;
  };
  bool is_sent_whole(const sparql::Service& service, const Scope& scope);
  const OpenedService& opened(const PatternPtr& service);
  PlanPtr plan_service(const PatternPtr& pattern, std::vector<ExprPtr> filters, const Demand& demand);
  Size size_of_service(const PatternPtr& pattern, const Scope& scope);

  const federation::Settings& settings_;
  Rules rules_;
  const Knowledge& knowledge_;
  SourceDirectory& directory_;
  FreshVariables& fresh_;
  std::unordered_map<PatternPtr, Size> sizes_;
  std::unordered_map<PatternPtr, std::optional<std::vector<Member>>> sole_members_;
  std::unordered_map<PatternPtr, OpenedService> opened_services_;
};

}  // namespace weft::planner
