#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace weft::server {

/// What became of one request to run or explain a query, or of one that could not be read.
struct QueryRecord {
  std::string client, user, query;
  /// That of the failure, even if the response had begun with 200. 499 if the client left.
  int status = 200;
  std::chrono::duration<double> time{};
  uint64_t rows = 0, bytes = 0;
  std::string error;
  std::vector<std::string> warnings;
};

/// Writes one line on standard error.
void log_query(const QueryRecord& record);

}  // namespace weft::server
