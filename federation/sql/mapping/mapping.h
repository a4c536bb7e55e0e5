#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rdf/arena.h"

/// An R2RML mapping as it is written, with its shortcuts expanded. It knows nothing of the database.
namespace weft::federation::sql {

inline constexpr std::string_view kDefaultGraph = "http://www.w3.org/ns/r2rml#defaultGraph";

/// Where a part of a mapping is written, to begin a message: "orders.ttl:12: triples map <#Orders>".
using Origin = std::string;

struct Identifier {
  std::string text;  // Without quotes.
  bool delimited = false;
};

enum class TermKind : uint8_t { Iri, Blank, Literal };

struct TermMap {
  Origin origin;
  TermKind kind = TermKind::Iri;
  rdf::OwnedTerm constant;  // Unbound unless the map is constant-valued.
  /// The text before, between and after the columns. A column-valued map has two empty ones.
  std::vector<std::string> texts;
  std::vector<Identifier> columns;
  bool is_template = false;
  std::string language, datatype;
};

struct JoinCondition {
  Origin origin;
  Identifier child, parent;
};

/// A referencing object map.
struct Reference {
  size_t parent = 0;  // Among the triples maps.
  std::vector<JoinCondition> conditions;
};

/// Gives a quad for each combination of a predicate, an object or reference, and a graph.
struct PredicateObjectMap {
  std::vector<TermMap> predicates, objects;
  std::vector<Reference> references;
  std::vector<TermMap> graphs;  // With the subject map's. None means the default graph.
};

struct LogicalTable {
  Origin origin;
  std::vector<Identifier> name;  // With its schema, if any. Empty for a query.
  std::string query;
  std::string map_name;  // Of its triples map, as "#Orders". Empty for a blank node.
};

struct TriplesMap {
  LogicalTable table;
  TermMap subject;
  std::vector<PredicateObjectMap> properties;  // Classes too.
};

using Mapping = std::vector<TriplesMap>;

inline TermMap constant_map(rdf::Term term) {
  return {.kind = term.is_iri() ? TermKind::Iri : TermKind::Literal, .constant = rdf::OwnedTerm(term)};
}

}  // namespace weft::federation::sql
