// Each operator that holds rows, on seeded inputs that make it partition and spill, against a plain computation.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "execops/operators.h"
#include "tests/execops/pausing_reader.h"

namespace weft::execops {
namespace {

using rdf::Term;
using sparql::Aggregate;
using sparql::JoinKind;
using Lines = std::vector<std::string>;

struct Row {
  std::string key;
  int64_t value;
};
using Rows = std::vector<Row>;

struct Conditions {
  const char* name;
  size_t rows, batch_rows, memory_limit;
};

/// Pushes its batch from all workers.
class Scattered final : public Operator {
 public:
  Scattered(Execution& execution, Batch rows) : Operator(execution), rows_(std::move(rows)) {}

 private:
  Task<> produce(Run run, Sink& sink) override {
    const size_t size = settings().batch_rows;
    co_await async::for_each(
        run.context, (rows_.rows + size - 1) / size, run.threads(),
        [&](size_t part, const async::Context&) { return sink.push(rows_.slice(part * size, size)); });
  }

  Batch rows_;
};

Lines sorted(Lines lines) {
  std::ranges::sort(lines);
  return lines;
}

class LargeInputs : public testing::TestWithParam<Conditions> {
 protected:
  /// A third of the rows, if `skewed`, have one key.
  Rows invent(size_t count, size_t keys, bool skewed) {
    Rows rows(count);
    for (Row& row : rows) {
      row = {fmt::format("urn:key:{}", skewed && random() % 3 == 0 ? 7 : random() % keys),
             static_cast<int64_t>(random() % 50)};
    }
    return rows;
  }

  OperatorPtr input(const Rows& rows, const Variable& value = "v") {
    Batch batch = Batch::with_variables({"k", value});
    rdf::Arena& arena = batch.new_arena();
    for (const Row& row : rows) {
      batch.columns[0].push_back(arena.iri(row.key));
      batch.columns[1].push_back(Term::integer(row.value));
    }
    batch.rows = rows.size();
    return std::make_shared<Scattered>(execution, std::move(batch));
  }

  /// Also checks that `holder` spills when memory is short, and that all memory comes back.
  Lines run(const OperatorPtr& root, const std::vector<Variable>& variables, const OperatorPtr& holder = nullptr) {
    const Batch rows = read_with_pauses(runtime, root);
    EXPECT_EQ((holder ? holder : root)->workspace().spilled_bytes() > 0, GetParam().memory_limit != SIZE_MAX);
    EXPECT_EQ(budget.used(), 0);
    const rdf::Columns columns(rows, variables);
    Lines lines(rows.rows);
    for (size_t row = 0; row < rows.rows; ++row) {
      for (size_t i = 0; i < columns.size(); ++i) {
        const rdf::LexicalForm form(columns.at(row, i));
        lines[row].append(i > 0 ? " " : "").append(form.view());
      }
    }
    return lines;
  }

  OperatorPtr sort_by_key_then_value_descending(OperatorPtr rows, std::optional<uint64_t> limit = std::nullopt) {
    return make_sort(execution, std::move(rows),
                     {{sparql::make_expr(Variable("k"))}, {sparql::make_expr(Variable("v")), true}}, limit);
  }

  static Lines in_that_order(Rows rows) {
    std::ranges::sort(rows,
                      [](const Row& a, const Row& b) { return std::tie(a.key, b.value) < std::tie(b.key, a.value); });
    Lines lines;
    for (const Row& row : rows) lines.push_back(fmt::format("{} {}", row.key, row.value));
    return lines;
  }

