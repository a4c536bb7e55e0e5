// The part of catalog.h that reads TOML.
#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include "federation/access/server_keys.h"
#include "federation/catalog.h"
#include "federation/peer_files.h"
#include "federation/source_keys.h"
#include "federation/source_kinds.h"
#include "federation/suggestion.h"
#include "rdf/read/reader.h"
#include "rdf/unicode.h"
#include "weft/error.h"

namespace weft::federation {
namespace {

using Names = std::vector<std::string_view>;
using Node = const toml::node&;

/// Those that any source takes, even one of a caller's own kind.
constexpr std::array<std::string_view, 5> kCommonKeys = {"type", "changes", "service_only", "aliases", "vocabulary"};

class CatalogReader {
 public:
  /// `file` is empty for keys that were given in code.
  CatalogReader(const std::filesystem::path& file, Catalog& catalog) : file_(file), catalog_(catalog) {}

  void read(const toml::table& document) {
    try {
      read_entries(document, [this](std::string_view key, Node node) { read_section(key, node); });
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", place(), error.what()));
    }
  }

 private:
  std::string place() const { return file_.empty() ? "catalog" : fmt::format("{}:{}", file_.string(), line_); }

  /// In the order of the file, keeping track of the line.
  void read_entries(Node table, const std::function<void(std::string_view, Node)>& read) {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [key, value] : table_of(table)) entries.emplace_back(&key, &value);
    std::ranges::stable_sort(entries, {}, [](const auto& entry) { return entry.first->source().begin.line; });
    for (const auto& [key, value] : entries) {
      line_ = key->source().begin.line;
      read(key->str(), *value);
    }
  }

  void read_section(std::string_view name, Node section) {
    if (name == "sources") {
      read_entries(section, [this](std::string_view source, Node keys) { read_source(source, keys); });
    } else if (name == "settings") {
      read_entries(section,
                   [this](std::string_view key, Node value) { catalog_.settings.set(key, setting_of(value)); });
    } else if (name == "reasoning") {
      read_entries(section, [this](std::string_view key, Node value) {
        if (key != "ontology") throw InputError(unknown_name("key", key, Names{"ontology"}));
        for (const std::string& path : texts_of(value))
          catalog_.ontology.push_back(existing_file(file_.parent_path(), path));
      });
    } else if (name == "server") {
      read_entries(section, [this](std::string_view key, Node value) {
        if (key != "users") return set_server_key(catalog_.server, key, value.is_table() ? "" : setting_of(value));
        read_entries(value, [this](std::string_view user, Node keys) { read_user(user, keys); });
      });
    } else if (name == "prefixes") {
      read_entries(section, [this](std::string_view prefix, Node iri) { read_prefix(prefix, iri); });
    } else {
      throw InputError(unknown_name("section", name, Names{"sources", "settings", "prefixes", "reasoning", "server"}));
    }
  }

  void read_user(std::string_view name, Node keys) {
    User user{.name = std::string(name)};
    const size_t first_line = line_;
    read_entries(keys, [&](std::string_view key, Node value) {
      if (key == "token") {
        user.token = secret_of(value);
      } else if (key == "graphs") {
        user.graphs = texts_of(value);
      } else {
        throw InputError(unknown_name("key", key, Names{"token", "graphs"}));
      }
    });
    line_ = first_line;
    check_user(user);
    if (const auto [other, is_new] = user_of_token_.emplace(user.token, name); !is_new)
      throw InputError(fmt::format("users '{}' and '{}' have the same token", other->second, name));
    catalog_.server.users.push_back(std::move(user));
  }

  void read_prefix(std::string_view name, Node iri) {
    if (name.find(':') != std::string_view::npos)
      throw InputError(fmt::format("write the prefix '{}' without its colon", name));
    catalog_.prefixes.emplace(name, iri_of(iri));
  }

  void read_own_source(SourceConfig source, const OwnKind& kind, Node keys) {
    std::map<std::string, std::string> own_keys;
    const size_t first_line = line_;
    read_entries(keys, [&](std::string_view key, Node value) {
      if (std::ranges::count(kCommonKeys, key) > 0) {
        read_source_key(source, key, value);
      } else {
        own_keys.emplace(key, value.is_boolean() ? fmt::format("{}", flag_of(value)) : setting_of(value));
      }
    });
    line_ = first_line;
    MakeSource make = kind(own_keys);
    catalog_.add_source(source);
    catalog_.own_sources[source.name] = std::move(make);
  }

