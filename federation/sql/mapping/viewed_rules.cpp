#include "federation/sql/mapping/viewed_rules.h"

#include <map>
#include <utility>

#include "federation/sql/mapping/foreign_keys.h"
#include "federation/view/view.h"

namespace weft::federation::sql {
namespace {

using rdf::Term;

// Each query looks through all rules, so past this many more, it is quicker to translate the query.
constexpr size_t kMostEntailedRules = 10'000;

bool is_constant(const TermMap& map) { return map.constant->is_bound(); }

/// The predicates whose objects the view takes for classes; nothing if any may be one.
view::Choice class_predicates(const view::View& view) {
  view::Terms predicates;
  if (!view.schema && !view.vocabulary->maps_classes()) return predicates;
  for (const view::Way& way : view.premises({{std::nullopt, view::Terms{view::rdf_type()}, std::nullopt}})) {
    const view::Choice& choice = way.choices[kPredicate];
    if (!choice) return std::nullopt;
    if (!way.typed_end) predicates.insert(predicates.end(), choice->begin(), choice->end());
  }
  return predicates;
}

/// About how many rules the ontology adds to a mapping whose predicates are constants.
size_t entailed_rules(const view::View& view, const Mapping& mapping) {
  const Term any = Term::iri("urn:weft:any");
  size_t rules = 0;
  std::vector<view::Triple> seen;
  for (const TriplesMap& map : mapping) {
    for (const PredicateObjectMap& property : map.properties) {
      view::Terms objects(property.references.size(), any);
      for (const TermMap& object : property.objects)
        objects.push_back(is_constant(object) ? object.constant.get() : any);
      for (const TermMap& predicate : property.predicates) {
        for (const Term object : objects) view.derive({any, predicate.constant.get(), object}, seen);
      }
      rules +=
          (seen.size() - property.predicates.size() * objects.size()) * std::max<size_t>(1, property.graphs.size());
      seen.clear();
    }
  }
  return rules;
}

/// Gives the view a triple in which two made-up terms stand for those of the rows.
class RuleDeriver {
 public:
  RuleDeriver(const view::View& view, MappedDatabase& database) : view_(view), database_(database) {}

  void derive(const Rule& held) {
    const Term subject = held.subject->is_constant() ? held.subject->constant.get() : any_subject_;
    const Term any_object = held.object->kind == TermKind::Literal ? any_literal_ : any_resource_;
    const Term object = held.object->is_constant() ? held.object->constant.get() : any_object;
    std::vector<view::Triple> seen;
    view_.derive({subject, held.predicate->constant.get(), object}, seen);
    for (auto triple = seen.begin(); triple != seen.end(); ++triple) {
      if (std::find(seen.begin(), triple, *triple) != triple) continue;
      const auto symbolic = [&](Position position) {
        const Term term = (*triple)[position];
        return term == subject ? held.subject : term == object ? held.object : constant(term);
      };
      Rule rule = held;
      std::tie(rule.subject, rule.predicate, rule.object) =
          std::tuple(symbolic(kSubject), symbolic(kPredicate), symbolic(kObject));
      for (const SymbolicTerm term : {held.subject, held.object}) {
        if (term != rule.subject && term != rule.object && std::ranges::any_of(term->columns, &Column::nullable))
          rule.premises.push_back(term);
      }
      database_.rules.push_back(std::move(rule));
    }
  }

 private:
  SymbolicTerm constant(Term term) {
    const TermTemplate*& form = constants_[term];
    if (form == nullptr) form = &database_.templates.emplace_back(TermTemplate{.constant = rdf::OwnedTerm(term)});
    return {form};
  }

