#include "federation/toml_values.h"

#include <fmt/format.h>

#include "rdf/iri.h"
#include "weft/error.h"

namespace weft::federation {
namespace {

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

}  // namespace

std::string text_of(const toml::node& node) {
  if (!node.is_string()) throw InputError("expected text in quotes");
  return with_environment(node.as_string()->get());
}

std::string secret_of(const toml::node& node) {
  const std::string_view written = node.value_or(std::string_view());
  if (written.size() > 1 && written[0] == '$' && std::isdigit(static_cast<unsigned char>(written[1])) == 0 &&
      written.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789", 1) == std::string_view::npos) {
    throw InputError("to read the environment, write ${NAME} with its braces");
  }
  return text_of(node);
}

std::string iri_of(const toml::node& node) {
  std::string iri = text_of(node);
  if (rdf::is_valid_iri(iri)) return iri;
  throw InputError("expected an absolute IRI, without < and >, and with %20 for a space");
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

}  // namespace weft::federation
