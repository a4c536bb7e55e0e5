#include <algorithm>

#include "rdf/unicode.h"
#include "sparql/syntax/term_text.h"
#include "sparql/syntax/writer.h"

namespace weft::sparql {
namespace {

/// Letters, digits and underscores that differ whenever the hidden variables do.
std::string label_of(const Variable& hidden) {
  std::string label;
  for (const char c : std::string_view(hidden).substr(1)) {
    label += rdf::is_alphanumeric(c) ? std::string(1, c) : "x_" + std::to_string(c & 0xFF) + "_";
  }
  return label;
}

}  // namespace

std::string Writer::text_of(const std::function<void(Writer&)>& write) {
  Writer first;
  write(first);
  if (first.named_.empty() && first.spare_count_ == 0) return std::move(first.out_);
  Writer second;
  second.named_ = std::move(first.named_);
  second.underscores_ = first.underscores_;
  write(second);
  return std::move(second.out_);
}

void Writer::variable(const Variable& name) {
  out_ += '?';
  if (is_hidden(name)) {
    named_.insert(name);
    out_.append(underscores_ + 1, '_').append(label_of(name));
  } else {
    underscores_ = std::max(underscores_, std::min(name.find_first_not_of('_'), name.size()));
    out_ += name;
  }
}

void Writer::spare_variable() { out_.append("?").append(underscores_ + 2, '_').append(std::to_string(++spare_count_)); }

void Writer::node(const Slot& slot) {
  const Variable* name = slot.variable();
  if (name == nullptr) return append_constant(out_, slot.term()->get());
  if (!is_hidden(*name) || named_.contains(*name) || blank_blocks_.emplace(*name, block_).first->second != block_) {
    return variable(*name);
  }
  out_.append("_:").append(label_of(*name));
}

void Writer::variable_or_iri(const Slot& slot) {
  if (slot.variable() != nullptr) return variable(*slot.variable());
  append_iri(out_, slot.term()->get());
}

}  // namespace weft::sparql
