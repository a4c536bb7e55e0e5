#include "federation/settings.h"

#include <fmt/core.h>

#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "federation/http/url.h"
#include "federation/quantities.h"
#include "federation/suggestion.h"
#include "weft/error.h"

namespace weft::federation {
namespace {

using Text = std::string_view;

std::vector<std::string> list(Text text) {
  std::vector<std::string> items;
  std::istringstream stream{std::string(text)};
  for (std::string item; std::getline(stream, item, ',');) {
    boost::trim(item);
    if (!item.empty()) items.push_back(item);
  }
  return items;
}

std::vector<std::string> urls(Text text) {
  std::vector<std::string> items = list(text);
  for (const std::string& item : items) {
    if (!Url::parse(item)) throw InputError("expected URLs that begin with http:// or https://");
  }
  return items;
}

/// The enumerator at the place of `text` among `names`.
template <class Enum>
Enum choice(Text text, std::initializer_list<Text> names) {
  const auto* found = std::ranges::find(names, text);
  if (found == names.end()) throw InputError(unknown_name("value", text, names));
  return static_cast<Enum>(found - names.begin());
}

struct Key {
  Text name;
  void (*set)(Settings&, Text);
};

constexpr size_t kMostBatchRows = size_t{1} << 24;
constexpr size_t kMostThreads = 1024;

constexpr std::array kKeys = {
    Key{"batch_rows", [](Settings& s, Text v) { s.batch_rows = parse_count(v, 1, kMostBatchRows); }},
    Key{"queue_batches", [](Settings& s, Text v) { s.queue_batches = parse_count(v); }},
    Key{"batch_wait_ms", [](Settings& s, Text v) { s.batch_wait = std::chrono::milliseconds(parse_count(v)); }},
    Key{"buffered_rows", [](Settings& s, Text v) { s.buffered_rows = parse_count(v); }},
    Key{"threads", [](Settings& s, Text v) { s.threads = parse_count(v, 0, kMostThreads); }},
    Key{"parallel_requests", [](Settings& s, Text v) { s.parallel_requests = parse_count(v); }},
    Key{"join",
        [](Settings& s, Text v) {
          s.join = choice<JoinMethod>(v, {"auto", "hash", "bind", "nested"});
        }},
    Key{"rules_off", [](Settings& s, Text v) { s.rules_off = list(v); }},
    Key{"memory_limit", [](Settings& s, Text v) { s.memory_limit = parse_size(v); }},
    Key{"reply_limit", [](Settings& s, Text v) { s.reply_limit = parse_size(v); }},
    Key{"cache_size", [](Settings& s, Text v) { s.cache_size = parse_size(v); }},
    Key{"timeout", [](Settings& s, Text v) { s.timeout = parse_duration(v); }},
    Key{"request_timeout", [](Settings& s, Text v) { s.request_timeout = parse_duration(v); }},
    Key{"on_error",
        [](Settings& s, Text v) {
          s.on_error = choice<OnError>(v, {"fail", "partial"});
        }},
    Key{"allow_services", [](Settings& s, Text v) { s.allow_services = urls(v); }},
};

}  // namespace

void Settings::set(std::string_view key, std::string_view value) {
  std::vector<Text> names;
  for (const Key& known : kKeys) {
    names.push_back(known.name);
    if (known.name != key) continue;
    try {
      return known.set(*this, value);
    } catch (const InputError& error) {
      throw InputError(fmt::format("setting '{}': {}", key, error.what()));
    }
  }
  throw InputError(unknown_name("setting", key, names));
}

}  // namespace weft::federation
