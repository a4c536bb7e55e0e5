#pragma once

#include <compare>
#include <optional>
#include <string>

#include "rdf/arena.h"
#include "rdf/xsd/decimal.h"

namespace weft::rdf::xsd {

/// A numeric value, with the promotion and operators of XPath. Types derived from xsd:integer count as Integer.
class Number {
 public:
  /// In the order of promotion.
  enum class Type : uint8_t { Integer, Decimal, Float, Double };

  Number() = default;
  explicit Number(int64_t value) : exact_(value) {}
  /// `type` is Integer, for a whole number, or Decimal.
  Number(Type type, Decimal value) : exact_(std::move(value)), type_(type) {}
  /// `type` is Float, which rounds the value, or Double.
  Number(Type type, double value) : real_(type == Type::Float ? static_cast<float>(value) : value), type_(type) {}
  static std::optional<Number> parse(Type type, std::string_view text);
  /// Nothing unless `term` is a valid literal of a numeric datatype.
  static std::optional<Number> of(Term term);

  Type type() const { return type_; }
  bool is_exact() const { return type_ <= Type::Decimal; }
  /// Only if `is_exact`.
  const Decimal& exact() const { return exact_; }
  double to_double() const { return is_exact() ? exact_.to_double() : real_; }
  /// False for zero and NaN.
  bool to_boolean() const { return is_exact() ? exact_.sign() != 0 : real_ < 0 || real_ > 0; }
  /// As a cast does it. Nothing for NaN or an infinity as an exact type.
  std::optional<Number> converted(Type type) const;
  /// Spelled for people: "3", "2.5", and "1.0E30" only for a very large or small float or double.
  Term to_term(Arena& arena) const;
  /// As the cast to xsd:string spells it.
  std::string to_string() const;

  Number abs() const;
  Number floor() const;
  Number ceil() const { return -(-*this).floor(); }
  /// Halves go toward positive infinity.
  Number round() const;
  Number operator-() const { return is_exact() ? Number(type_, -exact_) : Number(type_, -real_); }
  friend Number operator+(const Number& a, const Number& b);
  friend Number operator-(const Number& a, const Number& b);
  friend Number operator*(const Number& a, const Number& b);
  /// Nothing for an exact division by zero.
  friend std::optional<Number> divide(const Number& a, const Number& b);
  friend std::partial_ordering operator<=>(const Number& a, const Number& b);

 private:
  /// The value after promotion to Float or Double.
  double real_as(Type type) const { return is_exact() && type == Type::Float ? exact_.to_float() : to_double(); }
  void append_to(std::string& out, double plain_below) const;

  Decimal exact_;
  double real_ = 0;
  Type type_ = Type::Integer;
};

/// One of xsd:int, xsd:positiveInteger and the other types that are derived from xsd:integer.
struct IntegerRange {
  std::string_view name;
  std::optional<Decimal> min, max;

  /// Null for any other datatype.
  static const IntegerRange* of(std::string_view datatype);
  bool contains(const Decimal& value) const { return (!min || value >= *min) && (!max || value <= *max); }
};

/// Whether the datatype of `term` is numeric, be its spelling valid or not.
bool has_numeric_datatype(Term term);

}  // namespace weft::rdf::xsd
