#include "federation/access/merged_graphs.h"

#include "federation/catalog.h"
#include "federation/endpoint/endpoint_source.h"
#include "federation/sinks.h"

namespace weft::federation {

using async::Task;
using namespace sparql;

namespace {

const Variable kGraph = "g";
/// The one variable that is fetched: a predicate is never a blank node.
const Variable kFetched = "p";

PatternPtr triples_in(const std::optional<Slot>& graph) {
  return make_pattern(Bgp{{{Slot("s"), Slot(kFetched), Slot("o"), graph}}});
}
PatternPtr default_triples() { return triples_in(std::nullopt); }
PatternPtr named_triples() { return triples_in(Slot(kGraph)); }
ExprPtr negation(ExprPtr condition) { return make_call(Function::Not, {std::move(condition)}); }

PatternPtr without(PatternPtr triples, PatternPtr others) {
  return make_pattern(Filter{std::move(triples), negation(make_expr(Exists{std::move(others)}))});
}

/// The named triples that the user finds in the default graph if it merges them and not if it has copies, or the
/// reverse.
PatternPtr disputed_triples(const Grant& grant) {
  if (!grant.has_named_graphs()) return named_triples();
  const ExprPtr is_granted =
      make_call(Function::And, {make_call(Function::IsIri, {make_expr(kGraph)}), grant.condition(kGraph)});
  return make_pattern(Filter{named_triples(), grant.has_default_graph() ? negation(is_granted) : is_granted});
}

Task<rdf::Batch> first_row(PatternPtr pattern, Source& endpoint, Caller caller) {
  const Request request{.pattern = std::move(pattern), .variables = {kFetched}, .limit = 1};
  CollectingSink rows;
  co_await endpoint.fetch(request, rows, caller);
  co_return rows.take();
}

Task<bool> has_match(PatternPtr pattern, Source& endpoint, Caller caller) {
  const rdf::Batch row = co_await first_row(std::move(pattern), endpoint, caller);
  co_return row.rows > 0;
}

PatternPtr question_to_weft() {
  return make_pattern(Extend{make_pattern(Bgp{}), kFetched, make_expr(NamedCall{.iri = kMergesGraphs})});
}

Task<std::optional<bool>> own_word_of(Source& weft, Caller caller) {
  const rdf::Batch row = co_await first_row(question_to_weft(), weft, caller);
  const rdf::Term word = row.rows > 0 ? rdf::Columns(row, {&kFetched, 1}).at(0, 0) : rdf::Term();
  if (word.type() != rdf::TermType::Boolean) co_return std::nullopt;
  co_return word == rdf::Term::boolean(true);
}

}  // namespace

std::optional<bool> any_member_merges_graphs(const Catalog& catalog) {
  std::optional<bool> merges = false;
  for (const SourceConfig& source : catalog.sources) {
    if (source.service_only) continue;
    if (source.union_default_graph || source.merges_graphs == true) return true;
    if (!source.merges_graphs && source.type == "sparql") merges.reset();
  }
  return merges;
}

Task<std::optional<bool>> default_graph_merges_named(Source& endpoint, const Grant& grant, Caller caller) {
  if (Source* held = endpoint.wrapped()) co_return co_await default_graph_merges_named(*held, grant, caller);
  caller.replies = nullptr;
  co_await endpoint.probe({}, caller);
  const Profile* profile = endpoint.engine();
  if (profile == &virtuoso_profile()) co_return true;

  const bool is_weft = profile != nullptr && profile->tells_of_merged_graphs;
  if (is_weft) {
    const std::optional<bool> word = co_await own_word_of(endpoint, caller);
    if (word) co_return word;
  }
  const bool keeps_one_apart = co_await has_match(without(named_triples(), default_triples()), endpoint, caller);
  // That one of a weft's sources keeps its graphs apart proves nothing of the others.
  if (keeps_one_apart && !is_weft) co_return false;
  if (!keeps_one_apart) {
    const bool has_own_triples = co_await has_match(without(default_triples(), named_triples()), endpoint, caller);
    if (!has_own_triples) co_return true;
  }
  const bool matters = co_await has_match(disputed_triples(grant), endpoint, caller);
  if (matters) co_return std::nullopt;
  co_return false;
}

std::optional<ListedGraphs> listed_default_graphs(const std::string& url, const Grant& grant) {
  const size_t mark = url.find('?');
  if (mark == std::string::npos) return std::nullopt;
  std::string query = url.substr(mark + 1, url.find('#') - mark - 1);
  bool is_any_granted = false;
  const std::string withheld = take_fields(query, [&](const FormField& field) {
    if (field.name != "default-graph-uri" || field.value.empty()) return false;
    const bool is_granted = grant.allows(rdf::Term::iri(field.value));
    is_any_granted |= is_granted;
    return !is_granted;
  });
  if (withheld.empty() && !is_any_granted) return std::nullopt;
  return ListedGraphs{url.substr(0, mark + 1) + query, is_any_granted};
}

}  // namespace weft::federation
