#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "rdf/batch.h"

namespace weft::rdf {

/// What is known of an answer before its first row.
struct ResultHead {
  /// For a graph: subject, predicate, object, and perhaps the graph's name.
  std::vector<Variable> variables;
  /// For the formats that abbreviate.
  std::map<std::string, std::string> prefixes;
};

/// Appends one answer to `out`: either `boolean` alone, or `begin`, any number of `write`s, and `end`.
class ResultWriter {
 public:
  explicit ResultWriter(ResultHead head) : head_(std::move(head)) {}
  virtual ~ResultWriter() = default;

  virtual void boolean(std::string& out, bool value) { out += value ? "true\n" : "false\n"; }
  virtual void begin(std::string& /*out*/) {}
  /// The batch has no counts.
  virtual void write(std::string& out, const Batch& batch) = 0;
  virtual void end(std::string& /*out*/) {}

 protected:
  const ResultHead& head() const { return head_; }

 private:
  ResultHead head_;
};

std::unique_ptr<ResultWriter> make_table_writer(ResultHead head);
std::unique_ptr<ResultWriter> make_json_writer(ResultHead head);
std::unique_ptr<ResultWriter> make_xml_writer(ResultHead head);
std::unique_ptr<ResultWriter> make_csv_writer(ResultHead head);
/// CSV in which no text can be taken for a formula.
std::unique_ptr<ResultWriter> make_spreadsheet_writer(ResultHead head);
std::unique_ptr<ResultWriter> make_tsv_writer(ResultHead head);
/// N-Triples, or N-Quads if the head names a graph column.
std::unique_ptr<ResultWriter> make_line_writer(ResultHead head);
/// Turtle, or TriG if the head names a graph column.
std::unique_ptr<ResultWriter> make_turtle_writer(ResultHead head);

}  // namespace weft::rdf
