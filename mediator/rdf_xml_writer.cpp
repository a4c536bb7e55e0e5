// RDF/XML, which Python's SPARQL clients ask for unless they are told otherwise.
#include <fmt/core.h>

#include <algorithm>

#include "mediator/writers.h"
#include "rdf/escape.h"
#include "rdf/unicode.h"
#include "rdf/vocabulary.h"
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

/// Of the letters beyond ASCII, the common ones that every edition of XML 1.0 allows in a name.
bool begins_name(char32_t c) {
  constexpr std::pair<char32_t, char32_t> kLetters[] = {
      {0xC0, 0xD6},   {0xD8, 0xF6},     {0xF8, 0x131},    {0x134, 0x13E},   {0x141, 0x148},
      {0x14A, 0x17E}, {0x38E, 0x3A1},   {0x3A3, 0x3CE},   {0x401, 0x40C},   {0x40E, 0x44F},
      {0x451, 0x45C}, {0x3041, 0x3094}, {0x30A1, 0x30FA}, {0x4E00, 0x9FA5}, {0xAC00, 0xD7A3}};
  return rdf::is_letter(c) || c == '_' ||
         std::ranges::any_of(kLetters, [&](const auto& range) { return c >= range.first && c <= range.second; });
}

/// As elements, these mean something else or are forbidden.
bool is_syntax(std::string_view iri) {
  constexpr std::array kNames = {"li",     "Description", "RDF",       "ID",        "about",           "resource",
                                 "nodeID", "datatype",    "parseType", "aboutEach", "aboutEachPrefix", "bagID"};
  return iri.starts_with(rdf::kRdf) && std::ranges::count(kNames, iri.substr(rdf::kRdf.size())) > 0;
}

/// The longest end of the IRI that is an XML name.
std::string_view local_name(std::string_view iri) {
  size_t start = iri.size();
  for (size_t at = 0; at < iri.size();) {
    const auto [c, width] = rdf::first_code_point(iri.substr(at));
    const bool begins = begins_name(c);
    if (begins) start = std::min(start, at);
    if (!begins && !rdf::is_digit(c) && c != '-' && c != '.' && c != U'ー') start = iri.size();
    at += std::max<size_t>(width, 1);
  }
  if (start == iri.size() || is_syntax(iri)) refuse(fmt::format("the predicate <{}>", iri));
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
