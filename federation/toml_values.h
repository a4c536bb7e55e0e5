#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <string>
#include <vector>

/// The values of a catalog, with the environment filled in. Each throws InputError.
namespace weft::federation {

std::string text_of(const toml::node& node);
/// Refuses $NAME, a slip that would make the name of a variable the secret.
std::string secret_of(const toml::node& node);
std::string iri_of(const toml::node& node);
/// A number, or text that is to be read as one.
std::string quantity_of(const toml::node& node);
/// A list, or one text.
std::vector<std::string> texts_of(const toml::node& node);
/// As it would be typed after `--set KEY=`.
std::string setting_of(const toml::node& node);
bool flag_of(const toml::node& node);
const toml::table& table_of(const toml::node& node);

std::filesystem::path path_in(const std::filesystem::path& folder, const std::string& name);
std::filesystem::path existing_file(const std::filesystem::path& folder, const std::string& name);

}  // namespace weft::federation
