#include <gtest/gtest.h>

#include <boost/property_tree/json_parser.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "sparql/parser.h"
#include "sparql/printer.h"
#include "tests/sparql/s_expression.h"
#include "weft/error.h"

namespace weft::sparql {
namespace {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// In every manifest, a test's type is the last one that is written before its file's name.
bool is_negative_test(const fs::path& query) {
  const std::string manifest = read_file(query.parent_path() / "manifest.ttl");
  const size_t action = manifest.find("<" + query.filename().string() + ">");
  const size_t type = action == std::string::npos ? action : manifest.rfind("SyntaxTest", action);
  return type != std::string::npos && manifest.substr(0, type).ends_with("Negative") &&
         manifest.find("EvaluationTest", type) > action;
}

bool is_listed(const fs::path& query) {
  return read_file(query.parent_path() / "manifest.ttl").find("<" + query.filename().string() + ">") !=
         std::string::npos;
}

void expect_round_trip(const std::string& text, const std::string& name) {
  try {
    const Query query = parse_query(text, {.file = name, .base = "http://example.org/tests/query.rq"});
    const std::string printed = to_sparql(query);
    EXPECT_EQ(to_s_expression(parse_query(printed, {.file = name + " (printed)"})), to_s_expression(query)) << name;
  } catch (const Error& error) {
    ADD_FAILURE() << error.what();
  }
}

class Suites : public testing::Test {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("WEFT_SUITES");
    if (folder == nullptr) GTEST_SKIP() << "set WEFT_SUITES to the folder that holds sparql/ and real-queries/";
    folder_ = folder;
  }

  fs::path folder_;
};

TEST_F(Suites, W3cQueriesAreRefusedOrSurvivePrinting) {
  size_t positive = 0;
  size_t negative = 0;
  for (const fs::path& path : fs::recursive_directory_iterator(folder_ / "sparql")) {
    if (path.extension() != ".rq" || !is_listed(path)) continue;
    if (is_negative_test(path)) {
      EXPECT_THROW(parse_query(read_file(path), {.base = "http://example.org/"}), InputError) << path;
      ++negative;
    } else {
      expect_round_trip(read_file(path), path);
      ++positive;
    }
  }
  EXPECT_GT(positive, 700U);
  EXPECT_GT(negative, 80U);
}

TEST_F(Suites, W3cUpdatesAreRefusedByName) {
  size_t count = 0;
  for (const fs::path& path : fs::directory_iterator(folder_ / "sparql/sparql11/basic-update")) {
    if (path.extension() != ".ru") continue;
    ++count;
    try {
      parse_query(read_file(path));
      ADD_FAILURE() << path;
    } catch (const InputError& error) {
      EXPECT_PRED_FORMAT2(testing::IsSubstring, "SPARQL Update", error.what());
    }
  }
  EXPECT_GT(count, 0U);
}

TEST_F(Suites, RealQueriesSurvivePrinting) {
  std::ifstream lines(folder_ / "real-queries/queries.jsonl");
  size_t count = 0;
  for (std::string line; std::getline(lines, line); ++count) {
    std::istringstream json(line);
    boost::property_tree::ptree entry;
    boost::property_tree::read_json(json, entry);
    expect_round_trip(entry.get<std::string>("query"), entry.get<std::string>("name"));
  }
  EXPECT_EQ(count, 381U);
}

}  // namespace
}  // namespace weft::sparql
