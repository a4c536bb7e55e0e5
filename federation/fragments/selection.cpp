#include "federation/fragments/selection.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <set>

#include "federation/blank_label.h"
#include "federation/http/url.h"
#include "rdf/row_set.h"

namespace weft::federation::fragments {
namespace {

using rdf::Term;

/// Servers commonly take an address of 8 kB, and encoding makes a text up to three times as long.
constexpr size_t kMostTermBytes = 1000;
constexpr size_t kMostBlockBytes = 1500;
constexpr size_t kBlockKeys = 30;

/// Hydra's explicit representation.
std::string explicit_form(Term term) {
  const rdf::LexicalForm form(term);
  std::string text(form.view());
  if (term.is_iri()) return text;
  text = '"' + text + '"';
  if (term.type() == rdf::TermType::LangString) return text.append("@").append(term.language());
  return term.type() == rdf::TermType::String ? text : text.append("^^").append(term.datatype());
}

std::string with_parameter(std::string address, std::string_view name, std::string_view value) {
  address += address.find('?') == std::string::npos ? '?' : '&';
  return address.append(form_encoded(name)).append("=").append(form_encoded(value));
}

/// Tags are equal in any case, but not to every server: as written, in lower case, and as in "en-GB".
std::set<std::string> usual_spellings(std::string_view tag) {
  const std::string lower = boost::to_lower_copy(std::string(tag), std::locale::classic());
  const size_t region = lower.size() > 3 && lower[lower.size() - 3] == '-' ? lower.size() - 2 : lower.size();
  return {std::string(tag), lower,
          lower.substr(0, region) + boost::to_upper_copy(lower.substr(region), std::locale::classic())};
}

}  // namespace

Selection::Selection(sparql::TriplePattern pattern, SearchForm form, const SourceConfig& config)
    : slots_{pattern.subject, pattern.predicate, pattern.object},
      form_(std::move(form)),
      config_(config),
      genid_prefix_(Url::parse(form_.address)->origin + "/.well-known/genid/") {
  if (pattern.graph) slots_.push_back(*pattern.graph);
}

bool Selection::is_genid(Term term) const {
  return term.is_iri() && (term.text().starts_with("genid:") || term.text().starts_with(genid_prefix_));
}

std::vector<Term> Selection::as_stored(Term term, size_t position, rdf::Arena& arena) const {
  if (term.is_blank()) {
    if (!rdf::is_blank_of(term, config_.blank_scope + "_")) return {};
    return {arena.iri(own_label(term))};
  }
  if (term.is_literal() && position != kObject) return {};
  if (!term.is_bound() || term.text().size() > kMostTermBytes) return {Term()};
  if (term.type() != rdf::TermType::LangString) return {term};
  std::vector<Term> spellings;
  for (const std::string& tag : usual_spellings(term.language()))
    spellings.push_back(arena.lang_string(term.text(), tag));
  return spellings;
}

std::vector<std::string> Selection::for_key(Key key) const {
  const bool has_graphs = !form_.parameters[kGraph].empty();
  if (slots_.size() > kGraph && !has_graphs) return {};
  for (size_t i = 0; i < slots_.size(); ++i) {
    if (slots_[i].term() != nullptr) key[i] = slots_[i].term()->get();
  }
  if (slots_.size() <= kGraph && has_graphs && !config_.union_default_graph && !form_.default_graph.empty()) {
    key[kGraph] = Term::iri(form_.default_graph);
  }
  std::vector<std::string> addresses = {form_.address};
  rdf::Arena arena;
  for (size_t i = 0; i < key.size(); ++i) {
    std::vector<std::string> longer;
    for (const Term term : as_stored(key[i], i, arena)) {
      for (const std::string& start : addresses) {
        longer.push_back(term.is_bound() ? with_parameter(start, form_.parameters[i], explicit_form(term)) : start);
      }
    }
    addresses = std::move(longer);
  }
  return addresses;
}

std::vector<Selection::Key> Selection::keys_of(const rdf::Batch& keys) const {
  std::vector<Key> all(keys.rows);
  for (size_t i = 0; i < slots_.size(); ++i) {
    const rdf::Column* column = slots_[i].variable() != nullptr ? keys.find(*slots_[i].variable()) : nullptr;
    for (size_t row = 0; column != nullptr && row < keys.rows; ++row) all[row][i] = (*column)[row];
  }
  return all;
}

std::vector<std::string> Selection::for_each_key(const rdf::Batch& keys) const {
  std::set<std::string> addresses;
  for (const Key& key : keys_of(keys)) std::ranges::move(for_key(key), std::inserter(addresses, addresses.end()));
  return {addresses.begin(), addresses.end()};
}

// The bindings are the data block of a VALUES clause. One variable does, since the keys are checked again.
std::vector<std::string> Selection::for_blocks(const rdf::Batch& keys) const {
  const auto has_keys = [&](Position i) {
    return slots_[i].variable() != nullptr && keys.find(*slots_[i].variable()) != nullptr;
  };
  const Position position = has_keys(kSubject) ? kSubject : has_keys(kObject) ? kObject : kPredicate;
  if (!has_keys(position)) return for_each_key(keys);
  std::vector<std::string> blocks;
  size_t in_last = kBlockKeys;
  rdf::Arena arena;
  const rdf::Batch values = rdf::distinct_rows(keys, {*slots_[position].variable()});
  for (const Term key : values.columns.front()) {
    for (const Term term : as_stored(key, position, arena)) {
      if (!term.is_bound()) return whole();
      if (in_last == kBlockKeys || blocks.back().size() > kMostBlockBytes) {
        blocks.emplace_back();
        in_last = 0;
      }
      blocks.back().append("(").append(rdf::to_ntriples(term)).append(") ");
      ++in_last;
    }
  }
  std::vector<std::string> addresses;
  for (const std::string& start : whole()) {
    const std::string address = with_parameter(start, form_.parameters[position], "?key");
    for (const std::string& block : blocks)
      addresses.push_back(with_parameter(address, "values", "(?key) { " + block + "}"));
  }
  return addresses;
}

rdf::Batch Selection::solutions(rdf::Batch quads) const {
  rdf::Arena& arena = quads.new_arena();
  for (rdf::Column& column : quads.columns) {
    for (Term& term : column) term = is_genid(term) ? arena.blank(config_.blank_scope, term.text()) : term;
  }
  quads.keep_rows(rdf::rows_where(quads.rows, [&](uint32_t row) {
    const Term graph = quads.columns[kGraph][row];
    const bool is_named = graph.is_bound() && graph.text() != form_.default_graph;
    if (slots_.size() > kGraph ? !is_named : is_named && !config_.union_default_graph) return false;
    for (size_t i = 0; i < slots_.size(); ++i) {
      const size_t first = std::ranges::find(slots_, slots_[i]) - slots_.begin();
      const Term wanted = slots_[i].term() != nullptr ? slots_[i].term()->get() : quads.columns[first][row];
      if (quads.columns[i][row] != wanted) return false;
    }
    return true;
  }));
  rdf::Batch matches{.rows = quads.rows, .owners = quads.owners};
  for (size_t i = 0; i < slots_.size(); ++i) {
    if (slots_[i].variable() != nullptr) matches.set(*slots_[i].variable(), std::move(quads.columns[i]));
  }
  return matches;
}

}  // namespace weft::federation::fragments
