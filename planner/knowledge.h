#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "federation/summary/iri_range.h"
#include "federation/summary/summary.h"

namespace weft::planner {

/// A triple pattern without the names of its variables.
std::string pattern_key(const sparql::TriplePattern& triple);
/// The same for two questions that differ only in the names of their variables.
std::string range_key(const federation::RangeQuestion& question);

/// What one plan may take as known of the sources.
class Knowledge {
 public:
  void set(const federation::Source& source, const std::string& key, federation::Estimate estimate);
  /// Whatever was known, it now matches none of those patterns.
  void set_empty(const federation::Source& source);
  /// Null if nothing is known: the pattern may then match.
  const federation::Estimate* find(const federation::Source& source, const std::string& key) const;
  /// Whether the source has been probed, so that it can say what it evaluates.
  bool covers(const federation::Source& source) const { return estimates_.contains(&source); }

  /// Only for a summary that may be trusted.
  void set_summary(const federation::Source& source, std::shared_ptr<const federation::Summary> summary);
  bool has_summary(const federation::Source& source) const { return summaries_.contains(&source); }
  void set_range(const federation::Source& source, std::shared_ptr<const federation::RangeQuestion> question,
                 const federation::IriRange& range);

  /// The values that `variable` can have in the source's matches of `triple`. Null if nothing tells.
  std::shared_ptr<const federation::ValueSet> values_of(const federation::Source& source,
                                                        const sparql::TriplePattern& triple,
                                                        const rdf::Variable& variable) const;
  bool knows_values() const { return !summaries_.empty() || !ranges_.empty() || has_probed_values_; }

 private:
  struct Range {
    std::shared_ptr<const federation::RangeQuestion> question;
    std::shared_ptr<const federation::ValueSet> values;
  };

  std::map<const federation::Source*, std::shared_ptr<const federation::Summary>> summaries_;
  std::map<const federation::Source*, std::vector<Range>> ranges_;
  std::map<const federation::Source*, std::unordered_map<std::string, federation::Estimate>> estimates_;
  bool has_probed_values_ = false;
};

}  // namespace weft::planner
