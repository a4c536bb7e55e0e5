#pragma once

#include <compare>
#include <optional>

#include "rdf/term.h"
#include "rdf/xsd/decimal.h"

namespace weft::rdf::xsd {

/// A value of xsd:duration, xsd:dayTimeDuration or xsd:yearMonthDuration.
struct Duration {
  int64_t months = 0;
  Decimal seconds;

  static std::optional<Duration> of(Term term);
  /// The length from one fixed day on: a total order that agrees with `compare`.
  Decimal nominal_seconds() const;
};

/// Unordered where it depends on the lengths of months, as with P1M and P30D.
std::partial_ordering compare(const Duration& a, const Duration& b);

}  // namespace weft::rdf::xsd
