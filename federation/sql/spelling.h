#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "federation/sql/schema.h"

/// The canonical lexical forms of SQL values (R2RML, section 10).
namespace weft::federation::sql {

/// Empty for Any.
std::string_view natural_datatype(ValueType type);

void append_integer(std::string& out, int64_t value);
/// From digits with an optional sign and fraction.
void append_decimal(std::string& out, std::string_view digits);
void append_decimal(std::string& out, double value);
void append_hex(std::string& out, std::string_view bytes);
std::string hex(std::string_view bytes);
/// These take ISO 8601 as SQL writes it, and append any other text unchanged.
void append_time(std::string& out, std::string_view text);
void append_date_time(std::string& out, std::string_view text);
/// From the text that a server sends for a value of this type, or from the bytes of a binary one.
void append_value(std::string& out, std::string_view text, ValueType type);

/// The number with which a statistic begins, or 0. Unlike `stod`, it does not follow the locale.
double leading_number(std::string_view text);
/// Whether `text` begins like `pattern`, where '0' stands for any digit.
bool starts_like(std::string_view text, std::string_view pattern);
/// The bytes that `append_hex` spells this way, if any.
std::optional<std::string> parse_hex(std::string_view text);

}  // namespace weft::federation::sql
