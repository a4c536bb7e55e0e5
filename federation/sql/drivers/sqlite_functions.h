#pragma once

#include <exception>

struct sqlite3;
struct sqlite3_stmt;

/// Lets SQLite call weft's own evaluator.
namespace weft::federation::sql {

struct RowFunction;

/// Adds the functions that row_function.h writes, and the collations of packed terms. What one of them throws goes into
/// `failure`, and fails the statement.
void add_sparql_functions(sqlite3* database, std::exception_ptr& failure);

/// Returns SQLite's result code. The function must last until the statement is finalized.
int bind_row_function(sqlite3_stmt* statement, int index, const RowFunction& function);

}  // namespace weft::federation::sql
