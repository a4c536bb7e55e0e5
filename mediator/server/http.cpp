#include "mediator/server/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <memory>

namespace weft::server {
namespace {

std::string form_decoded(std::string text) {
  std::ranges::replace(text, '+', ' ');
  int size = 0;
  const std::unique_ptr<char, void (*)(void*)> decoded(
      curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &size), curl_free);
  return {decoded.get(), static_cast<size_t>(size)};
}

void read_form(std::string_view form, Fields& fields) {
  for (const std::string_view item : items_of(form, '&')) {
    const std::string_view name = item.substr(0, item.find('='));
    const std::string_view value = item.substr(std::min(item.size(), name.size() + 1));
    fields.emplace_back(form_decoded(std::string(name)), form_decoded(std::string(value)));
  }
}

}  // namespace

std::vector<std::string_view> items_of(std::string_view text, char separator) {
  std::vector<std::string_view> items;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), item.size() + 1));
    const size_t first = item.find_first_not_of(" \t");
    if (first != std::string_view::npos) items.push_back(item.substr(first, item.find_last_not_of(" \t") + 1 - first));
  }
  return items;
}

std::vector<std::string> values_of(const Fields& fields, std::string_view name) {
  std::vector<std::string> values;
  for (const auto& [key, value] : fields) {
    if (key == name) values.push_back(value);
  }
  return values;
}

std::string Request::header(std::string_view name) const {
  std::string joined;
  for (const std::string& value : values_of(headers, name)) joined.append(joined.empty() ? "" : ",").append(value);
  return joined;
}

std::string Request::media_type() const {
  const std::string type = boost::to_lower_copy(header("content-type"));
  return type.substr(0, type.find_first_of("; \t"));
}

Fields Request::parameters() const {
  Fields fields;
  read_form(query_string, fields);
  if (method == "POST" && media_type() == "application/x-www-form-urlencoded") read_form(body, fields);
  return fields;
}

}  // namespace weft::server
