#include "mediator/server/metrics.h"

#include <fmt/core.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <fstream>

namespace weft::server {
namespace {

std::string label(std::string_view name, std::string value) {
  boost::replace_all(value, "\\", "\\\\");
  boost::replace_all(value, "\"", "\\\"");
  boost::replace_all(value, "\n", "\\n");
  return fmt::format("{}=\"{}\"", name, value);
}

std::string heading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP {0} {2}\n# TYPE {0} {1}\n", name, type, help);
}

std::string single(std::string_view name, std::string_view help, uint64_t value) {
  return heading(name, name.ends_with("_total") ? "counter" : "gauge", help) + fmt::format("{} {}\n", name, value);
}

std::string by_source(std::string_view name, std::string_view help, const Totals& totals,
                      uint64_t SourceStatistics::*figure) {
  std::string text = heading(name, "counter", help);
  for (const SourceStatistics& source : totals.sources) {
    text += fmt::format("{}{{{}}} {}\n", name, label("source", source.name), source.*figure);
  }
  return text;
}

uint64_t resident_bytes() {
  uint64_t all_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

void Metrics::count(const QueryRecord& record) {
  const std::scoped_lock lock(mutex_);
  OfUser& user = users_[record.user];
  ++user.by_status[record.status];
  ++user.requests;
  user.bytes += record.bytes;
  user.seconds += record.time.count();
  for (size_t i = 0; i < kBoundsSeconds.size(); ++i)
    user.within_bound[i] += record.time.count() <= kBoundsSeconds[i] ? 1 : 0;
}

std::string Metrics::of_requests(const std::string* only_user) const {
  std::string counts = heading("weft_requests_total", "counter", "Requests to run or explain a query, or unreadable.");
  std::string bytes = heading("weft_response_bytes_total", "counter", "Bytes of answers, before compression.");
  std::string times = heading("weft_request_seconds", "histogram", "From a request to the end of its response.");
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, user] : users_) {
    if (only_user != nullptr && name != *only_user) continue;
    const std::string whose = label("user", name);
    for (const auto& [status, count] : user.by_status) {
      counts += fmt::format("weft_requests_total{{{},status=\"{}\"}} {}\n", whose, status, count);
    }
    bytes += fmt::format("weft_response_bytes_total{{{}}} {}\n", whose, user.bytes);
    for (size_t i = 0; i < kBoundsSeconds.size(); ++i) {
      times += fmt::format("weft_request_seconds_bucket{{{},le=\"{}\"}} {}\n", whose, kBoundsSeconds[i],
                           user.within_bound[i]);
    }
    times += fmt::format(
        "weft_request_seconds_bucket{{{0},le=\"+Inf\"}} {1}\nweft_request_seconds_sum{{{0}}} {2}\n"
        "weft_request_seconds_count{{{0}}} {1}\n",
        whose, user.requests, user.seconds);
  }
  return counts + bytes + times;
}

std::string Metrics::of_server(const Totals& totals, Admission::Load load) const {
  return single("weft_queries_total", "Queries that have ended.", totals.queries) +
         single("weft_query_failures_total", "Queries that failed while they ran.", totals.failures) +
         single("weft_rows_total", "Rows of answers.", totals.rows) +
         by_source("weft_source_requests_total", "Requests and statements sent.", totals, &SourceStatistics::requests) +
         by_source("weft_source_bytes_total", "Bytes received.", totals, &SourceStatistics::bytes) +
         single("weft_queries_running", "Queries that run now.", load.running) +
         single("weft_queries_queued", "Queries that wait their turn.", load.queued) +
         single("weft_connections_refused_total", "Connections past max_connections.", turned_away_) +
         single("process_resident_memory_bytes", "Resident memory.", resident_bytes());
}

}  // namespace weft::server
