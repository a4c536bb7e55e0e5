#include "federation/view/implied_types.h"

#include <algorithm>

#include "federation/view/view.h"
#include "sparql/traversal.h"

namespace weft::federation::view {
namespace {

using namespace sparql;

/// Each pattern is compared with each other.
constexpr size_t kMostTriples = 200;

bool is_type(const Slot& predicate) { return predicate.term() != nullptr && predicate.term()->get() == rdf_type(); }

bool is_implied(const TriplePattern& triple, const Bgp& bgp, Position end, const RdfsSchema& schema) {
  if (!is_type(triple.predicate) || triple.object.term() == nullptr) return false;
  return std::ranges::any_of(bgp.triples, [&](const TriplePattern& other) {
    if (other.predicate.term() == nullptr || is_type(other.predicate) || slot_at(other, end) != triple.subject)
      return false;
    return std::ranges::count(schema.classes_at(end, other.predicate.term()->get()), triple.object.term()->get()) > 0;
  });
}

PatternPtr reduced(const Bgp& bgp, const RdfsSchema& schema) {
  Bgp kept;
  std::vector<Slot> objects;
  for (const TriplePattern& triple : bgp.triples) {
    if (is_implied(triple, bgp, kSubject, schema)) continue;
    if (triple.subject.variable() != nullptr && is_implied(triple, bgp, kObject, schema)) {
      objects.push_back(triple.subject);
    } else {
      kept.triples.push_back(triple);
    }
  }
  PatternPtr result = make_pattern(kept);
  for (const Slot& node : objects) {
    if (std::ranges::count(kept.triples, node, &TriplePattern::subject) == 0) result = without_literals(result, node);
  }
  return result;
}

}  // namespace

PatternPtr without_implied_types(const PatternPtr& pattern, const RdfsSchema& schema) {
  if (const auto* bgp = pattern->as<Bgp>())
    return bgp->triples.size() <= kMostTriples ? reduced(*bgp, schema) : pattern;
  if (pattern->as<Service>() != nullptr) return pattern;
  const PatternMap below = [&](const PatternPtr& part) { return without_implied_types(part, schema); };
  return map_subpatterns(pattern, below);
}

PatternPtr without_literals(PatternPtr pattern, const Slot& node) {
  if (node.variable() == nullptr) return pattern;
  const ExprPtr is_literal = make_call(Function::IsLiteral, {make_expr(*node.variable())});
  return make_pattern(Filter{std::move(pattern), make_call(Function::Not, {is_literal})});
}

}  // namespace weft::federation::view
