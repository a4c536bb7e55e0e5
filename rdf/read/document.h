#pragma once

#include <vector>

#include "rdf/arena.h"
#include "rdf/read/input_file.h"
#include "rdf/read/reader.h"
#include "rdf/read/text_input.h"

namespace weft::rdf {

/// What every parser works on: a file's bytes on one side, and blocks of quads on the other.
class Document final : public TextInput {
 public:
  Document(const std::filesystem::path& file, ReadOptions options, const QuadHandler& handler);

  bool read_more(std::string& bytes, size_t line) override;

  const std::string& base() const { return options_.base; }
  Arena& arena() { return arena_; }
  Term blank(std::string_view label) { return arena_.blank(options_.blank_scope, label); }
  /// A new node, with a label that no document can spell.
  Term fresh_blank() { return blank("-" + std::to_string(++fresh_blanks_)); }

  void emit(const Quad& quad) {
    quads_.push_back(quad);
    if (quads_.size() == kBlockQuads) flush();
  }
  void flush();
  /// Says that the parser holds no term of the arena any more, so that memory need not grow with the file.
  void end_statement();

 private:
  static constexpr size_t kBlockQuads = 512;

  std::exception_ptr error(size_t line, std::string_view cause) const override;

  std::string name_;
  ReadOptions options_;
  const QuadHandler& handler_;
  InputFile file_;
  Arena arena_;
  std::vector<Quad> quads_;
  size_t fresh_blanks_ = 0;
};

}  // namespace weft::rdf
