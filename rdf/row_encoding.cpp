#include "rdf/row_encoding.h"

#include <algorithm>

namespace weft::rdf {
namespace {

template <class Value>
char* put(char* out, Value value) {
  return static_cast<char*>(std::memcpy(out, &value, sizeof value)) + sizeof value;
}

char* put_text(char* out, std::string_view text) {
  return std::ranges::copy(text, put(out, static_cast<uint32_t>(text.size()))).out;
}

size_t most_bytes(Term term) {
  return sizeof(TermType) + sizeof(int64_t) + term.text().size() + (term.has_suffix() ? term.suffix().size() : 0);
}

char* put_term(char* out, Term term) {
  out = put(out, term.type());
  if (term.type() == TermType::SmallInteger) return put(out, term.small_integer());
  if (term.is_bound()) out = put_text(out, term.text());
  return term.has_suffix() ? put_text(out, term.suffix()) : out;
}

struct Reader {
  template <class Value>
  Value get() {
    Value value;
    std::memcpy(&value, next, sizeof value);
    next += sizeof value;
    return value;
  }

  std::string_view text() {
    const auto size = get<uint32_t>();
    next += size;
    return {next - size, size};
  }

  Term term(Arena& arena) {
    const auto type = get<TermType>();
    if (type == TermType::Unbound) return {};
    if (type == TermType::SmallInteger) return Term::integer(get<int64_t>());
    const std::string_view form = text();
    if (type != TermType::LangString && type != TermType::OtherLiteral) return Term::view(type, form);
    return type == TermType::LangString ? arena.lang_string(form, text()) : arena.spelled_out(form, text());
  }

  const char* next;
};

struct Header {
  uint32_t rows, columns, counts;
};

}  // namespace

void append_encoded(std::string& bytes, const Batch& batch, std::span<const uint32_t> rows) {
  const size_t counts = batch.counts.empty() ? 0 : rows.size();
  size_t most = sizeof(Header) + counts * sizeof(Count);
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    most += sizeof(uint32_t) + batch.variables[i].size();
    for (const uint32_t row : rows) most += most_bytes(batch.columns[i][row]);
  }
  bytes.resize(bytes.size() + most);
  char* out = put(bytes.data() + bytes.size() - most,
                  Header{static_cast<uint32_t>(rows.size()), static_cast<uint32_t>(batch.columns.size()),
                         static_cast<uint32_t>(counts)});
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    out = put_text(out, batch.variables[i]);
    for (const uint32_t row : rows) out = put_term(out, batch.columns[i][row]);
  }
  for (const uint32_t row : rows.first(counts)) out = put(out, batch.counts[row]);
  bytes.resize(out - bytes.data());
}

Batch decode_rows(std::shared_ptr<const char[]> bytes, size_t size) {
  Batch all;
  const auto arena = std::make_shared<Arena>();
  for (Reader reader{bytes.get()}; reader.next < bytes.get() + size;) {
    const auto header = reader.get<Header>();
    Batch piece{.rows = header.rows};
    for (size_t i = 0; i < header.columns; ++i) {
      piece.variables.emplace_back(reader.text());
      for (Term& term : piece.columns.emplace_back(piece.rows)) term = reader.term(*arena);
    }
    piece.counts.resize(header.counts);
    for (Count& count : piece.counts) count = reader.get<Count>();
    all.append(std::move(piece));
  }
  all.owners = {std::move(bytes), arena};
  return all;
}

}  // namespace weft::rdf
