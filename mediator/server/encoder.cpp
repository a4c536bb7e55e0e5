#include "mediator/server/encoder.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "mediator/server/negotiation.h"

namespace weft::server {
namespace {

class Gzip final : public Encoder {
 public:
  Gzip() {
    constexpr int kWindowBits = 16 + MAX_WBITS;
    constexpr int kMemoryLevel = 8;
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, kWindowBits, kMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK)
      throw std::bad_alloc();
  }
  ~Gzip() override { deflateEnd(&stream_); }

  const char* name() const override { return "gzip"; }

  std::string encode(std::string_view piece, bool is_last) override {
    // What `deflateBound` leaves out: the mark of a flush, and the trailer of a stream that has begun.
    constexpr size_t kFlushBytes = 64;
    std::string out;
    stream_.next_in = reinterpret_cast<const Bytef*>(piece.data());
    stream_.avail_in = piece.size();
    do {
      stream_.avail_out = deflateBound(&stream_, stream_.avail_in) + kFlushBytes;
      out.resize(out.size() + stream_.avail_out);
      stream_.next_out = reinterpret_cast<Bytef*>(out.data() + out.size() - stream_.avail_out);
      deflate(&stream_, is_last ? Z_FINISH : Z_SYNC_FLUSH);
    } while (stream_.avail_out == 0);
    out.resize(out.size() - stream_.avail_out);
    return out;
  }

 private:
  z_stream stream_{};
};

class Zstd final : public Encoder {
 public:
  Zstd() {
    if (!context_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
  }

  const char* name() const override { return "zstd"; }

  std::string encode(std::string_view piece, bool is_last) override {
    std::string out;
    ZSTD_inBuffer input{piece.data(), piece.size(), 0};
    for (size_t unwritten = 1; unwritten > 0;) {
      const size_t written = out.size();
      out.resize(written + ZSTD_compressBound(input.size - input.pos) + unwritten);
      ZSTD_outBuffer output{out.data(), out.size(), written};
      unwritten = ZSTD_compressStream2(context_.get(), &output, &input, is_last ? ZSTD_e_end : ZSTD_e_flush);
      if (ZSTD_isError(unwritten) != 0) throw std::bad_alloc();
      out.resize(output.pos);
    }
    return out;
  }

 private:
  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

}  // namespace

std::unique_ptr<Encoder> encoder_for(std::string_view accept_encoding) {
  const auto gzip = quality_of("gzip", accept_encoding);
  // Many a client that takes "*" does not know it.
  const bool names_zstd = accept_encoding.find("zstd") != std::string_view::npos;
  if (const auto zstd = quality_of("zstd", accept_encoding); names_zstd && zstd > 0 && zstd >= gzip)
    return std::make_unique<Zstd>();
  return gzip > 0 ? std::make_unique<Gzip>() : nullptr;
}

}  // namespace weft::server
