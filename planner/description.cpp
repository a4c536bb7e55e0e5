#include "planner/description.h"

#include <fmt/format.h>

#include <algorithm>

#include "federation/http/url.h"
#include "sparql/printer.h"
#include "sparql/syntax/spellings.h"
#include "sparql/traversal.h"

namespace weft::planner {

using namespace sparql;

namespace {

Variable visible_name(const Variable& variable) { return is_hidden(variable) ? "_" + variable.substr(1) : variable; }

template <class Variables>
std::string list(const Variables& variables) {
  std::string text;
  for (const Variable& variable : variables) text.append(text.empty() ? "?" : " ?").append(visible_name(variable));
  return text;
}

/// The text of a constant that SPARQL cannot spell is no reason to fail.
std::string text_of(const ExprPtr& expr) {
  try {
    const PatternPtr holder = make_pattern(Filter{make_pattern(Bgp{}), expr});
    return to_sparql(rename_variables(holder, visible_name)->as<Filter>()->condition);
  } catch (const Error&) {
    return "...";
  }
}

std::string join_role(const JoinSemantics& semantics, std::string_view method) {
  constexpr std::array<std::string_view, 4> kKinds = {"join", "optional", "minus", "exists"};
  std::string role = fmt::format("{} ({})", kKinds[static_cast<size_t>(semantics.kind)], method);
  if (semantics.kind == JoinKind::Mark) role += " as " + list(VariableSet{semantics.mark});
  if (!semantics.shared.empty()) role += " on " + list(semantics.shared);
  if (semantics.condition) role += " where " + text_of(semantics.condition);
  return role;
}

std::string_view method_of(const federation::KeyFlow& flow) {
  if (flow.variables.empty()) return "hash";
  return flow.one_key_at_a_time ? "nested" : "bind";
}

std::string text_of_input(const Partitioning& scheme, size_t own_keys) {
  const std::string shared = list(scheme.shared);
  switch (scheme.input) {
    case Partitioning::Input::Parts:
      return (scheme.shared.size() == own_keys ? "keeps its input's partitions by "
                                               : "only within its input's partitions by ") +
             shared;
    case Partitioning::Input::Runs: return "only within the runs of its input's order by " + shared;
    case Partitioning::Input::Unique: return "none, for its input has the key " + shared;
    case Partitioning::Input::Whole: break;
  }
  return "";
}

std::string text_of_hashing(const Partitioning& scheme) {
  if (scheme.input != Partitioning::Input::Whole) return text_of_input(scheme, scheme.variables.size());
  if (scheme.variables.empty() || !scheme.is_parallel) return "";
  return "hash of " + list(scheme.variables) + (scheme.is_pushed ? ", pushed from the operator above" : "");
}

std::string text_of_ranges(const op::Sort& sort) {
  if (sort.scheme.input != Partitioning::Input::Whole) return text_of_input(sort.scheme, sort.keys.size());
  if (sort.limit || !sort.scheme.is_parallel) return "";
  return sort.scheme.by_index ? "ranges from a histogram, by index" : "ranges from a histogram";
}

std::string text_of_sharing(const op::JoinStep& step) {
  const Partitioning& scheme = step.scheme;
  const bool is_small =
      scheme.broadcasts && step.right->estimated_rows < static_cast<double>(federation::kBroadcastRows);
  if (is_small || !scheme.is_parallel || scheme.variables.empty()) return "broadcast";
  return "hash of " + list(scheme.variables) + " for both sides";
}

void add_source(std::vector<Description::Request>& groups, const std::string& source, const std::string& text) {
  auto same = std::ranges::find(groups, text, &Description::Request::text);
  if (same == groups.end()) same = groups.insert(same, {{}, text});
  same->sources.push_back(source);
}

class Describer {
 public:
  explicit Describer(bool with_requests) : with_requests_(with_requests) {}

  Description operator()(const op::Fetch& fetch) const {
    const federation::Subquery& subquery = fetch.subquery;
    Description description{"Fetch", list(subquery.request.variables)};
    for (const op::Fetch::LeftOut& member : fetch.left_out) {
      add_source(
          description.left_out, member.source,
          member.by_summary ? "by its summary, nothing there can match and join" : "it has no match that can join");
    }
    if (!subquery.key_variables.empty()) description.detail += " for keys of " + list(subquery.key_variables);
    if (const ExprPtr condition = conjunction(subquery.request.filters))
      description.detail += " where " + text_of(condition);
    federation::Request request = subquery.request;
    if (!subquery.key_variables.empty()) {
      request.keys = std::make_shared<rdf::Batch>(rdf::Batch::with_variables(subquery.key_variables));
    }
    for (const federation::Source* source : subquery.sources) {
      add_source(description.requests, source->name(), with_requests_ ? source->describe(request) : "");
    }
    return description;
  }

