#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weft::sparql::eval {

/// The PCRE2 pattern that means what `pattern` means in XPath under `flags`. Nothing if either is plainly invalid;
/// PCRE2 finds the other mistakes. Beyond XPath it lets \b, look-around and `(?i)` through, as most
/// endpoints do. Throws Error for a Unicode block that it does not know.
std::optional<std::string> translate_xpath_regex(std::string_view pattern, std::string_view flags);

}  // namespace weft::sparql::eval
