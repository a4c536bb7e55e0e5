#pragma once

#include <string>
#include <vector>

#include "federation/fragments/page.h"
#include "federation/source_config.h"
#include "sparql/algebra.h"

namespace weft::federation::fragments {

/// One triple pattern at one server: the fragments that hold its matches, and the solutions that their pages give.
/// A server's genid IRIs stand for its blank nodes (RDF 1.1 Concepts, section 3.5).
class Selection {
 public:
  /// The configuration must outlive it.
  Selection(sparql::TriplePattern pattern, SearchForm form, const SourceConfig& config);

  /// The addresses of first pages. None if nothing can match.
  std::vector<std::string> whole() const { return for_key({}); }
  /// The same for the matches that agree with some keys: one fragment a key, or with brTPF, one a block of keys.
  /// They may hold other triples too.
  std::vector<std::string> for_each_key(const rdf::Batch& keys) const;
  std::vector<std::string> for_blocks(const rdf::Batch& keys) const;

  /// With all the pattern's variables. It drops the quads that do not match.
  rdf::Batch solutions(rdf::Batch quads) const;

 private:
  /// A term for each position; unbound for any.
  using Key = std::array<rdf::Term, 4>;

  std::vector<Key> keys_of(const rdf::Batch& keys) const;
  std::vector<std::string> for_key(Key key) const;
  /// The terms that the server may hold for this one at a position. An unbound one if it cannot be asked for.
  std::vector<rdf::Term> as_stored(rdf::Term term, size_t position, rdf::Arena& arena) const;
  bool is_genid(rdf::Term term) const;

  std::vector<sparql::Slot> slots_;
  SearchForm form_;
  const SourceConfig& config_;
  std::string genid_prefix_;
};

}  // namespace weft::federation::fragments
