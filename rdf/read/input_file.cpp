#include "rdf/read/input_file.h"

#include <zlib.h>
#include <zstd.h>

#include <system_error>

#include "rdf/unicode.h"

namespace weft::rdf {

InputFile::InputFile(const std::filesystem::path& file)
    : file_(gzopen(file.c_str(), "rbe"), gzclose), zstd_(nullptr, ZSTD_freeDCtx) {
  if (!file_) throw Fault(std::generic_category().message(errno));
  if (!equal_ignoring_ascii_case(file.extension().native(), ".zst")) return;
  zstd_.reset(ZSTD_createDCtx());
  if (!zstd_) throw std::bad_alloc();
  packed_.resize(ZSTD_DStreamInSize());
}

size_t InputFile::read(std::span<char> bytes) {
  if (!zstd_) return read_stored(bytes);
  ZSTD_outBuffer out{bytes.data(), bytes.size(), 0};
  while (out.pos == 0) {
    if (unread_.empty()) unread_ = std::span(packed_).first(read_stored(packed_));
    if (unread_.empty() && !is_in_frame_) break;
    ZSTD_inBuffer in{unread_.data(), unread_.size(), 0};
    const size_t wanted = ZSTD_decompressStream(zstd_.get(), &out, &in);
    if (ZSTD_isError(wanted) != 0) throw Fault("the zstd data is damaged; copy or download the file again");
    is_in_frame_ = wanted > 0;
    if (unread_.empty() && out.pos == 0 && is_in_frame_)
      throw Fault("the zstd data is cut short; copy or download the file again");
    unread_ = unread_.subspan(in.pos);
  }
  return out.pos;
}

size_t InputFile::read_stored(std::span<char> bytes) {
  const int count = gzread(file_.get(), bytes.data(), bytes.size());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw Fault(std::generic_category().message(errno));
  if (status == Z_BUF_ERROR) throw Fault("the gzip data is cut short; copy or download the file again");
  if (status != Z_OK) throw Fault("the gzip data is damaged; copy or download the file again");
  return count;
}

}  // namespace weft::rdf
