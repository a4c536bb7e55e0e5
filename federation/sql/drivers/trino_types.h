#pragma once

#include <string>

#include "federation/sql/sql_text.h"

/// Trino's types, on their way in and out.
namespace weft::federation::sql {

/// `type` is as Trino writes it, such as "decimal(12,2)".
Column trino_column(const std::string& name, std::string_view type);

std::string trino_literal(const Parameter& parameter);

/// Appends the spelling of a value of a reply.
void append_trino_value(std::string& out, std::string_view text, ValueType type);

}  // namespace weft::federation::sql
