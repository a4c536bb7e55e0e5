#pragma once

#include <string>
#include <vector>

#include "federation/sql/database_error.h"
#include "federation/sql/row_block.h"

namespace weft::federation::sql {

/// One reply of Trino's client protocol.
struct TrinoPage {
  struct Field {
    std::string name, type;
  };

  std::string next;  // Empty after the last.
  std::vector<Field> columns;
  /// Each value as the reply spells it, with the type Text.
  RowBlock rows;
  /// Empty unless the statement has failed.
  std::string error_message, error_name, error_type;
};

/// Throws DatabaseError for anything else.
TrinoPage read_trino_page(std::string_view json);

}  // namespace weft::federation::sql
