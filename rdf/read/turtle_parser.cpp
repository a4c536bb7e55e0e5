#include "rdf/read/turtle_parser.h"

#include <fmt/core.h>

#include <map>

#include "rdf/iri.h"
#include "rdf/read/turtle_scanner.h"
#include "rdf/vocabulary.h"

namespace weft::rdf {
namespace {

/// Recursive descent. The methods are named after the productions of the TriG grammar.
class TurtleParser {
 public:
  TurtleParser(Document& document, Syntax syntax)
      : document_(document), scanner_(document), syntax_(syntax), base_(document.base()) {}

  void parse() {
    scanner_.peek();
    if (scanner_.at("<?xml") || scanner_.at("<rdf:RDF"))
      scanner_.fail("the file holds XML; give it the extension .rdf");
    if (scanner_.at("<!DOCTYPE") || scanner_.at("<!doctype") || scanner_.at("<html "))
      scanner_.fail("the file holds a web page; download the raw file");
    while (scanner_.peek() != TurtleScanner::kEnd) {
      if (is_line_format()) {
        line_statement();
      } else if (!directive()) {
        block();
      }
      document_.end_statement();
    }
  }

 private:
  bool is_line_format() const { return syntax_ == Syntax::NTriples || syntax_ == Syntax::NQuads; }

  void line_statement() {
    Quad quad{.line = scanner_.line()};
    quad.subject = line_node();
    quad.predicate = document_.arena().iri(iri());
    quad.object = scanner_.peek() == '"' && !scanner_.at(R"(""")") ? literal() : line_node();
    if (const int next = scanner_.peek(); (next == '<' || next == '_') && scanner_.line() == quad.line) {
      if (syntax_ == Syntax::NTriples) scanner_.fail("N-Triples has no fourth term; give the file the extension .nq");
      quad.graph = line_node();
    }
    scanner_.peek();
    if (scanner_.line() != quad.line) document_.fail(quad.line, "the line ends before its statement's '.'");
    scanner_.expect('.');
    document_.emit(quad);
  }

  Term line_node() {
    return scanner_.peek() == '_' ? document_.blank(scanner_.blank_label()) : document_.arena().iri(iri());
  }

  bool directive() {
    if (scanner_.peek() == '@') {
      const std::string_view name = scanner_.at_word();
      if (name == "prefix") {
        prefix_declaration();
      } else if (name == "base") {
        base_ = std::string(iri_reference());
      } else {
        scanner_.fail(fmt::format("'@{}' is neither @prefix nor @base", name));
      }
      scanner_.expect('.');
    } else if (scanner_.accept_keyword("PREFIX")) {
      prefix_declaration();
    } else if (scanner_.accept_keyword("BASE")) {
      base_ = std::string(iri_reference());
    } else {
      return false;
    }
    return true;
  }

  void prefix_declaration() {
    scanner_.peek();
    const std::string prefix(scanner_.prefix());
    scanner_.expect(':');
    prefixes_[prefix] = iri_reference();
  }

  void block() {
    if (scanner_.accept_keyword("GRAPH")) {
      const Subject name = subject();
      if (name.form != Form::Name) scanner_.fail("a graph's name must be an IRI or a blank node");
      return wrapped_graph(name.term);
    }
    if (scanner_.peek() == '{') return wrapped_graph(Term());
    const Subject first = subject();
    if (first.form == Form::Name && scanner_.peek() == '{') return wrapped_graph(first.term);
    triples(first);
    scanner_.expect('.');
  }

  void wrapped_graph(Term name) {
    if (syntax_ != Syntax::TriG) scanner_.fail("Turtle has no graphs; give the file the extension .trig");
    scanner_.expect('{');
    graph_ = OwnedTerm(name);
    while (scanner_.peek() != '}') {
      triples(subject());
      document_.end_statement();
      if (!scanner_.accept('.')) break;
    }
    scanner_.expect('}');
    document_.flush();  // The waiting quads view the graph's name.
    graph_ = OwnedTerm();
  }

  enum class Form { Name, PropertyList, Collection };
  struct Subject {
    Term term;
    Form form = Form::Name;
  };

  Subject subject() {
    switch (scanner_.peek()) {
      case '_': return {document_.blank(scanner_.blank_label())};
      case '[': return blank_node_property_list();
      case '(': return {collection(), Form::Collection};
      default: return {document_.arena().iri(iri())};
    }
  }

