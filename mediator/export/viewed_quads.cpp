#include "mediator/export/viewed_quads.h"

#include "federation/view/view.h"

namespace weft::mediator {
namespace {

/// A view looks only into IRIs, so any other term stands for its own spelling.
rdf::Term term_of(std::string_view text) {
  if (text.starts_with('<')) return rdf::Term::iri(text.substr(1, text.size() - 2));
  return rdf::Term::view(text.starts_with('_') ? rdf::TermType::Blank : rdf::TermType::String, text);
}

std::string_view spelling_of(rdf::Term term, std::string& room) {
  return term.is_iri() ? room.assign("<").append(term.text()).append(">") : term.text();
}

}  // namespace

void ViewedQuads::add(const federation::QuadText& quad, federation::Standing /*standing*/) {
  seen_.clear();
  view_.derive({term_of(quad.subject), term_of(quad.predicate), term_of(quad.object)}, seen_);
  for (const auto& [subject, predicate, object] : seen_) {
    next_.add({spelling_of(subject, texts_[0]), spelling_of(predicate, texts_[1]), spelling_of(object, texts_[2]),
               quad.graph},
              federation::Standing::Repeatable);
  }
}

}  // namespace weft::mediator
