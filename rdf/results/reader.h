#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rdf/batch.h"
#include "weft/error.h"

namespace weft::rdf {

inline constexpr size_t kMaxReplyTermBytes = size_t{64} << 20;

/// A reply is not a whole result document.
class MalformedResults : public Error {
 public:
  using Error::Error;
};

/// Reads a SPARQL result document as it arrives. `feed` and `finish` throw MalformedResults.
class ResultReader {
 public:
  /// Bindings of other variables are skipped. Blank nodes are made in `blank_scope`.
  ResultReader(std::vector<Variable> variables, std::string blank_scope);
  virtual ~ResultReader() = default;

  /// The chunk may end anywhere.
  virtual void feed(std::string_view chunk) = 0;
  /// Throws unless the document has ended.
  virtual void finish() = 0;

  size_t pending_rows() const { return batch_.rows; }
  /// The complete rows that have been read since the last call.
  Batch take();

 protected:
  enum class Kind { Unknown, Iri, Blank, Literal };
  /// The term being read, whose parts come in any order.
  struct Binding {
    std::optional<size_t> column;
    Kind kind = Kind::Unknown;
    std::string value, datatype, language;
  };

  Binding& binding() { return binding_; }
  void begin_binding(std::string_view variable);
  void end_binding();
  void end_row();
  /// Appends to a part of the binding, within the limit on a term's size.
  static void append(std::string& part, std::string_view more);
  [[noreturn]] static void refuse_triple_term();

 private:
  Term make_term();

  std::string blank_scope_;
  Batch batch_;
  Arena* arena_;
  std::vector<Term> row_;
  Binding binding_;
  size_t likely_column_ = 0;
};

std::unique_ptr<ResultReader> make_json_reader(std::vector<Variable> variables, std::string blank_scope);
std::unique_ptr<ResultReader> make_xml_reader(std::vector<Variable> variables, std::string blank_scope);

}  // namespace weft::rdf
