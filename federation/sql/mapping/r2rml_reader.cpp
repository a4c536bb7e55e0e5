#include "federation/sql/mapping/r2rml_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "federation/sql/mapping/mapping_graph.h"
#include "rdf/iri.h"
#include "rdf/unicode.h"
#include "rdf/vocabulary.h"
#include "weft/error.h"

namespace weft::federation::sql {
namespace {

using Node = MappingGraph::Node;

enum class Role { Subject, Predicate, Object, Graph };

std::string_view trim(std::string_view text, std::string_view also_at_end = "") {
  const std::string white_space = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(white_space)));
  return text.substr(0, text.find_last_not_of(white_space + std::string(also_at_end)) + 1);
}

/// Takes a delimited identifier, or else all up to one of `ends`, off the front. Its text is empty if there is none.
Identifier take_identifier(std::string_view& text, std::string_view ends) {
  if (!text.starts_with('"') && !text.starts_with('`')) {
    const std::string_view name = text.substr(0, text.find_first_of(ends));
    text.remove_prefix(name.size());
    return {std::string(name)};
  }
  const char quote = text.front();
  Identifier name{.delimited = true};
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] == quote && (++at == text.size() || text[at] != quote)) {
      text.remove_prefix(at);
      return name;
    }
    name.text += text[at];
  }
  return {};
}

/// BCP 47 registers no language of more than three letters, which tells "english" from "en".
bool is_language_tag(std::string_view tag) {
  const size_t primary = std::min(tag.size(), tag.find('-'));
  return rdf::is_language_tag(tag) && (primary == 2 || primary == 3 || tag.starts_with("x-") || tag.starts_with("i-"));
}

bool may_be_same(const LogicalTable& a, const LogicalTable& b) {
  if (a.name.empty() || b.name.empty()) return a.query == b.query;
  return rdf::equal_ignoring_ascii_case(a.name.back().text, b.name.back().text);
}

class TriplesMapReader {
 public:
  TriplesMapReader(const MappingGraph& graph, Node map) : graph_(graph), map_(map) {}

  TriplesMap read() const {
    TriplesMap map{.table = logical_table()};
    std::vector<TermMap> subjects = term_maps(map_, "subject", Role::Subject);
    if (subjects.size() != 1) fail(map_, "it needs exactly one rr:subjectMap");
    map.subject = std::move(subjects.front());
    std::vector<TermMap> graphs;
    if (const std::optional<Node> subject = optional(map_, "subjectMap")) {
      graphs = term_maps(*subject, "graph", Role::Graph);
      for (const Node type : graph_.all(*subject, "class")) {
        map.properties.push_back(
            {{constant_map(rdf::Term::iri(rdf::kRdfType))}, {constant(type, Role::Predicate)}, {}, graphs});
      }
    }
    for (const Node node : graph_.all(map_, "predicateObjectMap")) {
      PredicateObjectMap& property = map.properties.emplace_back(predicate_object_map(node));
      property.graphs.insert(property.graphs.end(), graphs.begin(), graphs.end());
    }
    return map;
  }

 private:
  std::string name() const {
    const std::string_view iri = map_.term.is_blank() ? "" : map_.term.text();
    const size_t hash = iri.rfind('#');
    return std::string(iri.substr(hash != std::string_view::npos ? hash : iri.rfind('/') + 1));
  }

  Origin origin(Node node) const {
    if (map_.term.is_blank()) return fmt::format("{}: the triples map of line {}", graph_.locate(node), map_.line);
    return fmt::format("{}: triples map <{}>", graph_.locate(node), name());
  }

  [[noreturn]] void fail(Node node, std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", origin(node), cause));
  }

  std::optional<Node> optional(Node subject, std::string_view property) const {
    const std::vector<Node> objects = graph_.all(subject, property);
    if (objects.size() > 1) fail(objects[1], fmt::format("rr:{} is given twice", property));
    return objects.empty() ? std::nullopt : std::optional(objects.front());
  }

  Node required(Node subject, std::string_view property) const {
    const std::optional<Node> object = optional(subject, property);
    if (!object) fail(subject, fmt::format("rr:{} is missing", property));
    return *object;
  }

