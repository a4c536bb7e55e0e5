#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "rdf/term.h"

namespace weft::federation {

/// Says which terms cannot be among some values. It errs towards "may".
struct ValueSet {
  /// Every IRI begins with one of these. They are sorted, and none begins with another.
  std::vector<std::string> iri_prefixes;
  bool has_blank_nodes = false;
  bool has_literals = false;

  /// Holds every term.
  static const ValueSet& anything();

  bool may_hold(rdf::Term term) const;
  void add_prefix(std::string_view prefix);
  void add(const ValueSet& other);
};

/// Those of the matches of a triple pattern.
struct PatternValues {
  std::array<ValueSet, 3> at;  // By Position.
};

/// Makes a ValueSet of any number of terms.
class ValueCollector {
 public:
  void add(rdf::Term term);
  ValueSet values() const;

 private:
  void add_iri(std::string_view iri);

  ValueSet kinds_;
  /// For each scheme and host, what all its IRIs begin with.
  std::map<std::string, std::string, std::less<>> prefixes_;
};

}  // namespace weft::federation
