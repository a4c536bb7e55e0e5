#include "sparql/evaluator.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <numeric>

#include "sparql/eval/functions.h"
#include "sparql/own_functions.h"
#include "sparql/traversal.h"
#include "weft/error.h"

namespace weft::sparql {
namespace {

using eval::Frame;
using eval::NodePtr;
using eval::Nodes;
using eval::Rows;

/// Few enough that the results of every operator stay in the cache.
constexpr size_t kChunkRows = 512;

bool is_known(const NamedCall& call) {
  return call.arguments.size() == 1 && !call.distinct && eval::find_cast(call.iri);
}

class Compiler {
 public:
  Compiler(const Environment& environment, rdf::Arena& constants) : environment_(environment), constants_(constants) {}

  NodePtr compile(const Expr& expr) {
    if (const auto* name = expr.as<Variable>()) return eval::make_variable(*name);
    if (const auto* term = expr.as<rdf::OwnedTerm>()) return constant(term->get());
    if (expr.as<Exists>() != nullptr) throw Error("EXISTS must be planned before its expression is evaluated");
    Nodes operands;
    for (const ExprPtr& argument : arguments(expr)) operands.push_back(compile(*argument));
    NodePtr node = expr.as<Call>() != nullptr ? built_in(expr.as<Call>()->function, operands)
                                              : named(*expr.as<NamedCall>(), operands);
    return expr.deterministic && expr.variables.empty() ? folded(*node) : std::move(node);
  }

 private:
  NodePtr constant(rdf::Term term) { return eval::make_constant(constants_.copy(term)); }

  NodePtr folded(const eval::Node& node) {
    const rdf::Batch one_row{.rows = 1};
    rdf::Arena arena;
    Frame frame{one_row, arena, environment_.stop, environment_.most_built_bytes};
    const rdf::Term value = node.terms(frame, std::array<uint32_t, 1>{0}).front();
    frame.check_room(constants_.bytes());
    return constant(value);
  }

  NodePtr built_in(Function function, Nodes& operands) {
    using namespace eval;
    if (function == Function::Now) return constant(environment_.now.get());
    for (const auto family :
         {compile_logic, compile_comparison, compile_arithmetic, compile_generator, compile_string_function,
          compile_letter_case, compile_regex_function, compile_date_function, compile_hash}) {
      if (NodePtr node = family(function, operands)) return node;
    }
    return compile_term_function(function, operands, environment_);
  }

  NodePtr named(const NamedCall& call, Nodes& operands) const {
    const OwnFunction* own = environment_.functions != nullptr ? environment_.functions->find(call) : nullptr;
    if (own == nullptr) return cast(call, operands);
    return eval::make_strict(operands,
                             [own](eval::Arguments values, Frame& frame) { return (*own)(values, frame.arena); });
  }

  static NodePtr cast(const NamedCall& call, Nodes& operands) {
    eval::RowFunction function = eval::find_cast(call.iri);
    if (!function) throw InputError(fmt::format("weft does not know the function <{}>", call.iri));
    if (!is_known(call)) throw InputError(fmt::format("the cast <{}> takes one argument", call.iri));
    return eval::make_strict(operands, std::move(function));
  }

  const Environment& environment_;
  rdf::Arena& constants_;
};

/// The deleter of an arena of values, which tells later expressions how much has been built for the batch so far.
struct Built {
  size_t bytes = 0;
  void operator()(const rdf::Arena* arena) const { delete arena; }
};

/// The most, and not the sum, since a batch may have been put together from several.
size_t bytes_built_for(const rdf::Batch& batch) {
  size_t most = 0;
  for (const auto& owner : batch.owners) {
    if (const auto* built = std::get_deleter<Built>(owner)) most = std::max(most, built->bytes);
  }
  return most;
}

void for_each_chunk(Frame& frame, const std::function<void(Rows)>& visit) {
  std::array<uint32_t, kChunkRows> rows;
  for (size_t first = 0; first < frame.batch.rows; first += kChunkRows) {
    frame.check_stop();
    const auto chunk = std::span(rows).first(std::min(kChunkRows, frame.batch.rows - first));
    std::iota(chunk.begin(), chunk.end(), first);
    visit(chunk);
  }
}

}  // namespace

Environment Environment::for_query(std::string base) {
  using namespace std::chrono;
  const auto now = floor<milliseconds>(system_clock::now());
  const year_month_day date(floor<days>(now));
  const hh_mm_ss time(now - floor<days>(now));
  const std::string text = fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", int(date.year()),
                                       unsigned(date.month()), unsigned(date.day()), time.hours().count(),
                                       time.minutes().count(), time.seconds().count(), time.subseconds().count());
  return {.base = std::move(base), .now = rdf::OwnedTerm(rdf::Term::view(rdf::TermType::DateTime, text))};
}

struct Evaluator::Program {
  std::shared_ptr<rdf::Arena> constants = std::make_shared<rdf::Arena>();
  NodePtr root;
  std::stop_token stop;
  size_t most_built_bytes = 0;
};

Evaluator::Evaluator(const ExprPtr& expr, const Environment& environment) {
  auto program = std::make_unique<Program>();
  program->root = Compiler(environment, *program->constants).compile(*expr);
  program->stop = environment.stop;
  program->most_built_bytes = environment.most_built_bytes;
  program_ = std::move(program);
}

Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

rdf::Column Evaluator::values(rdf::Batch& batch) const {
  const std::shared_ptr<rdf::Arena> arena(new rdf::Arena, Built());
  Frame frame{batch, *arena, program_->stop, program_->most_built_bytes, bytes_built_for(batch)};
  rdf::Column column;
  column.reserve(batch.rows);
  for_each_chunk(frame, [&](Rows rows) {
    const rdf::Column part = program_->root->terms(frame, rows);
    column.insert(column.end(), part.begin(), part.end());
  });
  std::get_deleter<Built>(arena)->bytes = frame.earlier_bytes + arena->bytes();
  for (const auto& owner : {arena, program_->constants}) {
    if (owner->bytes() > 0) batch.owners.push_back(owner);
  }
  return column;
}

rdf::Selection Evaluator::select(const rdf::Batch& batch) const {
  rdf::Arena arena;
  Frame frame{batch, arena, program_->stop, program_->most_built_bytes, bytes_built_for(batch)};
  rdf::Selection selected(batch.rows);
  size_t count = 0;
  for_each_chunk(frame, [&](Rows rows) {
    const eval::Truths truths = program_->root->truths(frame, rows);
    arena = {};
    for (size_t i = 0; i < rows.size(); ++i) {
      selected[count] = rows[i];
      count += truths[i] == eval::Truth::True ? 1 : 0;
    }
  });
  selected.resize(count);
  return selected;
}

rdf::OwnedTerm constant_value(const ExprPtr& expr) {
  rdf::Batch one_row{.rows = 1};
  return rdf::OwnedTerm(Evaluator(expr, {}).values(one_row)[0]);
}

bool needs_solution_number(const ExprPtr& expr) {
  if (expr->deterministic) return false;
  const auto* call = expr->as<Call>();
  if (call != nullptr && call->function == Function::Bnode && !call->arguments.empty()) return true;
  return std::ranges::any_of(arguments(*expr), needs_solution_number);
}

std::optional<std::string> unknown_function(const PatternPtr& pattern) {
  std::optional<std::string> iri;
  any_expr(pattern, [&](const Expr& expr) {
    const auto* call = expr.as<NamedCall>();
    if (call != nullptr && !is_known(*call) && !is_own_function(*call)) iri = call->iri;
    return iri.has_value();
  });
  return iri;
}

}  // namespace weft::sparql