  std::string_view text(Node node) const {
    if (node.term.type() != rdf::TermType::String || node.term.text().find('\0') != std::string_view::npos) {
      fail(node, fmt::format("expected a string, but found {}", rdf::to_ntriples(node.term)));
    }
    return node.term.text();
  }

  Identifier column(Node node, std::string_view written) const {
    std::string_view rest = trim(written);
    Identifier name = take_identifier(rest, "");
    if (name.text.empty() || !rest.empty()) fail(node, fmt::format("'{}' is not a column name", written));
    return name;
  }

  LogicalTable logical_table() const {
    const Node node = required(map_, "logicalTable");
    const std::optional<Node> name = optional(node, "tableName");
    const std::optional<Node> query = optional(node, "sqlQuery");
    if (name.has_value() == query.has_value()) fail(node, "a logical table needs either rr:tableName or rr:sqlQuery");
    if (query)
      return {.origin = origin(*query), .query = std::string(trim(text(*query), ";")), .map_name = this->name()};
    LogicalTable table{.origin = origin(*name), .map_name = this->name()};
    for (std::string_view rest = trim(text(*name));; rest.remove_prefix(1)) {
      table.name.push_back(take_identifier(rest, "."));
      if (table.name.back().text.empty() || !(rest.empty() || rest.starts_with('.'))) {
        fail(*name, fmt::format("'{}' is not a table name", text(*name)));
      }
      if (rest.empty()) return table;
    }
  }

  PredicateObjectMap predicate_object_map(Node node) const {
    PredicateObjectMap map{.predicates = term_maps(node, "predicate", Role::Predicate),
                           .graphs = term_maps(node, "graph", Role::Graph)};
    for (const Node object : graph_.all(node, "object")) map.objects.push_back(constant(object, Role::Object));
    for (const Node object : graph_.all(node, "objectMap")) {
      if (optional(object, "parentTriplesMap") || !graph_.all(object, "joinCondition").empty()) {
        map.references.push_back(reference(object));
      } else {
        map.objects.push_back(term_map(object, Role::Object));
      }
    }
    if (map.predicates.empty()) fail(node, "a predicate-object map needs rr:predicate or rr:predicateMap");
    if (map.objects.empty() && map.references.empty())
      fail(node, "a predicate-object map needs rr:object or rr:objectMap");
    return map;
  }

  Reference reference(Node node) const {
    const Node parent = required(node, "parentTriplesMap");
    const auto found = std::ranges::find(graph_.triples_maps(), parent.term, &Node::term);
    if (found == graph_.triples_maps().end()) fail(parent, rdf::to_ntriples(parent.term) + " is not a triples map");
    Reference reference{.parent = static_cast<size_t>(found - graph_.triples_maps().begin())};
    for (const Node condition : graph_.all(node, "joinCondition")) {
      const Node child_column = required(condition, "child");
      const Node parent_column = required(condition, "parent");
      reference.conditions.push_back(
          {origin(child_column), column(child_column, text(child_column)), column(parent_column, text(parent_column))});
    }
    if (reference.conditions.empty() &&
        !may_be_same(logical_table(), TriplesMapReader(graph_, *found).logical_table())) {
      fail(parent, "the parent triples map reads another table, so rr:joinCondition is needed");
    }
    return reference;
  }

  /// Those given by the constant shortcut, such as rr:graph, and those given in full, by rr:graphMap.
  std::vector<TermMap> term_maps(Node owner, const std::string& shortcut, Role role) const {
    std::vector<TermMap> maps;
    for (const Node node : graph_.all(owner, shortcut)) maps.push_back(constant(node, role));
    for (const Node node : graph_.all(owner, shortcut + "Map")) maps.push_back(term_map(node, role));
    return maps;
  }

  TermMap constant(Node node, Role role) const {
    if (node.term.is_blank())
      fail(node, "a constant cannot be a blank node; a term map needs a property that ends in Map");
    if (node.term.is_literal() && role != Role::Object) fail(node, rdf::to_ntriples(node.term) + " must be an IRI");
    return constant_map(node.term);
  }

