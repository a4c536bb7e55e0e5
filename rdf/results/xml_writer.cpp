#include <fmt/core.h>

#include "rdf/escape.h"
#include "rdf/results/writer.h"
#include "weft/error.h"

namespace weft::rdf {
namespace {

[[noreturn]] void refuse(int character) {
  throw Error(
      fmt::format("the answer holds the character U+{:04X}, which XML cannot carry; use json or tsv", character));
}

std::string xml_escape(char byte) {
  switch (byte) {
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '&': return "&amp;";
    case '"': return "&quot;";
    case '\t':
    case '\n':
    case '\r': return fmt::format("&#{};", static_cast<int>(byte));
    default: refuse(byte);
  }
}

void append_text(std::string& out, std::string_view text) {
  static constexpr Escaper kEscaper("<>&\"", xml_escape);
  if (text.find("\xEF\xBF\xBE") != std::string_view::npos) refuse(0xFFFE);
  if (text.find("\xEF\xBF\xBF") != std::string_view::npos) refuse(0xFFFF);
  kEscaper.append(out, text);
}

void append_term(std::string& out, Term term) {
  const std::string_view element = term.is_literal() ? "literal" : term.is_iri() ? "uri" : "bnode";
  out.append("<").append(element);
  if (term.type() == TermType::LangString) {
    out.append(" xml:lang=\"").append(term.language()).append("\"");
  } else if (term.type() > TermType::LangString) {
    out += " datatype=\"";
    append_text(out, term.datatype());
    out += '"';
  }
  out += '>';
  const LexicalForm form(term);
  append_text(out, form.view());
  out.append("</").append(element).append(">");
}

constexpr std::string_view kOpening =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<sparql xmlns=\"http://www.w3.org/2005/sparql-results#\">\n";

class XmlWriter final : public ResultWriter {
 public:
  using ResultWriter::ResultWriter;

  void boolean(std::string& out, bool value) override {
    out += fmt::format("{}<head/>\n<boolean>{}</boolean>\n</sparql>\n", kOpening, value);
  }

  void begin(std::string& out) override {
    out.append(kOpening).append("<head>");
    for (const Variable& variable : head().variables) out += fmt::format("<variable name=\"{}\"/>", variable);
    out += "</head>\n<results>\n";
  }

  void write(std::string& out, const Batch& batch) override {
    const Columns columns(batch, head().variables);
    for (size_t row = 0; row < batch.rows; ++row) {
      out += "<result>";
      for (size_t i = 0; i < columns.size(); ++i) {
        if (!columns.at(row, i).is_bound()) continue;
        out.append("<binding name=\"").append(head().variables[i]).append("\">");
        append_term(out, columns.at(row, i));
        out += "</binding>";
      }
      out += "</result>\n";
    }
  }

  void end(std::string& out) override { out += "</results>\n</sparql>\n"; }
};

}  // namespace

std::unique_ptr<ResultWriter> make_xml_writer(ResultHead head) { return std::make_unique<XmlWriter>(std::move(head)); }

}  // namespace weft::rdf
