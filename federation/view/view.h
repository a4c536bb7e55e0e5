#pragma once

#include <memory>

#include "federation/view/rdfs_schema.h"
#include "federation/view/vocabulary.h"
#include "rdf/read/reader.h"
#include "sparql/algebra.h"

namespace weft::federation::view {

/// A choice of up to this many terms is asked for term by term, and a larger one as a table.
inline constexpr size_t kFewTerms = 16;

/// How the triples that a source holds become those that a query sees: renamed, and then with what they entail. Each
/// gives its own, in its own graph. Safe from many threads.
struct View {
  /// Either may be null.
  std::shared_ptr<const Vocabulary> vocabulary;
  std::shared_ptr<const RdfsSchema> schema;

  /// Appends what is seen of a triple, some perhaps twice.
  void derive(const Triple& held, std::vector<Triple>& seen) const;
  std::vector<rdf::Quad> derive(std::span<const rdf::Quad> held) const;
  /// Ways that cover all held triples that give one of `seen`. None has an empty choice.
  std::vector<Way> premises(const Way& seen) const;

  /// Whether each triple of the pattern's premises gives a match, with the terms that the source holds.
  bool is_exact_for(const sparql::TriplePattern& pattern) const;
  /// Whether the object of a match is that of its premise, or else both are IRIs.
  bool keeps_literals_of(const sparql::TriplePattern& pattern) const;
};

/// A table of one column, which holds its own text.
std::shared_ptr<const rdf::Batch> as_table(const rdf::Variable& variable, const Terms& terms);

/// Its terms last as long as the pattern.
Way way_of(const sparql::TriplePattern& pattern);

/// Each combination of one term of each choice, with `others` where there is none or it is too large to list.
std::vector<sparql::TriplePattern> spell_out(const Way& way, const sparql::TriplePattern& others);

/// Whether `spell_out` lists the terms at this position.
bool is_spelled_out(const Way& way, Position position);

inline const sparql::Slot& slot_at(const sparql::TriplePattern& pattern, size_t position) {
  return position == kSubject ? pattern.subject : position == kPredicate ? pattern.predicate : pattern.object;
}

}  // namespace weft::federation::view
