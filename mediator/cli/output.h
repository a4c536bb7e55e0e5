#pragma once

#include <filesystem>
#include <string_view>

#include "weft/error.h"

namespace weft::cli {

/// Whoever read the output has stopped, as `head` does.
class ReaderLeft : public Error {
 public:
  ReaderLeft() : Error("the output was closed") {}
};

/// Standard output, or a file that appears only when it is whole.
class Output {
 public:
  /// Empty or "-" for standard output. Throws InputError if the file cannot be made.
  explicit Output(const std::filesystem::path& target);
  Output(const Output&) = delete;
  ~Output();

  void write(std::string_view bytes);
  void commit();
  bool is_terminal() const;

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path target_;
  /// Empty when there is nothing to rename.
  std::filesystem::path temporary_;
  int descriptor_ = 1;
};

/// Prints "weft: " and the message on standard error.
void report(std::string_view message);

}  // namespace weft::cli
