#include "rdf/escape.h"
#include "rdf/results/writer.h"

namespace weft::rdf {
namespace {

void append_term(std::string& out, Term term) {
  if (term.is_iri()) {
    out += R"({"type":"uri","value":")";
  } else {
    out += term.is_blank() ? R"({"type":"bnode","value":")" : R"({"type":"literal","value":")";
  }
  const LexicalForm form(term);
  kStringEscaper.append(out, form.view());
  if (term.type() == TermType::LangString) {
    out.append(R"(","xml:lang":")").append(term.language());
  } else if (term.type() > TermType::LangString) {
    out += R"(","datatype":")";
    kStringEscaper.append(out, term.datatype());
  }
  out += "\"}";
}

class JsonWriter final : public ResultWriter {
 public:
  using ResultWriter::ResultWriter;

  void boolean(std::string& out, bool value) override {
    out.append(R"({"head":{},"boolean":)").append(value ? "true" : "false").append("}\n");
  }

  void begin(std::string& out) override {
    out += R"({"head":{"vars":[)";
    for (const Variable& variable : head().variables) {
      out.append(out.back() == '[' ? "\"" : ",\"").append(variable).append("\"");
    }
    out += R"(]},"results":{"bindings":[)";
  }

  void write(std::string& out, const Batch& batch) override {
    const Columns columns(batch, head().variables);
    for (size_t row = 0; row < batch.rows; ++row) {
      out += has_rows_ ? ",\n{" : "\n{";
      has_rows_ = true;
      for (size_t i = 0; i < columns.size(); ++i) {
        if (!columns.at(row, i).is_bound()) continue;
        out.append(out.back() == '{' ? "\"" : ",\"").append(head().variables[i]).append("\":");
        append_term(out, columns.at(row, i));
      }
      out += '}';
    }
  }

  void end(std::string& out) override { out += "\n]}}\n"; }

 private:
  bool has_rows_ = false;
};

}  // namespace

std::unique_ptr<ResultWriter> make_json_writer(ResultHead head) {
  return std::make_unique<JsonWriter>(std::move(head));
}

}  // namespace weft::rdf
