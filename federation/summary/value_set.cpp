#include "federation/summary/value_set.h"

#include <algorithm>

#include "federation/summary/iri_range.h"

namespace weft::federation {
namespace {

constexpr size_t kMostPrefixes = 64;
constexpr size_t kMostOrigins = 256;

std::string_view origin_of(std::string_view iri) {
  const size_t host = iri.find("//");
  return host == std::string_view::npos ? iri.substr(0, iri.find(':')) : iri.substr(0, iri.find('/', host + 2));
}

}  // namespace

const ValueSet& ValueSet::anything() {
  static const ValueSet all{{""}, true, true};
  return all;
}

bool ValueSet::may_hold(rdf::Term term) const {
  if (!term.is_iri()) return term.is_blank() ? has_blank_nodes : has_literals;
  const auto after = std::ranges::upper_bound(iri_prefixes, term.text(), std::less<>());
  return after != iri_prefixes.begin() && term.text().starts_with(*std::prev(after));
}

void ValueSet::add_prefix(std::string_view prefix) {
  if (may_hold(rdf::Term::iri(prefix))) return;
  std::erase_if(iri_prefixes, [&](const std::string& longer) { return longer.starts_with(prefix); });
  iri_prefixes.emplace(std::ranges::upper_bound(iri_prefixes, prefix, std::less<>()), prefix);
  if (iri_prefixes.size() > kMostPrefixes) iri_prefixes = {""};
}

void ValueSet::add(const ValueSet& other) {
  for (const std::string& prefix : other.iri_prefixes) add_prefix(prefix);
  has_blank_nodes |= other.has_blank_nodes;
  has_literals |= other.has_literals;
}

void ValueCollector::add(rdf::Term term) {
  kinds_.has_blank_nodes |= term.is_blank();
  kinds_.has_literals |= term.is_literal();
  if (term.is_iri()) add_iri(term.text());
}

void ValueCollector::add_iri(std::string_view iri) {
  if (prefixes_.size() == 1 && iri.starts_with(prefixes_.begin()->second)) return;
  if (const auto known = prefixes_.find(origin_of(iri)); known != prefixes_.end()) {
    known->second.resize(common_prefix(known->second, iri).size());
  } else if (prefixes_.size() < kMostOrigins) {
    prefixes_.emplace(origin_of(iri), common_prefix(iri, iri));
  } else {
    prefixes_ = {{"", ""}};
  }
}

ValueSet ValueCollector::values() const {
  ValueSet values = kinds_;
  for (const auto& [origin, prefix] : prefixes_) values.add_prefix(prefix);
  return values;
}

}  // namespace weft::federation
