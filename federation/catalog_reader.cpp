// The part of catalog.h that reads TOML.
#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include "federation/access/server_keys.h"
#include "federation/catalog.h"
#include "federation/peer_files.h"
#include "federation/quantities.h"
#include "federation/source_kinds.h"
#include "federation/suggestion.h"
#include "rdf/iri.h"
#include "rdf/read/reader.h"
#include "rdf/unicode.h"
#include "weft/error.h"

namespace weft::federation {
namespace {

using Names = std::vector<std::string_view>;

std::string with_environment(std::string_view text) {
  std::string result;
  for (size_t open = text.find("${"); open != std::string_view::npos; open = text.find("${")) {
    const size_t close = text.find('}', open);
    if (close == std::string_view::npos) throw InputError("a '${' has no closing '}'");
    const std::string name(text.substr(open + 2, close - open - 2));
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) throw InputError(fmt::format("the environment variable {} is not set", name));
    result.append(text.substr(0, open)).append(value);
    text.remove_prefix(close + 1);
  }
  return result.append(text);
}

std::string text_of(const toml::node& node) {
  if (!node.is_string()) throw InputError("expected text in quotes");
  return with_environment(node.as_string()->get());
}

/// A slip would make the name of a variable the secret.
std::string secret_of(const toml::node& node) {
  const std::string_view written = node.value_or(std::string_view());
  if (written.size() > 1 && written[0] == '$' && std::isdigit(static_cast<unsigned char>(written[1])) == 0 &&
      written.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789", 1) == std::string_view::npos) {
    throw InputError("to read the environment, write ${NAME} with its braces");
  }
  return text_of(node);
}

std::filesystem::path path_in(const std::filesystem::path& folder, const std::string& name) {
  // As in "data\new.ttl".
  if (name.find_first_of("\b\t\n\f\r") != std::string::npos) throw InputError("write paths with /, and not with \\");
  return folder / name;
}

std::filesystem::path existing_file(const std::filesystem::path& folder, const std::string& name) {
  std::filesystem::path path = path_in(folder, name);
  if (std::error_code unknown; !exists(path, unknown)) throw InputError(path.string() + " does not exist");
  return path;
}

/// A number, or text that is to be read as one.
std::string quantity_of(const toml::node& node) {
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  return text_of(node);
}

std::vector<std::string> texts_of(const toml::node& node) {
  if (!node.is_array()) return {text_of(node)};
  std::vector<std::string> texts;
  for (const toml::node& item : *node.as_array()) texts.push_back(text_of(item));
  return texts;
}

/// As it would be typed after `--set KEY=`.
std::string setting_of(const toml::node& node) {
  return node.is_array() ? fmt::format("{}", fmt::join(texts_of(node), ",")) : quantity_of(node);
}

bool flag_of(const toml::node& node) {
  if (!node.is_boolean()) throw InputError("expected true or false, without quotes");
  return node.as_boolean()->get();
}

const toml::table& table_of(const toml::node& node) {
  if (!node.is_table()) throw InputError("expected a table, such as [sources.NAME] or { key = \"value\" }");
  return *node.as_table();
}

std::map<std::string, std::string> text_map_of(const toml::node& node) {
  std::map<std::string, std::string> texts;
  for (const auto& [key, value] : table_of(node)) texts.emplace(key.str(), text_of(value));
  return texts;
}

/// Each value is the columns of one key, or a list of such lists.
decltype(SourceConfig::keys) keys_of(const toml::node& node) {
  decltype(SourceConfig::keys) keys;
  for (const auto& [name, value] : table_of(node)) {
    auto& of_table = keys[std::string(name.str())];
    if (value.is_array() && value.as_array()->is_homogeneous(toml::node_type::array)) {
      for (const toml::node& key : *value.as_array()) of_table.push_back(texts_of(key));
    } else {
      of_table.push_back(texts_of(value));
    }
    if (std::ranges::any_of(of_table, [](const auto& key) { return key.empty(); })) {
      throw InputError("a key needs at least one column");
    }
  }
  return keys;
}

std::chrono::milliseconds tolerated_age(const std::string& changes) {
  if (changes == "always") return {};
  return changes == "never" ? std::chrono::milliseconds::max() : parse_duration(changes);
}

using Node = const toml::node&;

struct SourceKey {
  std::string_view name;
  void (*read)(SourceConfig&, Node);
};

constexpr std::array kSourceKeys = {
    SourceKey{"type", [](SourceConfig& s, Node n) { s.type = text_of(n); }},
    SourceKey{"url", [](SourceConfig& s, Node n) { s.url = text_of(n); }},
    SourceKey{"user", [](SourceConfig& s, Node n) { s.user = text_of(n); }},
    SourceKey{"password", [](SourceConfig& s, Node n) { s.password = secret_of(n); }},
    SourceKey{"headers", [](SourceConfig& s, Node n) { s.headers = text_map_of(n); }},
    SourceKey{"ca_file", [](SourceConfig& s, Node n) { s.ca_file = existing_file(s.directory, text_of(n)); }},
    SourceKey{"client_certificate",
              [](SourceConfig& s, Node n) { s.client_certificate = existing_file(s.directory, text_of(n)); }},
    SourceKey{"client_key", [](SourceConfig& s, Node n) { s.client_key = existing_file(s.directory, text_of(n)); }},
    SourceKey{"proxy", [](SourceConfig& s, Node n) { s.proxy = text_of(n); }},
    SourceKey{"engine", [](SourceConfig& s, Node n) { s.engine = text_of(n); }},
    SourceKey{"max_rows", [](SourceConfig& s, Node n) { s.max_rows = parse_count(quantity_of(n), 1); }},
    SourceKey{"parallel_requests", [](SourceConfig& s, Node n) { s.parallel_requests = parse_count(quantity_of(n)); }},
    SourceKey{"requests_per_second",
              [](SourceConfig& s, Node n) {
                s.requests_per_second = n.value<double>();
                if (!(s.requests_per_second >= 1e-3)) throw InputError("expected a number above 0, without quotes");
              }},
    SourceKey{"mapping", [](SourceConfig& s, Node n) { s.mapping = existing_file(s.directory, text_of(n)); }},
    SourceKey{"base", [](SourceConfig& s, Node n) { s.base = text_of(n); }},
    SourceKey{"keys", [](SourceConfig& s, Node n) { s.keys = keys_of(n); }},
    SourceKey{"paths",
              [](SourceConfig& s, Node n) {
                for (const std::string& path : texts_of(n)) s.paths.push_back(path_in(s.directory, path));
              }},
    SourceKey{"graph", [](SourceConfig& s, Node n) { s.graph = text_of(n); }},
    SourceKey{"vocabulary", [](SourceConfig& s, Node n) { s.vocabulary = existing_file(s.directory, text_of(n)); }},
    SourceKey{"merges_graphs", [](SourceConfig& s, Node n) { s.merges_graphs = flag_of(n); }},
    SourceKey{"union_default_graph", [](SourceConfig& s, Node n) { s.union_default_graph = flag_of(n); }},
    SourceKey{"service_only", [](SourceConfig& s, Node n) { s.service_only = flag_of(n); }},
    SourceKey{"aliases", [](SourceConfig& s, Node n) { s.aliases = texts_of(n); }},
    SourceKey{"changes", [](SourceConfig& s, Node n) { s.tolerated_age = tolerated_age(text_of(n)); }},
};

/// Those that any source takes, even one of a caller's own kind.
constexpr std::array<std::string_view, 5> kCommonKeys = {"type", "changes", "service_only", "aliases", "vocabulary"};

void read_key(SourceConfig& source, std::string_view key, Node value) {
  try {
    std::ranges::find(kSourceKeys, key, &SourceKey::name)->read(source, value);
  } catch (const InputError& error) {
    throw InputError(fmt::format("key '{}': {}", key, error.what()));
  }
}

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
      read_entries(section, [this](std::string_view prefix, Node iri) { read_prefix(prefix, text_of(iri)); });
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
    add_user(catalog_.server, std::move(user));
  }

  void read_prefix(std::string_view name, const std::string& iri) {
    if (name.find(':') != std::string_view::npos)
      throw InputError(fmt::format("write the prefix '{}' without its colon", name));
    if (!rdf::is_absolute_iri(iri) || !rdf::has_only_iri_characters(iri)) {
      throw InputError(fmt::format("the prefix '{}' needs an absolute IRI, without < and >", name));
    }
    catalog_.prefixes.emplace(name, iri);
  }

  void read_own_source(SourceConfig source, const OwnKind& kind, Node keys) {
    std::map<std::string, std::string> own_keys;
    const size_t first_line = line_;
    read_entries(keys, [&](std::string_view key, Node value) {
      if (std::ranges::count(kCommonKeys, key) > 0) {
        read_key(source, key, value);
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
      read_key(source, key, value);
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
