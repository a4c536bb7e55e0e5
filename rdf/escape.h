#pragma once

#include <array>
#include <string>
#include <string_view>

namespace weft::rdf {

/// How one syntax writes the bytes that it cannot hold as they are.
class Escaper {
 public:
  using Spell = std::string (*)(char byte);

  /// Escapes the control characters below U+0020, and `others`.
  constexpr Escaper(std::string_view others, Spell spell) : spell_(spell) {
    for (size_t byte = 0; byte < 0x20; ++byte) escaped_[byte] = true;
    for (const char byte : others) escaped_[static_cast<unsigned char>(byte)] = true;
  }

  void append(std::string& out, std::string_view text) const;

 private:
  /// Where the first byte to escape is, or the size.
  size_t first_escaped(std::string_view text) const;

  std::array<bool, 256> escaped_{};
  Spell spell_;
};

/// Between double quotes in N-Triples, Turtle, SPARQL and JSON.
extern const Escaper kStringEscaper;
/// Between angle brackets in N-Triples and Turtle.
extern const Escaper kIriEscaper;

}  // namespace weft::rdf
