#pragma once

#include <exception>
#include <string>
#include <string_view>

namespace weft::rdf {

/// Where a scanner gets its bytes, and reports its faults.
class TextInput {
 public:
  virtual ~TextInput() = default;

  /// Appends the next bytes, or returns false at the end. A fault is reported at `line`.
  virtual bool read_more(std::string& bytes, size_t line) = 0;
  [[noreturn]] void fail(size_t line, std::string_view cause) const { std::rethrow_exception(error(line, cause)); }

 private:
  virtual std::exception_ptr error(size_t line, std::string_view cause) const = 0;
};

}  // namespace weft::rdf
