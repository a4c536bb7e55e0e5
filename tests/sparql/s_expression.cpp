#include "tests/sparql/s_expression.h"

#include <array>

#include "sparql/syntax/spellings.h"

namespace weft::sparql {
namespace {

/// Each `add` writes a space and then its argument.
class SExpression {
 public:
  template <class... Parts>
  void list(std::string_view head, const Parts&... parts) {
    out_.append(" (").append(head);
    (add(parts), ...);
    out_ += ')';
  }
  void add(const PatternPtr& pattern) {
    std::visit([this](const auto& node) { this->add(node); }, pattern->op);
  }
  std::string text() const { return out_.substr(1); }

 private:
  template <class T>
  void add(const std::vector<T>& items) {
    for (const T& item : items) add(item);
  }
  template <class T>
  void add(const std::optional<T>& item) {
    if (item) add(*item);
  }
  void add(uint64_t number) { out_.append(" ").append(std::to_string(number)); }
  void add(const Variable& name) {
    out_ +=
        is_hidden(name) ? " #" + std::to_string(hidden_.emplace(name, hidden_.size() + 1).first->second) : " ?" + name;
  }
  void add(rdf::Term term) {
    if (term.type() == rdf::TermType::SmallInteger) {
      out_.append(" ").append(std::to_string(term.small_integer()));
    } else {
      out_.append(" ").append(term.is_bound() ? rdf::to_ntriples(term) : "undef");
    }
  }
  void add(const rdf::OwnedTerm& term) { add(term.get()); }
  void add(const Slot& slot) { slot.variable() != nullptr ? add(*slot.variable()) : add(*slot.term()); }
  void add(const TriplePattern& triple) {
    list("triple", triple.subject, triple.predicate, triple.object, triple.graph);
  }
  void add(const Path& path) {
    constexpr std::array<std::string_view, 8> kHeads = {"", "^", "/", "|", "?", "*", "+", "!"};
    path.kind == Path::Kind::Link ? add(path.iri) : list(kHeads[static_cast<size_t>(path.kind)], path.parts);
  }
  void add(const Dataset& dataset) {
    list("from", dataset.default_graphs);
    list("from-named", dataset.named_graphs);
  }

  void add(const ExprPtr& expr) {
    if (expr) std::visit([this](const auto& node) { this->add(node); }, expr->op);
  }
  void add(const Call& call) { list(spelling_of(call.function).text, call.arguments); }
  void add(const NamedCall& call) {
    list(call.distinct ? "call-distinct" : "call", rdf::Term::iri(call.iri), call.arguments);
  }
  void add(const Exists& exists) { list("exists", exists.pattern); }
  void add(const OrderKey& key) { list(key.descending ? "desc" : "asc", key.value); }
  void add(const Aggregate& call) {
    const std::string head = std::string(spelling_of(call.kind)).append(call.distinct ? "-DISTINCT" : "");
    const bool joins = call.kind == Aggregate::Kind::GroupConcat;
    list(head, call.result, call.argument, joins ? std::optional(rdf::Term::string(call.separator)) : std::nullopt);
  }

  void add(const Bgp& node) { list("bgp", node.triples); }
  void add(const PathPattern& node) { list("path", node.subject, node.path, node.object); }
  void add(const Join& node) { list("join", node.operands); }
  void add(const Union& node) { list("union", node.operands); }
  void add(const LeftJoin& node) { list("leftjoin", node.left, node.right, node.condition); }
  void add(const Minus& node) { list("minus", node.left, node.right); }
  void add(const Filter& node) { list("filter", node.input, node.condition); }
  void add(const Extend& node) { list("extend", node.input, node.variable, node.value); }
  void add(const Graph& node) { list("graph", node.name, node.input); }
  void add(const Service& node) { list(node.silent ? "service-silent" : "service", node.address, node.input); }
  void add(const Values& node) { list("values", node.rows->rows, node.rows->variables, node.rows->columns); }
  void add(const Group& node) { list("group", node.input, node.keys, node.aggregates); }
  void add(const OrderBy& node) { list("order", node.input, node.keys); }
  void add(const Project& node) { list("project", node.input, node.variables); }
  void add(const Distinct& node) { list("distinct", node.input); }
  void add(const Reduced& node) { list("reduced", node.input); }
  void add(const Slice& node) { list("slice", node.input, node.offset, node.limit); }

  std::string out_;
  std::map<Variable, size_t> hidden_;
};

}  // namespace

std::string to_s_expression(const PatternPtr& pattern) {
  SExpression out;
  out.add(pattern);
  return out.text();
}

std::string to_s_expression(const Query& query) {
  constexpr std::array<std::string_view, 4> kForms = {"select", "ask", "construct", "describe"};
  SExpression out;
  out.list(kForms[static_cast<size_t>(query.form)], query.variables, query.construct_template, query.described,
           query.dataset, query.pattern);
  return out.text();
}

}  // namespace weft::sparql
