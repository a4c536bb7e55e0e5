#include "federation/sql/sql_text.h"

#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "federation/sql/spelling.h"
#include "rdf/unicode.h"
#include "sparql/algebra.h"

namespace weft::federation::sql {
namespace {

constexpr size_t kMaxBytes = 200'000;
/// Keys add more: see Dialect::max_key_values.
constexpr size_t kMaxParameters = 8'000;

std::string literal(const RawValue& value) {
  return std::visit(sparql::Overloaded{[](const std::string& text) { return quote(text, '\''); },
                                       [](const Blob& blob) { return "X'" + hex(blob.bytes) + "'"; },
                                       [](auto number) { return fmt::format("{}", number); }},
                    value);
}

std::string literal(const std::vector<RawValue>& array) {
  std::string text;
  for (const RawValue& value : array) text += (text.empty() ? "" : ", ") + literal(value);
  return "ARRAY[" + text + "]";
}

/// Of brackets and CASE. It may count some inside names too.
size_t nesting(std::string_view text) {
  size_t depth = 0;
  size_t deepest = 0;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (text[0] == '(' || text.starts_with("CASE ")) deepest = std::max(deepest, ++depth);
    if (depth > 0 && (text[0] == ')' || text.starts_with(" END"))) --depth;
  }
  return deepest;
}

/// `neutral` changes nothing, and `decisive` is the outcome whatever the others are.
Sql connected(const std::vector<Sql>& conditions, const char* connective, const Sql& neutral, const Sql& decisive) {
  std::vector<Sql> kept;
  for (const Sql& condition : conditions) {
    if (condition == decisive) return decisive;
    if (condition != neutral && std::ranges::find(kept, condition) == kept.end()) kept.push_back(condition);
  }
  if (kept.size() <= 1) return kept.empty() ? neutral : kept[0];
  Sql all = listed(kept, connective);
  if (neutral.is_false()) return compose("({})", {all});
  for (const Sql& condition : kept) {
    all.has_equality |= condition.has_equality;
    all.searched |= condition.searched;
  }
  return all;
}

}  // namespace

Sql::Sql(Parameter parameter) : text_(1, '\0'), parameters_{std::make_shared<Parameter>(std::move(parameter))} {}

Sql Sql::verbatim(const std::string& text) {
  Sql sql = text;
  sql.has_foreign_lines_ = text.find('\n') != std::string::npos;
  return sql;
}

Sql& Sql::operator+=(const Sql& more) {
  text_ += more.text_;
  parameters_.insert(parameters_.end(), more.parameters_.begin(), more.parameters_.end());
  tables |= more.tables;
  has_foreign_lines_ |= more.has_foreign_lines_;
  return *this;
}

bool operator==(const Sql& a, const Sql& b) {
  return a.text_ == b.text_ &&
         std::ranges::equal(a.parameters_, b.parameters_, [](const auto& x, const auto& y) { return *x == *y; });
}

bool Sql::is_within_limits(const Dialect& dialect) const {
  // SQLite also limits the height of an expression, to which each link of a chain adds one.
  constexpr size_t kMaxLinks = 800;
  size_t links = 0;
  for (const std::string_view link : {" AND ", " OR "}) {
    for (size_t at = text_.find(link); at != std::string::npos; at = text_.find(link, at + 1)) ++links;
  }
  return is_small() && links <= kMaxLinks && nesting(text_) <= dialect.max_nesting;
}

bool Sql::is_small() const { return text_.size() <= kMaxBytes && parameters_.size() <= kMaxParameters; }

Sql Sql::indented() const {
  Sql sql = *this;
  if (!has_foreign_lines_) boost::replace_all(sql.text_, "\n", "\n  ");
  return sql;
}

bool Sql::has_only_ascii_values() const { return std::ranges::all_of(display(), rdf::is_ascii); }

template <class Spell>
std::string Sql::filled(const Spell& spell) const {
  std::string text;
  size_t copied = 0;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    const size_t hole = text_.find('\0', copied);
    text.append(text_, copied, hole - copied).append(spell(*parameters_[i], i + 1));
    copied = hole + 1;
  }
  return text.append(text_, copied);
}

Statement Sql::statement(const Dialect& dialect) const {
  Statement statement;
  statement.text = filled([&](const Parameter& parameter, size_t number) -> std::string {
    statement.parameters.push_back(parameter);
    if (!dialect.numbers_parameters) return {dialect.placeholder};
    return fmt::format("${}::{}{}", number, parameter.type, parameter.value.index() == 0 ? "" : "[]");
  });
  return statement;
}

std::string Sql::display() const {
  return filled([](const Parameter& parameter, size_t) {
    return std::visit([](const auto& value) { return literal(value); }, parameter.value);
  });
}

Sql compose(std::string_view pattern, std::initializer_list<Sql> arguments) {
  Sql sql;
  size_t next = 0;
  for (size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    const bool numbered = pattern[open + 1] != '}';
    (sql += std::string(pattern.substr(0, open))) += std::data(arguments)[numbered ? pattern[open + 1] - '0' : next++];
    pattern.remove_prefix(open + (numbered ? 3 : 2));
  }
  sql += std::string(pattern);
  return sql;
}

