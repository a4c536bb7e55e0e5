#include <fmt/core.h>

#include "rdf/expat_parser.h"
#include "rdf/results/reader.h"

namespace weft::rdf {
namespace {

std::string_view attribute(const XML_Char** attributes, std::string_view name) {
  for (; *attributes != nullptr; attributes += 2) {
    if (name == *attributes) return attributes[1];
  }
  return "";
}

class XmlReader final : public ResultReader {
 public:
  XmlReader(std::vector<Variable> variables, std::string blank_scope)
      : ResultReader(std::move(variables), std::move(blank_scope)) {
    XML_SetElementHandler(parser_.get(), Parser::handler<&XmlReader::open>, Parser::handler<&XmlReader::close>);
    XML_SetCharacterDataHandler(parser_.get(), Parser::handler<&XmlReader::characters>);
  }

  void on_event() { bytes_without_event_ = 0; }

  void feed(std::string_view chunk) override {
    // Expat gathers a tag or a comment whole before it reports it.
    bytes_without_event_ += chunk.size();
    parse(chunk, false);
    if (bytes_without_event_ > kMaxReplyTermBytes) throw MalformedResults("an XML tag passes the limit of 64 MB");
  }

  void finish() override {
    parse("", true);
    if (!has_results_) throw MalformedResults("the XML document holds no results");
  }

 private:
  using Parser = ExpatParser<XmlReader>;
  enum Level { Outside, Document, Results, Row, InBinding, Value };
  static constexpr size_t kMaxSkippedDepth = 32;

  void parse(std::string_view chunk, bool is_last) {
    const XML_Error error = parser_.parse(chunk, is_last);
    if (error == XML_ERROR_NONE) return;
    if (is_last && level_ != Outside) throw MalformedResults("the XML document breaks off");
    throw MalformedResults(fmt::format("the XML is malformed at line {}: {}", parser_.line(), XML_ErrorString(error)));
  }

  void open(const XML_Char* tag, const XML_Char** attributes) {
    std::string_view name = tag;
    name.remove_prefix(name.find(':') + 1);
    if (skipped_depth_ > 0 || (level_ == Document && (name == "head" || name == "boolean"))) {
      if (++skipped_depth_ > kMaxSkippedDepth) throw MalformedResults("the XML nests too deeply");
      return;
    }
    constexpr std::array<std::string_view, 4> kInside = {"sparql", "results", "result", "binding"};
    if (level_ == InBinding && binding().kind == Kind::Unknown) {
      begin_value(name, attributes);
    } else if (level_ >= InBinding || name != kInside[level_]) {
      throw MalformedResults(fmt::format("the XML element '{}' has no place in a result", name.substr(0, 40)));
    }
    level_ = static_cast<Level>(level_ + 1);
    has_results_ |= level_ == Results;
    if (level_ == InBinding) begin_binding(attribute(attributes, "name"));
  }

  void begin_value(std::string_view name, const XML_Char** attributes) {
    if (name == "uri") {
      binding().kind = Kind::Iri;
    } else if (name == "literal") {
      binding().kind = Kind::Literal;
      binding().datatype = attribute(attributes, "datatype");
      binding().language = attribute(attributes, "xml:lang");
    } else if (name == "bnode") {
      binding().kind = Kind::Blank;
    } else if (name == "triple") {
      refuse_triple_term();
    } else if (name == "unbound") {  // From a draft of the format, which some servers still write.
      binding().column.reset();
    }
  }

  void characters(const XML_Char* start, int size) {
    const std::string_view text(start, size);
    if (level_ == Value) return append(binding().value, text);
    if (skipped_depth_ == 0 && text.find_first_not_of(" \t\r\n") != std::string_view::npos) {
      throw MalformedResults("text stands between the XML results: " + std::string(text.substr(0, 200)));
    }
  }

  void close(const XML_Char* /*tag*/) {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
      return;
    }
    if (level_ == InBinding) end_binding();
    if (level_ == Row) end_row();
    level_ = static_cast<Level>(level_ - 1);
  }

  Parser parser_{*this, XML_ParserCreate(nullptr)};
  Level level_ = Outside;
  size_t skipped_depth_ = 0;
  size_t bytes_without_event_ = 0;
  bool has_results_ = false;
};

}  // namespace

std::unique_ptr<ResultReader> make_xml_reader(std::vector<Variable> variables, std::string blank_scope) {
  return std::make_unique<XmlReader>(std::move(variables), std::move(blank_scope));
}

}  // namespace weft::rdf
