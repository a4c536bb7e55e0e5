#include "mediator/stored_findings.h"

#include <boost/json/value.hpp>

#include "federation/summary/cache_file.h"

namespace weft::mediator {
namespace {

namespace json = boost::json;
using federation::Estimate;
using federation::IriRange;
using federation::Source;
using std::chrono::nanoseconds;

federation::CacheFile file_of(const Source& source) { return {source.config(), ".counts", 1}; }

json::value to_json(const Estimate& count) {
  return json::array{count.rows, count.subjects, count.objects, count.at_least};
}
json::value to_json(const IriRange& range) { return json::array{range.prefix, range.rows, range.values}; }
json::value to_json(nanoseconds time) { return time.count(); }

void from_json(const json::value& fields, Estimate& count) {
  count = {fields.at(0).as_double(), fields.at(1).as_double(), fields.at(2).as_double(), fields.at(3).as_bool()};
}
void from_json(const json::value& fields, IriRange& range) {
  range = {std::string(fields.at(0).as_string()), fields.at(1).as_double(), fields.at(2).as_double()};
}
void from_json(const json::value& count, nanoseconds& time) { time = nanoseconds(count.as_int64()); }

/// A list of [hash, time, finding].
template <class Finding>
json::array list_of(const Source& source, SourceMemory::Findings<Finding>& findings) {
  json::array list;
  for (const auto& [hash, entry] : findings.to_store(source))
    list.emplace_back(json::array{hash, nanoseconds(entry.time.time_since_epoch()).count(), to_json(entry.finding)});
  return list;
}

template <class Finding>
void restore(const json::value& list, const Source& source, SourceMemory::Findings<Finding>& findings) {
  typename SourceMemory::Findings<Finding>::Stored stored;
  for (const json::value& fields : list.as_array()) {
    auto& entry = stored[fields.at(0).to_number<uint64_t>()];
    entry.time += nanoseconds(fields.at(1).as_int64());
    from_json(fields.at(2), entry.finding);
  }
  findings.restore(source, std::move(stored));
}

}  // namespace

void load_findings(const Source& source, SourceMemory& memory) {
  file_of(source).read([&](const json::object& document) {
    restore(document.at("counts"), source, memory.counts());
    restore(document.at("ranges"), source, memory.ranges());
    restore(document.at("times"), source, memory.times());
  });
}

void save_findings(const Source& source, SourceMemory& memory) {
  if (!memory.counts().has_news(source) && !memory.ranges().has_news(source) && !memory.times().has_news(source))
    return;
  try {
    file_of(source).write({{"counts", list_of(source, memory.counts())},
                           {"ranges", list_of(source, memory.ranges())},
                           {"times", list_of(source, memory.times())}});
  } catch (const Error&) {
    return;
  }
}

}  // namespace weft::mediator
