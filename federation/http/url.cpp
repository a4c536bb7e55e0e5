#include "federation/http/url.h"

#include <arpa/inet.h>
#include <curl/curl.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <memory>
#include <sstream>
#include <utility>

namespace weft::federation {
namespace {

std::string adopt(char* text) {
  const std::unique_ptr<char, decltype(&curl_free)> owned(text, curl_free);
  return text != nullptr ? text : "";
}

std::string part_of(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url, part, &text, flags);
  return adopt(text);
}

}  // namespace

std::optional<Url> Url::parse(const std::string& text, const Url* base) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (base != nullptr) curl_url_set(parsed.get(), CURLUPART_URL, base->text().c_str(), 0);
  if (curl_url_set(parsed.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) return std::nullopt;
  const std::string scheme = part_of(parsed.get(), CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return std::nullopt;

  Url url{.host = boost::to_lower_copy(part_of(parsed.get(), CURLUPART_HOST)),
          .path = part_of(parsed.get(), CURLUPART_PATH),
          .query = part_of(parsed.get(), CURLUPART_QUERY),
          .user = part_of(parsed.get(), CURLUPART_USER, CURLU_URLDECODE),
          .password = part_of(parsed.get(), CURLUPART_PASSWORD, CURLU_URLDECODE)};
  const std::string port = part_of(parsed.get(), CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
  url.origin = scheme + "://" + url.host + (port.empty() ? "" : ":" + port);
  return url;
}

std::string Url::text() const { return origin + path + (query.empty() ? "" : "?" + query); }

std::vector<std::string> Url::private_values() const {
  constexpr size_t kShortestKey = 6;
  std::string others = query;
  take_fields(others, names_graph);
  std::vector<std::string> values;
  std::istringstream parameters(others);
  for (std::string parameter; std::getline(parameters, parameter, '&');) {
    std::string value = parameter.substr(parameter.find('=') + 1);
    if (value.size() >= kShortestKey) values.push_back(std::move(value));
  }
  return values;
}

std::string Url::shown() const {
  Url shown = *this;
  for (const std::string& value : private_values()) boost::replace_all(shown.query, value, "***");
  return shown.text();
}

bool Url::is_under(const Url& prefix) const {
  // A server may decode these before it resolves "..", and so leave the prefix.
  const std::string lower = boost::to_lower_copy(path);
  for (const std::string_view escape : {"%2e", "%2f", "%5c", "\\", "..;"}) {
    if (path != prefix.path && lower.find(escape) != std::string::npos) return false;
  }
  return origin == prefix.origin && (path + "/").starts_with(prefix.path + (prefix.path.ends_with('/') ? "" : "/"));
}

bool Url::is_local() const {
  if (in_addr address{}; inet_pton(AF_INET, host.c_str(), &address) == 1) {
    const uint32_t bits = ntohl(address.s_addr);
    return bits >> 24 == 127 || bits >> 24 == 10 || bits >> 20 == 0xAC1 || bits >> 16 == 0xC0A8;
  }
  if (host.starts_with('[')) return host == "[::1]" || host.starts_with("[fd");
  return host.find('.') == std::string::npos || host.ends_with(".local") || host.ends_with(".internal");
}

std::string form_decoded(std::string_view text) {
  const std::string spaced = boost::replace_all_copy(std::string(text), "+", " ");
  return adopt(curl_easy_unescape(nullptr, spaced.c_str(), 0, nullptr));
}

std::string form_encoded(std::string_view text) {
  constexpr size_t kPieceBytes = size_t{1} << 20;  // libcurl gives nothing for a long text.
  std::string encoded;
  for (size_t at = 0; at < text.size(); at += kPieceBytes) {
    const std::string_view piece = text.substr(at, kPieceBytes);
    encoded += adopt(curl_easy_escape(nullptr, piece.data(), static_cast<int>(piece.size())));
  }
  return encoded;
}

std::vector<FormField> form_fields(std::string form) {
  std::vector<FormField> fields;
  take_fields(form, [&](const FormField& field) {
    fields.push_back(field);
    return false;
  });
  return fields;
}

std::string take_fields(std::string& form, const std::function<bool(const FormField&)>& is_chosen) {
  std::string taken;
  std::istringstream fields(std::exchange(form, {}));
  for (std::string field; std::getline(fields, field, '&');) {
    const std::string name = field.substr(0, field.find('='));
    const std::string value = field.substr(std::min(field.size(), name.size() + 1));
    std::string& to = is_chosen({form_decoded(name), form_decoded(value)}) ? taken : form;
    to.append(to.empty() ? "" : "&") += field;
  }
  return taken;
}

bool names_graph(const FormField& field) {
  return field.name == "default-graph-uri" || field.name == "named-graph-uri";
}

}  // namespace weft::federation
