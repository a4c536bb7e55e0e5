#include "federation/sql/drivers/odbc_handle.h"

#include <boost/locale/encoding_utf.hpp>

#include "federation/sql/spelling.h"
#include "rdf/unicode.h"
#include "rdf/xsd/decimal.h"

namespace weft::federation::sql {
namespace {

using Cause = DatabaseError::Cause;

/// In pieces, since a driver need not know its size beforehand. Null for NULL; else it lasts until the thread's next
/// call.
template <class Text>
const Text* read_whole(const OdbcHandle& statement, SQLUSMALLINT number, SQLSMALLINT as) {
  thread_local Text whole;
  whole.clear();
  std::array<typename Text::value_type, 1024> piece;
  const size_t room = piece.size() - (as == SQL_C_BINARY ? 0 : 1);
  for (SQLLEN bytes = 0;;) {
    const SQLRETURN result =
        statement.check(SQLGetData(statement.get(), number, as, piece.data(), sizeof piece, &bytes));
    if (result == SQL_NO_DATA) return &whole;
    if (bytes == SQL_NULL_DATA) return nullptr;
    const size_t left = bytes == SQL_NO_TOTAL ? SIZE_MAX : bytes / sizeof piece[0];
    whole.append(piece.data(), std::min(left, room));
    if (left <= room) return &whole;
  }
}

ValueType type_of(SQLLEN type) {
  switch (type) {
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT: return ValueType::Integer;
    case SQL_DECIMAL:
    case SQL_NUMERIC: return ValueType::Decimal;
    case SQL_REAL: return ValueType::Real;
    case SQL_FLOAT:
    case SQL_DOUBLE: return ValueType::Double;
    case SQL_BIT: return ValueType::Boolean;
    case SQL_TYPE_DATE: return ValueType::Date;
    case SQL_TYPE_TIME: return ValueType::Time;
    case SQL_TYPE_TIMESTAMP: return ValueType::DateTime;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: return ValueType::Binary;
    default: return ValueType::Text;
  }
}

}  // namespace

WideText::WideText(std::string_view text)
    : units_(boost::locale::conv::utf_to_utf<char16_t>(text.data(), text.data() + text.size())) {}

std::string to_utf8(std::u16string_view text) {
  try {
    return boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size(), boost::locale::conv::stop);
  } catch (const boost::locale::conv::conversion_error&) {
    throw DatabaseError(Cause::Other,
                        "sent text that is not UTF-16; mend the row, or use the driver's Unicode version");
  }
}

OdbcHandle::OdbcHandle(SQLSMALLINT type, const OdbcHandle* parent) : type_(type) {
  if (SQL_SUCCEEDED(SQLAllocHandle(type, parent != nullptr ? parent->get() : nullptr, &handle_))) return;
  throw broken_off(parent != nullptr ? parent->complaint().second : "ODBC does not start");
}

std::pair<std::string, std::string> OdbcHandle::complaint() const {
  std::array<SQLCHAR, 6> state{};
  std::array<SQLCHAR, 1024> message{};
  SQLINTEGER code = 0;
  SQLSMALLINT size = 0;
  SQLGetDiagRec(type_, handle_, 1, state.data(), &code, message.data(), message.size(), &size);
  return {reinterpret_cast<const char*>(state.data()), first_line(reinterpret_cast<const char*>(message.data()))};
}

SQLRETURN OdbcHandle::check(SQLRETURN result) const {
  if (SQL_SUCCEEDED(result) || result == SQL_NO_DATA) return result;
  const auto [state, message] = complaint();
  if (state.starts_with("08") || state.starts_with("57P")) throw broken_off(message);
  throw DatabaseError(state.starts_with("42") ? Cause::Statement : Cause::Other, "reports: " + message);
}

std::string odbc_column_attribute(const OdbcHandle& statement, SQLUSMALLINT number, SQLUSMALLINT attribute) {
  std::array<char16_t, 1024> text{};
  SQLSMALLINT bytes = 0;
  statement.check(SQLColAttributeW(statement.get(), number, attribute, text.data(), sizeof text - 2, &bytes, nullptr));
  return to_utf8(text.data());
}

Column odbc_column(const OdbcHandle& statement, SQLUSMALLINT number, char quote_mark) {
  const auto attribute = [&](SQLUSMALLINT which) {
    SQLLEN value = 0;
    statement.check(SQLColAttributeW(statement.get(), number, which, nullptr, 0, nullptr, &value));
    return value;
  };
  const SQLLEN type = attribute(SQL_DESC_CONCISE_TYPE);
  Column column{.name = odbc_column_attribute(statement, number, SQL_DESC_NAME), .type = type_of(type)};
  column.sql = quote(column.name, quote_mark);
  column.narrow_encoding = column.type == ValueType::Text;
  const bool is_wide = type == SQL_BIGINT && attribute(SQL_DESC_UNSIGNED) == SQL_TRUE;
  if (column.type == ValueType::Integer || column.type == ValueType::Decimal) {
    column.parameter_type = column.type == ValueType::Decimal || is_wide ? "numeric" : "bigint";
    return column;
  }
  // Drivers report types that they do not know as text, and those may have no = at all.
  const std::string name = lower_case(odbc_column_attribute(statement, number, SQL_DESC_TYPE_NAME));
  if (name == "timestamptz" || name == "timestamp with time zone") {  // ODBC's timestamps have no zone.
    column.type = ValueType::ZonedDateTime;
    column.read_as = "CAST({} AS VARCHAR(64))";
  }
  if (name == "money") column.type = ValueType::Text;  // It comes as "$1,234.50".
  const bool is_varying = type == SQL_VARCHAR || type == SQL_WVARCHAR;
  column.searchable = is_varying && (name.find("char") != std::string::npos || name == "text");
  column.equality = column.searchable ? Equality::Loose : Equality::Unrelated;
  return column;
}

bool append_odbc_value(std::string& out, const OdbcHandle& statement, SQLUSMALLINT number, ValueType type) {
  if (type == ValueType::Text) {
    const auto* wide = read_whole<std::u16string>(statement, number, SQL_C_WCHAR);
    if (wide != nullptr) out += to_utf8(*wide);
    return wide != nullptr;
  }
  // Numbers and times are ASCII.
  const auto* text = read_whole<std::string>(statement, number, type == ValueType::Binary ? SQL_C_BINARY : SQL_C_CHAR);
  if (text == nullptr) return false;
  if (type != ValueType::Binary && !rdf::is_utf8(*text)) {
    throw bad_value(odbc_column_attribute(statement, number, SQL_DESC_NAME), "text that is not UTF-8");
  }
  // Some drivers write ".5" or "007".
  const bool is_odd_number =
      (type == ValueType::Decimal || type == ValueType::Integer) && text->find_first_of("123456789") != 0;
  const std::optional<rdf::xsd::Decimal> parsed = is_odd_number ? rdf::xsd::Decimal::parse(*text) : std::nullopt;
  parsed ? parsed->append_to(out) : append_value(out, *text, type);
  return true;
}

}  // namespace weft::federation::sql
