#include "federation/sql/spelling.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "rdf/unicode.h"
#include "rdf/xsd/floating.h"

namespace weft::federation::sql {
namespace {

constexpr std::string_view kHexDigits = "0123456789ABCDEF";
constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kBeforeChrist = " BC";

/// XSD 1.1 has a year 0, which is 1 BC.
void append_date_before_christ(std::string& out, std::string_view date) {
  int year = 0;
  const char* rest = std::from_chars(date.data(), date.data() + date.size(), year).ptr;
  out.append(fmt::format("{}{:04}", year > 1 ? "-" : "", year - 1)).append(rest, date.data() + date.size());
}

void append_date(std::string& out, std::string_view text) {
  if (!text.ends_with(kBeforeChrist)) {
    out += text;
    return;
  }
  append_date_before_christ(out, text.substr(0, text.size() - kBeforeChrist.size()));
}

template <class Float>
void append_float(std::string& out, std::string_view text) {
  Float number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size()) return rdf::xsd::append_canonical(out, number);
  out += text;
}

}  // namespace

std::string_view natural_datatype(ValueType type) {
  switch (type) {
    case ValueType::Text:
    case ValueType::PaddedText:
    case ValueType::Uuid: return "http://www.w3.org/2001/XMLSchema#string";
    case ValueType::Integer: return "http://www.w3.org/2001/XMLSchema#integer";
    case ValueType::Decimal: return "http://www.w3.org/2001/XMLSchema#decimal";
    case ValueType::Real:
    case ValueType::Double: return "http://www.w3.org/2001/XMLSchema#double";
    case ValueType::Boolean: return "http://www.w3.org/2001/XMLSchema#boolean";
    case ValueType::Date: return "http://www.w3.org/2001/XMLSchema#date";
    case ValueType::Time: return "http://www.w3.org/2001/XMLSchema#time";
    case ValueType::DateTime:
    case ValueType::ZonedDateTime: return "http://www.w3.org/2001/XMLSchema#dateTime";
    case ValueType::Binary: return "http://www.w3.org/2001/XMLSchema#hexBinary";
    case ValueType::Any: break;
  }
  return {};
}

void append_integer(std::string& out, int64_t value) {
  std::array<char, 20> buffer{};
  out.append(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr - buffer.data());
}

void append_decimal(std::string& out, std::string_view digits) {
  if (digits.find('.') != std::string_view::npos) {
    digits = digits.substr(0, digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.')) digits.remove_suffix(1);
  }
  out += digits == "-0" ? "0" : digits;
}

void append_decimal(std::string& out, double value) {
  std::array<char, 400> buffer;  // The smallest double has 324 places.
  out.append(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::fixed).ptr);
}

void append_hex(std::string& out, std::string_view bytes) {
  for (const unsigned char byte : bytes) (out += kHexDigits[byte >> 4]) += kHexDigits[byte & 15];
}

std::string hex(std::string_view bytes) {
  std::string digits;
  append_hex(digits, bytes);
  return digits;
}

void append_time(std::string& out, std::string_view text) {
  if (!starts_like(text, "00:00")) {
    out += text;
    return;
  }
  const std::string_view clock = text.substr(0, text.find_first_not_of("0123456789:."));
  const std::string_view zone = text.substr(clock.size());
  append_decimal(out, clock);
  if (clock.size() == 5) out += ":00";
  if (zone == "+00" || zone == "+00:00" || zone == "-00:00") {
    out += 'Z';
  } else {
    out.append(zone).append(zone.size() == 3 && starts_like(zone.substr(1), "00") ? ":00" : "");
  }
}

void append_date_time(std::string& out, std::string_view text) {
  const size_t year = std::min(text.size(), text.find_first_not_of(kDigits));
  const size_t date = year + 6;
  if (year < 4 || !starts_like(text.substr(year), "-00-00") ||
      (text.size() > date && text[date] != ' ' && text[date] != 'T')) {
    out += text;
    return;
  }
  if (text.size() > date + kBeforeChrist.size() && text.ends_with(kBeforeChrist)) {
    append_date_before_christ(out, text.substr(0, date));
    text.remove_suffix(kBeforeChrist.size());
  } else {
    out += text.substr(0, date);
  }
  append_time(out += 'T', text.size() > date ? text.substr(date + 1) : "00:00:00");
}

void append_value(std::string& out, std::string_view text, ValueType type) {
  switch (type) {
    case ValueType::Decimal: return append_decimal(out, text);
    case ValueType::Real: return append_float<float>(out, text);
    case ValueType::Double: return append_float<double>(out, text);
    case ValueType::Date: return append_date(out, text);
    case ValueType::Time: return append_time(out, text);
    case ValueType::DateTime:
    case ValueType::ZonedDateTime: return append_date_time(out, text);
    case ValueType::Binary: return append_hex(out, text);
    case ValueType::Boolean:
      out += text == "t" || text == "1" ? "true" : text == "f" || text == "0" ? "false" : text;
      break;
    default: out += text;
  }
}

double leading_number(std::string_view text) {
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

bool starts_like(std::string_view text, std::string_view pattern) {
  return std::ranges::equal(text.substr(0, pattern.size()), pattern,
                            [](char c, char like) { return like == '0' ? c >= '0' && c <= '9' : c == like; });
}

std::optional<std::string> parse_hex(std::string_view text) {
  if (text.size() % 2 != 0 || text.find_first_not_of(kHexDigits) != std::string_view::npos) return std::nullopt;
  std::string bytes;
  for (size_t at = 0; at < text.size(); at += 2) {
    bytes += static_cast<char>(kHexDigits.find(text[at]) * 16 + kHexDigits.find(text[at + 1]));
  }
  return bytes;
}

}  // namespace weft::federation::sql
