#include "rdf/iri.h"

#include <fmt/core.h>

#include <algorithm>

#include "rdf/unicode.h"

namespace weft::rdf {
namespace {

/// The length of the scheme with its colon, or 0.
size_t scheme_length(std::string_view iri) {
  if (iri.empty() || !is_letter(iri[0])) return 0;
  const auto end =
      std::ranges::find_if_not(iri, [](char c) { return is_alphanumeric(c) || c == '+' || c == '-' || c == '.'; });
  return end != iri.end() && *end == ':' ? end - iri.begin() + 1 : 0;
}

std::string_view take(std::string_view& text, size_t length) {
  const std::string_view front = text.substr(0, length);
  text.remove_prefix(front.size());
  return front;
}

/// Each part keeps its delimiter, so an empty part is an absent one.
struct Parts {
  explicit Parts(std::string_view iri) {
    scheme = take(iri, scheme_length(iri));
    if (iri.starts_with("//")) authority = take(iri, iri.find_first_of("/?#", 2));
    path = take(iri, iri.find_first_of("?#"));
    query = take(iri, iri.find('#'));
    fragment = iri;
  }

  std::string_view scheme, authority, path, query, fragment;
};

std::string remove_dot_segments(std::string_view path) {
  std::string out;
  while (!path.empty()) {
    const std::string_view segment = take(path, path.find('/', 1));
    if (segment == "." || segment == "..") {
      take(path, 1);
    } else if (segment == "/." || segment == "/..") {
      if (segment == "/..") out.resize(out.rfind('/') == std::string::npos ? 0 : out.rfind('/'));
      if (path.empty()) out += '/';
    } else {
      out += segment;
    }
  }
  return out;
}

std::string merge_paths(const Parts& base, std::string_view path) {
  if (!base.authority.empty() && base.path.empty()) return std::string("/").append(path);
  return std::string(base.path.substr(0, base.path.rfind('/') + 1)).append(path);
}

}  // namespace

bool is_absolute_iri(std::string_view iri) { return scheme_length(iri) != 0; }

bool has_only_iri_characters(std::string_view iri) { return std::ranges::all_of(iri, is_iri_byte); }

bool is_valid_iri(std::string_view iri) { return is_absolute_iri(iri) && has_only_iri_characters(iri) && is_utf8(iri); }

std::string advice_on_iri_character(char c) {
  const std::string shown = c < ' ' ? "a control character" : fmt::format("'{}'", c);
  return fmt::format("an IRI cannot hold {}; write it as %{:02X}", shown, static_cast<int>(c));
}

std::string resolve_iri(std::string_view base, std::string_view reference) {
  if (base.empty() || is_absolute_iri(reference)) return std::string(reference);
  const Parts from(base);
  const Parts to(reference);
  std::string out(from.scheme);
  out += to.authority.empty() ? from.authority : to.authority;
  if (!to.authority.empty() || to.path.starts_with('/')) {
    out.append(remove_dot_segments(to.path)).append(to.query);
  } else if (to.path.empty()) {
    out.append(from.path).append(to.query.empty() ? from.query : to.query);
  } else {
    out.append(remove_dot_segments(merge_paths(from, to.path))).append(to.query);
  }
  return out.append(to.fragment);
}

}  // namespace weft::rdf
