#include <algorithm>

#include "rdf/results/readable.h"
#include "rdf/results/writer.h"
#include "rdf/row_set.h"
#include "rdf/vocabulary.h"

namespace weft::rdf {
namespace {

enum Position { Subject, Predicate, Object, GraphName };

class LineWriter final : public ResultWriter {
 public:
  using ResultWriter::ResultWriter;

  void write(std::string& out, const Batch& batch) override {
    const Columns columns(batch, head().variables);
    for (size_t row = 0; row < batch.rows; ++row) {
      for (size_t i = 0; i < columns.size(); ++i) {
        if (!columns.at(row, i).is_bound()) continue;
        append_ntriples(out, columns.at(row, i));
        out += ' ';
      }
      out += ".\n";
    }
  }
};

/// Gathers the triples of a subject within each batch.
class TurtleWriter final : public ResultWriter {
 public:
  using ResultWriter::ResultWriter;

  void begin(std::string& out) override {
    for (const auto& [prefix, iri] : head().prefixes) {
      out.append("@prefix ").append(prefix).append(": ").append(to_ntriples(Term::iri(iri))).append(" .\n");
    }
  }

  void write(std::string& out, const Batch& batch) override {
    const Columns columns(batch, head().variables);
    std::vector<Variable> block_key = {head().variables[Subject]};
    if (columns.size() > GraphName) block_key.push_back(head().variables[GraphName]);
    const std::vector<uint32_t> block_of = RowSet(block_key).insert(batch);
    Selection rows = all_rows(batch.rows);
    std::ranges::stable_sort(rows, {}, [&](uint32_t row) { return block_of[row]; });
    for (auto first = rows.begin(); first != rows.end();) {
      const auto last =
          std::find_if(first, rows.end(), [&](uint32_t row) { return block_of[row] != block_of[*first]; });
      write_block(out, columns, {first, last});
      first = last;
    }
  }

 private:
  void write_block(std::string& out, const Columns& columns, std::span<const uint32_t> rows) const {
    const auto append = [&](Term term, std::string_view after) {
      append_turtle(out, term, prefixes_);
      out += after;
    };
    const Term graph = columns.size() > GraphName ? columns.at(rows.front(), GraphName) : Term();
    out += '\n';
    if (graph.is_bound()) append(graph, " { ");
    append(columns.at(rows.front(), Subject), " ");
    for (const uint32_t row : rows) {
      if (row != rows.front()) out += ";\n    ";
      if (columns.at(row, Predicate).text() == kRdfType) {
        out += "a ";
      } else {
        append(columns.at(row, Predicate), " ");
      }
      append(columns.at(row, Object), " ");
    }
    out += graph.is_bound() ? "}\n" : ".\n";
  }

  Abbreviations prefixes_{head().prefixes};
};

}  // namespace

std::unique_ptr<ResultWriter> make_line_writer(ResultHead head) {
  return std::make_unique<LineWriter>(std::move(head));
}

std::unique_ptr<ResultWriter> make_turtle_writer(ResultHead head) {
  return std::make_unique<TurtleWriter>(std::move(head));
}

}  // namespace weft::rdf
