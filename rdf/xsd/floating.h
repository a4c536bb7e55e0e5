#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Reading and spelling xsd:float and xsd:double. Every spelling has the fewest digits that read back exactly.
namespace weft::rdf::xsd {

std::optional<double> parse_double(std::string_view text);
std::optional<float> parse_float(std::string_view text);

/// The canonical spelling of XSD, which R2RML uses: "1.0E0", "-2.5E-3", "INF", "NaN".
void append_canonical(std::string& out, double value);
void append_canonical(std::string& out, float value);

/// With no exponent for zero and for magnitudes from a millionth up to `plain_below`: "3", "0.25". Else canonical.
void append_readable(std::string& out, double value, double plain_below);
void append_readable(std::string& out, float value, double plain_below);

}  // namespace weft::rdf::xsd
