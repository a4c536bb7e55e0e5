#pragma once

#include <array>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "federation/positions.h"
#include "rdf/term.h"
#include "rdf/vocabulary.h"

/// Sources as a query sees them: in the shared vocabulary, and with what RDFS entails.
namespace weft::federation::view {

using Triple = std::array<rdf::Term, 3>;
using Terms = std::vector<rdf::Term>;
using TermSet = std::unordered_set<rdf::Term, rdf::TermHash>;

inline rdf::Term rdf_type() {
  static const rdf::Term type = rdf::Term::iri(rdf::kRdfType);
  return type;
}

/// The terms that may stand at a position, each once; nothing for any.
using Choice = std::optional<Terms>;

/// The triples that have one of the choices at each position.
struct Way {
  std::array<Choice, 3> choices;
  /// If only this end matters, which has a type by the predicate's domain or range.
  std::optional<Position> typed_end;

  bool is_inverse() const { return typed_end == kObject; }
};

/// For each term, some others, each once.
class TermTable {
 public:
  void add(rdf::Term key, rdf::Term value) { lists_[key].push_back(value); }
  /// After the last `add`.
  void drop_repeats() {
    for (auto& entry : lists_) entry.second = without_repeats(std::move(entry.second));
  }

  std::span<const rdf::Term> operator[](rdf::Term key) const {
    const auto found = lists_.find(key);
    return found != lists_.end() ? found->second : std::span<const rdf::Term>();
  }
  bool empty() const { return lists_.empty(); }
  const auto& entries() const { return lists_; }

  static Terms without_repeats(Terms terms) {
    TermSet seen;
    std::erase_if(terms, [&](rdf::Term term) { return !seen.insert(term).second; });
    return terms;
  }

 private:
  std::unordered_map<rdf::Term, Terms, rdf::TermHash> lists_;
};

}  // namespace weft::federation::view