Sql listed(const std::vector<Sql>& items, const char* separator) {
  Sql sql;
  for (const Sql& item : items) (sql += &item == items.data() ? "" : separator) += item;
  return sql;
}

Sql all_of(const std::vector<Sql>& conditions) { return connected(conditions, " AND ", Sql::kTrue, Sql::kFalse); }
Sql any_of(const std::vector<Sql>& conditions) { return connected(conditions, " OR ", Sql::kFalse, Sql::kTrue); }

Sql as_read(const Sql& stored, const Column& column) {
  return column.read_as.empty() ? stored : compose(column.read_as, {stored});
}

// SQLite fails on a bare column that is indexed in a collation which it lacks.
Sql as_tested(const Sql& stored, const Column& column) {
  return column.collation == kExactCollation ? as_read(stored, column) : stored;
}

Sql equality(const Sql& a, const Column& type_of_a, const Sql& b, const Column& type_of_b) {
  Sql sql = compose("{} = {}", {a, b});
  sql.has_equality = true;
  sql.searched = (type_of_a.indexed ? a.tables : TableSet()) | (type_of_b.indexed ? b.tables : TableSet());
  return sql;
}

Sql coalesce(const std::vector<Sql>& values) {
  return values.size() == 1 ? values[0] : compose("COALESCE({})", {listed(values)});
}

Sql when(const Sql& condition, const Sql& value) {
  if (condition.is_true() || condition == compose("{} IS NOT NULL", {value})) return value;
  return compose("CASE WHEN {} THEN {} END", {condition, value});
}

Sql count_where(const Sql& condition) {
  return condition.is_true() ? "count(*)" : compose("count({})", {when(condition, "1")});
}

Sql one_of(const std::vector<Sql>& columns, const std::vector<std::string_view>& types,
           const std::vector<RawValue>& values, const Dialect& dialect) {
  const size_t width = columns.size();
  const Sql left = width == 1 ? columns[0] : compose("({})", {listed(columns)});
  if (values.empty()) return compose("{} IN (:keys)", {left});
  const auto values_of = [&](size_t column) {
    std::vector<RawValue> own;
    for (size_t i = column; i < values.size(); i += width) own.push_back(values[i]);
    return own;
  };
  std::vector<Sql> items;
  if (dialect.has_arrays && values.size() > width) {
    for (size_t column = 0; column < width; ++column) items.emplace_back(Parameter{values_of(column), types[column]});
    // PostgreSQL compares each row with each element of ANY, unless both have the very same type.
    constexpr size_t kShortList = 32;
    const bool is_short = width == 1 && values.size() <= kShortList;
    return compose(is_short ? "{} = ANY({})" : "{} IN (SELECT * FROM unnest({}))", {left, listed(items)});
  }
  if (width == 1 && values.size() > 1) {
    for (const RawValue& value : values) items.emplace_back(Parameter{value, types[0]});
    return compose("{} IN ({})", {left, listed(items)});
  }
  const bool spelled_out = values.size() == width || dialect.row_list.empty();
  for (size_t first = 0; first < values.size(); first += width) {
    std::vector<Sql> row;
    for (size_t column = 0; column < width; ++column) {
      const Sql value(Parameter{values[first + column], types[column]});
      row.push_back(spelled_out ? compose("{} = {}", {columns[column], value}) : value);
    }
    items.push_back(listed(row, spelled_out ? " AND " : ", "));
  }
  if (spelled_out) return items.size() == 1 ? items[0] : compose("({})", {listed(items, " OR ")});
  // SQLite 3.40 can lose rows when it searches an index by a list of rows. So that list only tests, and the values of
  // each column are there to search by.
  std::vector<Sql> tests;
  tests.reserve(width + 1);
  for (size_t column = 0; column < width; ++column) {
    tests.push_back(one_of({columns[column]}, {types[column]}, values_of(column), dialect));
  }
  tests.push_back(compose("COALESCE({}, FALSE)", {compose(dialect.row_list, {left, listed(items, "), (")})}));
  return compose("({})", {listed(tests, " AND ")});
}

std::string AliasNames::next(std::string_view table_name) {
  const char lowered = static_cast<char>(table_name.empty() ? 'v' : table_name[0] | 32);
  const char initial = lowered >= 'a' && lowered <= 'z' ? lowered : 't';
  const size_t use = ++uses_[initial - 'a'];
  return initial + (use == 1 ? "" : std::to_string(use));
}

std::string quote(std::string_view text, char mark) {
  std::string enclosed(1, mark);
  for (const char c : text) enclosed.append(c == mark ? 2 : 1, c);
  return enclosed + mark;
}

std::string with_values(const Statement& statement, std::string (*literal)(const Parameter&)) {
  std::string text;
  auto parameter = statement.parameters.begin();
  for (const char c : statement.text) c == '\0' ? text += literal(*parameter++) : text += c;
  return text;
}

std::string as_subquery(const std::string& query) {
  // The query may end in a comment.
  return "(" + query + (query.find("--") == std::string::npos && query.find('#') == std::string::npos ? ")" : "\n)");
}

std::string lower_case(const std::string& name) { return boost::to_lower_copy(name, std::locale::classic()); }

}  // namespace weft::federation::sql
