#include "federation/sql/mapping/term_template.h"

#include "federation/sql/iri_safe.h"
#include "federation/sql/raw_value.h"
#include "rdf/iri.h"
#include "rdf/unicode.h"

namespace weft::federation::sql {
namespace {

constexpr size_t kMaxSplitAttempts = 256;

bool is_whole_number(const Column& column) { return column.strict && column.type == ValueType::Integer; }

/// Whether a value of the template's column can put this byte into a term.
bool can_hold(const TermTemplate& form, size_t column, char byte) {
  if (is_whole_number(*form.columns[column])) return byte == '-' || (byte >= '0' && byte <= '9');
  return !form.iri_safe || is_iri_safe_byte(byte);
}

bool may_add_base(const TermTemplate& form) { return form.checks_iri && !form.base.empty(); }

/// Cuts text into the spellings of a template's columns, in every way.
class Splitter {
 public:
  explicit Splitter(const TermTemplate& form) : form_(form) {}

  void split(std::string_view text, size_t column = 0) {
    if (!text.starts_with(form_.texts[column])) return;
    text.remove_prefix(form_.texts[column].size());
    if (column == form_.columns.size()) return ways_.push_back(spellings_);
    const std::string& next = form_.texts[column + 1];
    const bool last = column + 1 == form_.columns.size();
    for (size_t end = 0; end + next.size() <= text.size(); ++end) {
      if (last ? end + next.size() == text.size() : text.substr(end).starts_with(next)) {
        if (++attempts_ > kMaxSplitAttempts) return;
        if (take(text.substr(0, end), column)) split(text.substr(end), column + 1);
      }
      if (end == text.size() || !can_hold(form_, column, text[end])) break;
    }
  }

  std::optional<std::vector<Spellings>> ways() && {
    return attempts_ > kMaxSplitAttempts ? std::nullopt : std::optional(std::move(ways_));
  }

 private:
  bool take(std::string_view part, size_t column) {
    spellings_.resize(column);
    spellings_.push_back(form_.iri_safe ? unescape(part, '%') : std::string(part));
    if (!form_.iri_safe) return true;
    // Only one encoding of a value is ever generated: "%41" and "%2f" come from none.
    std::string encoded;
    append_iri_safe(encoded, spellings_.back());
    return encoded == part;
  }