  void triples(const Subject& subject) {
    if (subject.form != Form::PropertyList || !at_end_of_predicates()) predicate_object_list(subject.term);
  }

  bool at_end_of_predicates() {
    const int next = scanner_.peek();
    return next == '.' || next == ']' || next == '}' || next == TurtleScanner::kEnd;
  }

  void predicate_object_list(Term subject) {
    do {
      const Term predicate = scanner_.accept_word("a") ? type_ : document_.arena().iri(iri());
      do {
        emit_object(subject, predicate);
      } while (scanner_.accept(','));
    } while (accept_semicolons() && !at_end_of_predicates());
  }

  bool accept_semicolons() {
    bool any = false;
    while (scanner_.accept(';')) any = true;
    return any;
  }

  void emit_object(Term subject, Term predicate) {
    scanner_.peek();
    const size_t line = scanner_.line();
    document_.emit({subject, predicate, object(), graph_.get(), line});
  }

  Term object() {
    if (const int next = scanner_.peek(); next == '"' || next == '\'') return literal();
    if (scanner_.at_number()) {
      const TurtleScanner::Number number = scanner_.number();
      return document_.arena().literal(number.text, number.type);
    }
    if (scanner_.accept_word("true")) return Term::boolean(true);
    if (scanner_.accept_word("false")) return Term::boolean(false);
    return subject().term;
  }

  Subject blank_node_property_list() {
    descend('[');
    const Subject node{document_.fresh_blank(), scanner_.peek() == ']' ? Form::Name : Form::PropertyList};
    if (node.form == Form::PropertyList) predicate_object_list(node.term);
    ascend(']');
    return node;
  }

  Term collection() {
    descend('(');
    const Term head = scanner_.peek() == ')' ? nil_ : document_.fresh_blank();
    for (Term cell = head; cell != nil_;) {
      emit_object(cell, first_);
      const Term next = scanner_.peek() == ')' ? nil_ : document_.fresh_blank();
      document_.emit({cell, rest_, next, graph_.get(), scanner_.line()});
      cell = next;
    }
    ascend(')');
    return head;
  }

  void descend(char opening) {
    scanner_.expect(opening);
    if (++depth_ <= kMaxDocumentDepth) return;
    scanner_.fail(fmt::format("blank nodes and collections nest deeper than the limit of {}", kMaxDocumentDepth));
  }

  void ascend(char closing) {
    scanner_.expect(closing);
    --depth_;
  }

  Term literal() {
    lexical_form_ = scanner_.string();
    if (scanner_.peek() == '@') return document_.arena().lang_string(lexical_form_, scanner_.at_word());
    if (!scanner_.at("^^")) return document_.arena().string(lexical_form_);
    scanner_.expect('^');
    scanner_.expect('^');
    return document_.arena().literal(lexical_form_, iri());
  }

  std::string_view iri() {
    if (is_line_format() || scanner_.peek() == '<') return iri_reference();
    const std::string_view prefix = scanner_.prefix();
    const auto declared = prefixes_.find(prefix);
    if (declared == prefixes_.end()) scanner_.fail(fmt::format("the prefix '{}:' is not declared", prefix));
    return iri_.assign(declared->second).append(scanner_.local_name());
  }

  std::string_view iri_reference() {
    if (scanner_.peek() != '<') {
      scanner_.fail_expected(is_line_format() ? "a term of N-Triples (Turtle needs the extension .ttl)" : "an IRI");
    }
    if (scanner_.at("<<")) scanner_.fail("quoted triples (RDF-star) are not supported");
    const std::string_view reference = scanner_.iri();
    if (is_absolute_iri(reference)) return reference;
    if (is_line_format()) scanner_.fail(fmt::format("<{}> is relative, which only Turtle and TriG allow", reference));
    return iri_ = resolve_iri(base_, reference);
  }

  Document& document_;
  TurtleScanner scanner_;
  Syntax syntax_;
  std::string base_;
  std::map<std::string, std::string, std::less<>> prefixes_;
  OwnedTerm graph_;
  size_t depth_ = 0;
  std::string iri_, lexical_form_;  // Reused, so that no term allocates.
  const Term type_ = Term::iri(kRdfType);
  const Term first_ = Term::iri(kRdfFirst);
  const Term rest_ = Term::iri(kRdfRest);
  const Term nil_ = Term::iri(kRdfNil);
};

}  // namespace

void parse_turtle_family(Document& document, Syntax syntax) { TurtleParser(document, syntax).parse(); }

}  // namespace weft::rdf
