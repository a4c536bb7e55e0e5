#include "federation/view/rdfs_schema.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "weft/error.h"

namespace weft::federation::view {
namespace {

using rdf::Term;

constexpr size_t kMostPairs = 20'000'000;
constexpr std::string_view kSubClassOf = "http://www.w3.org/2000/01/rdf-schema#subClassOf";
constexpr std::string_view kSubPropertyOf = "http://www.w3.org/2000/01/rdf-schema#subPropertyOf";
constexpr std::string_view kDomain = "http://www.w3.org/2000/01/rdf-schema#domain";
constexpr std::string_view kRange = "http://www.w3.org/2000/01/rdf-schema#range";

TermTable statements(const std::vector<Triple>& triples, std::string_view predicate) {
  TermTable table;
  for (const Triple& triple : triples) {
    if (triple[kPredicate].text() == predicate && !triple[kObject].is_literal())
      table.add(triple[kSubject], triple[kObject]);
  }
  table.drop_repeats();
  return table;
}

void count_pairs(size_t& pairs, size_t more) {
  pairs += more;
  if (pairs <= kMostPairs) return;
  throw InputError(
      fmt::format("the ontology entails more than {} statements about its own terms; leave out the "
                  "parts that the queries do not need",
                  kMostPairs));
}

TermTable transitive(const TermTable& steps, size_t& pairs) {
  TermTable reachable;
  for (const auto& entry : steps.entries()) {
    Terms reached = entry.second;
    TermSet seen(reached.begin(), reached.end());
    for (size_t i = 0; i < reached.size(); ++i) {
      reachable.add(entry.first, reached[i]);
      std::ranges::copy_if(steps[reached[i]], std::back_inserter(reached),
                           [&](Term next) { return seen.insert(next).second; });
    }
    count_pairs(pairs, reached.size());
  }
  return reachable;
}

/// A blank node of the ontology is no term of any other source, so nothing is said to have it as class or property.
TermTable inverse(const TermTable& table) {
  TermTable turned;
  for (const auto& [key, values] : table.entries()) {
    for (const Term value : values) {
      if (key.is_iri() && value.is_iri()) turned.add(value, key);
    }
  }
  return turned;
}

Terms listed_for(const Terms& keys, const TermTable& table) {
  Terms all;
  for (const Term key : keys) std::ranges::copy(table[key], std::back_inserter(all));
  return TermTable::without_repeats(std::move(all));
}

Terms with_listed(Terms keys, const TermTable& table) {
  std::ranges::copy(listed_for(keys, table), std::back_inserter(keys));
  return TermTable::without_repeats(std::move(keys));
}

Terms keys_of(const TermTable& table) {
  Terms keys;
  for (const auto& entry : table.entries()) keys.push_back(entry.first);
  return keys;
}

bool meets(std::span<const Term> terms, const Choice& choice) {
  return std::ranges::any_of(terms, [&](Term term) { return !choice || std::ranges::count(*choice, term) > 0; });
}

}  // namespace

RdfsSchema::RdfsSchema(const std::vector<std::filesystem::path>& files) : ontology_(files) {
  std::vector<Triple> stated;
  for (const rdf::Quad& quad : ontology_.triples()) stated.push_back({quad.subject, quad.predicate, quad.object});
  close(stated);
  // A subproperty of rdfs:subClassOf or the like says more about the schema, which may then say more still.
  const auto has_subproperty = [&](std::string_view name) { return !subproperties_[Term::iri(name)].empty(); };
  if (std::ranges::none_of(std::array{kSubClassOf, kSubPropertyOf, kDomain, kRange}, has_subproperty)) return;
  for (size_t known = 0;;) {
    const std::vector<Triple> triples = closure();
    if (std::exchange(known, triples.size()) == triples.size()) return;
    close(triples);
  }
}

void RdfsSchema::close(const std::vector<Triple>& triples) {
  pairs_ = 0;
  superclasses_ = transitive(statements(triples, kSubClassOf), pairs_);
  superproperties_ = transitive(statements(triples, kSubPropertyOf), pairs_);
  subclasses_ = inverse(superclasses_);
  subproperties_ = inverse(superproperties_);
  const auto inherited = [&](const TermTable& stated) {
    TermTable all;
    for (const auto& [property, own] : stated.entries()) {
      Terms classes = with_listed(own, superclasses_);
      std::erase_if(classes, std::mem_fn(&Term::is_blank));
      for (const Term heir : with_listed({property}, subproperties_)) {
        count_pairs(pairs_, classes.size());
        for (const Term one : classes) all.add(heir, one);
      }
    }
    all.drop_repeats();
    return all;
  };
  domains_ = inherited(statements(triples, kDomain));
  ranges_ = inherited(statements(triples, kRange));
  with_domain_ = inverse(domains_);
  with_range_ = inverse(ranges_);
}

void RdfsSchema::add_consequences(const Triple& triple, std::vector<Triple>& entailed) const {
  const auto add = [&](Term subject, Term predicate, std::span<const Term> objects) {
    for (const Term object : objects) {
      if (object.is_iri()) entailed.push_back({subject, predicate, object});
    }
  };
  const auto [subject, predicate, object] = triple;
  bool gives_type = predicate == rdf_type();
  for (const Term wider : superproperties_[predicate]) {
    if (wider.is_iri()) entailed.push_back({subject, wider, object});
    gives_type |= wider == rdf_type();
  }
  if (gives_type) add(subject, rdf_type(), superclasses_[object]);
  add(subject, rdf_type(), domains_[predicate]);
  if (!object.is_literal()) add(object, rdf_type(), ranges_[predicate]);
}

void RdfsSchema::entail(const Triple& triple, std::vector<Triple>& entailed) const {
  const size_t first = entailed.size();
  entailed.push_back(triple);
  add_consequences(triple, entailed);
  if (!types_have_types() && superproperties_[rdf_type()].empty()) return;
  // The schema speaks of rdf:type itself, so the types that follow have consequences of their own.
  std::vector<Triple> more;
  for (size_t i = first + 1; i < entailed.size(); ++i, more.clear()) {
    add_consequences(entailed[i], more);
    for (const Triple& one : more) {
      if (std::ranges::count(std::span(entailed).subspan(first), one) == 0) entailed.push_back(one);
    }
  }
}

bool RdfsSchema::follows_from_types(Term predicate) const {
  return predicate == rdf_type() || std::ranges::count(superproperties_[rdf_type()], predicate) > 0;
}

std::vector<Way> RdfsSchema::premises(const Way& entailed) const {
  const auto& [subjects, predicates, objects] = entailed.choices;
  Way direct{{subjects, predicates ? Choice(with_listed(*predicates, subproperties_)) : predicates, objects}};
  const bool has_types = meets(Terms{rdf_type()}, direct.choices[kPredicate]);
  if (!has_types || (!subjects && !predicates && !objects)) return {direct};
  if (predicates) {
    for (const Term typing : with_listed({rdf_type()}, subproperties_)) std::erase(*direct.choices[kPredicate], typing);
  }
  std::vector<Way> ways = {direct};
  add_type_premises(subjects, objects, ways);
  // With any predicate and object, the first has all the triples of these subjects.
  if (!predicates && !objects)
    std::erase_if(ways, [](const Way& way) { return way.choices[kPredicate] && !way.is_inverse(); });
  return ways;
}

void RdfsSchema::add_type_premises(const Choice& subjects, const Choice& classes, std::vector<Way>& ways) const {
  // Any triple may be why a class has an instance, and so why that class has the range of rdf:type.
  if (meets(ranges_[rdf_type()], classes)) {
    ways = {Way()};
    return;
  }
  const Choice wanted = meets(domains_[rdf_type()], classes) ? std::nullopt : classes;
  ways.push_back({{subjects, with_listed({rdf_type()}, subproperties_),
                   wanted ? Choice(with_listed(*wanted, subclasses_)) : wanted}});
  ways.push_back(
      {{subjects, listed_for(wanted ? *wanted : keys_of(with_domain_), with_domain_), std::nullopt}, kSubject});
  Choice nodes = subjects;
  if (nodes) std::erase_if(*nodes, std::mem_fn(&Term::is_literal));
  ways.push_back({{std::nullopt, listed_for(wanted ? *wanted : keys_of(with_range_), with_range_), nodes}, kObject});
}

std::vector<Triple> RdfsSchema::closure() const {
  std::vector<Triple> triples;
  for (const rdf::Quad& quad : ontology_.triples()) entail({quad.subject, quad.predicate, quad.object}, triples);
  for (const auto& [name, table] : {std::pair(kSubClassOf, &superclasses_), {kSubPropertyOf, &superproperties_}}) {
    for (const auto& [narrow, wider] : table->entries()) {
      for (const Term wide : wider) entail({narrow, Term::iri(name), wide}, triples);
    }
  }
  return triples;
}

}  // namespace weft::federation::view
