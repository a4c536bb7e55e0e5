#include "rdf/read/document.h"

#include <fmt/core.h>
#include <zlib.h>

#include <system_error>

#include "weft/error.h"

namespace weft::rdf {
namespace {

constexpr unsigned kReadBytes = 64 << 10;
constexpr size_t kArenaBytes = 1 << 20;

}  // namespace

Document::Document(const std::filesystem::path& file, ReadOptions options, const QuadHandler& handler)
    : name_(file), options_(std::move(options)), handler_(handler), file_(gzopen(file.c_str(), "rbe"), gzclose) {
  if (!file_) throw InputError(fmt::format("{}: {}", name_, std::generic_category().message(errno)));
}

bool Document::read_more(std::string& bytes, size_t line) {
  if (options_.stop.stop_requested()) throw Cancelled();
  const size_t before = bytes.size();
  bytes.resize(before + kReadBytes);
  const int count = gzread(file_.get(), bytes.data() + before, kReadBytes);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) fail(line, std::generic_category().message(errno));
  if (status == Z_BUF_ERROR) fail(line, "the gzip data is cut short; copy or download the file again");
  if (status != Z_OK) fail(line, "the gzip data is damaged; copy or download the file again");
  bytes.resize(before + count);
  return count > 0;
}

void Document::fail(size_t line, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", name_, line, cause));
}

void Document::flush() {
  if (!quads_.empty()) handler_(quads_);
  quads_.clear();
}

void Document::end_statement() {
  if (arena_.bytes() < kArenaBytes) return;
  flush();
  arena_ = Arena();
}

}  // namespace weft::rdf
