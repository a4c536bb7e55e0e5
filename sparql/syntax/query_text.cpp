#include "sparql/syntax/query_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "rdf/terminal.h"
#include "rdf/unicode.h"
#include "weft/error.h"

namespace weft::sparql {
namespace {

constexpr size_t kShownCharacters = 60;  // On each side of the caret.

std::string harmless(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  return rdf::for_terminal(text);
}

bool looks_like_utf16(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
         text.substr(0, 2).find('\0') != std::string_view::npos;
}

size_t line_number(std::string_view before) {
  size_t line = 1;
  for (size_t at = 0; at < before.size(); ++at) {
    if (before[at] == '\n' || (before[at] == '\r' && before.substr(at + 1, 1) != "\n")) ++line;
  }
  return line;
}

}  // namespace

QueryText::QueryText(std::string_view text, std::string_view file) : text_(text), file_(file) {
  if (looks_like_utf16(text_)) throw InputError(fmt::format("{}:1:1: the query is in UTF-16; save it as UTF-8", file_));
  if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  if (const size_t at = rdf::find_invalid_utf8(text_); at != std::string_view::npos) {
    fail(at, fmt::format("byte 0x{:02X} is not valid UTF-8; save the query as UTF-8", text_[at] & 0xFF));
  }
}

void QueryText::fail(size_t offset, std::string_view message) const {
  const std::string_view before = text_.substr(0, offset);
  const std::string_view left = before.substr(before.find_last_of("\r\n") + 1);
  const std::string_view right = text_.substr(offset, text_.find_first_of("\r\n", offset) - offset);
  const size_t column = rdf::count_code_points(left);
  const std::string head = harmless(
      column > kShownCharacters ? std::string("...").append(rdf::skip_code_points(left, column - kShownCharacters))
                                : std::string(left));
  const size_t cut = rdf::skip_code_points(right, kShownCharacters).size();
  throw InputError(fmt::format("{}:{}:{}: {}\n  {}{}{}\n  {}^", file_, line_number(before), column + 1,
                               rdf::for_terminal(message), head,
                               harmless(std::string(right.substr(0, right.size() - cut))), cut > 0 ? "..." : "",
                               std::string(rdf::terminal_width(head), ' ')));
}

}  // namespace weft::sparql
