#include "rdf/read/rdf_xml_parser.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "rdf/iri.h"
#include "rdf/read/turtle_characters.h"
#include "rdf/read/xml_literal.h"
#include "rdf/vocabulary.h"

namespace weft::rdf {
namespace {

constexpr std::string_view kOwl = "http://www.w3.org/2002/07/owl#";

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool is_rdf(const XmlName& name, std::string_view local) { return name.local == local && name.space == kRdf; }

bool is_white_space(std::string_view text) { return text.find_first_not_of(" \t\r\n") == std::string_view::npos; }

bool is_xml_name(std::string_view text) {
  for (size_t at = 0, size = 0; at < text.size(); at += size) {
    size = at == 0 ? name_start_character(text.data()) : text[at] == '.' ? 1 : name_character(&text[at]);
    if (size == 0) return false;
  }
  return !text.empty();
}

/// The attributes of one element, by their part in the grammar.
struct Attributes {
  std::optional<std::string_view> id, node_id, about, resource, datatype, parse_type;
  std::vector<XmlAttribute> properties;

  std::optional<std::string_view>* find(std::string_view local) {
    if (local == "ID") return &id;
    if (local == "nodeID") return &node_id;
    if (local == "about") return &about;
    if (local == "resource") return &resource;
    if (local == "datatype") return &datatype;
    return local == "parseType" ? &parse_type : nullptr;
  }
};

enum class Content { Nodes, Properties, NodeOrText, Members, Markup, Nothing };

struct Element {
  std::shared_ptr<const std::string> base;
  std::string language;
  Content content = Content::Nodes;
  size_t line = 1;
  Term node;           // What its properties describe; for Members, the last cell so far.
  size_t members = 0;  // How many rdf:li it has had.
  // Of a property element.
  Term subject, predicate, datatype, statement;
};

/// RDF 1.1 XML Syntax, section 7.2.
class RdfXmlParser final : public XmlEvents {
 public:
  explicit RdfXmlParser(Document& document)
      : document_(document), open_{{.base = std::make_shared<std::string>(document.base())}} {}

  void start(const XmlName& name, std::span<XmlAttribute> written) override {
    if (markup_) return markup_->start(name, written);
    open_.push_back({.base = current().base, .language = current().language, .line = line});
    const Attributes attributes = read_attributes(written);
    if (open_.size() == 2 && is_rdf(name, "RDF")) return;
    if (parent().content == Content::Properties) return start_property(name, attributes);
    if (parent().content == Content::Nothing) fail("this property has an object already");
    start_node(name, attributes);
  }

  void end(const XmlName& name) override {
    if (markup_ && markup_->inside_element()) return markup_->end(name);
    Element& element = current();
    if (element.content == Content::NodeOrText) emit_property(element, literal(text_, element.datatype));
    if (element.content == Content::Members) link_member(element, Term::iri(kRdfNil));
    if (markup_) emit_property(element, literal(markup_->written(), rdf("XMLLiteral")));
    markup_.reset();
    text_.clear();
    open_.pop_back();
    if (current().content == Content::Nodes) document_.end_statement();
  }

  void text(std::string_view part) override {
    if (markup_) return markup_->text(part);
    if (current().content == Content::NodeOrText) {
      text_ += part;
    } else if (!is_white_space(part)) {
      fail("text stands where RDF/XML allows only elements");
    }
  }

  void remark(std::string_view markup) override {
    if (markup_) markup_->remark(markup);
  }

 private:
  Element& current() { return open_.back(); }
  Element& parent() { return open_[open_.size() - 2]; }
  [[noreturn]] void fail(std::string_view cause) const { document_.fail(line, cause); }

  /// Also applies xml:base and xml:lang to the current element.
  Attributes read_attributes(std::span<XmlAttribute> written) {
    Attributes attributes;
    for (auto [name, value] : written) {
      if (name.space.empty() && is_one_of(name.local, {"ID", "about", "resource", "parseType", "type"}))
        name.space = kRdf;
      const std::string_view first_part = name.prefix.empty() ? name.local : name.prefix;
      if (name.space == kXmlNamespace && name.local == "base") {
        current().base = std::make_shared<std::string>(resolve_iri(*current().base, value));
      } else if (name.space == kXmlNamespace && name.local == "lang") {
        current().language = language_tag(value);
      } else if (auto* known = name.space == kRdf ? attributes.find(name.local) : nullptr) {
        *known = value;
      } else if (first_part.size() < 3 || strncasecmp(first_part.data(), "xml", 3) != 0) {
        attributes.properties.push_back({name, value});
      }
    }
    return attributes;
  }

  std::string_view language_tag(std::string_view tag) const {
    if (tag.empty() || is_language_tag(tag)) return tag;
    fail("xml:lang must be a language tag such as \"en-GB\"");
  }

  void start_node(const XmlName& name, const Attributes& attributes) {
    const Term type = name_iri(name, {"li"});
    if (attributes.resource || attributes.datatype || attributes.parse_type) {
      fail("a node cannot have rdf:resource, rdf:datatype or rdf:parseType");
    }
    if (attributes.id && (attributes.about || attributes.node_id)) fail("a node has more than one name");
    const Term node = attributes.id ? declare_id(*attributes.id) : named_node(attributes.about, attributes.node_id);
    current().content = Content::Properties;
    current().node = node;
    attach_to(parent(), node);
    if (!is_rdf(name, "Description")) emit(node, Term::iri(kRdfType), type);
    emit_attributes(node, attributes);
  }

