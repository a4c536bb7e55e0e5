#pragma once

#include <sql.h>
#include <sqlext.h>

#include "federation/sql/database_error.h"
#include "federation/sql/sql_text.h"

namespace weft::federation::sql {

/// Text goes to and from a driver in UTF-16, the one encoding that does not depend on a locale.
class WideText {
 public:
  explicit WideText(std::string_view text);

  /// Null if it is empty, which ODBC's catalog functions take for "any".
  SQLWCHAR* or_null() { return units_.empty() ? nullptr : data(); }
  SQLWCHAR* data() { return reinterpret_cast<SQLWCHAR*>(units_.data()); }
  size_t size() const { return units_.size(); }

 private:
  std::u16string units_;
};

std::string to_utf8(std::u16string_view text);

/// An environment, a connection or a statement.
class OdbcHandle {
 public:
  OdbcHandle(SQLSMALLINT type, const OdbcHandle* parent);
  OdbcHandle(const OdbcHandle&) = delete;
  ~OdbcHandle() { SQLFreeHandle(type_, handle_); }

  SQLHANDLE get() const { return handle_; }
  /// Throws the DatabaseError that the driver reports, unless the call succeeded or only found no data.
  SQLRETURN check(SQLRETURN result) const;
  /// The state and the first line of the driver's last complaint.
  std::pair<std::string, std::string> complaint() const;

 private:
  SQLSMALLINT type_;
  SQLHANDLE handle_ = nullptr;
};

/// How ODBC passes a number as an attribute.
inline SQLPOINTER as_attribute(uintptr_t number) { return std::bit_cast<SQLPOINTER>(number); }

/// Of a statement's result, counted from 1. All that is not an integer, a decimal or a text is never compared.
Column odbc_column(const OdbcHandle& statement, SQLUSMALLINT number, char quote_mark);
std::string odbc_column_attribute(const OdbcHandle& statement, SQLUSMALLINT number, SQLUSMALLINT attribute);
/// Appends the spelling of a value of the current row. False for NULL.
bool append_odbc_value(std::string& out, const OdbcHandle& statement, SQLUSMALLINT number, ValueType type);

}  // namespace weft::federation::sql
