#include "rdf/xsd/decimal.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>
#include <cmath>

#include "rdf/unicode.h"
#include "rdf/xsd/floating.h"
#include "weft/error.h"

namespace weft::rdf::xsd {
namespace {

using BigInt = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

constexpr uint32_t kNarrowDigits = 37;
constexpr uint32_t kQuotientPlaces = 18;

constexpr auto kPowersOfTen = [] {
  std::array<Int128, kNarrowDigits + 1> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

/// Narrow units leave room for one addition or negation.
bool is_narrow(Int128 units) { return units < kPowersOfTen.back() && units > -kPowersOfTen.back(); }

BigInt power_of_ten(uint32_t exponent) { return pow(BigInt(10), exponent); }

void check_digits(size_t digits) {
  if (digits > kMaxDecimalDigits)
    throw Error(fmt::format("a number is longer than the limit of {} digits", kMaxDecimalDigits));
}

bool is_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }

/// Divides `value` by `factor` as often as that leaves no rest, but at most `most` times, and returns how often.
template <class Integer>
uint32_t remove_factors(Integer& value, uint64_t factor, uint32_t most = UINT32_MAX) {
  uint32_t removed = 0;
  if (factor <= UINT32_MAX && most > 1 && value % factor == 0)
    removed = 2 * remove_factors(value, factor * factor, most / 2);
  for (; removed < most && value % factor == 0; ++removed) value /= factor;
  return removed;
}

/// The decimal places after which `a / b` ends, if it does.
template <class Integer>
std::optional<uint32_t> places_of_quotient(const Integer& a, Integer b) {
  const uint32_t twos = remove_factors(b, 2);
  const uint32_t fives = remove_factors(b, 5);
  return a % b == 0 ? std::optional(std::max(twos, fives)) : std::nullopt;
}

void append_digits(std::string& out, Uint128 value) {
  constexpr size_t kChunkDigits = 19;
  const auto chunk = static_cast<Uint128>(kPowersOfTen[kChunkDigits]);
  const bool is_long = value >= chunk;
  if (is_long) append_digits(out, value / chunk);
  std::array<char, kChunkDigits> digits;
  const auto low = static_cast<uint64_t>(is_long ? value % chunk : value);
  const size_t size = std::to_chars(digits.begin(), digits.end(), low).ptr - digits.begin();
  out.append(is_long ? kChunkDigits - size : 0, '0').append(digits.data(), size);
}

}  // namespace

/// The slow path of every operation.
struct Decimal::Wide {
  BigInt units;

  static BigInt units_at(const Decimal& value, uint32_t scale) {
    return (value.wide_ ? value.wide_->units : BigInt(value.units_)) * power_of_ten(scale - value.scale_);
  }
  static BigInt units_of(const Decimal& value) { return units_at(value, value.scale_); }
  static size_t digits_of(const BigInt& units) {
    return units == 0 ? 0 : static_cast<size_t>(static_cast<double>(msb(abs(units))) * std::log10(2.0)) + 1;
  }

  static Decimal make(BigInt units, uint32_t scale) {
    scale -= remove_factors(units, 10, scale);
    check_digits(std::max<size_t>(digits_of(units), scale));
    if (abs(units) < kPowersOfTen.back()) return {static_cast<Int128>(units), scale};
    Decimal value(units.sign(), scale);
    value.wide_ = std::make_shared<Wide>(Wide{std::move(units)});
    return value;
  }

  static Decimal quotient(const Decimal& a, const Decimal& b) {
    const uint32_t common = std::max(a.scale_, b.scale_);
    const BigInt dividend = units_at(a, common);
    const BigInt divisor = units_at(b, common);
    uint32_t places = places_of_quotient(dividend, divisor).value_or(std::max(kQuotientPlaces, a.scale_));
    if (dividend != 0 && abs(dividend) * power_of_ten(places) < abs(divisor)) {
      places = kQuotientPlaces + digits_of(divisor) - digits_of(dividend);
    }
    return make(dividend * power_of_ten(places) / divisor, places);
  }
};

Decimal Decimal::from_count(Uint128 count) {
  if (count < static_cast<Uint128>(kPowersOfTen.back())) return {static_cast<Int128>(count), 0};
  return Wide::make(BigInt(count), 0);
}

std::optional<Decimal> Decimal::from_double(double value) {
  std::array<char, 400> text;  // The smallest double has 324 decimal places.
  return parse({text.begin(), std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed).ptr});
}

std::optional<Decimal> Decimal::parse(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  std::string_view whole = text.substr(0, text.find('.'));
  std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
  if ((whole.empty() && fraction.empty()) || !is_digits(whole) || !is_digits(fraction)) return std::nullopt;
  while (whole.starts_with('0')) whole.remove_prefix(1);
  while (fraction.ends_with('0')) fraction.remove_suffix(1);
  const auto scale = static_cast<uint32_t>(fraction.size());
  if (whole.size() + scale > kNarrowDigits) {
    check_digits(whole.size() + scale);
    const std::string digits = std::string(whole).append(fraction);
    const BigInt units(digits.substr(digits.find_first_not_of('0')));  // A leading zero would mean octal.
    return Wide::make(negative ? -units : units, scale);
  }
  Int128 units = 0;
  for (const char digit : whole) units = units * 10 + (digit - '0');
  for (const char digit : fraction) units = units * 10 + (digit - '0');
  return Decimal(negative ? -units : units, scale);
}

