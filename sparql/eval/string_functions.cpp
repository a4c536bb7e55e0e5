// Section 17.4.3: functions on strings. Positions and lengths count code points.

#include <algorithm>
#include <cstring>

#include "rdf/unicode.h"
#include "sparql/eval/functions.h"

namespace weft::sparql::eval {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

/// Section 17.4.3.1.2.
bool are_compatible(Arguments in) {
  return is_string(in[0]) && is_string(in[1]) &&
         (is_plain_string(in[1]) || rdf::equal_ignoring_ascii_case(in[0].language(), in[1].language()));
}

/// Unlike string_view::find, memmem takes linear time on any input.
size_t find_second_in_first(Arguments in) {
  const std::string_view text = in[0].text();
  const void* found = memmem(text.data(), text.size(), in[1].text().data(), in[1].text().size());
  return found == nullptr ? kNowhere : static_cast<const char*>(found) - text.data();
}

Term str_len(Arguments in, Frame&) {
  return is_string(in[0]) ? Term::integer(static_cast<int64_t>(rdf::count_code_points(in[0].text()))) : Term();
}

Term str_starts(Arguments in, Frame&) {
  return are_compatible(in) ? Term::boolean(in[0].text().starts_with(in[1].text())) : Term();
}

Term str_ends(Arguments in, Frame&) {
  return are_compatible(in) ? Term::boolean(in[0].text().ends_with(in[1].text())) : Term();
}

Term contains(Arguments in, Frame&) {
  return are_compatible(in) ? Term::boolean(find_second_in_first(in) != kNowhere) : Term();
}

Term str_before(Arguments in, Frame& frame) {
  if (!are_compatible(in)) return {};
  const size_t at = find_second_in_first(in);
  return at == kNowhere ? Term::string("") : string_like(in[0], in[0].text().substr(0, at), frame);
}

Term str_after(Arguments in, Frame& frame) {
  if (!are_compatible(in)) return {};
  const size_t at = find_second_in_first(in);
  return at == kNowhere ? Term::string("") : string_like(in[0], in[0].text().substr(at + in[1].text().size()), frame);
}

std::optional<Number> integer_of(Term term) {
  const auto number = Number::of(term);
  return number && number->type() == Number::Type::Integer ? number : std::nullopt;
}

/// What lies before `position`, which counts from 1 and may be outside the text.
std::string_view text_before(std::string_view text, const Number& position) {
  const auto count = static_cast<size_t>(std::clamp(position.to_double() - 1, 0.0, static_cast<double>(text.size())));
  return text.substr(0, text.size() - rdf::skip_code_points(text, count).size());
}

Term sub_str(Arguments in, Frame& frame) {
  const auto start = integer_of(in[1]);
  if (!is_string(in[0]) || !start) return {};
  std::string_view text = in[0].text();
  if (in.size() == 3) {
    const auto length = integer_of(in[2]);
    if (!length) return {};
    text = text_before(text, *start + *length);
  }
  return string_like(in[0], text.substr(text_before(text, *start).size()), frame);
}

Term encode_for_uri(Arguments in, Frame& frame) {
  if (!is_string(in[0])) return {};
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string& out = frame.cleared_scratch();
  for (const char c : in[0].text()) {
    if (rdf::is_alphanumeric(c) || c == '-' || c == '_' || c == '.' || c == '~') {
      out += c;
    } else {
      out.append({'%', kHex[(c >> 4) & 15], kHex[c & 15]});
    }
  }
  return frame.arena.string(out);
}

Term concat(Arguments in, Frame& frame) {
  std::string& out = frame.cleared_scratch();
  bool one_language = !in.empty();
  for (const Term part : in) {
    if (!is_string(part)) return {};
    one_language = one_language && rdf::equal_ignoring_ascii_case(part.language(), in[0].language());
    frame.check_room(out.size() + part.text().size());
    if (out.size() <= rdf::kMaxTermBytes) out += part.text();  // Past that size the arena refuses it.
  }
  return one_language ? string_like(in[0], out, frame) : frame.arena.string(out);
}

/// Basic filtering, RFC 4647.
Term lang_matches(Arguments in, Frame&) {
  if (!is_plain_string(in[0]) || !is_plain_string(in[1])) return {};
  const std::string_view tag = in[0].text();
  const std::string_view range = in[1].text();
  if (range == "*") return Term::boolean(!tag.empty());
  return Term::boolean(rdf::equal_ignoring_ascii_case(tag.substr(0, range.size()), range) &&
                       (tag.size() == range.size() || tag[range.size()] == '-'));
}

}  // namespace

NodePtr compile_string_function(Function function, Nodes& arguments) {
  switch (function) {
    case Function::StrLen: return make_strict(arguments, str_len);
    case Function::SubStr: return make_strict(arguments, sub_str);
    case Function::StrStarts: return make_strict(arguments, str_starts);
    case Function::StrEnds: return make_strict(arguments, str_ends);
    case Function::Contains: return make_strict(arguments, contains);
    case Function::StrBefore: return make_strict(arguments, str_before);
    case Function::StrAfter: return make_strict(arguments, str_after);
    case Function::EncodeForUri: return make_strict(arguments, encode_for_uri);
    case Function::Concat: return make_strict(arguments, concat);
    case Function::LangMatches: return make_strict(arguments, lang_matches);
    default: return nullptr;
  }
}

}  // namespace weft::sparql::eval