  const TermTemplate& form_;
  Spellings spellings_;
  std::vector<Spellings> ways_;
  size_t attempts_ = 0;
};

/// One step of a template: a byte of its text, or any run of a column's bytes.
struct Piece {
  char byte = 0;
  std::optional<size_t> column;
};

std::vector<Piece> pieces_of(const TermTemplate& form, size_t skipped) {
  std::vector<Piece> pieces;
  for (size_t i = 0; i < form.texts.size(); ++i) {
    for (const char byte : std::string_view(form.texts[i]).substr(i == 0 ? skipped : 0)) pieces.push_back({byte});
    if (i < form.columns.size()) pieces.push_back({.column = i});
  }
  return pieces;
}

/// Walks both templates at once: `reached[i][j]` if some text takes the first to piece i and the second to piece j.
bool texts_may_be_equal(const TermTemplate& a, const TermTemplate& b) {
  const size_t shared = std::min(a.texts[0].size(), b.texts[0].size());
  if (a.texts[0].compare(0, shared, b.texts[0], 0, shared) != 0) return false;
  const std::vector<Piece> first = pieces_of(a, shared);
  const std::vector<Piece> second = pieces_of(b, shared);
  std::vector reached(first.size() + 1, std::vector<bool>(second.size() + 1));
  reached[0][0] = true;
  for (size_t i = 0; i <= first.size(); ++i) {
    for (size_t j = 0; j <= second.size(); ++j) {
      if (!reached[i][j]) continue;
      const Piece* x = i < first.size() ? &first[i] : nullptr;
      const Piece* y = j < second.size() ? &second[j] : nullptr;
      if (x && (x->column || (y && y->column && can_hold(b, *y->column, x->byte)))) reached[i + 1][j] = true;
      if (y && (y->column || (x && x->column && can_hold(a, *x->column, y->byte)))) reached[i][j + 1] = true;
      if (x && y && !x->column && !y->column && x->byte == y->byte) reached[i + 1][j + 1] = true;
    }
  }
  return reached.back().back();
}

}  // namespace

std::optional<std::vector<Spellings>> ways_to_give(const TermTemplate& form, rdf::Term term) {
  if (form.is_constant()) return std::vector<Spellings>(form.constant.get() == term ? 1 : 0);
  if (form.is_opaque()) return std::nullopt;
  Splitter splitter(form);
  const rdf::LexicalForm lexical_form(term);
  const std::string_view text = lexical_form.view();
  if (form.kind == TermKind::Iri && term.is_iri()) {
    splitter.split(text);
    if (may_add_base(form) && text.starts_with(form.base) && !rdf::is_absolute_iri(text.substr(form.base.size()))) {
      splitter.split(text.substr(form.base.size()));
    }
  } else if (form.kind == TermKind::Blank && rdf::is_blank_of(term, form.blank_scope + "_")) {
    splitter.split(unescape(text.substr(form.blank_scope.size() + 1), '_'));
  } else if (form.kind == TermKind::Literal && term.is_literal() &&
             rdf::equal_ignoring_ascii_case(form.language, term.language())) {
    if (form.datatype.empty() || form.datatype == term.datatype()) splitter.split(text);
  }
  return std::move(splitter).ways();
}

bool may_give(const TermTemplate& form, rdf::Term term) {
  if (form.is_constant()) return form.constant.get() == term;
  const auto can_be_stored = [&](const Spellings& spellings) {
    return std::ranges::equal(form.columns, spellings, [](const Column* column, const std::string& spelling) {
      const auto values = values_spelled(*column, spelling);
      return !values || !values->empty();
    });
  };
  const auto ways = ways_to_give(form, term);
  return !ways || std::ranges::any_of(*ways, can_be_stored);
}

bool is_injective(const TermTemplate& form) {
  for (size_t i = 0; i + 1 < form.columns.size(); ++i) {
    // A minus sign comes only first in a number, so a later one ends it.
    const auto ends_value = [&](char byte) {
      return !can_hold(form, i, byte) || (byte == '-' && is_whole_number(*form.columns[i]));
    };
    if (std::ranges::none_of(form.texts[i + 1], ends_value)) return false;
  }
  return !may_add_base(form);
}

bool are_aligned(const TermTemplate& a, const TermTemplate& b) {
  const auto comparable = [](const Column* x, const Column* y) {
    return equality_between(*x, *y) != Equality::Unrelated;
  };
  return !a.is_constant() && !a.is_opaque() && !b.is_opaque() && a.kind == b.kind && a.texts == b.texts &&
         a.iri_safe == b.iri_safe && a.datatype == b.datatype &&
         rdf::equal_ignoring_ascii_case(a.language, b.language) &&
         std::ranges::equal(a.columns, b.columns, comparable) && is_injective(a) && is_injective(b);
}

bool are_built_alike(const TermTemplate& a, const TermTemplate& b) {
  const auto recipe = [](const TermTemplate& form) {
    return std::tie(form.kind, form.constant, form.texts, form.columns, form.iri_safe, form.language, form.datatype);
  };
  return recipe(a) == recipe(b) && a.constant->language() == b.constant->language();
}

bool may_be_equal(const TermTemplate& a, const TermTemplate& b) {
  if (a.is_constant()) return may_give(b, a.constant.get());
  if (b.is_constant()) return may_give(a, b.constant.get());
  if (a.is_opaque() || b.is_opaque()) return true;
  if (a.kind != b.kind || !rdf::equal_ignoring_ascii_case(a.language, b.language)) return false;
  if (!a.datatype.empty() && !b.datatype.empty() && a.datatype != b.datatype) return false;
  return a.texts == b.texts || may_add_base(a) || may_add_base(b) || texts_may_be_equal(a, b);
}

}  // namespace weft::federation::sql
