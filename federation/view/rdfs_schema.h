#pragma once

#include "federation/small_graph.h"
#include "federation/view/way.h"

namespace weft::federation::view {

/// The subclasses, subproperties, domains and ranges of an ontology, closed. Each rule of RDFS then has one premise in
/// the data, so the closure of any data is the union of what its single triples entail. Immutable.
class RdfsSchema {
 public:
  /// Throws InputError for bad RDF, and for a closure that is too large.
  explicit RdfsSchema(const std::vector<std::filesystem::path>& files);

  /// Appends the triple and all that follows from it, some perhaps twice.
  void entail(const Triple& triple, std::vector<Triple>& entailed) const;
  /// The ways of all triples that entail one of `entailed`.
  std::vector<Way> premises(const Way& entailed) const;

  /// Whether triples with this predicate follow from the types of their subjects.
  bool follows_from_types(rdf::Term predicate) const;
  /// Whether rdf:type has a domain or a range, so that one type entails others beside its superclasses.
  bool types_have_types() const { return !domains_[rdf_type()].empty() || !ranges_[rdf_type()].empty(); }
  /// The classes that the subject or the object of each triple with this predicate has.
  std::span<const rdf::Term> classes_at(Position position, rdf::Term predicate) const {
    return (position == kSubject ? domains_ : ranges_)[predicate];
  }

  /// How many statements about its own terms it entails.
  size_t size() const { return pairs_; }
  /// The ontology's own triples and all that follows from them, some perhaps twice.
  std::vector<Triple> closure() const;

 private:
  void close(const std::vector<Triple>& triples);
  void add_consequences(const Triple& triple, std::vector<Triple>& entailed) const;
  void add_type_premises(const Choice& subjects, const Choice& classes, std::vector<Way>& ways) const;

  SmallGraph ontology_;
  /// By one step or more.
  TermTable superclasses_, subclasses_, superproperties_, subproperties_;
  /// The classes of each property, and the properties of each class.
  TermTable domains_, ranges_, with_domain_, with_range_;
  size_t pairs_ = 0;
};

}  // namespace weft::federation::view
