#pragma once

#include <string>
#include <string_view>

namespace weft::sparql {

/// The text of a query, known to be UTF-8, and the one place that words an error in it.
class QueryText {
 public:
  /// Drops a byte order mark. Throws InputError for any other encoding. Both arguments must outlive this.
  QueryText(std::string_view text, std::string_view file);

  std::string_view view() const { return text_; }
  /// Throws InputError: `file:line:column: message`, then the line and a caret.
  [[noreturn]] void fail(size_t offset, std::string_view message) const;

 private:
  std::string_view text_, file_;
};

}  // namespace weft::sparql
