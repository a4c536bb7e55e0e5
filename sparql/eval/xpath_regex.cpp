#include "sparql/eval/xpath_regex.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "rdf/unicode.h"
#include "weft/error.h"

namespace weft::sparql::eval {
namespace {

using Range = rdf::CharacterRange;
using Ranges = std::vector<Range>;

Ranges spaces() { return {{0x9, 0xA}, {0xD, 0xD}, {0x20, 0x20}}; }

/// XML's NameStartChar.
Ranges name_starts() {
  Ranges ranges = {{':', ':'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}};
  ranges.insert(ranges.end(), rdf::kWideNameStarts.begin(), rdf::kWideNameStarts.end());
  return ranges;
}

/// XML's NameChar.
Ranges name_characters() {
  Ranges ranges = name_starts();
  ranges.insert(ranges.end(), {{'-', '.'}, {'0', '9'}});
  ranges.insert(ranges.end(), rdf::kWideNameParts.begin(), rdf::kWideNameParts.end());
  std::ranges::sort(ranges, {}, &Range::first);
  return ranges;
}

/// PCRE2 has scripts, and no blocks.
Range block(std::string_view name) {
  struct Block {
    std::string_view name;
    Range range;
  };
  static constexpr auto kBlocks = std::to_array<Block>({{"BasicLatin", {0x0, 0x7F}},
                                                        {"Latin-1Supplement", {0x80, 0xFF}},
                                                        {"LatinExtended-A", {0x100, 0x17F}},
                                                        {"LatinExtended-B", {0x180, 0x24F}},
                                                        {"CombiningDiacriticalMarks", {0x300, 0x36F}},
                                                        {"Greek", {0x370, 0x3FF}},
                                                        {"GreekandCoptic", {0x370, 0x3FF}},
                                                        {"Cyrillic", {0x400, 0x4FF}},
                                                        {"Armenian", {0x530, 0x58F}},
                                                        {"Hebrew", {0x590, 0x5FF}},
                                                        {"Arabic", {0x600, 0x6FF}},
                                                        {"Devanagari", {0x900, 0x97F}},
                                                        {"Thai", {0xE00, 0xE7F}},
                                                        {"GeneralPunctuation", {0x2000, 0x206F}},
                                                        {"Hiragana", {0x3040, 0x309F}},
                                                        {"Katakana", {0x30A0, 0x30FF}},
                                                        {"CJKUnifiedIdeographs", {0x4E00, 0x9FFF}},
                                                        {"HangulSyllables", {0xAC00, 0xD7AF}}});
  const auto* found = std::ranges::find(kBlocks, name, &Block::name);
  if (found == kBlocks.end()) {
    throw Error(fmt::format("weft does not know the Unicode block \\p{{Is{}}}; write its range, as in [a-z]", name));
  }
  return found->range;
}

Ranges complement(const Ranges& ranges) {
  Ranges gaps;
  uint32_t next = 0;
  for (const Range range : ranges) {
    // PCRE2 refuses a range that starts at a surrogate.
    if (range.first > next) gaps.push_back({next == 0xD800 ? 0xE000 : next, range.first - 1});
    next = range.last + 1;
  }
  gaps.push_back({next, 0x10FFFF});
  return gaps;
}

std::string class_members(const Ranges& ranges, bool negated) {
  std::string text;
  for (const Range range : negated ? complement(ranges) : ranges) {
    text += fmt::format("\\x{{{:X}}}-\\x{{{:X}}}", uint32_t{range.first}, uint32_t{range.last});
  }
  return text;
}

bool is_among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
bool is_word_byte(char c) { return rdf::is_alphanumeric(c) || (c & 0x80) != 0; }

/// Each method consumes its part of the pattern, and says whether it was valid.
class Translator {
 public:
  Translator(std::string_view pattern, std::string_view flags) : rest_(pattern), flags_(flags) {}

