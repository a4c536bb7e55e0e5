#include "rdf/read/xml_events.h"

#include <fmt/core.h>

#include <algorithm>

#include "rdf/expat_parser.h"

namespace weft::rdf {
namespace {

constexpr char kNameSeparator = '\x01';  // Which XML forbids.

/// Expat gives "local", "space|local" or "space|local|prefix".
XmlName split_name(std::string_view name) {
  const size_t first = name.find(kNameSeparator);
  if (first == std::string_view::npos) return {.local = name};
  const std::string_view rest = name.substr(first + 1);
  const size_t second = rest.find(kNameSeparator);
  return {name.substr(0, first), rest.substr(0, second),
          second == std::string_view::npos ? "" : rest.substr(second + 1)};
}

/// Ontologies in Turtle are often saved as .owl. No XML begins with any of these.
bool begins_like_turtle(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n\xEF\xBB\xBF")));
  const auto starts = {"@", "#", "PREFIX", "prefix", "BASE", "base", "_:", "<http://", "<https://"};
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

class ExpatReader {
 public:
  ExpatReader(Document& document, XmlEvents& events) : document_(document), events_(events) {
    XML_Parser parser = parser_.get();
    XML_SetReturnNSTriplet(parser, 1);
    XML_SetElementHandler(parser, Parser::handler<&ExpatReader::start>, Parser::handler<&ExpatReader::end>);
    XML_SetCharacterDataHandler(parser, Parser::handler<&ExpatReader::text>);
    XML_SetCommentHandler(parser, Parser::handler<&ExpatReader::comment>);
    XML_SetProcessingInstructionHandler(parser, Parser::handler<&ExpatReader::instruction>);
    XML_SetSkippedEntityHandler(parser, Parser::handler<&ExpatReader::skipped_entity>);
    XML_SetExternalEntityRefHandler(parser, [](XML_Parser, auto, auto, auto, auto) -> int { return XML_STATUS_ERROR; });
  }

  void read() {
    std::string bytes;
    if (!document_.read_more(bytes, 1)) return;
    if (begins_like_turtle(bytes))
      document_.fail(1, "the file is not XML; if it holds Turtle, give it the extension .ttl");
    do {
      require(parser_.parse(bytes, false));
      bytes.clear();
    } while (document_.read_more(bytes, line()));
    require(parser_.parse("", true));
  }

  void on_event() { events_.line = line(); }

 private:
  using Parser = ExpatParser<ExpatReader>;
  static constexpr std::string_view kExternalEntity = "an entity is defined outside the file, and is not fetched";

  size_t line() const { return parser_.line(); }

  void require(XML_Error code) const {
    if (code == XML_ERROR_NONE) return;
    if (code == XML_ERROR_EXTERNAL_ENTITY_HANDLING) document_.fail(line(), kExternalEntity);
    if (code == XML_ERROR_UNKNOWN_ENCODING) document_.fail(line(), "the encoding is unknown; save the file as UTF-8");
    if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN) {
      document_.fail(line(), "the file ends before its XML does");
    }
    document_.fail(line(), fmt::format("bad XML: {}", XML_ErrorString(code)));
  }

  void start(const char* name, const char** pairs) {
    if (++depth_ > kMaxDocumentDepth) {
      document_.fail(line(), fmt::format("elements nest deeper than the limit of {}", kMaxDocumentDepth));
    }
    attributes_.clear();
    for (; *pairs != nullptr; pairs += 2) attributes_.push_back({split_name(pairs[0]), pairs[1]});
    events_.start(split_name(name), attributes_);
  }

  void end(const char* name) {
    --depth_;
    events_.end(split_name(name));
  }

  void text(const char* part, int size) { events_.text({part, static_cast<size_t>(size)}); }
  void comment(const char* text) { events_.remark(fmt::format("<!--{}-->", text)); }
  void instruction(const char* target, const char* data) {
    events_.remark(fmt::format("<?{}{}{}?>", target, *data != '\0' ? " " : "", data));
  }
  void skipped_entity(const char* /*name*/, int /*is_parameter*/) { document_.fail(line(), kExternalEntity); }

  Document& document_;
  XmlEvents& events_;
  Parser parser_{*this, XML_ParserCreateNS(nullptr, kNameSeparator)};
  std::vector<XmlAttribute> attributes_;
  size_t depth_ = 0;
};

}  // namespace

void read_xml(Document& document, XmlEvents& events) { ExpatReader(document, events).read(); }

}  // namespace weft::rdf