  void attach_to(Element& property, Term node) {
    if (property.content == Content::Members) {
      const Term cell = document_.fresh_blank();
      link_member(property, cell);
      emit(cell, Term::iri(kRdfFirst), node);
    } else if (property.content == Content::NodeOrText) {
      if (!is_white_space(text_) || property.datatype.is_bound()) fail("a property has both a literal and a node");
      text_.clear();
      property.content = Content::Nothing;
      emit_property(property, node);
    }
  }

  void link_member(Element& collection, Term cell) {
    if (collection.node.is_bound()) {
      emit(collection.node, Term::iri(kRdfRest), cell);
    } else {
      emit_property(collection, cell);
    }
    collection.node = cell;
  }

  void start_property(const XmlName& name, const Attributes& attributes) {
    Element& element = current();
    element.subject = parent().node;
    element.predicate =
        is_rdf(name, "li") ? rdf(fmt::format("_{}", ++parent().members)) : name_iri(name, {"Description"});
    if (attributes.id) element.statement = declare_id(*attributes.id);
    const bool names_object = attributes.resource || attributes.node_id || !attributes.properties.empty();
    if (attributes.about || int{names_object} + int{!!attributes.datatype} + int{!!attributes.parse_type} > 1) {
      fail("a property cannot have these attributes together");
    }
    if (names_object || attributes.parse_type == "Resource") {
      element.content = names_object ? Content::Nothing : Content::Properties;
      element.node = named_node(attributes.resource, attributes.node_id);
      emit_property(element, element.node);
      emit_attributes(element.node, attributes);
    } else if (attributes.parse_type == "Collection") {
      element.content = Content::Members;
    } else if (attributes.parse_type) {
      element.content = Content::Markup;
      markup_.emplace();
    } else {
      element.content = Content::NodeOrText;
      if (attributes.datatype) element.datatype = resolved(*attributes.datatype);
    }
  }

  void emit(Term subject, Term predicate, Term object) {
    document_.emit({subject, predicate, object, {}, current().line});
  }

  void emit_property(const Element& property, Term object) {
    emit(property.subject, property.predicate, object);
    if (!property.statement.is_bound()) return;
    emit(property.statement, Term::iri(kRdfType), rdf("Statement"));
    emit(property.statement, rdf("subject"), property.subject);
    emit(property.statement, rdf("predicate"), property.predicate);
    emit(property.statement, rdf("object"), object);
  }

  void emit_attributes(Term node, const Attributes& attributes) {
    for (const auto& [name, value] : attributes.properties) {
      emit(node, name_iri(name, {"Description", "li"}), is_rdf(name, "type") ? resolved(value) : literal(value, {}));
    }
  }

  Term name_iri(const XmlName& name, std::initializer_list<std::string_view> also_forbidden) {
    if (name.space.empty())
      fail(fmt::format("'{}' has no namespace, so this is not RDF/XML; save it as RDF/XML or Turtle", name.local));
    const auto forbidden = [&] {
      return is_one_of(name.local, also_forbidden) ||
             is_one_of(name.local, {"RDF", "ID", "about", "parseType", "resource", "nodeID", "datatype", "bagID",
                                    "aboutEach", "aboutEachPrefix"});
    };
    if (name.space == kRdf && forbidden()) fail(fmt::format("rdf:{} is not allowed here", name.local));
    if (name.space == kOwl && name.local == "Prefix") fail("the file holds OWL/XML; save it as RDF/XML or Turtle");
    if (!is_absolute_iri(name.space)) fail(fmt::format("the namespace of '{}' is no absolute IRI", name.local));
    return checked_iri(iri_.assign(name.space).append(name.local));
  }

  Term named_node(std::optional<std::string_view> iri, std::optional<std::string_view> label) {
    if (iri && label) fail("a node has more than one name");
    if (label && !is_xml_name(*label)) fail("rdf:nodeID must be an XML name");
    return iri ? resolved(*iri) : label ? document_.blank(*label) : document_.fresh_blank();
  }

  Term declare_id(std::string_view id) {
    if (!is_xml_name(id)) fail("rdf:ID must be an XML name");
    const Term iri = resolved(fmt::format("#{}", id));
    if (!ids_.emplace(iri.text()).second) fail(fmt::format("rdf:ID \"{}\" is used twice", id));
    return iri;
  }

  Term literal(std::string_view text, Term datatype) {
    Arena& arena = document_.arena();
    if (datatype.is_bound()) return arena.literal(text, datatype.text());
    return current().language.empty() ? arena.string(text) : arena.lang_string(text, current().language);
  }

  Term checked_iri(std::string_view iri) {
    const auto forbidden = std::ranges::find_if(iri, is_never_in_iri);
    if (forbidden != iri.end()) fail(advice_on_iri_character(*forbidden));
    return document_.arena().iri(iri);
  }

  Term resolved(std::string_view reference) { return checked_iri(resolve_iri(*current().base, reference)); }
  Term rdf(std::string_view local) { return document_.arena().iri(iri_.assign(kRdf).append(local)); }

  Document& document_;
  std::vector<Element> open_;  // The first stands for the document.
  std::string text_, iri_;
  std::optional<XmlLiteral> markup_;
  std::unordered_set<std::string> ids_;
};

}  // namespace

void parse_rdf_xml(Document& document) {
  RdfXmlParser parser(document);
  read_xml(document, parser);
}

}  // namespace weft::rdf