  Description operator()(const op::Rows& node) const {
    return node.rows->rows == 0 ? Description{"Empty", "nothing can match"}
                                : Description{"Values", list(node.rows->variables)};
  }
  Description operator()(const op::Seed& node) const { return {"Seed", list(node.variables)}; }
  Description operator()(const op::Filter& node) const { return {"Filter", text_of(node.condition)}; }
  Description operator()(const op::Extend& node) const {
    return {"Extend", list(VariableSet{node.variable}) + " := " + text_of(node.value)};
  }
  Description operator()(const op::Project& node) const { return {"Project", list(node.variables)}; }
  Description operator()(const op::Distinct& node) const {
    return {.name = "Distinct", .detail = list(node.variables), .partitioning = text_of_hashing(node.scheme)};
  }
  Description operator()(const op::Bulk& node) const {
    return {.name = "Bulk", .detail = list(node.variables), .partitioning = text_of_hashing(node.scheme)};
  }
  Description operator()(const op::Union& /*node*/) const { return {"Union"}; }

  Description operator()(const op::Slice& node) const {
    std::vector<std::string> parts;
    if (node.offset > 0) parts.push_back(fmt::format("offset {}", node.offset));
    if (node.limit) parts.push_back(fmt::format("limit {}", *node.limit));
    if (!node.partition.empty()) parts.push_back("for each " + list(node.partition));
    return {"Slice", fmt::format("{}", fmt::join(parts, " "))};
  }

  Description operator()(const op::Sort& node) const {
    std::vector<std::string> parts;
    parts.reserve(node.keys.size());
    for (const OrderKey& key : node.keys) parts.push_back(text_of(key.value) + (key.descending ? " descending" : ""));
    return {.name = node.limit ? fmt::format("Top {}", *node.limit) : "Sort",
            .detail = fmt::format("by {}", fmt::join(parts, ", ")),
            .partitioning = text_of_ranges(node)};
  }

  Description operator()(const op::Group& node) const {
    std::vector<std::string> parts;
    if (!node.keys.empty()) parts.push_back("by " + list(node.keys));
    for (const Aggregate& aggregate : node.aggregates) {
      parts.push_back(fmt::format("{} := {}({}{})", list(VariableSet{aggregate.result}), spelling_of(aggregate.kind),
                                  aggregate.distinct ? "DISTINCT " : "",
                                  aggregate.argument ? text_of(aggregate.argument) : "*"));
    }
    return {.name = "Group",
            .detail = fmt::format("{}", fmt::join(parts, ", ")),
            .partitioning = text_of_hashing(node.scheme)};
  }

  Description operator()(const op::Join& node) const {
    Description description{.name = "Join", .input_roles = {""}};
    for (const auto& step : node.steps) {
      description.input_roles.push_back(
          join_role(step->semantics, step->scheme.is_symmetric ? "symmetric hash" : method_of(step->keys)));
      description.partitioning += (description.partitioning.empty() ? "" : ", then ") + text_of_sharing(*step);
    }
    return description;
  }

  Description operator()(const op::Lateral& node) const {
    return {
        .name = "Lateral", .detail = list(node.variables), .input_roles = {"", join_role(node.semantics, "seeded")}};
  }

  Description operator()(const op::Closure& node) const {
    const federation::Reach& reach = node.reach;
    std::string start = "every node";
    if (!reach.start_key.empty()) start = "keys of " + list(VariableSet{reach.start_key});
    if (reach.start->is_bound()) start = rdf::to_ntriples(reach.start.get());
    return {.name = "Path",
            .detail = fmt::format("{} from {}", reach.single_step ? "one step" : "any number of steps", start),
            .input_roles = {fmt::format("step ({})", method_of(reach.frontier))}};
  }

  Description operator()(const op::Service& node) const {
    const Service& service = *node.service->as<Service>();
    std::string address = service.address.term() != nullptr ? std::string((*service.address.term())->text())
                                                            : "?" + *service.address.variable();
    if (const auto url = federation::Url::parse(address)) address = url->shown();
    return {"Service", fmt::format("{}{}, planned when it runs", service.silent ? "SILENT " : "", address)};
  }

 private:
  bool with_requests_;
};

}  // namespace

std::string describe(const TriplePattern& triple) {
  std::vector<std::string> parts;
  for (const Slot* slot : triple.slots())
    parts.push_back(slot->term() != nullptr ? rdf::to_ntriples(slot->term()->get())
                                            : list(VariableSet{*slot->variable()}));
  if (triple.graph) parts.insert(parts.end() - 1, "in the graph");
  return fmt::format("{}", fmt::join(parts, " "));
}

Description describe(const Plan& plan, bool with_requests) { return std::visit(Describer(with_requests), plan.op); }

}  // namespace weft::planner
