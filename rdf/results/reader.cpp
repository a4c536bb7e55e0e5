#include "rdf/results/reader.h"

#include <utility>

#include "rdf/unicode.h"

namespace weft::rdf {

ResultReader::ResultReader(std::vector<Variable> variables, std::string blank_scope)
    : blank_scope_(std::move(blank_scope)),
      batch_(Batch::with_variables(std::move(variables))),
      arena_(&batch_.new_arena()),
      row_(batch_.columns.size()) {}

Batch ResultReader::take() {
  Batch taken = std::exchange(batch_, Batch::with_variables(batch_.variables));
  arena_ = &batch_.new_arena();
  for (Term& term : row_) term = arena_->copy(term);
  return taken;
}

void ResultReader::begin_binding(std::string_view variable) {
  binding_.kind = Kind::Unknown;
  binding_.value.clear();
  binding_.datatype.clear();
  binding_.language.clear();
  binding_.column.reset();
  // Bindings mostly come in the order of the columns.
  for (size_t tried = 0; tried < row_.size() && !binding_.column; ++tried) {
    if (batch_.variables[likely_column_] == variable) binding_.column = likely_column_;
    if (++likely_column_ == row_.size()) likely_column_ = 0;
  }
}

Term ResultReader::make_term() {
  switch (binding_.kind) {
    case Kind::Unknown: throw MalformedResults("a value is not an IRI, a blank node or a literal");
    case Kind::Iri: return arena_->iri(binding_.value);
    case Kind::Blank: return arena_->blank(blank_scope_, binding_.value);
    case Kind::Literal: break;
  }
  if (binding_.language.empty()) {
    return binding_.datatype.empty() ? arena_->string(binding_.value)
                                     : arena_->literal(binding_.value, binding_.datatype);
  }
  if (!is_language_tag(binding_.language)) {
    throw MalformedResults("a literal has a malformed language tag");
  }
  return arena_->lang_string(binding_.value, binding_.language);
}

void ResultReader::end_binding() {
  if (!binding_.column) return;
  if (row_[*binding_.column].is_bound()) throw MalformedResults("a row binds one variable twice");
  row_[*binding_.column] = make_term();
}

void ResultReader::end_row() {
  for (size_t i = 0; i < row_.size(); ++i) batch_.columns[i].push_back(std::exchange(row_[i], Term()));
  ++batch_.rows;
}

void ResultReader::refuse_triple_term() {
  throw MalformedResults("it holds a triple term of RDF-star, which weft cannot read; leave such values out");
}

void ResultReader::append(std::string& part, std::string_view more) {
  if (part.size() + more.size() > kMaxReplyTermBytes) throw MalformedResults("a term passes the limit of 64 MB");
  part.append(more);
}

}  // namespace weft::rdf
