#include "federation/view/rewriting.h"

#include "federation/view/implied_types.h"
#include "sparql/traversal.h"

namespace weft::federation::view {
namespace {

using namespace sparql;

PatternPtr distinct(PatternPtr pattern, const VariableSet& variables) {
  return make_pattern(
      Distinct{pattern->possible == variables ? pattern : make_pattern(Project{pattern, variables.list()})});
}

class Rewriter {
 public:
  explicit Rewriter(const View& view) : view_(view) {}

  bool has_failed() const { return has_failed_; }

  PatternPtr rewrite(const PatternPtr& pattern) {
    if (has_failed_) return pattern;
    if (const auto* bgp = pattern->as<Bgp>())
      return bgp->triples.empty() ? pattern : rewrite(bgp->triples, pattern->possible);
    if (const auto* path = pattern->as<PathPattern>())
      return make_pattern(PathPattern{path->subject, rewrite(path->path), path->object});
    const PatternMap below = [this](const PatternPtr& part) { return rewrite(part); };
    return map_subpatterns(pattern, below);
  }

 private:
  Slot fresh() { return Slot("#v" + std::to_string(++fresh_)); }

  PatternPtr rewrite(const std::vector<TriplePattern>& triples, const VariableSet& variables) {
    Bgp plain;
    std::vector<PatternPtr> operands;

    bool may_repeat = false;
    for (const TriplePattern& triple : triples) {
      const PatternPtr held = alternatives(triple);
      if (held->possible != triple.variables()) {
        // One solution may have any number of reasons, which would multiply in a join.
        operands.push_back(distinct(held, triple.variables()));
      } else if (const auto* one = held->as<Bgp>()) {
        plain.triples.push_back(one->triples.front());
      } else {
        operands.push_back(held);
        may_repeat = true;
      }
    }
    if (!plain.triples.empty()) operands.insert(operands.begin(), make_pattern(std::move(plain)));
    const PatternPtr all = join_of(std::move(operands));

    return may_repeat ? distinct(all, variables) : all;
  }

  PatternPtr alternatives(const TriplePattern& triple) {
    Union all;
    for (const Way& way : view_.is_exact_for(triple) ? view_.premises(way_of(triple)) : std::vector<Way>()) {
      TriplePattern open{fresh(), fresh(), triple.object.variable() != nullptr ? triple.object : fresh(), triple.graph};
      if (triple.subject.variable() != nullptr) (way.is_inverse() ? open.object : open.subject) = triple.subject;
      for (const TriplePattern& one : spell_out(way, open)) {
        std::vector<PatternPtr> operands = {make_pattern(Bgp{{one}})};
        for (const Position i : {kSubject, kPredicate, kObject}) {
          if (way.choices[i] && !is_spelled_out(way, i))
            operands.push_back(make_pattern(Values{as_table(*slot_at(open, i).variable(), *way.choices[i])}));
        }
        all.operands.push_back(way.is_inverse() ? without_literals(join_of(operands), triple.subject)
                                                : join_of(operands));
      }
    }
    has_failed_ |= all.operands.empty();
    if (all.operands.size() > 1) return make_pattern(std::move(all));
    return all.operands.empty() ? make_pattern(Bgp{{triple}}) : all.operands[0];
  }

  /// It lies under `*`, `+` or `?`, so it does not matter how often a step is found.
  Path rewrite(Path path) {
    for (Path& part : path.parts) part = rewrite(std::move(part));
    has_failed_ |= path.kind == Path::Kind::Negated || (path.kind == Path::Kind::Link && !path.iri->is_bound());
    if (path.kind != Path::Kind::Link || has_failed_) return path;
    const TriplePattern step{fresh(), Slot(path.iri), fresh()};
    const std::vector<Way> ways = view_.premises(way_of(step));
    has_failed_ = !view_.is_exact_for(step) || ways.size() != 1 || !is_spelled_out(ways[0], kPredicate);
    if (has_failed_) return path;
    Path any{.kind = Path::Kind::Alternative};
    for (const rdf::Term predicate : *ways[0].choices[kPredicate])
      any.parts.push_back({.iri = rdf::OwnedTerm(predicate)});
    return any.parts.size() == 1 ? any.parts[0] : any;
  }

  const View& view_;
  size_t fresh_ = 0;
  bool has_failed_ = false;
};

}  // namespace

PatternPtr rewritten(const PatternPtr& pattern, const View& view) {
  Rewriter rewriter(view);
  const PatternPtr result = rewriter.rewrite(pattern);
  return rewriter.has_failed() ? nullptr : result;
}

}  // namespace weft::federation::view
