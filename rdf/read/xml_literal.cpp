#include "rdf/read/xml_literal.h"

#include <algorithm>
#include <array>

namespace weft::rdf {

void XmlLiteral::start(const XmlName& name, std::span<XmlAttribute> attributes) {
  declared_.emplace_back();
  use_namespace(name);
  for (const XmlAttribute& attribute : attributes) {
    if (!attribute.name.prefix.empty()) use_namespace(attribute.name);
  }
  std::ranges::sort(attributes, {}, [](const XmlAttribute& a) { return std::pair(a.name.space, a.name.local); });
  written_.append("<").append(name.qualified());
  for (const auto& [prefix, space] : declared_.back())
    write_attribute(prefix.empty() ? "xmlns" : "xmlns:" + prefix, space);
  for (const XmlAttribute& attribute : attributes) write_attribute(attribute.name.qualified(), attribute.value);
  written_ += '>';
}

void XmlLiteral::end(const XmlName& name) {
  declared_.pop_back();
  written_.append("</").append(name.qualified()).append(">");
}

void XmlLiteral::text(std::string_view part) { write_escaped(part, "&<>\r"); }

void XmlLiteral::use_namespace(const XmlName& name) {
  const auto nearest = std::find_if(declared_.rbegin(), declared_.rend(),
                                    [&](const Namespaces& spaces) { return spaces.contains(name.prefix); });
  const std::string_view in_scope =
      nearest == declared_.rend() ? std::string_view() : nearest->find(name.prefix)->second;
  if (in_scope != name.space && name.space != kXmlNamespace) declared_.back().emplace(name.prefix, name.space);
}

void XmlLiteral::write_attribute(std::string_view name, std::string_view value) {
  written_.append(" ").append(name).append("=\"");
  write_escaped(value, "&<\"\t\n\r");
  written_ += '"';
}

void XmlLiteral::write_escaped(std::string_view text, std::string_view escaped) {
  constexpr std::string_view kSpecial = "&<>\"\t\n\r";
  constexpr std::array kReferences = {"&amp;", "&lt;", "&gt;", "&quot;", "&#x9;", "&#xA;", "&#xD;"};
  for (const char c : text) {
    if (escaped.find(c) == std::string_view::npos) {
      written_ += c;
    } else {
      written_ += kReferences[kSpecial.find(c)];
    }
  }
}

}  // namespace weft::rdf
