#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace weft::rdf::xsd {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

/// Making a longer number throws Error: nothing is ever rounded to fit.
inline constexpr size_t kMaxDecimalDigits = 100'000;

/// An exact xsd:decimal or xsd:integer of any size. Up to 37 digits it allocates nothing.
class Decimal {
 public:
  Decimal() = default;
  explicit Decimal(int64_t value) : units_(value) {}
  static Decimal from_count(Uint128 count);
  /// The shortest decimal that reads back as `value`. Nothing for NaN and the infinities.
  static std::optional<Decimal> from_double(double value);
  /// The lexical space of xsd:decimal.
  static std::optional<Decimal> parse(std::string_view text);

  int sign() const { return units_ > 0 ? 1 : units_ < 0 ? -1 : 0; }
  /// Nothing unless this is a whole number that fits.
  std::optional<int64_t> to_int64() const;
  double to_double() const;
  float to_float() const;
  /// The canonical spelling of XSD 1.1: "3", "-0.25".
  std::string to_string() const;
  void append_to(std::string& out) const;

  Decimal truncated() const;
  Decimal floor() const;
  Decimal operator-() const;
  friend Decimal operator+(const Decimal& a, const Decimal& b);
  friend Decimal operator-(const Decimal& a, const Decimal& b) { return a + -b; }
  friend Decimal operator*(const Decimal& a, const Decimal& b);
  /// Nothing for a zero divisor. A quotient that ends is exact. Any other is cut after 18 decimal places, or after more
  /// if the dividend has more or if only zeros would be left.
  friend std::optional<Decimal> divide(const Decimal& a, const Decimal& b);
  friend std::strong_ordering operator<=>(const Decimal& a, const Decimal& b);
  friend bool operator==(const Decimal& a, const Decimal& b) { return std::is_eq(a <=> b); }

 private:
  struct Wide;
  Decimal(Int128 units, uint32_t scale) : units_(units), scale_(scale) {}
  /// The units at a scale that is no smaller, if they fit.
  std::optional<Int128> units_at(uint32_t scale) const;

  /// The value is units / 10^scale. When `wide_` holds the units, `units_` is their sign.
  Int128 units_ = 0;
  std::shared_ptr<const Wide> wide_;
  uint32_t scale_ = 0;
};

}  // namespace weft::rdf::xsd
