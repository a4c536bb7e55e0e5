#include "mediator/export/viewed_quads.h"

#include "federation/view/view.h"

namespace weft::mediator {
namespace {

/// Undoes kIriEscaper, all of whose escapes are \u00XX.
std::string_view unescaped(std::string_view iri, std::string& room) {
  if (iri.find('\\') == std::string_view::npos) return iri;
  room = iri;
  for (size_t at = room.find('\\'); at != std::string::npos; at = room.find('\\', at + 1))
    room.replace(at, 6, 1, static_cast<char>(std::stoi(room.substr(at + 2, 4), nullptr, 16)));
  return room;
}

/// A view looks only into IRIs, so any other term stands for its own spelling.
rdf::Term term_of(std::string_view text, std::string& room) {
  if (text.starts_with('<')) return rdf::Term::iri(unescaped(text.substr(1, text.size() - 2), room));
  return rdf::Term::view(text.starts_with('_') ? rdf::TermType::Blank : rdf::TermType::String, text);
}

std::string_view spelling_of(rdf::Term term, std::string& room) {
  if (!term.is_iri()) return term.text();
  rdf::append_ntriples(room.erase(), term);
  return room;
}

}  // namespace

void ViewedQuads::add(const federation::QuadText& quad, federation::Standing /*standing*/) {
  seen_.clear();
  view_.derive({term_of(quad.subject, iris_[0]), term_of(quad.predicate, iris_[1]), term_of(quad.object, iris_[2])},
               seen_);
  for (const auto& [subject, predicate, object] : seen_) {
    next_.add({spelling_of(subject, texts_[0]), spelling_of(predicate, texts_[1]), spelling_of(object, texts_[2]),
               quad.graph},
              federation::Standing::Repeatable);
  }
}

}  // namespace weft::mediator
