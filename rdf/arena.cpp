#include "rdf/arena.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "rdf/unicode.h"

namespace weft::rdf {
namespace {

constexpr size_t kLargestBlockBytes = size_t{256} << 10;

std::optional<int64_t> canonical_integer(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (digits.starts_with('0') && text != "0") return std::nullopt;
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

Term Arena::lang_string(std::string_view text, std::string_view language) {
  return with_suffix(TermType::LangString, text, language);
}

Term Arena::literal(std::string_view text, std::string_view datatype) {
  const TermType type = literal_type(datatype);
  return type == TermType::OtherLiteral ? with_suffix(type, text, datatype) : literal(text, type);
}

Term Arena::literal(std::string_view text, TermType type) {
  if (type == TermType::Integer || type == TermType::SmallInteger) {
    if (const auto value = canonical_integer(text)) return Term::integer(*value);
    type = TermType::Integer;
  }
  return copy(Term::view(type, text));
}

Term Arena::blank(std::string_view scope, std::string_view label) {
  const size_t escaped = label.size() - std::ranges::count_if(label, is_alphanumeric);
  const size_t size = scope.size() + 1 + label.size() + 2 * escaped;
  char* const start = allocate(size);
  char* out = std::ranges::copy(scope, start).out;
  *out++ = '_';
  for (const char c : label) {
    if (is_alphanumeric(c)) {
      *out++ = c;
      continue;
    }
    constexpr std::string_view kHex = "0123456789abcdef";
    *out++ = '_';
    *out++ = kHex[static_cast<unsigned char>(c) >> 4];
    *out++ = kHex[c & 15];
  }
  return Term::view(TermType::Blank, {start, size});
}

Term Arena::copy(Term term) {
  if (!term.is_bound() || term.type() == TermType::SmallInteger) return term;
  const size_t size = term.size() + (term.has_suffix() ? sizeof(uint32_t) + term.suffix().size() : 0);
  term.data_ = size == 0 ? "" : static_cast<const char*>(std::memcpy(allocate(size), term.data_, size));
  return term;
}

Term Arena::with_suffix(TermType type, std::string_view text, std::string_view suffix) {
  const auto length = static_cast<uint32_t>(suffix.size());
  char* const start = allocate(text.size() + sizeof length + length);
  char* const after_text = std::ranges::copy(text, start).out;
  std::memcpy(after_text, &length, sizeof length);
  std::ranges::copy(suffix, after_text + sizeof length);
  Term term = Term::view(type, {start, text.size()});
  // A label is often the same in many languages. Setting bit 5 makes the hash blind to the tag's case.
  if (type == TermType::LangString) {
    for (const char c : suffix) term.hash_ = term.hash_ * 31 + (c | 32);
  }
  return term;
}

void Arena::grow(size_t size) {
  free_bytes_ = std::max(size, std::min(2 * bytes_, kLargestBlockBytes));
  next_ = blocks_.emplace_back(std::make_unique_for_overwrite<char[]>(free_bytes_)).get();
  bytes_ += free_bytes_;
}

OwnedTerm::OwnedTerm(Term term) : arena_(std::make_shared<Arena>()), term_(arena_->copy(term)) {}

}  // namespace weft::rdf
