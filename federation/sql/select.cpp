#include "federation/sql/select.h"

namespace weft::federation::sql {
namespace {

/// The alias under whose JOIN the condition is written, or 0 for WHERE.
size_t joined_at(const Condition& condition) {
  const auto* equal = std::get_if<ColumnsEqual>(&condition);
  return equal != nullptr && equal->left.alias != equal->right.alias ? std::max(equal->left.alias, equal->right.alias)
                                                                     : 0;
}

class Printer {
 public:
  Printer(const Select& select, const Dialect& dialect) : select_(select), dialect_(dialect) {
    AliasNames names;
    for (const Table* table : select.tables) aliases_.push_back(names.next(table->name));
  }

  Sql print() const {
    Sql sql = select_.distinct ? "SELECT DISTINCT " : "SELECT ";
    std::vector<Sql> selected = read(select_.columns);
    for (const std::vector<ColumnRef>& columns : select_.counted) selected.push_back(count(columns));
    sql += selected.empty() ? "1" : listed(selected);
    for (size_t alias = 0; alias < select_.tables.size(); ++alias) {
      sql += compose(alias == 0 ? "\nFROM {} {}" : "\nJOIN {} {}", {select_.tables[alias]->sql, aliases_[alias]});
      if (alias > 0) sql += compose(" ON {}", {conditions_at(alias)});  // CROSS JOIN would fix SQLite's join order.
    }
    if (const Sql where = conditions_at(0); !where.is_true()) sql += compose("\nWHERE {}", {where});
    if (!select_.limit || dialect_.limit.empty()) return sql;
    return compose(dialect_.limit, {sql, std::to_string(std::min<uint64_t>(*select_.limit, INT64_MAX))});
  }

 private:
  Sql stored(ColumnRef column) const { return aliases_[column.alias] + "." + column->sql; }
  Sql read(ColumnRef column) const { return as_read(stored(column), *column.column); }
  std::vector<Sql> read(const std::vector<ColumnRef>& columns) const {
    std::vector<Sql> all(columns.size());
    std::ranges::transform(columns, all.begin(), [&](ColumnRef column) { return read(column); });
    return all;
  }
  Sql count(const std::vector<ColumnRef>& columns) const {
    if (columns.size() == 1) return compose("count({})", {as_tested(stored(columns[0]), *columns[0].column)});
    std::vector<Sql> tests(columns.size());
    std::ranges::transform(columns, tests.begin(), [&](ColumnRef column) { return print(IsNotNull{column}); });
    return count_where(all_of(tests));
  }
  static Sql value(const RawValue& value, ColumnRef like) { return Sql(Parameter{value, like->parameter_type}); }

  Sql conditions_at(size_t place) const {
    std::vector<Sql> conditions;
    for (const Condition& condition : select_.conditions) {
      if (joined_at(condition) != place) continue;
      conditions.push_back(std::visit([&](const auto& test) { return print(test); }, condition));
    }
    return all_of(conditions);
  }

  static Sql print(const Sql& condition) { return condition; }
  Sql print(const IsNotNull& test) const {
    return compose("{} IS NOT NULL", {as_tested(stored(test.column), *test.column.column)});
  }

  Sql print(const ColumnsEqual& test) const {
    if (test.as == ColumnsEqual::As::Stored) return compose("{} = {}", {stored(test.left), stored(test.right)});
    const std::string_view side =
        collations_conflict(*test.left.column, *test.right.column) ? dialect_.exact_text : "{}";
    return compose("{} = {}", {compose(side, {read(test.left)}), compose(side, {read(test.right)})});
  }

  Sql print(const Comparison& test) const {
    return compose("{} {} {}", {read(test.column), std::string(test.sign), value(test.value, test.column)});
  }

  Sql print(const ContainsText& test) const {
    const Sql text = compose(test.column->type == ValueType::Text ? "{}" : dialect_.as_text, {read(test.column)});
    Sql found = compose(test.at_start ? "{} = 1" : "{} > 0",
                        {compose(dialect_.position, {text, Sql(Parameter{test.part, "text"})})});
    if (test.column->type == ValueType::Text || test.column->strict) return found;
    // What is not an integer may be spelled otherwise than it is cast.
    return compose("({0} <> CAST({0} AS integer) OR {1})", {read(test.column), found});
  }

  Sql print(const OneOf& test) const {
    std::vector<std::string_view> types(test.columns.size());
    std::ranges::transform(test.columns, types.begin(), [](ColumnRef column) { return column->parameter_type; });
    return one_of(read(test.columns), types, test.values, dialect_);
  }

  const Select& select_;
  const Dialect& dialect_;
  std::vector<std::string> aliases_;
};

}  // namespace

Sql to_sql(const Select& select, const Dialect& dialect) { return Printer(select, dialect).print(); }

Statement make_statement(const Select& select, const Dialect& dialect) {
  Statement statement = to_sql(select, dialect).statement(dialect);
  for (const ColumnRef column : select.columns) statement.columns.push_back(column.column);
  if (dialect.limit.empty()) statement.limit = select.limit;
  return statement;
}

}  // namespace weft::federation::sql
