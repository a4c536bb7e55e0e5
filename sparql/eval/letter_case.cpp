// UCASE and LCASE. utf8proc maps one character to one, so Unicode's longer and context-bound mappings are added here.

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "rdf/unicode.h"
#include "sparql/eval/functions.h"

namespace weft::sparql::eval {
namespace {

using Character = utf8proc_int32_t;

bool is_cased(Character c) {
  const utf8proc_category_t category = utf8proc_category(c);
  return category == UTF8PROC_CATEGORY_LU || category == UTF8PROC_CATEGORY_LL || category == UTF8PROC_CATEGORY_LT;
}

/// The characters that grow in upper case, such as ß and ﬁ, are those that grow when they are case folded.
void append_upper(std::string& out, Character /*previous*/, Character c, std::string_view /*rest*/) {
  std::array<Character, 4> folded{};
  const auto count = utf8proc_decompose_char(c, folded.data(), folded.size(), UTF8PROC_CASEFOLD, nullptr);
  if (count < 2 || utf8proc_category(c) == UTF8PROC_CATEGORY_LU) return rdf::append_utf8(out, utf8proc_toupper(c));
  for (const Character part : std::span(folded).first(count)) rdf::append_utf8(out, utf8proc_toupper(part));
}

void append_lower(std::string& out, Character previous, Character c, std::string_view rest) {
  if (c == U'İ') {
    out += "i\u0307";
  } else if (c == U'Σ' && is_cased(previous) && !is_cased(static_cast<Character>(rdf::first_code_point(rest).value))) {
    out += "ς";
  } else {
    rdf::append_utf8(out, utf8proc_tolower(c));
  }
}

char ascii_upper(char c) { return rdf::is_letter(c) ? static_cast<char>(c & ~32) : c; }
char ascii_lower(char c) { return rdf::is_letter(c) ? static_cast<char>(c | 32) : c; }

template <auto map_byte, auto append_mapped>
Term change_case(Arguments in, Frame& frame) {
  if (!is_string(in[0])) return {};
  std::string& out = frame.cleared_scratch();
  Character previous = 0;
  for (std::string_view rest = in[0].text(); !rest.empty();) {
    const char byte = rest.front();
    const rdf::CodePoint next =
        (byte & 0x80) == 0 ? rdf::CodePoint{static_cast<char32_t>(byte), 1} : rdf::first_code_point(rest);
    rest.remove_prefix(std::max<size_t>(next.width, 1));
    if (next.width <= 1) {
      out += map_byte(byte);
    } else {
      append_mapped(out, previous, static_cast<Character>(next.value), rest);
    }
    previous = static_cast<Character>(next.value);
  }
  return string_like(in[0], out, frame);
}

}  // namespace

NodePtr compile_letter_case(Function function, Nodes& arguments) {
  if (function == Function::UCase) return make_strict(arguments, change_case<ascii_upper, append_upper>);
  if (function == Function::LCase) return make_strict(arguments, change_case<ascii_lower, append_lower>);
  return nullptr;
}

}  // namespace weft::sparql::eval
