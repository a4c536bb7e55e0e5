#include "mediator/export/compression.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "weft/error.h"

namespace weft::mediator {
namespace {

/// RDF repeats itself so much that more effort gains little.
constexpr int kGzipLevel = 2;
constexpr int kGzipWindow = MAX_WBITS + 16;  // With gzip's header, in place of zlib's.

std::string gzip(std::string_view text) {
  z_stream stream{};
  if (deflateInit2(&stream, kGzipLevel, Z_DEFLATED, kGzipWindow, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, deflateEnd);
  std::string bytes(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = static_cast<uInt>(bytes.size());
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END) throw Error("gzip failed to compress the output");
  bytes.resize(stream.total_out);
  return bytes;
}

std::string zstd(std::string_view text) {
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string bytes(ZSTD_compressBound(text.size()), '\0');
  const size_t size = ZSTD_compress2(context.get(), bytes.data(), bytes.size(), text.data(), text.size());
  if (ZSTD_isError(size) != 0)
    throw Error(std::string("zstd failed to compress the output: ") + ZSTD_getErrorName(size));
  bytes.resize(size);
  return bytes;
}

}  // namespace

std::string compressed(std::string_view text, Compression compression) {
  return compression == Compression::Gzip ? gzip(text) : zstd(text);
}

}  // namespace weft::mediator
