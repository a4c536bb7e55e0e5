#include "mediator/server/response_body.h"

#define ZLIB_CONST
#include <zlib.h>

#include "mediator/server/negotiation.h"

namespace weft::server {
namespace {

constexpr int kGzipWindowBits = 16 + MAX_WBITS;
constexpr int kMemoryLevel = 8;
/// What `deflateBound` leaves out: the mark of a flush, and the trailer of a stream that has begun.
constexpr size_t kFlushBytes = 64;

}  // namespace

ResponseBody::ResponseBody(Connection& connection, const Request& request, std::string content_type)
    : connection_(connection), content_type_(std::move(content_type)) {
  if (!(quality_of("gzip", request.header("accept-encoding")) > 0)) return;
  gzip_ = std::make_unique<z_stream>();
  if (deflateInit2(gzip_.get(), Z_BEST_SPEED, Z_DEFLATED, kGzipWindowBits, kMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

ResponseBody::~ResponseBody() { deflateEnd(gzip_.get()); }

std::string ResponseBody::compressed(std::string_view piece, bool is_last) {
  std::string out;
  gzip_->next_in = reinterpret_cast<const Bytef*>(piece.data());
  gzip_->avail_in = piece.size();
  do {
    gzip_->avail_out = deflateBound(gzip_.get(), gzip_->avail_in) + kFlushBytes;
    out.resize(out.size() + gzip_->avail_out);
    gzip_->next_out = reinterpret_cast<Bytef*>(out.data() + out.size() - gzip_->avail_out);
    deflate(gzip_.get(), is_last ? Z_FINISH : Z_SYNC_FLUSH);
  } while (gzip_->avail_out == 0);
  out.resize(out.size() - gzip_->avail_out);
  return out;
}

void ResponseBody::send(std::string_view piece, bool is_last) {
  if (!connection_.has_begun_response()) {
    connection_.add_header("Vary", "Accept, Accept-Encoding");
    if (gzip_) connection_.add_header("Content-Encoding", "gzip");
  }
  if (!gzip_) return connection_.stream(content_type_, piece, is_last);
  connection_.stream(content_type_, compressed(piece, is_last), is_last);
}

}  // namespace weft::server
