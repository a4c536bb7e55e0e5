#pragma once

#include <compare>
#include <optional>
#include <variant>

#include "rdf/xsd/date_time.h"
#include "rdf/xsd/duration.h"
#include "rdf/xsd/number.h"

namespace weft::rdf::xsd {

/// A term with what it denotes, read once.
struct Value {
  explicit Value(Term term);

  template <class T>
  const T* as() const {
    return std::get_if<T>(&parsed);
  }

  /// A literal with an unknown datatype or an invalid spelling.
  bool is_unknown() const { return term.type() > TermType::LangString && as<std::monostate>() != nullptr; }

  Term term;
  /// Empty for all that is not a valid literal of one of these types, strings included.
  std::variant<std::monostate, Number, bool, DateTime, Duration> parsed;
};

/// SPARQL's `=`. Nothing for an error. Values of two known types differ, but nothing is known of a literal with an
/// unknown datatype or an invalid spelling, except that it equals itself.
std::optional<bool> equal(const Value& a, const Value& b);
/// Two numbers are compared in the coarser of their types, so `=` is not transitive, and no one key can stand for it:
/// a float equals many integers that differ from each other.
enum class Precision : uint8_t { Float, Double, Exact };
/// The same term for any two values that are `equal`, unless it is unbound for either. Of values that differ, mostly
/// the keys of some precision do. Only numbers have keys beyond the first, and only up to their own precision.
Term equality_key(const Value& value, Precision precision);
/// SPARQL's `<`. Nothing for an error, and unordered for NaN.
std::optional<std::partial_ordering> order(const Value& a, const Value& b);
/// Section 17.2.2. Nothing for an error.
std::optional<bool> effective_boolean_value(Term term);

}  // namespace weft::rdf::xsd
