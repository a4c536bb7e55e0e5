#pragma once

#include "mediator/server/authentication.h"
#include "mediator/server/connection.h"
#include "mediator/server/metrics.h"
#include "mediator/server/protocol.h"
#include "mediator/server/response_body.h"

namespace weft::server {

/// What each path answers. Safe from many threads.
class Routes {
 public:
  /// Both must outlive it.
  Routes(const Mediator& mediator, const Catalog& catalog);

  /// Answers requests until the connection ends.
  void serve(Connection& connection);
  void count_turned_away() { metrics_.count_turned_away(); }

 private:
  using Clock = std::chrono::steady_clock;

  struct Call {
    Connection& connection;
    Request request{};
    Clock::time_point start{};
    /// Empty once it is logged, and for the paths that are not.
    std::optional<QueryRecord> record = QueryRecord();
  };

  /// False once the connection has ended.
  bool serve_next(Connection& connection);
  void route(Call& call);
  void add_common_headers(Call& call) const;
  /// For the exception in flight. False if nothing more can be sent.
  bool fail(Call& call, const std::exception& error);
  void log(Call& call);
  Clock::time_point deadline_of(const Call& call) const;

  /// For /sparql and /explain, which are logged and counted.
  void run_operation(Call& call);
  Operation read_operation(Call& call) const;
  /// These two leave the body to be finished.
  std::unique_ptr<ResponseBody> answer(Call& call, const Operation& operation);
  std::unique_ptr<ResponseBody> explain(Call& call, const Operation& operation);
  void list_sources(Call& call, const User& user);
  void send_metrics(Call& call, const User& user) const;

  const Mediator& mediator_;
  const ServerSettings& settings_;
  std::optional<std::chrono::milliseconds> timeout_;
  Authentication authentication_;
  Admission admission_;
  Metrics metrics_;
};

}  // namespace weft::server
