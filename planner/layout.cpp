#include "planner/layout.h"

#include <algorithm>

namespace weft::planner {
namespace {

using Input = Partitioning::Input;

/// What still holds when only these variables are left.
Layout within(Layout layout, const VariableSet& kept) {
  std::erase_if(layout.keys, [&](const VariableSet& key) { return !kept.includes(key); });
  if (layout.partitioned_on && !kept.includes(*layout.partitioned_on)) layout.partitioned_on.reset();
  const auto is_kept = [&](const sparql::OrderKey& key) {
    return key.value->as<Variable>() != nullptr && kept.includes(key.value->variables);
  };
  layout.order.erase(std::ranges::find_if_not(layout.order, is_kept), layout.order.end());
  return layout;
}

Layout in_one_part(Layout layout) {
  layout.partitioned_on.reset();
  return layout;
}

Layout of_groups(const VariableSet& keys, const Partitioning& scheme) {
  Layout layout{.keys = {keys}};
  if (scheme.input != Input::Whole) {
    if (scheme.input == Input::Unique) layout.keys.emplace_back(scheme.shared);
    layout.partitioned_on = VariableSet(scheme.shared);
  } else if (scheme.is_parallel && !keys.empty()) {
    layout.partitioned_on = VariableSet(scheme.variables);
  }
  return layout;
}

template <class Node>
Layout derive(const Node& /*node*/) {
  return {};
}

// An endpoint is not trusted to give each solution once.
Layout derive(const op::Fetch& fetch) {
  const federation::Subquery& subquery = fetch.subquery;
  if (subquery.merges_duplicates) return {.keys = {VariableSet(subquery.request.variables)}};
  const auto* bgp = subquery.request.pattern->as<sparql::Bgp>();
  if (bgp == nullptr || subquery.sources.size() > 1 || subquery.sources[0]->traits().is_endpoint) return {};
  Layout layout;
  // A source that is told that repeats do not matter may send them.
  if (!subquery.request.distinct) layout.keys = {subquery.request.pattern->possible};
  std::ranges::move(subquery.sources[0]->keys_of(*bgp), std::back_inserter(layout.keys));
  return layout;
}

Layout derive(const op::Filter& filter) { return filter.input->layout; }
Layout derive(const op::Project& project) { return project.input->layout; }
Layout derive(const op::Slice& slice) { return in_one_part(slice.input->layout); }
Layout derive(const op::Extend& extend) {
  return within(extend.input->layout, extend.input->possible - VariableSet{extend.variable});
}
Layout derive(const op::Group& group) { return of_groups(group.keys, group.scheme); }
Layout derive(const op::Bulk& bulk) { return of_groups(bulk.variables, bulk.scheme); }
Layout derive(const op::Sort& sort) {
  return {.keys = sort.input->layout.keys, .is_ordered = true, .order = sort.keys};
}

Layout derive(const op::Distinct& distinct) {
  Layout layout = in_one_part(distinct.input->layout);
  layout.keys.push_back(distinct.variables);
  return layout;
}

/// A key of the left rows holds while each finds one match at most, and no step binds more of it.
Layout derive(const op::Join& join) {
  Layout layout{.keys = join.left->layout.keys};
  std::erase_if(layout.keys, [&](const VariableSet& key) { return !join.left->certain.includes(key); });
  for (const auto& step : join.steps) {
    const VariableSet compared(step->scheme.variables);
    if (step->semantics.gives_pairs() &&
        std::ranges::none_of(step->right->layout.keys, [&](const VariableSet& key) { return compared.includes(key); }))
      return {};
    layout = within(std::move(layout), step->possible);
  }
  return layout;
}

}  // namespace

Layout layout_of(const Plan& plan) {
  return within(std::visit([](const auto& node) { return derive(node); }, plan.op), plan.possible);
}

}  // namespace weft::planner
