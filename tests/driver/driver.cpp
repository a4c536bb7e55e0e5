// A warm process for tests and benchmarks, on the public API. It reads one JSON request a line, and answers with one:
//   {"catalog": PATH, "settings": {KEY: VALUE}, "query": TEXT, "base": IRI, "format": NAME, "output": PATH}
//   {"status": EXIT_CODE, "output": TEXT, "error": TEXT, "seconds": TO_THE_LAST_ROW, "stats": {...}}
// It keeps its mediator while the catalog and the settings stay the same.
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <chrono>
#include <csignal>
#include <fstream>
#include <iostream>
#include <sstream>

#include "weft/weft.h"

namespace {

namespace json = boost::json;

std::string text(const json::object& request, std::string_view key, std::string_view otherwise = "") {
  const json::value* value = request.if_contains(key);
  return std::string(value != nullptr && value->is_string() ? std::string_view(value->get_string()) : otherwise);
}

class Driver {
 public:
  json::object answer(const json::object& request) {
    json::object reply = {{"status", 0}, {"output", ""}, {"error", ""}, {"seconds", 0}, {"stats", json::object()}};
    try {
      run(request, reply);
    } catch (const std::exception& error) {
      reply["status"] = dynamic_cast<const weft::InputError*>(&error) != nullptr ? 2 : 1;
      reply["error"] = weft::printable(error.what());
    }
    return reply;
  }

 private:
  const weft::Mediator& mediator_for(const json::object& request) {
    const std::string file = text(request, "catalog");
    const json::object settings = request.contains("settings") ? request.at("settings").as_object() : json::object();
    std::ostringstream identity;
    identity << file << json::serialize(settings) << std::ifstream(file).rdbuf();
    if (mediator_ && identity.view() == identity_) return *mediator_;

    mediator_.reset();
    weft::Catalog catalog = file.empty() ? weft::Catalog() : weft::Catalog::load(file);
    for (const auto& setting : settings) catalog.set(setting.key(), setting.value().as_string());
    identity_ = identity.str();
    return mediator_.emplace(catalog.allow_any_service());
  }

  void run(const json::object& request, json::object& reply) {
    const weft::Mediator& mediator = mediator_for(request);
    std::ostringstream inline_output;
    std::ofstream file(text(request, "output"));
    const auto start = std::chrono::steady_clock::now();
    weft::Results results = mediator.query(text(request, "query"), {"query", text(request, "base")});
    results.write(weft::format_named(text(request, "format", "json")),
                  file.is_open() ? static_cast<std::ostream&>(file) : inline_output);
    reply["seconds"] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    reply["output"] = inline_output.view();
    json::parse_options deep;
    deep.max_depth = 10'000;
    reply["stats"] = json::parse(results.statistics().to_json(), {}, deep);
    for (const std::string& warning : results.warnings())
      reply["error"].as_string().append(weft::printable(warning) + "\n");
    if (!results.missing_sources().empty()) reply["status"] = 3;
  }

  std::string identity_;
  std::optional<weft::Mediator> mediator_;
};

}  // namespace

int main() {
  std::signal(SIGPIPE, SIG_IGN);
  std::ios::sync_with_stdio(false);
  Driver driver;
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << json::serialize(driver.answer(json::parse(line).as_object())) << '\n' << std::flush;
  }
}
