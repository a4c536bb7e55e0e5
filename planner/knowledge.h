#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "federation/summary/summary.h"

namespace weft::planner {

/// A triple pattern without the names of its variables.
std::string pattern_key(const sparql::TriplePattern& triple);

/// What one plan may take as known of the sources.
class Knowledge {
 public:
  void set(const federation::Source& source, const std::string& key, federation::Estimate estimate);
  /// Null if nothing is known: the pattern may then match.
  const federation::Estimate* find(const federation::Source& source, const std::string& key) const;
  /// Whether the source has been probed, so that it can say what it evaluates.
  bool covers(const federation::Source& source) const { return estimates_.contains(&source); }

  /// Only for a summary that may be trusted.
  void set_summary(const federation::Source& source, std::shared_ptr<const federation::Summary> summary);
  const std::shared_ptr<const federation::Summary>& summary(const federation::Source& source) const;
  bool has_summaries() const { return !summaries_.empty(); }

 private:
  std::map<const federation::Source*, std::shared_ptr<const federation::Summary>> summaries_;
  std::map<const federation::Source*, std::unordered_map<std::string, federation::Estimate>> estimates_;
};

}  // namespace weft::planner
