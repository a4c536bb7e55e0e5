#include "federation/sql/select.h"

#include <fmt/core.h>

#include <array>

#include "federation/sql/spelling.h"
#include "sparql/algebra.h"

namespace weft::federation::sql {
namespace {

/// The texts that `spell` gives for the numbers below `count`.
template <class Spell>
std::string listed(size_t count, std::string_view separator, const Spell& spell) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text.append(i == 0 ? "" : separator).append(spell(i));
  return text;
}

std::string literal(const RawValue& value) {
  return std::visit(sparql::Overloaded{[](const std::string& text) { return quote(text, '\''); },
                                       [](const Blob& blob) {
                                         std::string hex;
                                         append_hex(hex, blob.bytes);
                                         return "X'" + hex + "'";
                                       },
                                       [](auto number) { return fmt::format("{}", number); }},
                    value);
}

/// A table's initial, numbered from its second use. No keyword is that short.
std::vector<std::string> aliases_for(const std::vector<const Table*>& tables) {
  std::array<size_t, 26> uses{};
  std::vector<std::string> aliases;
  for (const Table* table : tables) {
    const char lowered = static_cast<char>(table->name.empty() ? 'v' : table->name[0] | 32);
    const char initial = lowered >= 'a' && lowered <= 'z' ? lowered : 't';
    const size_t use = ++uses[initial - 'a'];
    aliases.push_back(initial + (use == 1 ? "" : std::to_string(use)));
  }
  return aliases;
}

/// The alias under whose JOIN the condition is written, or 0 for WHERE.
size_t place_of(const Condition& condition) {
  const auto* equal = std::get_if<ColumnsEqual>(&condition);
  return equal != nullptr && equal->left.alias != equal->right.alias ? std::max(equal->left.alias, equal->right.alias)
                                                                     : 0;
}

class Printer {
 public:
  /// Without `parameters`, values are written in place.
  Printer(const Select& select, const Dialect& dialect, std::vector<Statement::Parameter>* parameters)
      : select_(select), dialect_(dialect), parameters_(parameters), aliases_(aliases_for(select.tables)) {}

  std::string print() {
    std::string text = select_.distinct ? "SELECT DISTINCT " : "SELECT ";
    text += select_.columns.empty() ? "1" : list(select_.columns);
    for (size_t alias = 0; alias < select_.tables.size(); ++alias) {
      text += fmt::format("\n{} {} {}", alias == 0 ? "FROM" : "JOIN", select_.tables[alias]->sql, aliases_[alias]);
      if (alias == 0) continue;
      const std::string on = conditions_at(alias);
      text += " ON " + (on.empty() ? "1 = 1" : on);  // CROSS JOIN would fix SQLite's join order.
    }
    if (const std::string where = conditions_at(0); !where.empty()) text += "\nWHERE " + where;
    if (select_.limit) text += fmt::format("\nLIMIT {}", std::min<uint64_t>(*select_.limit, INT64_MAX));
    return text;
  }

 private:
  std::string stored(ColumnRef column) const { return aliases_[column.alias] + "." + column->sql; }
  std::string read(ColumnRef column) const {
    return column->cast_to_text ? fmt::format("CAST({} AS text)", stored(column)) : stored(column);
  }
  std::string list(const std::vector<ColumnRef>& columns) const {
    return listed(columns.size(), ", ", [&](size_t i) { return read(columns[i]); });
  }

  std::string bind(Statement::Parameter parameter, ColumnRef like) {
    const bool array = parameter.index() != 0;
    parameters_->push_back(std::move(parameter));
    const std::string mark = dialect_.numbers_parameters ? fmt::format("${}", parameters_->size()) : "?";
    return like->parameter_type.empty() ? mark : fmt::format("{}::{}{}", mark, like->parameter_type, array ? "[]" : "");
  }
  std::string value(const RawValue& value, ColumnRef like) { return parameters_ ? bind(value, like) : literal(value); }

  std::string conditions_at(size_t place) {
    std::string text;
    for (const Condition& condition : select_.conditions) {
      if (place_of(condition) != place) continue;
      text.append(text.empty() ? "" : " AND ")
          .append(std::visit([this](const auto& test) { return print(test); }, condition));
    }
    return text;
  }

  std::string print(const IsNotNull& test) const { return stored(test.column) + " IS NOT NULL"; }

  std::string print(const ColumnsEqual& test) const {
    if (test.as == ColumnsEqual::As::Stored) return stored(test.left) + " = " + stored(test.right);
    const bool conflict =
        test.left->has_own_collation && test.right->has_own_collation && test.left.column != test.right.column;
    return fmt::format("{} = {}{}", read(test.left), read(test.right),
                       conflict ? fmt::format(" COLLATE {}", dialect_.exact_collation) : "");
  }

  std::string print(const Comparison& test) {
    return fmt::format("{} {} {}", read(test.column), test.sign, value(test.value, test.column));
  }

  std::string print(const ContainsText& test) {
    return fmt::format("{}({}, {}) {}", dialect_.position_function, read(test.column), value(test.part, test.column),
                       test.at_start ? "= 1" : "> 0");
  }

  std::string print(const OneOf& test) {
    const size_t width = test.columns.size();
    const size_t rows = test.values.size() / width;
    if (rows == 1) {
      return listed(width, " AND ", [&](size_t i) { return print(Comparison{test.columns[i], "=", test.values[i]}); });
    }
    const std::string left = width == 1 ? read(test.columns[0]) : "(" + list(test.columns) + ")";
    if (rows == 0) return left + " IN (:keys)";
    if (dialect_.has_arrays && parameters_ != nullptr) {
      const std::string arrays =
          listed(width, ", ", [&](size_t i) { return bind(array_of(test, i), test.columns[i]); });
      return width == 1 ? fmt::format("{} = ANY({})", left, arrays)
                        : fmt::format("{} IN (SELECT * FROM unnest({}))", left, arrays);
    }
    const auto row = [&](size_t r) {
      return listed(width, ", ", [&](size_t i) { return value(test.values[r * width + i], test.columns[i]); });
    };
    if (width == 1) return fmt::format("{} IN ({})", left, listed(rows, ", ", row));
    // SQLite uses no index for a bare VALUES.
    return fmt::format("{} IN (SELECT * FROM (VALUES ({})) k)", left, listed(rows, "), (", row));
  }

  static std::vector<RawValue> array_of(const OneOf& test, size_t column) {
    std::vector<RawValue> array;
    for (size_t i = column; i < test.values.size(); i += test.columns.size()) array.push_back(test.values[i]);
    return array;
  }

  const Select& select_;
  const Dialect& dialect_;
  std::vector<Statement::Parameter>* parameters_;
  std::vector<std::string> aliases_;
};

}  // namespace

Statement make_statement(const Select& select, const Dialect& dialect) {
  Statement statement;
  statement.text = Printer(select, dialect, &statement.parameters).print();
  for (const ColumnRef column : select.columns) statement.columns.push_back(column.column);
  return statement;
}

std::string display(const Select& select, const Dialect& dialect) { return Printer(select, dialect, nullptr).print(); }

std::string quote(std::string_view text, char mark) {
  std::string enclosed(1, mark);
  for (const char c : text) enclosed.append(c == mark ? 2 : 1, c);
  return enclosed + mark;
}

}  // namespace weft::federation::sql
