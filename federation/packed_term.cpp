// A letter for the type, a language tag or datatype and a zero byte if the type has one, and the lexical form.
#include "federation/packed_term.h"

#include <cctype>

namespace weft::federation {

using rdf::TermType;

void append_packed(std::string& out, rdf::Term term) {
  out += static_cast<char>('A' + static_cast<int>(term.type()));
  if (term.type() == TermType::LangString) out.append(term.language()) += '\0';
  if (term.type() == TermType::OtherLiteral) out.append(term.datatype()) += '\0';
  if (!term.is_bound()) return;
  const rdf::LexicalForm text(term);
  out += text.view();
}

void append_packed_key(std::string& out, rdf::Term term) {
  const size_t tag = out.size() + 1;
  append_packed(out, term);
  for (size_t i = tag; i < tag + term.language().size(); ++i) {
    out[i] = static_cast<char>(std::tolower(static_cast<unsigned char>(out[i])));
  }
}

bool is_packed(std::string_view text) {
  if (text.empty() || text.front() < 'A' || text.front() > 'A' + static_cast<int>(TermType::OtherLiteral)) return false;
  const auto type = static_cast<TermType>(text.front() - 'A');
  return (type != TermType::LangString && type != TermType::OtherLiteral) || text.find('\0') != std::string_view::npos;
}

rdf::Term unpack(std::string_view packed, rdf::Arena& arena) {
  const auto type = static_cast<TermType>(packed.front() - 'A');
  packed.remove_prefix(1);
  if (type == TermType::Unbound) return {};
  if (type != TermType::LangString && type != TermType::OtherLiteral) return arena.literal(packed, type);
  const std::string_view suffix = packed.substr(0, packed.find('\0'));
  packed.remove_prefix(suffix.size() + 1);
  return type == TermType::LangString ? arena.lang_string(packed, suffix) : arena.literal(packed, suffix);
}

}  // namespace weft::federation
