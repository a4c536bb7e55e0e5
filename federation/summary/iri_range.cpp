#include "federation/summary/iri_range.h"

#include <algorithm>

namespace weft::federation {

std::string_view common_prefix(std::string_view first, std::string_view last) {
  const auto is_common = [](char a, char b) { return a == b && static_cast<unsigned char>(a) < 0x80; };
  return first.substr(0, std::ranges::mismatch(first, last, is_common).in1 - first.begin());
}

bool may_be_true(rdf::Term answer) {
  return answer != rdf::Term::integer(0) && answer.text() != "false" && answer.text() != "0";
}

}  // namespace weft::federation