  const size_t size = GetParam().rows;
  std::minstd_rand random{size};
  async::Runtime runtime{async::make_thread_executor(3)};
  federation::Settings settings{.batch_rows = GetParam().batch_rows};
  MemoryAccount budget{nullptr, GetParam().memory_limit};
  Execution execution{settings, {}, budget};
};

TEST_P(LargeInputs, Sort) {
  const Rows rows = invent(size, size / 4, true);
  EXPECT_TRUE(run(sort_by_key_then_value_descending(input(rows)), {"k", "v"}) == in_that_order(rows));
}

TEST_P(LargeInputs, FirstRows) {
  const Rows rows = invent(size, size / 4, true);
  Lines expected = in_that_order(rows);
  expected.resize(size / 5);
  const OperatorPtr sort = sort_by_key_then_value_descending(input(rows), expected.size());
  EXPECT_TRUE(run(make_slice(execution, sort, 0, expected.size(), {}), {"k", "v"}, sort) == expected);
}

TEST_P(LargeInputs, DistinctKeepsTheOrder) {
  const Rows rows = invent(size, size / 4, true);
  Lines expected = in_that_order(rows);
  expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
  const OperatorPtr distinct = make_distinct(execution, sort_by_key_then_value_descending(input(rows)), {"k", "v"});
  EXPECT_TRUE(run(distinct, {"k", "v"}) == expected);
  EXPECT_TRUE(sorted(run(make_distinct(execution, input(rows), {"k", "v"}, {}), {"k", "v"})) == sorted(expected));
}

TEST_P(LargeInputs, Group) {
  const Rows rows = invent(size, size / 4, true);
  std::map<std::string, std::multiset<int64_t>> groups;
  for (const Row& row : rows) groups[row.key].insert(row.value);
  Lines expected;
  for (const auto& [key, values] : groups) {
    expected.push_back(fmt::format("{} {} {} {} {}", key, values.size(),
                                   std::accumulate(values.begin(), values.end(), int64_t{0}), *values.rbegin(),
                                   std::set(values.begin(), values.end()).size()));
  }
  const sparql::ExprPtr value = sparql::make_expr(Variable("v"));
  using enum Aggregate::Kind;
  const std::vector<Aggregate> aggregates = {
      {"n"}, {"sum", Sum, value}, {"max", Max, value}, {"kinds", Count, value, true}};
  const std::vector<Variable> shown = {"k", "n", "sum", "max", "kinds"};
  EXPECT_TRUE(sorted(run(make_group(execution, input(rows), {"k"}, aggregates, {}, ""), shown)) == sorted(expected));

  // In the partitions of a grouping below, which merges equal rows.
  const OperatorPtr bulk = make_bulk(execution, input(rows), {"k", "v"}, {.variables = {"k"}});
  const Partitioning in_parts{.input = Partitioning::Input::Parts, .shared = {"k"}};
  EXPECT_TRUE(sorted(run(make_group(execution, bulk, {"k"}, aggregates, {}, "", in_parts), shown, bulk)) ==
              sorted(expected));

  const OperatorPtr sort = sort_by_key_then_value_descending(input(rows));
  const Partitioning in_runs{.input = Partitioning::Input::Runs, .shared = {"k"}};
  EXPECT_TRUE(sorted(run(make_group(execution, sort, {"k"}, aggregates, {}, "", in_runs), shown, sort)) ==
              sorted(expected));
}

TEST_P(LargeInputs, Joins) {
  Rows left = invent(size / 2, size, false);
  left[0].key = "urn:key:7";
  const Rows right = invent(size, size, true);
  std::multimap<std::string, int64_t> table;
  for (const Row& row : right) table.emplace(row.key, row.value);
  std::map<JoinKind, Lines> expected;
  for (const Row& row : left) {
    const auto [first, last] = table.equal_range(row.key);
    const std::string alone = fmt::format("{} {} ", row.key, row.value);
    for (auto match = first; match != last; ++match) {
      for (const JoinKind kind : {JoinKind::Inner, JoinKind::Left})
        expected[kind].push_back(alone + std::to_string(match->second));
    }
    for (const JoinKind kind : {JoinKind::Left, JoinKind::Minus}) {
      if (first == last) expected[kind].push_back(alone);
    }
    expected[JoinKind::Mark].push_back(alone + (first != last ? "true" : "false"));
  }
  const auto join = [&](JoinKind kind, bool is_symmetric) {
    const sparql::JoinSemantics semantics{.kind = kind, .shared = {"k"}, .mark = "w", .output = {"k", "v", "w"}};
    const JoinStep step{input(right, "w"), semantics, {}, {.variables = {"k"}, .is_symmetric = is_symmetric}};
    return sorted(run(make_join(execution, input(left), {step}, 100), {"k", "v", "w"}));
  };
  for (const auto& [kind, lines] : expected) EXPECT_TRUE(join(kind, false) == sorted(lines)) << static_cast<int>(kind);
  EXPECT_TRUE(join(JoinKind::Inner, true) == sorted(expected[JoinKind::Inner]));
}

// Node n leads to n / 10, and the root back to 1.
TEST_P(LargeInputs, Closure) {
  const auto parent = [](int64_t node) { return node > 0 ? node / 10 : 1; };
  Batch steps{size / 4, {"from", "to"}, {{}, {}}};
  Lines expected;
  for (int64_t node = 0; node < static_cast<int64_t>(steps.rows); ++node) {
    steps.columns[0].push_back(Term::integer(node));
    steps.columns[1].push_back(Term::integer(parent(node)));
    std::set<int64_t> reached;
    for (int64_t at = parent(node); reached.insert(at).second; at = parent(at))
      expected.push_back(fmt::format("{} {}", node, at));
  }
  const OperatorPtr closure =
      make_closure(execution, std::make_shared<Scattered>(execution, steps), {.from = "from", .to = "to"});
  EXPECT_TRUE(sorted(run(closure, {"from", "to"})) == sorted(expected));
}

INSTANTIATE_TEST_SUITE_P(Operators, LargeInputs,
                         testing::Values(Conditions{"InMemory", 40'000, 700, SIZE_MAX},
                                         Conditions{"Spilled", 20'000, 300, 200'000},
                                         Conditions{"BatchesOfOne", 200, 1, SIZE_MAX},
                                         Conditions{"BatchesOfOneSpilled", 200, 1, 1}),
                         [](const auto& conditions) { return conditions.param.name; });

}  // namespace
}  // namespace weft::execops
