#pragma once

#include <cstdint>
#include <string>

namespace weft {

struct Term {
  enum class Kind { Unbound, Iri, Blank, Literal };

  static Term iri(std::string value) { return {Kind::Iri, std::move(value)}; }
  static Term blank(std::string label) { return {Kind::Blank, std::move(label)}; }
  static Term string(std::string value, std::string language = {});
  static Term literal(std::string value, std::string datatype) {
    return {Kind::Literal, std::move(value), std::move(datatype)};
  }
  static Term integer(int64_t value);
  static Term boolean(bool value);

  Kind kind = Kind::Unbound;
  /// The IRI, the blank node's label or the lexical form.
  std::string value{};
  std::string datatype{}, language{};

  explicit operator bool() const { return kind != Kind::Unbound; }
  friend bool operator==(const Term&, const Term&) = default;
};

}  // namespace weft