  std::optional<std::string> run() {
    if (!std::ranges::all_of(flags_, [](char flag) { return is_among(flag, "smixq"); })) return std::nullopt;
    if (has_flag('i')) out_ += "(?i)";
    if (has_flag('m')) out_ += "(?m)";
    while (!rest_.empty()) {
      if (!(has_flag('q') ? literal() : piece())) return std::nullopt;
    }
    return out_;
  }

 private:
  bool has_flag(char flag) const { return is_among(flag, flags_); }

  char take() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool literal() {
    if (!is_word_byte(rest_.front())) out_ += '\\';
    out_ += take();
    return true;
  }

  bool piece() {
    const char c = take();
    if (has_flag('x') && is_among(c, " \t\r\n")) return true;
    if (c == '[') return character_class();
    if (c == '\\') return escape(false);
    if (c == '(' && !opens_plain_group()) return false;
    if (c == '.') {
      out_ += has_flag('s') ? "(?s:.)" : "[^\\n\\r]";
    } else {
      out_ += c;
    }
    return true;
  }

  /// Keeps out PCRE2's directives and recursion.
  bool opens_plain_group() const {
    const size_t at = has_flag('x') ? rest_.find_first_not_of(" \t\r\n") : 0;
    const std::string_view next = rest_.substr(std::min(at, rest_.size()));
    return next.starts_with('?') ? next.size() > 1 && is_among(next[1], ":=!<ims") : !next.starts_with('*');
  }

  /// `[a-z-[aeiou]]` becomes `(?:[a-z](?<![aeiou]))`.
  bool character_class() {
    size_t subtractions = 0;
    while (true) {
      const size_t start = out_.size();
      if (!class_up_to_end_or_subtraction()) return false;
      if (!accept("-[")) break;
      out_.insert(start, "(?:").append("(?<!");
      ++subtractions;
    }
    for (; subtractions > 0; --subtractions) {
      if (!accept("]")) return false;
      out_ += "))";
    }
    return accept("]");
  }

  bool class_up_to_end_or_subtraction() {
    out_ += accept("^") ? "[^" : "[";
    if (rest_.starts_with(']')) return false;
    while (!rest_.starts_with(']') && !rest_.starts_with("-[")) {
      if (rest_.empty()) return false;
      if (accept("-")) {
        out_ += '-';
      } else if (!(accept("\\") ? escape(true) : literal())) {
        return false;
      }
    }
    out_ += ']';
    return true;
  }

  bool escape(bool in_class) {
    if (rest_.empty()) return false;
    const char c = take();
    if (const auto members = class_escape(c)) {
      out_ += in_class ? *members : fmt::format("[{}]", *members);
      return true;
    }
    out_.append({'\\', c});
    return !is_word_byte(c) || is_among(c, in_class ? "nrt" : "nrtbB123456789");
  }

  std::optional<std::string> class_escape(char letter) {
    const bool negated = letter < 'a';
    switch (rdf::is_letter(letter) ? letter | 32 : 0) {
      case 'd': return negated ? R"(\P{Nd})" : R"(\p{Nd})";
      case 'w': return negated ? R"(\p{P}\p{Z}\p{C})" : R"(\p{L}\p{M}\p{N}\p{S})";
      case 's': return class_members(spaces(), negated);
      case 'i': return class_members(name_starts(), negated);
      case 'c': return class_members(name_characters(), negated);
      case 'p': break;
      default: return std::nullopt;
    }
    const size_t end = rest_.find('}');
    if (!rest_.starts_with('{') || end == std::string_view::npos) return std::nullopt;
    const std::string_view name = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return name.starts_with("Is") ? class_members({block(name.substr(2))}, negated)
                                  : fmt::format("\\{}{{{}}}", letter, name);
  }

  std::string_view rest_, flags_;
  std::string out_;
};

}  // namespace

std::optional<std::string> translate_xpath_regex(std::string_view pattern, std::string_view flags) {
  return Translator(pattern, flags).run();
}

}  // namespace weft::sparql::eval
