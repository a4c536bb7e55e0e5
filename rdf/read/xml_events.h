#pragma once

#include <span>
#include <string>
#include <string_view>

#include "rdf/read/document.h"

namespace weft::rdf {

inline constexpr std::string_view kXmlNamespace = "http://www.w3.org/XML/1998/namespace";

struct XmlName {
  std::string_view space, local, prefix;

  std::string qualified() const { return std::string(prefix).append(prefix.empty() ? "" : ":").append(local); }
};

struct XmlAttribute {
  XmlName name;
  std::string_view value;
};

/// Receives an XML document piece by piece. A view lasts until the call returns.
class XmlEvents {
 public:
  virtual ~XmlEvents() = default;

  virtual void start(const XmlName& name, std::span<XmlAttribute> attributes) = 0;
  virtual void end(const XmlName& name) = 0;
  virtual void text(std::string_view part) = 0;
  /// A comment or a processing instruction, with its delimiters.
  virtual void remark(std::string_view markup) = 0;

  /// Where the current piece begins.
  size_t line = 1;
};

/// Reads the document to its end. It opens no other file and no connection: an external entity is an error.
void read_xml(Document& document, XmlEvents& events);

}  // namespace weft::rdf
