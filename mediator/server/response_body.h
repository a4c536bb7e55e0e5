#pragma once

#include <memory>

#include "mediator/server/connection.h"
#include "mediator/server/encoder.h"

namespace weft::server {

/// The body of a response with status 200, compressed if the client takes that. Nothing is sent before the first piece.
class ResponseBody {
 public:
  ResponseBody(Connection& connection, const Request& request, std::string content_type);

  void send(std::string_view piece, bool is_last);
  /// Keeps the last piece for `finish` to send.
  void hold_last(std::string_view piece) { last_piece_ = piece; }
  void finish() { send(last_piece_, true); }

 private:
  Connection& connection_;
  std::string content_type_;
  std::string last_piece_;
  /// Null if the body goes as it is.
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace weft::server
