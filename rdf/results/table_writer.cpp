#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "rdf/results/readable.h"
#include "rdf/results/writer.h"
#include "rdf/terminal.h"

namespace weft::rdf {
namespace {

// The first rows set the widths. A later or longer cell overflows its column; none is cut.
constexpr size_t kMeasuredRows = 1000;
constexpr size_t kWidestColumn = 80;

class TableWriter final : public ResultWriter {
 public:
  using ResultWriter::ResultWriter;

  void write(std::string& out, const Batch& batch) override {
    const Columns columns(batch, head().variables);
    for (size_t row = 0; row < batch.rows; ++row) {
      Line& line = waiting_.emplace_back();
      for (size_t i = 0; i < columns.size(); ++i) line.push_back(cell(columns.at(row, i)));
    }
    rows_ += batch.rows;
    if (rows_ >= kMeasuredRows) flush(out);
  }

  void end(std::string& out) override {
    flush(out);
    out += fmt::format("({} {})\n", rows_, rows_ == 1 ? "row" : "rows");
  }

 private:
  struct Cell {
    std::string text;
    bool is_number = false;
  };
  using Line = std::vector<Cell>;

  Cell cell(Term term) const {
    std::string text;
    if (term.is_literal()) {
      const LexicalForm form(term);
      text = form.view();
      if (!term.language().empty()) text.append("@").append(term.language());
    } else {
      append_turtle(text, term, prefixes_);
    }
    return {for_terminal(text), term.type() >= TermType::SmallInteger && term.type() <= TermType::Double};
  }

  void write_heading(std::string& out) {
    Line names;
    Line rules;
    for (const Variable& variable : head().variables) {
      size_t width = terminal_width(variable);
      for (const Line& line : waiting_) width = std::max(width, terminal_width(line[names.size()].text));
      widths_.push_back(std::min(width, kWidestColumn));
      names.push_back({variable, !waiting_.empty() && waiting_.front()[names.size()].is_number});
      rules.push_back({std::string(widths_.back(), '-')});
    }
    write_line(out, names);
    write_line(out, rules);
  }

  void write_line(std::string& out, const Line& line) const {
    size_t spaces = 0;
    for (size_t i = 0; i < line.size(); ++i) {
      const size_t padding = widths_[i] - std::min(widths_[i], terminal_width(line[i].text));
      if (line[i].is_number) spaces += padding;
      if (!line[i].text.empty()) out.append(std::exchange(spaces, 0), ' ').append(line[i].text);
      spaces += 2 + (line[i].is_number ? 0 : padding);
    }
    out += '\n';
  }

  void flush(std::string& out) {
    if (widths_.size() < head().variables.size()) write_heading(out);
    for (const Line& line : waiting_) write_line(out, line);
    waiting_.clear();
  }

  Abbreviations prefixes_{head().prefixes};
  std::vector<Line> waiting_;
  std::vector<size_t> widths_;
  size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<ResultWriter> make_table_writer(ResultHead head) {
  return std::make_unique<TableWriter>(std::move(head));
}

}  // namespace weft::rdf
