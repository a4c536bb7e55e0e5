#include "federation/endpoint/turtle_reader.h"

#include <map>
#include <utility>

#include "rdf/iri.h"
#include "rdf/read/turtle_scanner.h"
#include "rdf/vocabulary.h"

namespace weft::federation {
namespace {

using rdf::MalformedResults;
using rdf::TurtleScanner;

constexpr std::string_view kStatementEnd = " .\n";

class TurtleReader final : public rdf::ResultReader, rdf::TextInput {
 public:
  using ResultReader::ResultReader;

  void feed(std::string_view chunk) override {
    const size_t searched = unread_.size() - std::min(unread_.size(), kStatementEnd.size());
    append(unread_, chunk);
    const size_t last = std::string_view(unread_).substr(searched).rfind(kStatementEnd);
    if (last == std::string_view::npos) return;
    whole_bytes_ = searched + last + kStatementEnd.size();
    for (TurtleScanner scanner(*this); scanner.peek() != TurtleScanner::kEnd; scanner.expect('.')) {
      scanner.peek() == '@' ? read_prefix(scanner) : read_statement(scanner);
    }
  }

  void finish() override {
    if (!unread_.empty()) throw MalformedResults("it breaks off");
  }

 private:
  bool read_more(std::string& bytes, size_t /*line*/) override {
    bytes.append(unread_, 0, whole_bytes_);
    unread_.erase(0, whole_bytes_);
    return std::exchange(whole_bytes_, 0) > 0;
  }
  std::exception_ptr error(size_t /*line*/, std::string_view cause) const override {
    return std::make_exception_ptr(MalformedResults(std::string(cause)));
  }

  static void expect(TurtleScanner& scanner, std::string_view text) {
    if (!scanner.accept(text)) scanner.fail_expected(text);
  }

  void read_prefix(TurtleScanner& scanner) {
    scanner.at_word();
    scanner.peek();
    const std::string prefix(scanner.prefix());
    scanner.expect(':');
    std::string name;
    read_iri(scanner, name);
    // It would go on using the prefix for both.
    if (prefixes_.try_emplace(prefix, name).first->second != name) scanner.fail("a prefix has two meanings");
  }

  void read_statement(TurtleScanner& scanner) {
    if (scanner.accept("_:_ res:solution [")) return read_row(scanner);
    if (scanner.accept("_:_ a res:ResultSet")) return;
    expect(scanner, "_:_ res:resultVariable");
    do {
      read_string(scanner);
    } while (scanner.accept(','));
  }

  void read_row(TurtleScanner& scanner) {
    for (bool more = scanner.peek() != ']'; more; more = scanner.accept(';')) {
      expect(scanner, "res:binding [ res:variable");
      begin_binding(read_string(scanner));
      expect(scanner, "; res:value ");
      read_value(scanner, binding());
      end_binding();
      scanner.expect(']');
    }
    scanner.expect(']');
    end_row();
  }

  void read_value(TurtleScanner& scanner, Binding& term) const {
    const int first = scanner.peek();
    term.kind = first == '_' ? Kind::Blank : first == '"' || scanner.at_number() ? Kind::Literal : Kind::Iri;
    if (term.kind == Kind::Iri) return read_iri(scanner, term.value);
    if (term.kind == Kind::Blank) return append(term.value, scanner.blank_label());
    if (first != '"') {
      const TurtleScanner::Number number = scanner.number();
      term.value = number.text;
      term.datatype = rdf::Term::view(number.type, number.text).datatype();
      return;
    }
    term.value = scanner.string();
    if (scanner.at("@")) term.language = scanner.at_word();
    if (!scanner.accept('^')) return;
    scanner.expect('^');
    read_iri(scanner, term.datatype);
    // It writes 400 days as P1Y1M4D, and drops signs and fractions.
    if (term.datatype.starts_with(rdf::kXsd) && term.datatype.ends_with("uration"))
      scanner.fail("a duration may have been changed");
  }

  static std::string_view read_string(TurtleScanner& scanner) {
    if (scanner.peek() != '"') scanner.fail_expected("a string");
    return scanner.string();
  }

  void read_iri(TurtleScanner& scanner, std::string& iri) const {
    if (scanner.peek() == '<') {
      iri = scanner.iri();
      // It writes <_:a> as <a>.
      if (!rdf::is_absolute_iri(iri)) scanner.fail("an IRI is relative");
      return;
    }
    const auto declared = prefixes_.find(scanner.prefix());
    // So it is for a datatype that follows a blank node.
    if (declared == prefixes_.end()) scanner.fail("a prefix is not declared");
    iri.assign(declared->second).append(scanner.local_name());
  }

  std::string unread_;
  /// Those at the start of `unread_` that are whole statements.
  size_t whole_bytes_ = 0;
  std::map<std::string, std::string, std::less<>> prefixes_;
};

}  // namespace

std::unique_ptr<rdf::ResultReader> make_turtle_reader(std::vector<rdf::Variable> variables, std::string blank_scope) {
  return std::make_unique<TurtleReader>(std::move(variables), std::move(blank_scope));
}

}  // namespace weft::federation
