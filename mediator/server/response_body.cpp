#include "mediator/server/response_body.h"

namespace weft::server {

ResponseBody::ResponseBody(Connection& connection, const Request& request, std::string content_type)
    : connection_(connection),
      content_type_(std::move(content_type)),
      encoder_(encoder_for(request.header("accept-encoding"))) {}

void ResponseBody::send(std::string_view piece, bool is_last) {
  if (!connection_.has_begun_response()) {
    connection_.add_header("Vary", "Accept, Accept-Encoding");
    if (encoder_) connection_.add_header("Content-Encoding", encoder_->name());
  }
  if (!encoder_) return connection_.stream(content_type_, piece, is_last);
  connection_.stream(content_type_, encoder_->encode(piece, is_last), is_last);
}

}  // namespace weft::server
