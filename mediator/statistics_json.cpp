#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "weft/statistics.h"

namespace weft {
namespace {

namespace json = boost::json;

json::array array_of(const std::vector<OperatorStatistics::Request>& groups, std::string_view text_key) {
  json::array result;
  for (const OperatorStatistics::Request& group : groups) {
    result.emplace_back(
        json::object{{"sources", json::array(group.sources.begin(), group.sources.end())}, {text_key, group.text}});
  }
  return result;
}

json::array array_of(const std::vector<OperatorStatistics>& nodes) {
  json::array result;
  for (const OperatorStatistics& node : nodes) {
    json::object object = {{"name", node.name},
                           {"detail", node.detail},
                           {"role", node.role},
                           {"estimated_rows", node.estimated_rows},
                           {"runs", node.runs},
                           {"rows_in", node.rows_in},
                           {"batches_in", node.batches_in},
                           {"rows_out", node.rows_out},
                           {"batches_out", node.batches_out},
                           {"seconds", node.seconds},
                           {"peak_memory_bytes", node.peak_memory_bytes},
                           {"requests_sent", node.requests_sent},
                           {"bytes_received", node.bytes_received},
                           {"spilled_bytes", node.spilled_bytes},
                           {"partitioning", node.partitioning}};
    object["choices"] = json::array(node.choices.begin(), node.choices.end());
    object["errors"] = json::array(node.errors.begin(), node.errors.end());
    object["requests"] = array_of(node.requests, "text");
    object["left_out"] = array_of(node.left_out, "reason");
    object["inputs"] = array_of(node.inputs);
    result.emplace_back(std::move(object));
  }
  return result;
}

}  // namespace

std::string Statistics::to_json() const {
  json::object object = {{"rows", rows},
                         {"seconds", seconds},
                         {"planning_seconds", planning_seconds},
                         {"probing_seconds", probing_seconds},
                         {"plans", plans},
                         {"peak_memory_bytes", peak_memory_bytes}};
  json::object& by_name = object["sources"].emplace_object();
  for (const SourceStatistics& source : sources) {
    by_name[source.name] = json::object{{"requests", source.requests}, {"bytes", source.bytes}};
  }
  object["hints"] = json::array(hints.begin(), hints.end());
  object["operators"] = array_of(operators);
  return json::serialize(object);
}

}  // namespace weft
