#include "rdf/read/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "rdf/read/document.h"
#include "rdf/read/rdf_xml_parser.h"
#include "rdf/read/turtle_parser.h"
#include "weft/error.h"

namespace weft::rdf {
namespace {

constexpr std::array<std::pair<std::string_view, Syntax>, 7> kExtensions = {{
    {".ttl", Syntax::Turtle},
    {".trig", Syntax::TriG},
    {".nt", Syntax::NTriples},
    {".nq", Syntax::NQuads},
    {".rdf", Syntax::RdfXml},
    {".owl", Syntax::RdfXml},
    {".xml", Syntax::RdfXml},
}};

}  // namespace

std::string file_url(const std::filesystem::path& file) {
  constexpr std::string_view kKept = "/-._~!$&'()*+,;=:@";
  std::string url = "file://";
  const std::string path = std::filesystem::absolute(file).lexically_normal();
  for (const unsigned char byte : path) {
    const bool kept = std::isalnum(byte) != 0 || kKept.find(static_cast<char>(byte)) != std::string_view::npos;
    url += kept ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return url;
}

std::optional<Syntax> known_syntax_of(const std::filesystem::path& file) {
  std::string name = file.filename();
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  if (name.ends_with(".gz") || name.ends_with(".zst")) name.resize(name.rfind('.'));
  for (const auto& [extension, syntax] : kExtensions) {
    if (name.ends_with(extension)) return syntax;
  }
  return std::nullopt;
}

Syntax syntax_of(const std::filesystem::path& file) {
  if (const std::optional<Syntax> syntax = known_syntax_of(file)) return *syntax;
  std::string known;
  for (const auto& [extension, syntax] : kExtensions) known.append(extension).append(", ");
  throw InputError(fmt::format("{}: the extension names no RDF syntax; use one of {}with or without .gz or .zst",
                               file.string(), known));
}

void read_file(const std::filesystem::path& file, Syntax syntax, ReadOptions options, const QuadHandler& handler) {
  if (options.base.empty()) options.base = file_url(file);
  Document document(file, std::move(options), handler);
  if (syntax == Syntax::RdfXml) {
    parse_rdf_xml(document);
  } else {
    parse_turtle_family(document, syntax);
  }
  document.flush();
}

}  // namespace weft::rdf
