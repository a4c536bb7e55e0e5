#include "federation/view/vocabulary.h"

#include <fmt/core.h>

#include <algorithm>

#include "weft/error.h"

namespace weft::federation::view {

using rdf::Term;

void Vocabulary::Renaming::add(Term local, Term global) {
  globals.add(local, global);
  locals.add(global, local);
}

std::span<const Term> Vocabulary::Renaming::to_global(const Term& local) const {
  const std::span<const Term> mapped = globals[local];
  return mapped.empty() ? std::span(&local, 1) : mapped;
}

Choice Vocabulary::Renaming::to_local(const Choice& global) const {
  if (!global || globals.empty()) return global;
  Terms found;
  for (const Term term : *global) {
    std::ranges::copy(locals[term], std::back_inserter(found));
    if (globals[term].empty()) found.push_back(term);
  }
  return TermTable::without_repeats(std::move(found));
}

Vocabulary::Vocabulary(const std::filesystem::path& file) : statements_({file}) {
  constexpr std::string_view kUnionOf = "http://www.w3.org/2002/07/owl#unionOf";
  for (const rdf::Quad& statement : statements_.triples()) {
    const auto says = [&](std::string_view predicate) { return statement.predicate.text() == predicate; };
    if (says(kUnionOf) && statement.subject.is_iri()) add_union(statement, file);
    // As OWL spells it. Other unions without a name rename nothing.
    if (says("http://www.w3.org/2002/07/owl#equivalentClass") && statement.subject.is_iri() &&
        statement.object.is_blank()) {
      const Term members = statements_.object(statement.object, kUnionOf);
      if (members.is_bound())
        add_union({.subject = statement.subject, .object = members, .line = statement.line}, file);
    }
    if (!statement.subject.is_iri() || !statement.object.is_iri()) continue;
    if (says("http://www.w3.org/2002/07/owl#sameAs")) {
      entities_.add(statement.subject, statement.object);
      classes_.add(statement.subject, statement.object);
    } else if (says("http://www.w3.org/2002/07/owl#equivalentClass") ||
               says("http://www.w3.org/2000/01/rdf-schema#subClassOf")) {
      classes_.add(statement.subject, statement.object);
    } else if (says("http://www.w3.org/2002/07/owl#equivalentProperty") ||
               says("http://www.w3.org/2000/01/rdf-schema#subPropertyOf")) {
      properties_.add(statement.subject, statement.object);
    }
  }
  for (Renaming* renaming : {&entities_, &properties_, &classes_}) {
    renaming->globals.drop_repeats();
    renaming->locals.drop_repeats();
  }
}

// The file does not say whether the members are classes or properties, and a term is seldom both.
void Vocabulary::add_union(const rdf::Quad& statement, const std::filesystem::path& file) {
  const auto fail = [&] {
    throw InputError(fmt::format("{}:{}: write a union as <global> owl:unionOf ( <local> ... ), with IRIs alone",
                                 file.string(), statement.line));
  };
  size_t length = 0;
  for (Term node = statement.object; node != Term::iri(rdf::kRdfNil); node = statements_.object(node, rdf::kRdfRest)) {
    const Term member = statements_.object(node, rdf::kRdfFirst);
    if (!member.is_iri() || ++length > statements_.triples().size()) fail();
    classes_.add(member, statement.subject);
    properties_.add(member, statement.subject);
  }
}

void Vocabulary::to_global(const Triple& local, std::vector<Triple>& global) const {
  for (const Term predicate : properties_.to_global(local[kPredicate])) {
    for (const Term object : (predicate == rdf_type() ? classes_ : entities_).to_global(local[kObject])) {
      for (const Term subject : entities_.to_global(local[kSubject])) global.push_back({subject, predicate, object});
    }
  }
}

void Vocabulary::to_local(const Way& global, std::vector<Way>& local) const {
  const auto add = [&](const Choice& predicates, const Renaming& objects) {
    local.push_back({{entities_.to_local(global.choices[kSubject]), properties_.to_local(predicates),
                      objects.to_local(global.choices[kObject])},
                     global.typed_end});
  };
  Choice others = global.choices[kPredicate];
  if (!global.choices[kObject] || !maps_classes()) return add(others, entities_);
  if (!others || std::erase(*others, rdf_type()) > 0) add(Terms{rdf_type()}, classes_);
  add(others, entities_);
}

}  // namespace weft::federation::view
