#include "rdf/xsd/number.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "rdf/xsd/datatypes.h"
#include "rdf/xsd/floating.h"

namespace weft::rdf::xsd {
namespace {

using Type = Number::Type;

// Indexed by Number::Type.
constexpr std::array kTermTypes = {TermType::Integer, TermType::Decimal, TermType::Float, TermType::Double};

template <class Integer>
IntegerRange range_like(std::string_view name) {
  return {name, Decimal(std::numeric_limits<Integer>::min()), Decimal::from_count(std::numeric_limits<Integer>::max())};
}

}  // namespace

const IntegerRange* IntegerRange::of(std::string_view datatype) {
  static const std::array<IntegerRange, 12> ranges = {{
      range_like<int32_t>("int"),
      range_like<int64_t>("long"),
      range_like<int16_t>("short"),
      range_like<int8_t>("byte"),
      {"nonNegativeInteger", Decimal(0), std::nullopt},
      {"positiveInteger", Decimal(1), std::nullopt},
      {"nonPositiveInteger", std::nullopt, Decimal(0)},
      {"negativeInteger", std::nullopt, Decimal(-1)},
      range_like<uint64_t>("unsignedLong"),
      range_like<uint32_t>("unsignedInt"),
      range_like<uint16_t>("unsignedShort"),
      range_like<uint8_t>("unsignedByte"),
  }};
  const auto* found = std::ranges::find(ranges, local_name(datatype), &IntegerRange::name);
  return found == ranges.end() ? nullptr : found;
}

bool has_numeric_datatype(Term term) {
  return (term.type() >= TermType::SmallInteger && term.type() <= TermType::Double) ||
         (term.type() == TermType::OtherLiteral && IntegerRange::of(term.datatype()) != nullptr);
}

std::optional<Number> Number::parse(Type type, std::string_view text) {
  if (type == Type::Float || type == Type::Double) {
    const std::optional<double> value =
        type == Type::Float ? std::optional<double>(parse_float(text)) : parse_double(text);
    return value ? std::optional(Number(type, *value)) : std::nullopt;
  }
  if (type == Type::Integer && text.find('.') != std::string_view::npos) return std::nullopt;
  auto value = Decimal::parse(text);
  return value ? std::optional(Number(type, std::move(*value))) : std::nullopt;
}

std::optional<Number> Number::of(Term term) {
  switch (term.type()) {
    case TermType::SmallInteger: return Number(term.small_integer());
    case TermType::Integer: return parse(Type::Integer, term.text());
    case TermType::Decimal: return parse(Type::Decimal, term.text());
    case TermType::Float: return parse(Type::Float, term.text());
    case TermType::Double: return parse(Type::Double, term.text());
    case TermType::OtherLiteral: break;
    default: return std::nullopt;
  }
  const IntegerRange* range = IntegerRange::of(term.datatype());
  if (range == nullptr) return std::nullopt;
  const auto number = parse(Type::Integer, term.text());
  return number && range->contains(number->exact_) ? number : std::nullopt;
}

std::optional<Number> Number::converted(Type type) const {
  if (type >= Type::Float) return Number(type, real_as(type));
  const auto value = is_exact() ? exact_ : Decimal::from_double(real_);
  if (!value) return std::nullopt;
  return Number(type, type == Type::Integer ? value->truncated() : *value);
}

void Number::append_to(std::string& out, double plain_below) const {
  if (is_exact()) return exact_.append_to(out);
  if (type_ == Type::Float) return append_readable(out, static_cast<float>(real_), plain_below);
  append_readable(out, real_, plain_below);
}

Term Number::to_term(Arena& arena) const {
  if (type_ == Type::Integer) {
    if (const auto small = exact_.to_int64()) return Term::integer(*small);
  }
  thread_local std::string text;
  text.clear();
  append_to(text, 1e21);
  return arena.literal(text, kTermTypes[static_cast<size_t>(type_)]);
}

std::string Number::to_string() const {
  std::string text;
  append_to(text, 1e6);
  return text;
}

Number Number::abs() const {
  if (!is_exact()) return {type_, std::abs(real_)};
  return exact_.sign() < 0 ? -*this : *this;
}

Number Number::floor() const { return is_exact() ? Number(type_, exact_.floor()) : Number(type_, std::floor(real_)); }

Number Number::round() const {
  static const Decimal half = *Decimal::parse("0.5");
  if (is_exact()) return {type_, (exact_ + half).floor()};
  const double below = std::floor(real_);
  return {type_, std::copysign(real_ - below >= 0.5 ? below + 1 : below, real_)};
}

// A float operation that is done in doubles and then rounded has the same result.
Number operator+(const Number& a, const Number& b) {
  const Type type = std::max(a.type_, b.type_);
  return type <= Type::Decimal ? Number(type, a.exact_ + b.exact_) : Number(type, a.real_as(type) + b.real_as(type));
}

Number operator-(const Number& a, const Number& b) {
  const Type type = std::max(a.type_, b.type_);
  return type <= Type::Decimal ? Number(type, a.exact_ - b.exact_) : Number(type, a.real_as(type) - b.real_as(type));
}

Number operator*(const Number& a, const Number& b) {
  const Type type = std::max(a.type_, b.type_);
  return type <= Type::Decimal ? Number(type, a.exact_ * b.exact_) : Number(type, a.real_as(type) * b.real_as(type));
}

std::optional<Number> divide(const Number& a, const Number& b) {
  const Type type = std::max(a.type_, b.type_);
  if (type > Type::Decimal) return Number(type, a.real_as(type) / b.real_as(type));
  auto quotient = divide(a.exact_, b.exact_);
  return quotient ? std::optional(Number(Type::Decimal, std::move(*quotient))) : std::nullopt;
}

std::partial_ordering operator<=>(const Number& a, const Number& b) {
  const Type type = std::max(a.type_, b.type_);
  if (type <= Type::Decimal) return a.exact_ <=> b.exact_;
  return a.real_as(type) <=> b.real_as(type);
}

}  // namespace weft::rdf::xsd
