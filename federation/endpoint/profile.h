#pragma once

#include <chrono>
#include <span>
#include <string_view>

namespace weft::federation {

/// What is known of one SPARQL engine. The defaults describe one that follows the standard.
struct Profile {
  std::string_view name;
  /// Begins the Server header, in lower case.
  std::string_view server;
  /// The most keys in one request.
  size_t block_keys = 509;
  /// It writes XML faster than JSON.
  bool prefers_xml = false;
  /// It writes the Turtle of turtle_reader.h faster still.
  bool prefers_turtle = false;
  /// It looks up a list of subjects with a list of predicates faster than a UNION with a branch for each predicate.
  bool prefers_predicate_lists = false;

  /// Expressions, aggregates and ordering give SPARQL's results, and an error in them fails only its row.
  bool standard_expressions = true;
  /// Strings are ordered by code point, and not by the rules of a language.
  bool orders_by_code_point = true;
  /// Literals match as terms. If not, 1 matches 1.0 and true, while "a" does not match "a"^^xsd:string.
  bool matches_terms = true;
  /// Two lists of values for one variable may both apply. If not, an IRI that it has never seen empties them.
  bool intersects_lists = true;
  /// A triple that is in two graphs matches twice in the default graph.
  bool repeats_triples = false;
  /// Where it sees that a pattern cannot match, as in a graph outside its dataset, it sends one row that binds nothing.
  bool invents_empty_rows = false;
  /// At its time limit, which is no shorter than this, it sends the rows found so far as if they were all.
  std::chrono::milliseconds stops_unannounced_after = std::chrono::hours(24);
  /// Floats and doubles are written with six digits.
  bool cuts_doubles = false;
  /// JSON spells booleans 1 and 0.
  bool numeric_json_booleans = false;
  /// Its XML holds carriage returns unescaped, which a parser would turn into line feeds, and escapes XML literals
  /// and datatypes past ASCII twice.
  bool misescapes_xml = false;
  /// It can be asked whether its default graph holds its named graphs.
  bool tells_of_merged_graphs = false;
};

std::span<const Profile> profiles();
const Profile& generic_profile();
const Profile& virtuoso_profile();
/// Each is null if there is no such profile.
const Profile* profile_named(std::string_view name);
const Profile* profile_of_server(std::string_view server_header);

}  // namespace weft::federation