  TermMap term_map(Node node, Role role) const {
    const std::optional<Node> value = optional(node, "constant");
    const std::optional<Node> name = optional(node, "column");
    const std::optional<Node> pattern = optional(node, "template");
    if (int{value.has_value()} + int{name.has_value()} + int{pattern.has_value()} != 1) {
      fail(node, "a term map needs exactly one of rr:constant, rr:column and rr:template");
    }
    TermMap map{.origin = origin(value ? *value : name ? *name : *pattern)};
    read_literal_type(node, map);
    const bool is_typed = !map.language.empty() || !map.datatype.empty();
    if (value) return is_typed ? typed_constant(*value, role, map) : constant(*value, role);
    map.kind =
        term_kind(node, role).value_or(role == Role::Object && (name || is_typed) ? TermKind::Literal : TermKind::Iri);
    if (is_typed && map.kind != TermKind::Literal) fail(node, "only a literal can have rr:language or rr:datatype");
    if (name) {
      map.texts = {"", ""};
      map.columns = {column(*name, text(*name))};
    } else {
      read_template(*pattern, map);
    }
    return map;
  }

  TermMap typed_constant(Node value, Role role, const TermMap& map) const {
    rdf::Arena arena;
    const rdf::LexicalForm form(value.term);
    if (!value.term.is_literal()) fail(value, "only a literal can have rr:language or rr:datatype");
    value.term =
        map.language.empty() ? arena.literal(form.view(), map.datatype) : arena.lang_string(form.view(), map.language);
    return constant(value, role);
  }

  void read_literal_type(Node node, TermMap& map) const {
    if (const std::optional<Node> language = optional(node, "language")) {
      map.language = text(*language);
      if (!is_language_tag(map.language))
        fail(*language, fmt::format("'{}' is not a language tag such as 'en'", map.language));
    }
    if (const std::optional<Node> datatype = optional(node, "datatype")) {
      if (!datatype->term.is_iri()) fail(*datatype, "rr:datatype must be an IRI");
      if (!map.language.empty()) fail(*datatype, "a term map cannot have both rr:language and rr:datatype");
      map.datatype = datatype->term.text();
    }
  }

  std::optional<TermKind> term_kind(Node node, Role role) const {
    const std::optional<Node> type = optional(node, "termType");
    if (!type) return std::nullopt;
    const std::string_view name = MappingGraph::local_name(type->term);
    if (name == "IRI") return TermKind::Iri;
    if (name == "BlankNode" && (role == Role::Subject || role == Role::Object)) return TermKind::Blank;
    if (name == "Literal" && role == Role::Object) return TermKind::Literal;
    fail(*type, role == Role::Object    ? "rr:termType must be rr:IRI, rr:BlankNode or rr:Literal"
                : role == Role::Subject ? "the rr:termType of a subject must be rr:IRI or rr:BlankNode"
                                        : "the rr:termType of a predicate or graph must be rr:IRI");
  }

  void read_template(Node node, TermMap& map) const {
    const std::string_view pattern = text(node);
    map.is_template = true;
    std::string part;
    bool in_braces = false;
    for (size_t at = 0; at < pattern.size(); ++at) {
      if (pattern[at] != '{' && pattern[at] != '}') {
        if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
        part += pattern[at];
        continue;
      }
      if (in_braces != (pattern[at] == '}')) fail(node, "the template's braces do not pair up");
      if (in_braces) {
        map.columns.push_back(column(node, part));
      } else {
        map.texts.push_back(part);
      }
      part.clear();
      in_braces = !in_braces;
    }
    if (in_braces) fail(node, "the template's braces do not pair up");
    map.texts.push_back(part);
    if (map.kind == TermKind::Iri && !std::ranges::all_of(map.texts, rdf::has_only_iri_characters)) {
      fail(node, "the template holds a character that no IRI can; for text, add rr:termType rr:Literal");
    }
  }

  const MappingGraph& graph_;
  Node map_;
};

}  // namespace

Mapping read_r2rml(const std::filesystem::path& file, const std::string& base) {
  const MappingGraph graph(file, base);
  Mapping mapping;
  for (const Node map : graph.triples_maps()) mapping.push_back(TriplesMapReader(graph, map).read());
  if (mapping.empty()) {
    throw InputError(fmt::format(
        "{}:1: the file holds no triples map; R2RML's namespace is <http://www.w3.org/ns/r2rml#>", file.string()));
  }
  return mapping;
}

}  // namespace weft::federation::sql
