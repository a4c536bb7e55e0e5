#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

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
  bool is_standard() const { return target_.empty(); }

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path target_;
  /// Empty when there is nothing to rename.
  std::filesystem::path temporary_;
  int descriptor_ = 1;
};

/// Throws InputError if the name promises a format or a compression that would not be written.
void refuse_misleading_name(const std::filesystem::path& file);
/// Throws InputError if `target` is one of `inputs`, or a SQLite database.
void refuse_to_replace_input(const std::filesystem::path& target, const std::vector<std::filesystem::path>& inputs);
/// Before a file is replaced: copies what it holds, if anything, to a new name beside it, and says so.
void keep_copy(const std::filesystem::path& file);

/// Prints "weft: " and the message on standard error.
void report(std::string_view message);

}  // namespace weft::cli
