#include <algorithm>

#include "rdf/results/readable.h"
#include "rdf/results/writer.h"

namespace weft::rdf {
namespace {

void append_csv_field(std::string& out, std::string_view marker, std::string_view text) {
  // A semicolon or a tab separates fields for spreadsheets in some locales.
  const auto needs_quotes = [](char c) { return c == '"' || c == ',' || c == ';' || (c >= '\t' && c <= '\r'); };
  if (std::ranges::none_of(text, needs_quotes)) {
    out.append(marker).append(text);
    return;
  }
  out.append("\"").append(marker);
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

void append_csv(std::string& out, Term term) {
  const LexicalForm form(term);
  append_csv_field(out, term.is_blank() ? "_:" : "", form.view());
}

void append_spreadsheet(std::string& out, Term term) {
  const bool may_be_formula = term.text().substr(0, 1).find_first_of("=+-@\t\r") == 0 && !is_bare_literal(term);
  may_be_formula ? append_csv_field(out, "'", term.text()) : append_csv(out, term);
}

void append_tsv(std::string& out, Term term) {
  static const Abbreviations no_prefixes;
  append_turtle(out, term, no_prefixes);
}

struct Dialect {
  std::string_view start, before_variable;
  char separator;
  std::string_view line_end;
  void (*append)(std::string&, Term);
  /// Stands for a row of one empty field, which CSV readers would skip as a blank line.
  std::string_view empty_row;
};

class DelimitedWriter final : public ResultWriter {
 public:
  DelimitedWriter(ResultHead head, Dialect dialect) : ResultWriter(std::move(head)), dialect_(dialect) {}

  void begin(std::string& out) override {
    out += dialect_.start;
    for (size_t i = 0; i < head().variables.size(); ++i) {
      if (i > 0) out += dialect_.separator;
      out.append(dialect_.before_variable).append(head().variables[i]);
    }
    out += dialect_.line_end;
  }

  void write(std::string& out, const Batch& batch) override {
    const Columns columns(batch, head().variables);
    for (size_t row = 0; row < batch.rows; ++row) {
      const size_t row_start = out.size();
      for (size_t i = 0; i < columns.size(); ++i) {
        if (i > 0) out += dialect_.separator;
        dialect_.append(out, columns.at(row, i));
      }
      if (out.size() == row_start && columns.size() == 1) out += dialect_.empty_row;
      out += dialect_.line_end;
    }
  }

 private:
  Dialect dialect_;
};

}  // namespace

std::unique_ptr<ResultWriter> make_csv_writer(ResultHead head) {
  return std::make_unique<DelimitedWriter>(std::move(head), Dialect{"", "", ',', "\r\n", append_csv, "\"\""});
}

std::unique_ptr<ResultWriter> make_spreadsheet_writer(ResultHead head) {
  // Without the byte order mark, Excel reads the file in the system's code page.
  return std::make_unique<DelimitedWriter>(std::move(head),
                                           Dialect{"\xEF\xBB\xBF", "", ',', "\r\n", append_spreadsheet, "\"\""});
}

std::unique_ptr<ResultWriter> make_tsv_writer(ResultHead head) {
  return std::make_unique<DelimitedWriter>(std::move(head), Dialect{"", "?", '\t', "\n", append_tsv, ""});
}

}  // namespace weft::rdf
