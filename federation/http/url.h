#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::federation {

/// An http or https address, as libcurl understands it.
struct Url {
  /// Empty unless `text`, taken relative to `base` if there is one, is such an address.
  static std::optional<Url> parse(const std::string& text, const Url* base = nullptr);

  /// Without user, password and fragment.
  std::string text() const;
  /// The values of parameters that the SPARQL protocol does not define, which may be keys.
  std::vector<std::string> private_values() const;
  /// For messages: `text` without those.
  std::string shown() const;
  /// Whether the origin is that of `prefix`, and the path begins with its whole segments.
  bool is_under(const Url& prefix) const;
  /// Whether the host is this machine or on a private network, judged by its name alone.
  bool is_local() const;

  std::string origin;  // Scheme, host and, unless it is the default, port.
  std::string host, path, query, user, password;
};

/// For application/x-www-form-urlencoded.
std::string form_encoded(std::string_view text);
std::string form_decoded(std::string_view text);

struct FormField {
  std::string name, value;  // Decoded.
  friend bool operator==(const FormField&, const FormField&) = default;
};
/// Of a form, or of the query of a URL.
std::vector<FormField> form_fields(std::string form);
/// Removes the chosen fields from `form`, and returns them as a form. Both stay encoded as they were.
std::string take_fields(std::string& form, const std::function<bool(const FormField&)>& is_chosen);
/// Whether it is one of those by which the SPARQL protocol chooses graphs.
bool names_graph(const FormField& field);

}  // namespace weft::federation
