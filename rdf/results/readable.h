#pragma once

#include <map>
#include <string>
#include <string_view>

#include "rdf/term.h"

namespace weft::rdf {

/// Whether Turtle reads the lexical form alone, without quotes, as this very number or boolean.
bool is_bare_literal(Term term);

/// Finds the prefix for an IRI among any number of them.
class Abbreviations {
 public:
  explicit Abbreviations(const std::map<std::string, std::string>& iri_of_prefix = {});
  void append(std::string& out, std::string_view iri) const;

 private:
  std::map<std::string, std::string, std::less<>> prefix_of_iri_;
};

/// Appends the term in the shortest Turtle that reads back as the same term.
void append_turtle(std::string& out, Term term, const Abbreviations& prefixes);

}  // namespace weft::rdf
