// RDF/XML, which Python's SPARQL clients ask for unless they are told otherwise.
#include <fmt/core.h>

#include <algorithm>

#include "mediator/writers.h"
#include "rdf/escape.h"
#include "sparql/unicode.h"
#include "weft/error.h"

namespace weft::mediator {
namespace {

[[noreturn]] void refuse(std::string_view what) {
  throw Error(fmt::format("the answer holds {}, which RDF/XML cannot carry; use Turtle or N-Triples", what));
}

std::string character_reference(char byte) {
  if (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r') refuse("a control character");
  return fmt::format("&#{};", static_cast<int>(byte));
}

std::string escaped(std::string_view text) {
  static constexpr rdf::Escaper kEscaper("<>&\"", character_reference);
  for (const char* noncharacter : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    if (text.find(noncharacter) != std::string_view::npos) refuse("U+FFFE or U+FFFF");
  }
  std::string out;
  kEscaper.append(out, text);
  return out;
}

std::string node_attribute(std::string_view for_iri, rdf::Term node) {
  return fmt::format(R"(rdf:{}="{}")", node.is_iri() ? for_iri : "nodeID", escaped(node.text()));
}

/// The longest end of the IRI that is an XML name. Latin letters beyond ASCII are those that every parser takes.
std::string_view local_name(std::string_view iri) {
  size_t start = iri.size();
  for (size_t at = 0; at < iri.size();) {
    const auto [c, width] = sparql::first_code_point(iri.substr(at));
    const bool begins = sparql::is_ascii_letter(c) || c == '_' || (c >= 0xC0 && c <= 0x131 && c != 0xD7 && c != 0xF7);
    if (begins) start = std::min(start, at);
    if (!begins && !sparql::is_ascii_digit(c) && c != '-' && c != '.') start = iri.size();
    at += std::max<size_t>(width, 1);
  }
  if (start == iri.size()) refuse(fmt::format("the predicate <{}>", iri));
  return iri.substr(start);
}

std::string property(std::string_view predicate, rdf::Term object) {
  const std::string_view name = local_name(predicate);
  std::string out =
      fmt::format(R"(<p:{} xmlns:p="{}")", name, escaped(predicate.substr(0, predicate.size() - name.size())));
  if (!object.is_literal()) return fmt::format("{} {}/>", out, node_attribute("resource", object));
  if (object.type() == rdf::TermType::LangString) out += fmt::format(R"( xml:lang="{}")", object.language());
  if (object.type() > rdf::TermType::LangString)
    out += fmt::format(R"( rdf:datatype="{}")", escaped(object.datatype()));
  const rdf::LexicalForm form(object);
  return fmt::format("{}>{}</p:{}>", out, escaped(form.view()), name);
}

class RdfXmlWriter final : public rdf::ResultWriter {
 public:
  using ResultWriter::ResultWriter;

  void begin(std::string& out) override {
    out +=
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">\n";
  }

  void write(std::string& out, const rdf::Batch& batch) override {
    const rdf::Columns triples(batch, head().variables);
    for (size_t row = 0; row < batch.rows; ++row) {
      out += fmt::format("<rdf:Description {}>{}</rdf:Description>\n", node_attribute("about", triples.at(row, 0)),
                         property(triples.at(row, 1).text(), triples.at(row, 2)));
    }
  }

  void end(std::string& out) override { out += "</rdf:RDF>\n"; }
};

}  // namespace

std::unique_ptr<rdf::ResultWriter> make_rdf_xml_writer(rdf::ResultHead head) {
  return std::make_unique<RdfXmlWriter>(std::move(head));
}

}  // namespace weft::mediator
