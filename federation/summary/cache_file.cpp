#include "federation/summary/cache_file.h"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fstream>
#include <random>

#include "weft/error.h"

namespace weft::federation {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

std::string sha256(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

fs::path cache_directory() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache != 0) return fs::path(cache) / "weft";
  const char* home = std::getenv("HOME");
  return fs::path(home != nullptr ? home : "/nonexistent") / ".cache/weft";
}

/// A file's place, and when it was last written.
std::string identity_of(const fs::path& file) {
  std::error_code absent;
  return fmt::format("{} {}", fs::absolute(file, absent).lexically_normal().string(),
                     fs::last_write_time(file, absent).time_since_epoch().count());
}

std::string name_for(const SourceConfig& config) {
  json::array identity = {config.type,
                          config.url,
                          config.user,
                          config.base,
                          config.graph,
                          config.union_default_graph,
                          config.client_certificate.string(),
                          identity_of(config.mapping)};
  for (const auto& [name, value] : config.headers) identity.push_back(json::array{name, value});
  for (const std::string& path : config.paths) identity.emplace_back(identity_of(path));
  for (const fs::path& path : config.ontology) identity.emplace_back(identity_of(path));
  if (!config.vocabulary.empty()) identity.emplace_back(identity_of(config.vocabulary));
  std::error_code absent;
  if (config.url.starts_with("sqlite:"))
    identity.emplace_back(fs::weakly_canonical(fs::absolute(config.directory / "."), absent).string());
  return sha256(json::serialize(identity)).substr(0, 32);
}

}  // namespace

CacheFile::CacheFile(const SourceConfig& config, std::string_view extension, int format)
    : path_(cache_directory() / name_for(config).append(extension)), format_(format) {}

bool CacheFile::read(const std::function<void(const json::object&)>& use) const {
  std::ifstream file(path_);
  std::string hash;
  std::string text;
  if (!std::getline(file, hash) || !std::getline(file, text) || hash != sha256(text)) return false;
  try {
    const json::value document = json::parse(text);
    if (document.at("format") != format_) return false;
    use(document.as_object());
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

size_t CacheFile::write(json::object document) const {
  document["format"] = format_;
  const std::string text = json::serialize(document);
  const std::string content = fmt::format("{}\n{}\n", sha256(text), text);

  const fs::path temporary = fmt::format("{}.{:08x}", path_.string(), std::random_device{}());
  std::error_code error;
  fs::create_directories(path_.parent_path(), error);
  if (!error && !(std::ofstream(temporary) << content << std::flush)) error.assign(errno, std::generic_category());
  if (!error) fs::rename(temporary, path_, error);
  if (!error) return content.size();
  const std::string cause = error.message();
  fs::remove(temporary, error);
  throw Error(fmt::format("cannot write in {}: {}; set XDG_CACHE_HOME to a folder that can be written",
                          path_.parent_path().string(), cause));
}

}  // namespace weft::federation
