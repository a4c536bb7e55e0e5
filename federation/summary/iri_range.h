#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "federation/source.h"

namespace weft::federation {

/// Asks what the values of one variable have in common, over all matches of some patterns.
struct RangeQuestion {
  rdf::Variable variable;
  std::vector<sparql::TriplePattern> triples;
  /// With this many matches or more, the source need not tell.
  std::optional<size_t> row_limit;
};

struct IriRange {
  /// Every value is a blank node, or an IRI that begins with this. Empty if there is no such claim.
  std::string prefix;
  /// What the source had to read to find out.
  double rows = 0, values = 0;
};

struct Probe {
  std::vector<sparql::TriplePattern> patterns;
  std::vector<std::shared_ptr<const RangeQuestion>> ranges;
};

/// In the order of the probe.
struct Findings {
  std::vector<Estimate> estimates;
  std::vector<IriRange> ranges;
};

/// A Source that can tell ranges, in the same round trip as its counts.
class RangeProber {
 public:
  virtual ~RangeProber() = default;
  virtual async::Task<Findings> probe_with_ranges(Probe probe, Caller caller) = 0;
};

/// What all texts from `first` to `last` begin with. It ends before anything but ASCII, so never inside a character.
std::string_view common_prefix(std::string_view first, std::string_view last);
/// Whether a source's answer to a test such as isLiteral may be a yes. Virtuoso says 1 and 0.
bool may_be_true(rdf::Term answer);

}  // namespace weft::federation
