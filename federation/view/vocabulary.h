#pragma once

#include "federation/small_graph.h"
#include "federation/view/way.h"

namespace weft::federation::view {

/// A source's own (local) terms against the shared (global) ones, in HeFQUIN's format. A term that has global ones is
/// replaced by each of them, and any other stands for itself. Immutable.
class Vocabulary {
 public:
  /// Throws InputError, with file and line.
  explicit Vocabulary(const std::filesystem::path& file);

  /// Appends what a local triple is in global terms.
  void to_global(const Triple& local, std::vector<Triple>& global) const;
  /// Appends the ways of all local triples that give one of `global`.
  void to_local(const Way& global, std::vector<Way>& local) const;

  bool maps_entities() const { return !entities_.globals.empty(); }
  bool maps_classes() const { return !classes_.globals.empty(); }

 private:
  struct Renaming {
    void add(rdf::Term local, rdf::Term global);
    /// May view `local` itself.
    std::span<const rdf::Term> to_global(const rdf::Term& local) const;
    Choice to_local(const Choice& global) const;

    TermTable globals, locals;
  };

  void add_union(const rdf::Quad& statement, const std::filesystem::path& file);

  SmallGraph statements_;
  /// For subjects and most objects, for predicates, and for the objects of rdf:type.
  Renaming entities_, properties_, classes_;
};

}  // namespace weft::federation::view