std::optional<Int128> Decimal::units_at(uint32_t scale) const {
  if (wide_) return std::nullopt;
  if (scale == scale_) return units_;
  Int128 units = 0;
  const bool fits = scale - scale_ <= kNarrowDigits &&
                    !__builtin_mul_overflow(units_, kPowersOfTen[scale - scale_], &units) && is_narrow(units);
  return fits ? std::optional(units) : std::nullopt;
}

std::optional<int64_t> Decimal::to_int64() const {
  if (scale_ > 0) return truncated() == *this ? truncated().to_int64() : std::nullopt;
  if (wide_ || units_ != static_cast<int64_t>(units_)) return std::nullopt;
  return static_cast<int64_t>(units_);
}

// When both operands are exact, one division rounds correctly.
double Decimal::to_double() const {
  const bool exact = !wide_ && scale_ <= 18 && units_ * sign() <= (Int128{1} << 53);
  if (!exact) return *parse_double(to_string());
  return static_cast<double>(static_cast<int64_t>(units_)) /
         static_cast<double>(static_cast<int64_t>(kPowersOfTen[scale_]));
}

float Decimal::to_float() const {
  const bool exact = !wide_ && scale_ <= 10 && units_ * sign() <= (Int128{1} << 24);
  return exact ? static_cast<float>(units_) / static_cast<float>(kPowersOfTen[scale_]) : *parse_float(to_string());
}

std::string Decimal::to_string() const {
  std::string text;
  append_to(text);
  return text;
}

void Decimal::append_to(std::string& out) const {
  if (sign() < 0) out += '-';
  const size_t start = out.size();
  if (wide_) {
    out += abs(wide_->units).str();
  } else {
    append_digits(out, units_ * sign());
  }
  if (scale_ == 0) return;
  if (const size_t digits = out.size() - start; digits <= scale_) out.insert(start, scale_ + 1 - digits, '0');
  out.insert(out.size() - scale_, 1, '.');
  while (out.back() == '0') out.pop_back();
  if (out.back() == '.') out.pop_back();
}

Decimal Decimal::truncated() const {
  if (scale_ == 0) return *this;
  if (wide_) return Wide::make(wide_->units / power_of_ten(scale_), 0);
  return {units_ / kPowersOfTen[std::min(scale_, kNarrowDigits)], 0};
}

Decimal Decimal::floor() const {
  const Decimal whole = truncated();
  return whole > *this ? whole - Decimal(1) : whole;
}

Decimal Decimal::operator-() const { return wide_ ? Wide::make(-wide_->units, scale_) : Decimal(-units_, scale_); }

Decimal operator+(const Decimal& a, const Decimal& b) {
  const uint32_t scale = std::max(a.scale_, b.scale_);
  const auto x = a.units_at(scale);
  const auto y = b.units_at(scale);
  if (x && y && is_narrow(*x + *y)) return {*x + *y, scale};
  return Decimal::Wide::make(Decimal::Wide::units_at(a, scale) + Decimal::Wide::units_at(b, scale), scale);
}

Decimal operator*(const Decimal& a, const Decimal& b) {
  const uint32_t scale = a.scale_ + b.scale_;
  Int128 units = 0;
  if (!a.wide_ && !b.wide_ && scale <= kNarrowDigits && !__builtin_mul_overflow(a.units_, b.units_, &units) &&
      is_narrow(units)) {
    return {units, scale};
  }
  return Decimal::Wide::make(Decimal::Wide::units_of(a) * Decimal::Wide::units_of(b), scale);
}

std::optional<Decimal> divide(const Decimal& a, const Decimal& b) {
  if (b.sign() == 0) return std::nullopt;
  const uint32_t common = std::max(a.scale_, b.scale_);
  const auto x = a.units_at(common);
  const auto y = b.units_at(common);
  if (x && y && a.scale_ <= kQuotientPlaces) {
    const uint32_t places = places_of_quotient(*x, *y).value_or(kQuotientPlaces);
    const auto dividend = a.units_at(common + places);
    if (dividend && (*dividend / *y != 0 || *x == 0)) return Decimal(*dividend / *y, places);
  }
  // Trailing zeros must not change the number of places.
  return Decimal::Wide::quotient(Decimal::Wide::make(Decimal::Wide::units_of(a), a.scale_), b);
}

std::strong_ordering operator<=>(const Decimal& a, const Decimal& b) {
  const uint32_t scale = std::max(a.scale_, b.scale_);
  const auto x = a.units_at(scale);
  const auto y = b.units_at(scale);
  if (x && y) return *x <=> *y;
  return Decimal::Wide::units_at(a, scale).compare(Decimal::Wide::units_at(b, scale)) <=> 0;
}

}  // namespace weft::rdf::xsd
