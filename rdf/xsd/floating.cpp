#include "rdf/xsd/floating.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace weft::rdf::xsd {
namespace {

/// For a number that is out of range: whether it is too large, rather than too small.
bool overflows(std::string_view text) {
  const std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
  const auto point = static_cast<double>(std::min(mantissa.find('.'), mantissa.size()));
  const auto first_digit = static_cast<double>(mantissa.find_first_not_of("0."));
  const double exponent = mantissa.size() < text.size() ? *parse_double(text.substr(mantissa.size() + 1)) : 0;
  return point - first_digit + exponent > 0;
}

template <class Real>
std::optional<Real> parse(std::string_view text) {
  constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
  if (text == "NaN") return std::numeric_limits<Real>::quiet_NaN();
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  Real value = kInfinity;
  if (text != "INF") {
    if (text.empty() || (text[0] != '.' && (text[0] < '0' || text[0] > '9'))) return std::nullopt;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (end != text.data() + text.size()) return std::nullopt;
    if (error == std::errc::result_out_of_range) value = overflows(text) ? kInfinity : 0;
  }
  return negative ? -value : value;
}

template <class Real>
void canonical(std::string& out, Real value) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : value < 0 ? "-INF" : "INF";
    return;
  }
  std::array<char, 32> buffer;
  const std::string_view text(buffer.begin(),
                              std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific).ptr);
  const std::string_view mantissa = text.substr(0, text.find('e'));
  std::string_view exponent = text.substr(mantissa.size() + 2);  // It has a sign, and at least two digits.
  if (exponent.starts_with('0')) exponent.remove_prefix(1);
  out.append(mantissa).append(mantissa.find('.') == std::string_view::npos ? ".0E" : "E");
  out.append(text[mantissa.size() + 1] == '-' ? "-" : "").append(exponent);
}

template <class Real>
void readable(std::string& out, Real value, double plain_below) {
  const Real magnitude = std::abs(value);
  const bool plain = value == 0 || (magnitude >= static_cast<Real>(1e-6) && magnitude < plain_below);
  if (!plain) return canonical(out, value);
  std::array<char, 320> buffer;  // The largest double has 309 digits.
  out.append(buffer.begin(), std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::fixed).ptr);
}

}  // namespace

std::optional<double> parse_double(std::string_view text) { return parse<double>(text); }
std::optional<float> parse_float(std::string_view text) { return parse<float>(text); }
void append_canonical(std::string& out, double value) { canonical(out, value); }
void append_canonical(std::string& out, float value) { canonical(out, value); }
void append_readable(std::string& out, double value, double plain_below) { readable(out, value, plain_below); }
void append_readable(std::string& out, float value, double plain_below) { readable(out, value, plain_below); }

}  // namespace weft::rdf::xsd