  const view::View& view_;
  MappedDatabase& database_;
  rdf::Arena arena_;
  Term any_subject_ = arena_.blank("any", "subject"), any_resource_ = arena_.blank("any", "object");
  Term any_literal_ = Term::string("any");
  std::unordered_map<Term, const TermTemplate*, rdf::TermHash> constants_;
};

/// Finds the rules that give a node a class which other rules give it anyway, as most domains and ranges do.
class NeedlessTypes {
 public:
  explicit NeedlessTypes(const MappedDatabase& database) : database_(database), is_needless_(database.rules.size()) {
    for (const Rule& rule : database.rules) {
      if (gives_class(rule) && rule.tables.size() == 1 && rule.premises.empty())
        of_every_row_[{rule.tables[0], rule.object->constant->text()}].push_back(&rule);
    }
    // One by one, so that of two that cover each other, one stays.
    for (const Rule& rule : database.rules) is_needless_[index(rule)] = gives_class(rule) && is_covered(rule);
  }

  bool has(const Rule& rule) const { return is_needless_[index(rule)]; }

 private:
  static bool gives_class(const Rule& rule) {
    return rule.predicate->constant.get() == view::rdf_type() && rule.object->constant->is_iri();
  }
  size_t index(const Rule& rule) const { return &rule - database_.rules.data(); }

  bool is_covered(const Rule& rule) const {
    const Table& table = *rule.tables[rule.subject.alias];
    // The row that gives the subject need not be the one that gives the graph.
    const bool has_fixed_graph = rule.graph->is_constant();
    if ((has_fixed_graph || rule.subject.alias == 0) && is_covered_in(table, *rule.subject.form, rule)) return true;
    return has_fixed_graph &&
           std::ranges::any_of(in_parent_rows(table, *rule.subject.form, database_.tables),
                               [&](const RowTerm& parent) { return is_covered_in(*parent.table, parent.form, rule); });
  }

  bool is_covered_in(const Table& table, const TermTemplate& subject, const Rule& rule) const {
    const auto others = of_every_row_.find({&table, rule.object->constant->text()});
    return others != of_every_row_.end() && std::ranges::any_of(others->second, [&](const Rule* other) {
             return other != &rule && !has(*other) && are_built_alike(*other->subject.form, subject) &&
                    are_built_alike(*other->graph.form, *rule.graph.form);
           });
  }

  const MappedDatabase& database_;
  std::vector<bool> is_needless_;
  /// By table and class.
  std::map<std::pair<const Table*, std::string_view>, std::vector<const Rule*>> of_every_row_;
};

}  // namespace

bool folds_into(const view::View& view, const std::optional<Mapping>& mapping) {
  const view::Choice typing = class_predicates(view);
  if (!typing || (view.vocabulary && view.vocabulary->maps_entities())) return false;
  if (!mapping) {
    return std::ranges::all_of(*typing, [](Term term) { return term == view::rdf_type(); }) &&
           (!view.schema || view.schema->size() <= kMostEntailedRules);
  }
  const auto folds = [&](const PredicateObjectMap& property) {
    const bool has_fixed_objects = property.references.empty() && std::ranges::all_of(property.objects, is_constant);
    return std::ranges::all_of(property.predicates, [&](const TermMap& predicate) {
      return is_constant(predicate) &&
             (has_fixed_objects || std::ranges::count(*typing, predicate.constant.get()) == 0);
    });
  };
  return std::ranges::all_of(*mapping,
                             [&](const TriplesMap& map) { return std::ranges::all_of(map.properties, folds); }) &&
         (!view.schema || entailed_rules(view, *mapping) <= kMostEntailedRules);
}

void apply_view(const view::View& view, MappedDatabase& database) {
  RuleDeriver deriver(view, database);
  for (const Rule& held : std::exchange(database.rules, {})) deriver.derive(held);
  const NeedlessTypes needless(database);
  std::vector<Rule> needed;
  std::ranges::remove_copy_if(database.rules, std::back_inserter(needed),
                              [&](const Rule& rule) { return needless.has(rule); });
  database.rules = std::move(needed);
}

}  // namespace weft::federation::sql
