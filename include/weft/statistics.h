#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft {

struct SourceStatistics {
  std::string name;
  uint64_t requests = 0;
  uint64_t bytes = 0;
  /// The query has a call to it under way.
  bool is_awaited = false;
};

/// One operator of a plan. The counts are zero if it has not run.
struct OperatorStatistics {
  /// The same request, sent to each of some sources.
  struct Request {
    std::vector<std::string> sources;
    std::string text;
  };

  std::string name, detail;
  /// How its parent uses it, such as "optional (bind) on ?x".
  std::string role;
  std::vector<Request> requests;
  /// The members that it does not ask, with the reason as the text.
  std::vector<Request> left_out;
  /// How the planner has it divide its rows among the workers, such as "hash of ?x". May be empty.
  std::string partitioning;

  double estimated_rows = 0;
  uint64_t runs = 0, rows_in = 0, batches_in = 0, rows_out = 0, batches_out = 0;
  /// From the start of each run to its end, waiting included.
  double seconds = 0;
  uint64_t peak_memory_bytes = 0;
  /// What it sent, and what came back. A request that serves several operators counts for each.
  uint64_t requests_sent = 0, bytes_received = 0;
  /// Written to disk because of `memory_limit`.
  uint64_t spilled_bytes = 0;
  /// What it chose as it saw its rows, such as "broadcast" or "heavy keys split".
  std::vector<std::string> choices;
  /// The failures that it went on from, under SERVICE SILENT or `on_error = "partial"`.
  std::vector<std::string> errors;
  std::vector<OperatorStatistics> inputs;
};

struct Statistics {
  uint64_t rows = 0;
  double seconds = 0;
  /// The mediator's own work in planning, without the wait for probes.
  double planning_seconds = 0;
  /// That wait: connecting, loading files, reading schemas, and asking the sources what they hold.
  double probing_seconds = 0;
  /// More than 1 if the sources proved a plan wrong.
  uint64_t plans = 0;
  /// Held by operators at once.
  uint64_t peak_memory_bytes = 0;
  std::vector<SourceStatistics> sources;
  /// The root of the last plan, once the query has ended.
  std::vector<OperatorStatistics> operators;
  /// What may be a mistake in the query, such as a pattern that no source has a match for. Set once it has ended.
  std::vector<std::string> hints;

  std::string to_json() const;
};

}  // namespace weft
