#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "rdf/term.h"

namespace weft::rdf {

/// Makes terms and holds their text, which never moves. One thread writes; any may read what it has made.
class Arena {
 public:
  Term iri(std::string_view text) { return literal(text, TermType::Iri); }
  Term string(std::string_view text) { return literal(text, TermType::String); }
  Term lang_string(std::string_view text, std::string_view language);
  Term literal(std::string_view text, std::string_view datatype);
  /// `type` is neither LangString nor OtherLiteral. An Integer is held inline where it can be.
  Term literal(std::string_view text, TermType type);
  /// Keeps `datatype` written out even where it has a type of its own, so it equals no ordinary term of that type.
  /// For requests to engines that tell "a" from "a"^^xsd:string.
  Term spelled_out(std::string_view text, std::string_view datatype) {
    return with_suffix(TermType::OtherLiteral, text, datatype);
  }
  /// The node that `label` names in `scope`, which is letters and digits. Any label is allowed: the result is valid
  /// in every syntax, and differs whenever the scope or the label does.
  Term blank(std::string_view scope, std::string_view label);
  Term copy(Term term);

  char* allocate(size_t size) {
    if (size > free_bytes_) grow(size);
    free_bytes_ -= size;
    next_ += size;
    return next_ - size;
  }
  size_t bytes() const { return bytes_; }

 private:
  Term with_suffix(TermType type, std::string_view text, std::string_view suffix);
  void grow(size_t size);

  std::vector<std::unique_ptr<char[]>> blocks_;
  char* next_ = nullptr;
  size_t free_bytes_ = 0;
  size_t bytes_ = 0;
};

/// Whether `term` is a blank node that `Arena::blank` made in a scope that begins with `prefix`.
inline bool is_blank_of(Term term, std::string_view prefix) {
  return term.is_blank() && term.text().starts_with(prefix);
}

/// A term that keeps its own text alive: the constants of queries and mappings. Cheap to copy.
class OwnedTerm {
 public:
  OwnedTerm() = default;
  explicit OwnedTerm(Term term);
  static OwnedTerm iri(std::string_view text) { return OwnedTerm(Term::iri(text)); }

  Term get() const { return term_; }
  const Term* operator->() const { return &term_; }
  const std::shared_ptr<Arena>& arena() const { return arena_; }
  friend bool operator==(const OwnedTerm& a, const OwnedTerm& b) { return a.term_ == b.term_; }

 private:
  std::shared_ptr<Arena> arena_;
  Term term_;
};

}  // namespace weft::rdf
