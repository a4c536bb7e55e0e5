#include "sparql/eval/regex.h"

#include <fmt/core.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>

#include "rdf/term.h"
#include "rdf/unicode.h"
#include "sparql/eval/xpath_regex.h"
#include "weft/error.h"

namespace weft::sparql::eval {
namespace {

constexpr uint32_t kStepsInAll = 200'000'000;
constexpr size_t kMaxStackBytes = size_t{64} << 20;

template <class T, void (*release)(T*)>
using Handle = std::unique_ptr<T, std::integral_constant<decltype(release), release>>;

PCRE2_SPTR bytes_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

/// What a thread needs to search.
struct Workspace {
  Workspace() {
    pcre2_set_heap_limit(context.get(), kMaxStackBytes >> 10);
    pcre2_jit_stack_assign(context.get(), nullptr, stack.get());
  }

  int match(const pcre2_code* code, uint32_t groups, std::string_view text, size_t from, uint32_t steps) {
    if (!data || pcre2_get_ovector_count(data.get()) <= groups)
      data.reset(pcre2_match_data_create(groups + 1, nullptr));
    pcre2_set_match_limit(context.get(), steps);
    return pcre2_match(code, bytes_of(text), text.size(), from, 0, data.get(), context.get());
  }

  Handle<pcre2_match_context, pcre2_match_context_free> context{pcre2_match_context_create(nullptr)};
  Handle<pcre2_jit_stack, pcre2_jit_stack_free> stack{pcre2_jit_stack_create(32 << 10, kMaxStackBytes, nullptr)};
  Handle<pcre2_match_data, pcre2_match_data_free> data;
};

Workspace& workspace() {
  thread_local Workspace mine;
  return mine;
}

const PCRE2_SIZE* last_match() { return pcre2_get_ovector_pointer(workspace().data.get()); }

/// A share of a few seconds' work. It lets a leading `.*` walk back over 60 kB, which PCRE2 does only once.
uint32_t steps_from_one_place(std::string_view text) {
  return std::clamp<uint64_t>(4'000'000'000 / (text.size() + 1), 1000, kStepsInAll);
}

[[noreturn]] void give_up(std::string_view pattern, std::string_view why) {
  const std::string_view start = pattern.substr(0, pattern.size() - rdf::skip_code_points(pattern, 200).size());
  throw Error(fmt::format("the regular expression {} {}", rdf::to_ntriples(rdf::Term::string(start)), why));
}

bool is_valid_replacement(std::string_view text) {
  for (size_t at = text.find_first_of("\\$"); at != std::string_view::npos; at = text.find_first_of("\\$", at + 2)) {
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (text[at] == '$' ? !rdf::is_digit(next) : next != '\\' && next != '$') return false;
  }
  return true;
}

/// Null if `translated` is invalid.
std::shared_ptr<pcre2_code> compile_translated(std::string_view translated, std::string_view pattern) {
  constexpr uint32_t kOptions = PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF | PCRE2_DOLLAR_ENDONLY |
                                PCRE2_MATCH_UNSET_BACKREF | PCRE2_NEVER_BACKSLASH_C;
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(bytes_of(translated), translated.size(), kOptions, &error, &offset, nullptr);
  if (code == nullptr) {
    const bool is_limit = error == PCRE2_ERROR_PATTERN_TOO_LARGE || error == PCRE2_ERROR_PARENTHESES_NEST_TOO_DEEP ||
                          error == PCRE2_ERROR_QUANTIFIER_TOO_BIG || error == PCRE2_ERROR_HEAP_FAILED;
    if (is_limit) give_up(pattern, "is too large to compile; split it into smaller ones");
    return nullptr;
  }
  pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);  // Where this fails, PCRE2 interprets the pattern.
  return {code, pcre2_code_free};
}

}  // namespace

std::optional<Regex> Regex::compile(std::string_view pattern, std::string_view flags) {
  const auto translated = translate_xpath_regex(pattern, flags);
  if (!translated) return std::nullopt;
  Regex regex;
  regex.code_ = compile_translated(*translated, pattern);
  regex.scanning_code_ = compile_translated(fmt::format(R"(\G(?s:.*?)\K(?:{}))", *translated), pattern);
  if (!regex.code_ || !regex.scanning_code_) return std::nullopt;
  pcre2_pattern_info(regex.code_.get(), PCRE2_INFO_CAPTURECOUNT, &regex.groups_);
  regex.pattern_ = pattern;
  regex.literal_ = flags.find('q') != std::string_view::npos;
  regex.matches_empty_ = regex.matches("");
  return regex;
}

int Regex::search(std::string_view text, size_t from) const {
  Workspace& mine = workspace();
  int result = mine.match(code_.get(), groups_, text, from, steps_from_one_place(text));
  if (result == PCRE2_ERROR_MATCHLIMIT) result = mine.match(scanning_code_.get(), groups_, text, from, kStepsInAll);
  if (result == PCRE2_ERROR_NOMATCH) return 0;
  if (result < 0) give_up(pattern_, "ran into the limit on backtracking; avoid a repeat inside a repeat, as in (a+)+");
  return result;
}

bool Regex::replace(std::string_view text, std::string_view replacement, size_t most_bytes, std::string& out) const {
  if (matches_empty_ || (!literal_ && !is_valid_replacement(replacement))) return false;
  size_t copied = 0;
  while (const int groups_set = search(text, copied)) {
    const PCRE2_SIZE* match = last_match();
    if (match[1] <= match[0]) return false;  // Such as \b, which does not match the empty string by itself.
    out += text.substr(copied, match[0] - copied);
    append_replacement(text, replacement, groups_set, most_bytes, out);
    if (out.size() > most_bytes) return true;
    copied = match[1];
  }
  out += text.substr(copied);
  return true;
}

void Regex::append_replacement(std::string_view text, std::string_view replacement, size_t groups_set,
                               size_t most_bytes, std::string& out) const {
  for (size_t at = 0; at < replacement.size() && out.size() <= most_bytes; ++at) {
    if (out.size() > rdf::kMaxTermBytes) give_up(pattern_, "makes a string that is larger than the limit of 256 MB");
    if (literal_ || replacement[at] != '$') {
      if (!literal_ && replacement[at] == '\\') ++at;
      out += replacement[at];
      continue;
    }
    size_t group = replacement[++at] - '0';
    // A further digit belongs to the number only if there is such a group.
    while (at + 1 < replacement.size() && rdf::is_digit(replacement[at + 1]) &&
           group * 10 + (replacement[at + 1] - '0') <= std::max(groups_, 9U)) {
      group = group * 10 + (replacement[++at] - '0');
    }
    if (group >= groups_set) continue;
    const PCRE2_SIZE* span = last_match() + 2 * group;
    if (span[0] != PCRE2_UNSET) out += text.substr(span[0], span[1] - span[0]);
  }
}

}  // namespace weft::sparql::eval
