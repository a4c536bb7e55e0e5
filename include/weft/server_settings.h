#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace weft {

struct User {
  std::string name, token;
  /// As `QueryOptions::graphs`. Nothing for a user who may read all.
  std::optional<std::vector<std::string>> graphs;
};

/// The `[server]` section of a catalog. docs/server.md says what each key means.
struct ServerSettings {
  std::string listen = "127.0.0.1:7878";
  std::vector<std::string> cors_origins;
  size_t max_queries = 32;
  size_t max_queued = 128;
  size_t max_connections = 512;
  size_t max_request_size = size_t{8} << 20;
  std::chrono::milliseconds client_timeout{30'000};
  std::chrono::milliseconds drain_timeout{30'000};
  std::vector<User> users;
};

}  // namespace weft
