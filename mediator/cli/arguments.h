#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace weft::cli {

enum ExitCode { kWhole = 0, kFailed = 1, kBadInput = 2, kPartial = 3 };

struct Arguments {
  enum class Command { Query, Explain, Check, Analyze, Serve, Export, Map };
  Command command = Command::Query;

  std::string catalog;
  std::vector<std::string> sources;
  std::vector<std::string> settings;

  std::vector<std::string> query_files;
  std::optional<std::string> query_text;
  std::string base;

  std::string format, output_file, statistics_file;
  std::optional<std::string> user;
  std::string listen;
  std::string shard;
  std::string database;
  bool analyze = false;
  bool connect = false;
  bool list_rules = false;
};

/// An exit code where it has printed help, and nothing is left to do. Throws InputError for bad usage.
std::variant<Arguments, ExitCode> parse_arguments(int argc, const char* const* argv);

}  // namespace weft::cli
