#include "federation/sql/drivers/sqlite_value.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>

#include "federation/sql/raw_value.h"
#include "federation/sql/spelling.h"
#include "rdf/unicode.h"
#include "rdf/xsd/floating.h"

namespace weft::federation::sql {
namespace {

void append_text(std::string& out, std::string_view text, const Column& column) {
  if (!rdf::is_utf8(text)) throw bad_value(column.sql, "text that is not UTF-8");
  if (column.type == ValueType::DateTime) return append_date_time(out, text);
  if (column.type == ValueType::Time) return append_time(out, text);
  if (column.type == ValueType::Boolean && std::ranges::count(kTrueTexts, text) != 0) text = "true";
  if (column.type == ValueType::Boolean && std::ranges::count(kFalseTexts, text) != 0) text = "false";
  out += text;
}

/// Spells a value as its column's type says, if it is of that type, and else as it is stored. Returns the stored type.
ValueType append_stored(std::string& out, sqlite3_value* value, const Column& column) {
  const int storage = sqlite3_value_type(value);
  if (column.type != ValueType::Any && (storage == SQLITE_BLOB) != (column.type == ValueType::Binary)) {
    throw bad_value(column.sql, storage == SQLITE_BLOB ? "a BLOB" : "a value that is no BLOB");
  }
  if (storage == SQLITE_INTEGER) {
    const int64_t number = sqlite3_value_int64(value);
    if (column.type == ValueType::Boolean && (number == 0 || number == 1)) {
      out += number == 1 ? "true" : "false";
    } else {
      append_integer(out, number);
    }
    return ValueType::Integer;
  }
  if (storage == SQLITE_FLOAT) {
    if (column.type == ValueType::Double || column.type == ValueType::Any) {
      rdf::xsd::append_canonical(out, sqlite3_value_double(value));
    } else {
      append_decimal(out, sqlite3_value_double(value));
    }
    return ValueType::Double;
  }
  const void* data = storage == SQLITE_BLOB ? sqlite3_value_blob(value) : sqlite3_value_text(value);
  const std::string_view bytes(static_cast<const char*>(data), sqlite3_value_bytes(value));
  if (storage == SQLITE_BLOB) {
    append_hex(out, bytes);
    return ValueType::Binary;
  }
  append_text(out, bytes, column);
  return ValueType::Text;
}

}  // namespace

void add_sqlite_value(RowBlock& block, sqlite3_value* value, const Column& column) {
  const bool is_null = sqlite3_value_type(value) == SQLITE_NULL;
  block.end_cell(is_null ? std::nullopt : std::optional(append_stored(block.text, value, column)));
}

}  // namespace weft::federation::sql
