#include "federation/sql/drivers/sqlite_functions.h"

#include <sqlite3.h>

#include <span>
#include <tuple>

#include "federation/packed_term.h"
#include "federation/sql/drivers/sqlite_value.h"
#include "federation/sql/translation/row_function.h"
#include "rdf/row_set.h"
#include "rdf/xsd/value.h"
#include "sparql/accumulator.h"
#include "sparql/eval/term_order.h"

namespace weft::federation::sql {
namespace {

constexpr const char* kPointerType = "weft::RowFunction";
constexpr size_t kFoldedRows = 1024;

/// The function, and then the columns of its layout.
using Arguments = std::span<sqlite3_value*>;

const RowFunction& function_of(Arguments arguments) {
  const void* function = arguments.empty() ? nullptr : sqlite3_value_pointer(arguments.front(), kPointerType);
  if (function == nullptr)
    throw DatabaseError(DatabaseError::Cause::Statement, "calls a function that is for weft alone");
  return *static_cast<const RowFunction*>(function);
}

void add_row(RowBlock& block, Arguments arguments) {
  const std::vector<Column>& types = function_of(arguments).layout.types();
  block.width = types.size();
  for (size_t i = 0; i < types.size(); ++i) add_sqlite_value(block, arguments[i + 1], types[i]);
  ++block.rows;
}

rdf::Batch solution_of(Arguments arguments) {
  thread_local RowBlock row;
  row.clear();
  add_row(row, arguments);
  return function_of(arguments).layout.solutions(row);
}

void give_term(sqlite3_context* call, rdf::Term term) {
  if (!term.is_bound()) return;
  std::string packed;
  append_packed(packed, term);
  sqlite3_result_text64(call, packed.data(), packed.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

void give_value(sqlite3_context* call, Arguments arguments) {
  rdf::Batch solution = solution_of(arguments);
  give_term(call, function_of(arguments).evaluator.values(solution).front());
}

void give_truth(sqlite3_context* call, Arguments arguments) {
  rdf::Batch solution = solution_of(arguments);
  const auto truth = rdf::xsd::effective_boolean_value(function_of(arguments).evaluator.values(solution).front());
  if (truth) sqlite3_result_int(call, *truth ? 1 : 0);
}

/// The aggregate of one group, whose rows are evaluated a block at a time.
class Folding {
 public:
  explicit Folding(const RowFunction& function)
      : function_(function), accumulator_(sparql::make_accumulator(function.aggregate)) {
    if (function.aggregate.distinct) seen_.emplace(std::vector{kValue});
  }

  void add(Arguments arguments) {
    add_row(waiting_, arguments);
    if (waiting_.is_full(kFoldedRows)) fold();
  }

  rdf::Term result(rdf::Arena& arena) {
    fold();
    return accumulator_->finish(1, arena).front();
  }

 private:
  static inline const rdf::Variable kValue = "#value";

  void fold() {
    rdf::Batch batch = function_.layout.solutions(waiting_);
    waiting_.clear();
    batch.set(kValue, function_.evaluator.values(batch));
    if (seen_) batch.keep_rows(seen_->insert_new(batch));
    if (batch.rows > 0) accumulator_->add(1, std::vector<uint32_t>(batch.rows), *batch.find(kValue), {});
  }

  const RowFunction& function_;
  std::unique_ptr<sparql::Accumulator> accumulator_;
  std::optional<rdf::RowSet> seen_;
  RowBlock waiting_;
};

Folding*& folding_of(sqlite3_context* call) {
  auto** folding =
      static_cast<Folding**>(sqlite3_aggregate_context(call, sizeof(Folding*)));  // NOLINT(bugprone-sizeof-expression)
  if (folding == nullptr) throw std::bad_alloc();
  return *folding;
}

void fold_row(sqlite3_context* call, Arguments arguments) {
  Folding*& folding = folding_of(call);
  if (folding == nullptr) folding = new Folding(function_of(arguments));
  folding->add(arguments);
}

/// SQLite calls it for every group that it has begun, even if the statement fails.
void give_aggregate(sqlite3_context* call, Arguments /*none*/) {
  const std::unique_ptr<Folding> folding(folding_of(call));
  rdf::Arena arena;
  if (folding) give_term(call, folding->result(arena));
}

template <void (*kBody)(sqlite3_context*, Arguments)>
void guarded_call(sqlite3_context* call, int count, sqlite3_value** values) noexcept {
  try {
    kBody(call, Arguments(values, count));
  } catch (...) {
    *static_cast<std::exception_ptr*>(sqlite3_user_data(call)) = std::current_exception();
    sqlite3_result_error(call, "", 0);
  }
}

int by_identity(rdf::Term a, rdf::Term b) {
  std::string first;
  std::string second;
  append_packed_key(first, a);
  append_packed_key(second, b);
  return first.compare(second);
}

int by_order(rdf::Term a, rdf::Term b) {
  const sparql::eval::SortKey x = sparql::eval::sort_key(a);
  const sparql::eval::SortKey y = sparql::eval::sort_key(b);
  std::weak_ordering order = std::tie(x.rank, x.prefix) <=> std::tie(y.rank, y.prefix);
  if (std::is_eq(order)) order = sparql::eval::break_tie(a, b);
  return std::is_lt(order) ? -1 : std::is_gt(order) ? 1 : 0;
}

template <int (*kCompare)(rdf::Term, rdf::Term)>
int collate(void* /*data*/, int first_size, const void* first, int second_size, const void* second) noexcept {
  const std::string_view a(static_cast<const char*>(first), first_size);
  const std::string_view b(static_cast<const char*>(second), second_size);
  if (a == b || !is_packed(a) || !is_packed(b)) return a.compare(b);
  rdf::Arena arena;
  return kCompare(unpack(a, arena), unpack(b, arena));
}

}  // namespace

void add_sparql_functions(sqlite3* database, std::exception_ptr& failure) {
  constexpr int kFlags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY;
  sqlite3_create_function(database, kValueFunction, -1, kFlags, &failure, guarded_call<give_value>, nullptr, nullptr);
  sqlite3_create_function(database, kTruthFunction, -1, kFlags, &failure, guarded_call<give_truth>, nullptr, nullptr);
  sqlite3_create_function(database, kAggregateFunction, -1, kFlags, &failure, nullptr, guarded_call<fold_row>,
                          [](sqlite3_context* call) { guarded_call<give_aggregate>(call, 0, nullptr); });
  sqlite3_create_collation(database, kTermCollation, SQLITE_UTF8, nullptr, collate<by_identity>);
  sqlite3_create_collation(database, kOrderCollation, SQLITE_UTF8, nullptr, collate<by_order>);
}

int bind_row_function(sqlite3_stmt* statement, int index, const RowFunction& function) {
  return sqlite3_bind_pointer(statement, index, const_cast<RowFunction*>(&function), kPointerType, nullptr);
}

}  // namespace weft::federation::sql
