#pragma once

#include <map>

#include "rdf/read/xml_events.h"

namespace weft::rdf {

/// Spells the content of an element as Exclusive XML Canonicalization does, which is an rdf:XMLLiteral's lexical form.
class XmlLiteral final : public XmlEvents {
 public:
  void start(const XmlName& name, std::span<XmlAttribute> attributes) override;
  void end(const XmlName& name) override;
  void text(std::string_view part) override;
  void remark(std::string_view markup) override { written_ += markup; }

  bool inside_element() const { return !declared_.empty(); }
  const std::string& written() const { return written_; }

 private:
  using Namespaces = std::map<std::string, std::string, std::less<>>;  // By prefix.

  /// Declares the name's namespace on the innermost element, unless it is in scope.
  void use_namespace(const XmlName& name);
  void write_attribute(std::string_view name, std::string_view value);
  void write_escaped(std::string_view text, std::string_view escaped);

  std::string written_;
  std::vector<Namespaces> declared_;  // By each open element.
};

}  // namespace weft::rdf
