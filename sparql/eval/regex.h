#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct pcre2_real_code_8;

namespace weft::sparql::eval {

/// A compiled XPath regular expression. Many threads may use one at once. A search that runs into the limit on
/// backtracking throws Error, and is never taken for a failure to match.
class Regex {
 public:
  /// Nothing if the pattern or the flags are invalid.
  static std::optional<Regex> compile(std::string_view pattern, std::string_view flags);

  bool matches(std::string_view text) const { return search(text, 0) > 0; }
  /// Appends what fn:replace gives. False if the pattern matches the empty string, or the replacement is invalid.
  /// It stops early once `out` passes `most_bytes`.
  bool replace(std::string_view text, std::string_view replacement, size_t most_bytes, std::string& out) const;

 private:
  /// One more than the highest group that took part, or zero for no match.
  int search(std::string_view text, size_t from) const;
  void append_replacement(std::string_view text, std::string_view replacement, size_t groups_set, size_t most_bytes,
                          std::string& out) const;

  std::shared_ptr<pcre2_real_code_8> code_;
  /// PCRE2 counts its steps anew from each place in the text, which bounds no whole search. So `code_` gets a share,
  /// and a search that needs more runs this slower form, which starts once and walks along the text by itself.
  std::shared_ptr<pcre2_real_code_8> scanning_code_;
  std::string pattern_;
  uint32_t groups_ = 0;
  bool literal_ = false, matches_empty_ = false;
};

}  // namespace weft::sparql::eval
