#include "federation/sql/mapping/r2rml_writer.h"

#include <fmt/core.h>

#include <span>

#include "federation/sql/iri_safe.h"
#include "federation/sql/mapping/mapped_database.h"

namespace weft::federation::sql {
namespace {

/// A name in quotes reads better between apostrophes.
std::string turtle_string(const std::string& text) {
  const bool is_safe = std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == '\'' || c == '\\'; });
  return is_safe && text.find('"') != std::string::npos ? "'" + text + "'" : rdf::to_ntriples(rdf::Term::string(text));
}

/// Writes what `direct_mapping` makes, and not every mapping.
class Writer {
 public:
  Writer(const Mapping& mapping, const MappedDatabase& database, const Dialect& dialect)
      : mapping_(mapping), database_(database), dialect_(dialect) {}

  std::string document() const {
    std::string text =
        "# A triples map for each table: each row is a subject, each column a property, each foreign key a link.\n"
        "# Rename, remove and add as you like, and name this file as the source's `mapping` in a catalog.\n\n"
        "@prefix rr: <http://www.w3.org/ns/r2rml#> .\n";
    for (const TriplesMap& map : mapping_) text += triples_map(map);
    return text;
  }

 private:
  static std::string map_name(const TriplesMap& map) {
    std::string name = "<#";
    append_iri_safe(name, map.table.name[0].text);
    return name + ">";
  }

  std::string name(const Identifier& identifier) const {
    const std::string& text = identifier.text;
    const bool is_plain = !text.empty() && text[0] > '9' && std::ranges::all_of(text, [&](unsigned char c) {
      return (dialect_.names_ignore_case ? std::isalnum(c) : std::islower(c) + std::isdigit(c)) != 0 || c == '_';
    });
    return is_plain ? text : quote(text, '"');
  }

  std::string logical_table(const TriplesMap& map) const {
    const Table& table = *std::ranges::find(database_.tables, map.table.name[0].text, &Table::name);
    const bool is_numbered = table.sql.starts_with('(');
    return is_numbered ? "rr:sqlQuery " + turtle_string(table.sql.substr(1, table.sql.size() - 2))
                       : "rr:tableName " + turtle_string(name(map.table.name[0]));
  }

  std::string subject_template(const TermMap& subject) const {
    std::string text;
    const auto append = [&](const std::string& part) {
      for (const char c : part) text.append(c == '{' || c == '}' || c == '\\' ? "\\" : "") += c;
    };
    for (size_t i = 0; i < subject.columns.size(); ++i) {
      append(subject.texts[i]);
      text += '{';
      append(name(subject.columns[i]));
      text += '}';
    }
    return turtle_string(text);
  }

  std::string object_map(const PredicateObjectMap& property) const {
    if (property.references.empty())
      return fmt::format("[ rr:column {} ]", turtle_string(name(property.objects[0].columns[0])));
    const Reference& reference = property.references[0];
    std::string text = "[\n      rr:parentTriplesMap " + map_name(mapping_[reference.parent]);
    for (const JoinCondition& condition : reference.conditions) {
      text += fmt::format(" ;\n      rr:joinCondition [ rr:child {} ; rr:parent {} ]",
                          turtle_string(name(condition.child)), turtle_string(name(condition.parent)));
    }
    return text + " ]";
  }

  std::string triples_map(const TriplesMap& map) const {
    const bool is_blank = map.subject.kind == TermKind::Blank;
    std::string text = fmt::format(
        "\n{}{}\n  rr:logicalTable [ {} ] ;\n  rr:subjectMap [\n    rr:template {} ;{}\n    rr:class {} ]",
        is_blank ? "# With no primary key, its rows are blank nodes.\n" : "", map_name(map), logical_table(map),
        subject_template(map.subject), is_blank ? "\n    rr:termType rr:BlankNode ;" : "",
        rdf::to_ntriples(map.properties[0].objects[0].constant.get()));
    for (const PredicateObjectMap& property : std::span(map.properties).subspan(1)) {
      text += fmt::format(" ;\n  rr:predicateObjectMap [\n    rr:predicate {} ;\n    rr:objectMap {} ]",
                          rdf::to_ntriples(property.predicates[0].constant.get()), object_map(property));
    }
    return text + " .\n";
  }

  const Mapping& mapping_;
  const MappedDatabase& database_;
  const Dialect& dialect_;
};

}  // namespace

std::string write_direct_mapping(const SourceConfig& config, const Settings& settings) {
  const std::unique_ptr<Driver> driver = make_driver(config);
  try {
    const auto database = map_database(*driver->connect({{}, settings.request_timeout}), driver->dialect(), {}, config);
    if (database->direct_mapping.empty())
      throw DatabaseError(DatabaseError::Cause::Other, "has no table that can be read");
    return Writer(database->direct_mapping, *database, driver->dialect()).document();
  } catch (const DatabaseError& error) {
    throw Error(fmt::format("the database {} {}", driver->address(), error.what()));
  }
}

}  // namespace weft::federation::sql
