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
  Routes(const Mediator& mediator, const ServerSettings& settings);

  /// Answers requests until the connection ends.
  void serve(Connection& connection);

 private:
  struct Call {
    Connection& connection;
    const Request& request;
    QueryRecord record{};
    std::optional<ResponseBody> body{};
    /// It goes out last of all: a client that has its answer finds it logged and counted, and its place free.
    std::string last_piece{};
  };

  void route(Call& call);
  void allow_origin(Call& call) const;
  /// For /sparql and /explain, which are logged and counted.
  void run_operation(Call& call);
  void answer(Call& call, const Operation& operation);
  void explain(Call& call, const Operation& operation);
  void list_sources(Call& call, const User& user);
  void send_metrics(Call& call, const User& user) const;

  const Mediator& mediator_;
  const ServerSettings& settings_;
  Authentication authentication_;
  Admission admission_;
  Metrics metrics_;
};

}  // namespace weft::server
