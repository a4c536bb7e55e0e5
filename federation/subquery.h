#pragma once

#include <limits>
#include <vector>

#include "federation/source.h"
#include "federation/summary/summary.h"

/// What the planner decides about requests, and the operators carry out.
namespace weft::federation {

/// One request to several sources, whose answers are united.
struct Subquery {
  std::vector<Source*> sources;
  /// Without keys, which come when it runs.
  Request request;
  /// The variables on which keys restrict it.
  std::vector<rdf::Variable> key_variables;
  /// Where summaries tell: for each source, the values that each key variable can have there. Other keys are not sent.
  std::vector<std::vector<std::shared_ptr<const ValueSet>>> key_values;
  /// Two sources may hold the same triple, so equal rows are merged. `request.variables` are then all the variables.
  bool merges_duplicates = false;
  /// False where the blank nodes of its reply need not agree with those of any other.
  bool watches_blank_nodes = true;
};

/// How values from one side of a join reach the other. The other side then need only give the solutions that agree.
struct KeyFlow {
  /// None: the other side is fetched whole.
  std::vector<rdf::Variable> variables;
  /// In rows fetched: what a key costs with its matches, what a round costs, and what the whole would.
  double key_cost = 1;
  double round_cost = 0;
  double whole_cost = std::numeric_limits<double>::infinity();
  /// The sources that a round goes to, and whether a round trip to them is dear.
  size_t sources = 1;
  bool remote = false;
  bool one_key_at_a_time = false;
  /// The other side may give other solutions each time that it runs, so it runs once, with all keys.
  bool single_round = false;
  /// What the other side has given holds for later runs of the join too: it reads no outer rows of an EXISTS.
  bool outlasts_run = false;
  /// The variables whose values the other side needs as the addresses of a SERVICE.
  std::vector<rdf::Variable> addresses;
  /// The first step of the join at whose input all `variables` are bound. From there on it can be fetched ahead.
  size_t ready_at_step = 0;
  /// The share of rows that the step is expected to keep.
  double selectivity = 1;
};

/// The nodes that one or more steps lead to: what `+`, `*` and `?` of a path have in common.
struct Reach {
  /// The ends of one step, which are also the ends of a result.
  rdf::Variable from, to;
  /// A path stays within the graph that this variable names. May be empty.
  rdf::Variable graph;
  /// Where it begins. If unbound, it begins at the keys of `start_key`, and without those, everywhere.
  rdf::OwnedTerm start;
  rdf::Variable start_key;
  bool single_step = false;
  /// Leaves out a node's way back to itself, which the path of no steps has already.
  bool skips_start = false;
  KeyFlow frontier;
};

}  // namespace weft::federation
