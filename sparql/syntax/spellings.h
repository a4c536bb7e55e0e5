#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sparql/algebra.h"

/// How SPARQL writes each operator, function and aggregate.
namespace weft::sparql {

/// From the loosest to the tightest. Functions are Primary.
enum class Precedence : uint8_t { Or, And, Relational, Additive, Multiplicative, Unary, Primary };

struct Spelling {
  static constexpr size_t kAny = SIZE_MAX;

  Function function;
  std::string_view text;
  size_t min_arguments = 1, max_arguments = 1;
  Precedence precedence = Precedence::Primary;
};

const Spelling& spelling_of(Function function);
/// Null if nothing of that precedence is spelled `text`, which is in upper case.
const Spelling* find_spelling(std::string_view text, Precedence precedence);

std::string_view spelling_of(Aggregate::Kind kind);
std::optional<Aggregate::Kind> find_aggregate(std::string_view text);

}  // namespace weft::sparql
