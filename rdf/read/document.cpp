#include "rdf/read/document.h"

#include <fmt/core.h>

#include "weft/error.h"

namespace weft::rdf {
namespace {

constexpr unsigned kReadBytes = 64 << 10;
constexpr size_t kArenaBytes = 1 << 20;

}  // namespace

Document::Document(const std::filesystem::path& file, ReadOptions options, const QuadHandler& handler) try
    : name_(file), options_(std::move(options)), handler_(handler), file_(file) {
} catch (const InputFile::Fault& fault) {
  throw InputError(fmt::format("{}: {}", file.string(), fault.what()));
}

bool Document::read_more(std::string& bytes, size_t line) {
  if (options_.stop.stop_requested()) throw Cancelled();
  const size_t before = bytes.size();
  bytes.resize(before + kReadBytes);
  try {
    bytes.resize(before + file_.read(std::span(bytes).subspan(before)));
  } catch (const InputFile::Fault& fault) {
    fail(line, fault.what());
  }
  return bytes.size() > before;
}

std::exception_ptr Document::error(size_t line, std::string_view cause) const {
  return std::make_exception_ptr(InputError(fmt::format("{}:{}: {}", name_, line, cause)));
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