  void read_source(std::string_view name, Node keys) {
    SourceConfig source{.name = std::string(name), .declared_at = place(), .directory = file_.parent_path()};
    const toml::node* type = table_of(keys).get("type");
    if (type != nullptr && catalog_.own_kinds.contains(text_of(*type))) {
      return read_own_source(std::move(source), catalog_.own_kinds.at(text_of(*type)), keys);
    }
    const size_t first_line = line_;
    if (type != nullptr) line_ = type->source().begin.line;
    const SourceKind* kind = type != nullptr ? &source_kind(text_of(*type)) : nullptr;
    Names allowed(kCommonKeys.begin(), kCommonKeys.end());
    allowed.emplace_back("union_default_graph");
    for (const SourceKind& other : source_kinds()) {
      if (kind == nullptr || kind == &other) allowed.insert(allowed.end(), other.keys.begin(), other.keys.end());
    }
    read_entries(keys, [&](std::string_view key, Node value) {
      if (std::ranges::find(allowed, key) == allowed.end()) throw InputError(unknown_name("key", key, allowed));
      read_source_key(source, key, value);
    });
    line_ = first_line;
    if (kind == nullptr) throw InputError(fmt::format("source '{}' needs a type, such as type = \"sparql\"", name));
    if (!table_of(keys).contains(kind->keys.front())) {
      throw InputError(fmt::format("source '{}' needs the key '{}'", name, kind->keys.front()));
    }
    catalog_.add_source(std::move(source));
  }

  const std::filesystem::path& file_;
  size_t line_ = 1;
  Catalog& catalog_;
  std::map<std::string, std::string> user_of_token_;
};

/// The cause in a user's terms. It quotes nothing, since the line may hold a password.
std::string_view cause_of(const toml::parse_error& error, std::string_view text) {
  for (size_t line = 1; line < error.source().begin.line; ++line) text.remove_prefix(text.find('\n') + 1);
  text = text.substr(0, text.find('\n'));
  const std::string_view said = error.description().substr(0, error.description().find(", saw "));
  const auto has = [](std::string_view all, std::string_view part) { return all.find(part) != std::string_view::npos; };
  if (has(said, "escape sequence") || has(said, "scalar sequence"))
    return "write paths with /, and any other \\ as \\\\";
  const rdf::CodePoint met = rdf::first_code_point(rdf::skip_code_points(text, error.source().begin.column - 1));
  if (const std::string_view advice = rdf::advice_on_stray_character(met.value); !advice.empty()) return advice;
  if (has(said, "value type") || has(said, "parsing boolean") || has(said, "parsing floating-point")) {
    return "expected a number, true, false, or text in double quotes";
  }
  return said;
}

toml::table as_table(const std::map<std::string, Catalog::Value>& keys) {
  toml::table table;
  for (const auto& entry : keys) {
    const sparql::Overloaded add{
        [&](const std::vector<std::string>& texts) {
          toml::array array;
          array.insert(array.cend(), texts.begin(), texts.end());
          table.insert(entry.first, std::move(array));
        },
        [&](const std::map<std::string, std::string>& texts) {
          table.insert(entry.first, as_table({texts.begin(), texts.end()}));
        },
        [&](const auto& value) { table.insert(entry.first, value); },
    };
    std::visit(add, entry.second);
  }
  return table;
}

}  // namespace

Catalog parse_catalog(std::string_view text, const std::filesystem::path& file, OwnKinds own_kinds) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw InputError(fmt::format("{}:1: the catalog is UTF-16; save it as UTF-8", file.string()));
  }
  try {
    Catalog catalog{.own_kinds = std::move(own_kinds)};
    CatalogReader(file, catalog).read(toml::parse(text));
    return catalog;
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}:{}: {}", file.string(), error.source().begin.line, error.source().begin.column,
                                 cause_of(error, text)));
  }
}

Catalog read_catalog(const std::filesystem::path& file, OwnKinds own_kinds) {
  if (rdf::known_syntax_of(file)) {
    Catalog catalog = read_peer_file(file);
    catalog.own_kinds = std::move(own_kinds);
    catalog.file = file;
    return catalog;
  }
  std::ifstream stream(file, std::ios::binary);
  std::ostringstream text;
  if (stream.peek() != EOF) text << stream.rdbuf();
  if (!stream.is_open() || stream.bad()) {
    throw InputError(fmt::format("cannot read the catalog {}: {}", file.string(), std::strerror(errno)));
  }
  Catalog catalog = parse_catalog(text.view(), file, std::move(own_kinds));
  catalog.file = file;
  return catalog;
}

void Catalog::add_source(const std::string& name, const std::map<std::string, Value>& keys) {
  CatalogReader({}, *this).read(toml::table{{"sources", toml::table{{name, as_table(keys)}}}});
}

}  // namespace weft::federation
