#include "federation/summary/summary_file.h"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>
#include <fstream>
#include <random>

namespace weft::federation {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;
using std::chrono::milliseconds;

constexpr int kFormatVersion = 1;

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

json::value to_json(const ValueSet& values) {
  return json::array{json::array(values.iri_prefixes.begin(), values.iri_prefixes.end()), values.has_blank_nodes,
                     values.has_literals};
}

ValueSet values_from(const json::value& value) {
  ValueSet values{.has_blank_nodes = value.at(1).as_bool(), .has_literals = value.at(2).as_bool()};
  for (const json::value& prefix : value.at(0).as_array()) values.add_prefix(prefix.as_string());
  return values;
}

}  // namespace

fs::path summary_path(const SourceConfig& config) {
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
  std::error_code absent;
  if (config.url.starts_with("sqlite:"))
    identity.emplace_back(fs::weakly_canonical(fs::absolute(config.directory / "."), absent).string());
  return cache_directory() / (sha256(json::serialize(identity)).substr(0, 32) + ".summary");
}

// The file is two lines: the hash of the second, and the summary in JSON.
std::shared_ptr<const Summary> load_summary(const SourceConfig& config) {
  std::ifstream file(summary_path(config));
  std::string hash;
  std::string text;
  if (!std::getline(file, hash) || !std::getline(file, text) || hash != sha256(text)) return nullptr;
  try {
    const json::value document = json::parse(text);
    if (document.at("format") != kFormatVersion) return nullptr;
    auto summary = std::make_shared<Summary>();
    summary->time += milliseconds(document.at("time").as_int64());
    summary->engine = document.at("engine").as_string();
    for (const auto& entry : document.at("predicates").as_object()) {
      const json::value& fields = entry.value();
      const auto count = [&](size_t index) { return fields.at(index).to_number<double>(); };
      summary->predicates[entry.key()] = {
          {count(0), count(1), count(2)}, values_from(fields.at(3)), values_from(fields.at(4))};
    }
    return summary;
  } catch (const std::exception&) {
    return nullptr;
  }
}

size_t save_summary(const Summary& summary, const SourceConfig& config) {
  json::object document = {{"format", kFormatVersion},
                           {"time", std::chrono::floor<milliseconds>(summary.time.time_since_epoch()).count()},
                           {"engine", summary.engine}};
  json::object& predicates = document["predicates"].emplace_object();
  for (const auto& [name, predicate] : summary.predicates) {
    const Estimate& counts = predicate.counts;
    predicates[name] =
        json::array{std::llround(counts.rows), std::llround(counts.subjects), std::llround(counts.objects),
                    to_json(predicate.subjects), to_json(predicate.objects)};
  }
  const std::string text = json::serialize(document);
  const std::string content = fmt::format("{}\n{}\n", sha256(text), text);

  const fs::path path = summary_path(config);
  const fs::path temporary = fmt::format("{}.{:08x}", path.string(), std::random_device{}());
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (!error && !(std::ofstream(temporary) << content << std::flush)) error.assign(errno, std::generic_category());
  if (!error) fs::rename(temporary, path, error);
  if (!error) return content.size();
  const std::string cause = error.message();
  fs::remove(temporary, error);
  throw Error(fmt::format("cannot write a summary in {}: {}; set XDG_CACHE_HOME to a folder that can be written",
                          path.parent_path().string(), cause));
}

}  // namespace weft::federation
