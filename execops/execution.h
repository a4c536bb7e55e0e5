#pragma once

#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "execops/blank_node_watch.h"
#include "execops/workspace.h"
#include "federation/reply_cache.h"
#include "federation/snapshots.h"
#include "federation/source.h"
#include "sparql/evaluator.h"

namespace weft::execops {

/// What all operators of one query share. Safe from many threads.
class Execution {
 public:
  struct SourceTotals {
    std::string name;
    uint64_t requests = 0, bytes = 0;
    bool is_awaited = false;
  };

  Execution(const federation::Settings& settings, sparql::Environment environment, MemoryAccount& budget)
      : settings_(settings), environment_(std::move(environment)), memory_(&budget) {}

  const federation::Settings& settings() const { return settings_; }
  const sparql::Environment& environment() const { return environment_; }
  MemoryAccount& memory() { return memory_; }
  size_t peak_memory() const { return memory_.peak(); }
  federation::ReplyCache& replies() { return replies_; }
  BlankNodeWatch& blank_nodes() { return blank_nodes_; }

  enum class Failure { AsSettingsSay, Throws };
  /// Calls a source on the query's behalf. False if it failed, and `on_error` lets the query go on without it.
  /// Each of `payers` is told the traffic and such a failure.
  async::Task<bool> call(const federation::Source& source, async::Context context, Failure failure,
                         std::function<async::Task<>(federation::Caller)> task,
                         std::span<Workspace* const> payers = {});
  std::vector<SourceTotals> traffic() const;
  /// Of the calls that have made a request to an endpoint.
  std::optional<std::chrono::nanoseconds> fastest_round_trip() const;

  void warn(const std::string& message);
  std::vector<std::string> warnings() const;
  std::vector<std::string> missing_sources() const;
  /// Why one of those is missing.
  std::string failure_of(const std::string& source) const;

  /// Rising numbers that no other call of this query returns.
  rdf::Column take_numbers(size_t count);

 private:
  static constexpr size_t kSharedReplyBytes = size_t{8} << 20;

  struct Account {
    /// Of the calls that have ended.
    uint64_t requests = 0, bytes = 0;
    std::list<federation::Traffic> open_calls;
  };
  class OpenCall;

  const federation::Settings& settings_;
  sparql::Environment environment_;
  MemoryAccount memory_;
  BlankNodeWatch blank_nodes_;
  federation::ReplyCache replies_{kSharedReplyBytes};
  federation::Snapshots snapshots_;
  std::atomic<int64_t> next_number_ = 0;

  mutable std::mutex mutex_;
  std::map<std::string, Account> accounts_;
  std::optional<std::chrono::nanoseconds> fastest_round_trip_;
  std::vector<std::string> warnings_;
  std::map<std::string, std::string> failures_;
};

}  // namespace weft::execops
