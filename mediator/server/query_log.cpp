#include "mediator/server/query_log.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <ctime>

#include "weft/format.h"

namespace weft::server {
namespace {

constexpr size_t kMostQueryBytes = 400;
constexpr size_t kMostMessageBytes = 1000;

/// A SERVICE address may hold a password before its host, or a key among its parameters.
std::string without_credentials(std::string text) {
  for (size_t start = text.find("://"); start != std::string::npos; start = text.find("://", start)) {
    start += 3;
    std::string url = text.substr(start, text.find_first_of("> \n", start) - start);
    const size_t size = url.size();
    if (const size_t at = url.rfind('@'); at != std::string::npos) url.replace(0, at, "***");
    if (const size_t mark = url.find('?'); mark != std::string::npos) url.replace(mark + 1, url.size(), "***");
    text.replace(start, size, url);
  }
  return text;
}

std::string_view beginning_of(std::string_view text, size_t most_bytes) {
  if (text.size() <= most_bytes) return text;
  while (most_bytes > 0 && (text[most_bytes] & 0xC0) == 0x80) --most_bytes;  // Not within a character.
  text = text.substr(0, most_bytes);
  // An address that is cut may have lost the mark that shows its credentials.
  return text.substr(0, text.find("://", text.find_last_of("> \n") + 1));
}

std::string quoted(std::string_view text, size_t most_bytes) {
  const std::string_view shown = beginning_of(text, most_bytes);
  std::string line = without_credentials(std::string(shown));
  std::ranges::replace_if(
      line, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  line = printable(line);
  boost::replace_all(line, "\\", "\\\\");
  boost::replace_all(line, "\"", "\\\"");
  return fmt::format("\"{}{}\"", line, shown.size() < text.size() ? "..." : "");
}

}  // namespace

void log_query(const QueryRecord& record) {
  std::string line =
      fmt::format("time={:%FT%TZ} client={} status={} ms={:.1f} rows={} bytes={}", fmt::gmtime(std::time(nullptr)),
                  record.client, record.status, record.time.count() * 1e3, record.rows, record.bytes);
  if (!record.user.empty()) line += " user=" + quoted(record.user, kMostMessageBytes);
  if (!record.query.empty()) line += " query=" + quoted(record.query, kMostQueryBytes);
  if (!record.error.empty()) line += " error=" + quoted(record.error, kMostMessageBytes);
  for (const std::string& warning : record.warnings) line += " warning=" + quoted(warning, kMostMessageBytes);
  line += '\n';
  std::fputs(line.c_str(), stderr);
}

}  // namespace weft::server
