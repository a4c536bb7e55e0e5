#include "federation/summary/summary_file.h"

#include <boost/json/value.hpp>
#include <cmath>

#include "federation/summary/cache_file.h"

namespace weft::federation {
namespace {

namespace json = boost::json;
using std::chrono::milliseconds;

CacheFile file_of(const SourceConfig& config) { return {config, ".summary", 1}; }

json::value to_json(const ValueSet& values) {
  return json::array{json::array(values.iri_prefixes.begin(), values.iri_prefixes.end()), values.has_blank_nodes,
                     values.has_literals};
}

ValueSet values_from(const json::value& value) {
  ValueSet values{.has_blank_nodes = value.at(1).as_bool(), .has_literals = value.at(2).as_bool()};
  for (const json::value& prefix : value.at(0).as_array()) values.add_prefix(prefix.as_string());
  return values;
}

}  // namespace

std::shared_ptr<const Summary> load_summary(const SourceConfig& config) {
  auto summary = std::make_shared<Summary>();
  const bool is_there = file_of(config).read([&](const json::object& document) {
    summary->time += milliseconds(document.at("time").as_int64());
    summary->engine = document.at("engine").as_string();
    for (const auto& entry : document.at("predicates").as_object()) {
      const json::value& fields = entry.value();
      const auto count = [&](size_t index) { return fields.at(index).to_number<double>(); };
      summary->predicates[entry.key()] = {
          {count(0), count(1), count(2)}, values_from(fields.at(3)), values_from(fields.at(4))};
    }
  });
  return is_there ? summary : nullptr;
}

size_t save_summary(const Summary& summary, const SourceConfig& config) {
  json::object document = {{"time", std::chrono::floor<milliseconds>(summary.time.time_since_epoch()).count()},
                           {"engine", summary.engine}};
  json::object& predicates = document["predicates"].emplace_object();
  for (const auto& [name, predicate] : summary.predicates) {
    const Estimate& counts = predicate.counts;
    predicates[name] =
        json::array{std::llround(counts.rows), std::llround(counts.subjects), std::llround(counts.objects),
                    to_json(predicate.subjects), to_json(predicate.objects)};
  }
  return file_of(config).write(std::move(document));
}

}  // namespace weft::federation
