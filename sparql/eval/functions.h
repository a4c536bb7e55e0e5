#pragma once

#include <functional>

#include "sparql/eval/node.h"
#include "sparql/evaluator.h"

/// The families of functions, a file each. A `compile_` function takes the arguments only if the function is of its
/// family, and otherwise returns null.
namespace weft::sparql::eval {

NodePtr compile_logic(Function function, Nodes& arguments);
NodePtr compile_comparison(Function function, Nodes& arguments);
NodePtr compile_arithmetic(Function function, Nodes& arguments);
NodePtr compile_term_function(Function function, Nodes& arguments, const Environment& environment);
NodePtr compile_generator(Function function, Nodes& arguments);
NodePtr compile_string_function(Function function, Nodes& arguments);
NodePtr compile_letter_case(Function function, Nodes& arguments);
NodePtr compile_regex_function(Function function, Nodes& arguments);
NodePtr compile_date_function(Function function, Nodes& arguments);
NodePtr compile_hash(Function function, Nodes& arguments);

using Arguments = std::span<const Term>;
/// Returns an unbound term for an error. The result may view the text of an argument.
using RowFunction = std::function<Term(Arguments, Frame&)>;

/// Calls `function` for each row whose arguments are all bound. The other rows are errors.
NodePtr make_strict(Nodes& arguments, RowFunction function);

/// Empty if there is no cast to `datatype`.
RowFunction find_cast(std::string_view datatype);

inline bool is_plain_string(Term term) { return term.type() == TermType::String; }
/// With or without a language tag.
inline bool is_string(Term term) { return is_plain_string(term) || term.type() == TermType::LangString; }

/// A copy of `text` with the language tag of `model`, if that has one.
inline Term string_like(Term model, std::string_view text, Frame& frame) {
  return is_plain_string(model) ? frame.arena.string(text) : frame.arena.lang_string(text, model.language());
}

}  // namespace weft::sparql::eval
