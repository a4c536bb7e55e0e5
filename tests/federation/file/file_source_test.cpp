#include "federation/file/file_source.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <random>
#include <set>

#include "federation/file/memory_source.h"
#include "tests/federation/file/source_driver.h"
#include "tests/rdf/read/scratch_folder.h"

namespace weft::federation {
namespace {

using testing::error_of;
using testing::Rows;

class FileSourceTest : public ::testing::Test {
 protected:
  std::unique_ptr<Source> open(const std::string& path, SourceConfig config = {}) const {
    config.name = "local";
    config.declared_at = "catalog.toml:3";
    config.blank_scope = "m0";
    config.paths.push_back(folder.path() / path);
    return make_file_source(config);
  }
  std::unique_ptr<Source> holding(std::string_view trig, const SourceConfig& config = {}) const {
    return open(folder.write("data.trig", trig), config);
  }

  testing::ScratchFolder folder;
  testing::SourceDriver driver;
};

using Words = std::vector<std::string>;
using Solution = std::map<std::string, std::string>;

/// Straight from the definition: tries every quad for every pattern.
std::vector<Solution> solve(const std::set<Words>& quads, const std::vector<Words>& patterns) {
  std::vector<Solution> solutions(1);
  for (const Words& pattern : patterns) {
    std::vector<Solution> longer;
    for (const Solution& solution : solutions) {
      for (const Words& quad : quads) {
        Solution next = solution;
        const auto matches = [&](const std::string& word, const std::string& term) {
          return (word[0] == '?' ? next.emplace(word.substr(1), term).first->second : word) == term;
        };
        if (std::ranges::equal(pattern, quad, matches)) longer.push_back(next);
      }
    }
    solutions = longer;
  }
  return solutions;
}

std::string joined(const Words& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

TEST_F(FileSourceTest, AgreesWithTheDefinitionOnRandomPatterns) {
  std::mt19937 random(7);
  const auto constant = [&](size_t choices) { return fmt::format("<x:{}>", random() % choices); };
  std::set<Words> quads;
  std::string content;
  for (int i = 0; i < 70; ++i) {
    Words quad(3 + random() % 2);
    for (std::string& word : quad) word = constant(4);
    content += joined(quad) + " .\n";
    quads.insert(quad);
  }
  const auto source = open(folder.write("data.nq", content));
  for (int round = 0; round < 1000; ++round) {
    std::vector<Words> patterns(random() % 4);
    std::string text;
    for (Words& pattern : patterns) {
      pattern.resize(3 + random() % 2);
      for (std::string& word : pattern) word = random() % 4 == 0 ? constant(5) : fmt::format("?v{}", random() % 5);
      text += joined(pattern) + " . ";
    }
    std::vector<Solution> solutions = solve(quads, patterns);
    if (patterns.size() == 1) {
      EXPECT_EQ(driver.probe(*source, text).rows, solutions.size()) << text;
    }
    Request request = testing::request_for(text);
    std::erase_if(request.variables, [&](const rdf::Variable&) { return random() % 3 == 0; });
    request.distinct = random() % 3 == 0;
    if (!request.variables.empty() && random() % 3 == 0) {
      const Rows keys = {constant(2), "<x:3>", "<x:absent>"};
      request.keys = testing::batch_of({request.variables[0]}, keys);
      std::erase_if(solutions, [&](Solution& row) { return std::ranges::count(keys, row[request.variables[0]]) == 0; });
    }
    Rows expected;
    for (Solution& solution : solutions) {
      Words row;
      for (const rdf::Variable& variable : request.variables) row.push_back(solution[variable]);
      expected.push_back(joined(row));
    }
    std::ranges::sort(expected);
    driver.settings.batch_rows = 1 + random() % 9;
    Rows actual = driver.fetch(*source, request);
    if (request.distinct) {
      for (Rows* rows : {&expected, &actual}) rows->erase(std::unique(rows->begin(), rows->end()), rows->end());
    }
    ASSERT_EQ(actual, expected) << text;
  }
}

TEST_F(FileSourceTest, SplitsLargeJoinsAndStopsEarly) {
  std::string content;
  for (int i = 0; i < 400; ++i) content += fmt::format("<x:s> <x:p> {} .\n", i);
  const auto source = holding(content);
  const Rows rows = driver.fetch(*source, "?s x:p ?a . ?s x:p ?b");
  EXPECT_EQ(rows.size(), 160'000);
  EXPECT_EQ(std::ranges::adjacent_find(rows), rows.end());

  Request huge = testing::request_for("?s x:p ?a . ?s x:p ?b . ?s x:p ?c . ?s x:p ?d . ?s x:p ?e");
  huge.limit = 5;
  EXPECT_EQ(driver.fetch(*source, huge).size(), 5);
  huge.limit.reset();
  driver.on_batch = [&](const rdf::Batch&) { driver.stop.request_stop(); };
  EXPECT_THROW(driver.fetch(*source, huge), Cancelled);
}

TEST_F(FileSourceTest, EstimatesDistinctValues) {
  const Estimate estimate = driver.probe(*holding("<x:a> <x:p> 1, 2, 3 . <x:b> <x:p> 1 ; <x:q> 4 ."), "?s x:p ?o");
  EXPECT_EQ(std::tuple(estimate.rows, estimate.subjects, estimate.objects), std::tuple(4, 2, 3));
}

TEST_F(FileSourceTest, PlacesTriplesInGraphs) {
  const std::string trig = "<s> <x:p> 'a' . <x:g> { <s> <x:p> 'a', 'b' } <x:h> { <s> <x:p> 'b' }";
  const auto objects = [&](SourceConfig config, const std::string& graph) {
    config.base = "http://e/";
    return driver.fetch(*holding(trig, config), "http://e/s x:p ?o " + graph);
  };
  EXPECT_EQ(objects({}, ""), Rows({R"("a")"}));
  EXPECT_EQ(objects({.union_default_graph = true}, ""), Rows({R"("a")", R"("b")"}));
  EXPECT_EQ(objects({.graph = "x:h"}, ""), Rows());
  EXPECT_EQ(objects({.graph = "x:h"}, "x:h"), Rows({R"("a")", R"("b")"}));
}

TEST_F(FileSourceTest, NoticesChangesAndScopesBlankNodesByFile) {
  folder.write("old [1]/a.ttl", "_:n <x:p> 'a' .");
  const auto source = open("old [1]/*.ttl", {.paths = {folder.path() / "old [1]/a.ttl"}});
  EXPECT_EQ(driver.fetch(*source, "?s x:p ?v"), Rows({R"(_:m0f0_n "a")"}));
  folder.write("old [1]/b.ttl", "_:n <x:p> 'b' .");
  EXPECT_EQ(driver.probe(*source, "?s x:p ?v").rows, 2);
  folder.write("old [1]/a.ttl", "_:n <x:p> 'new' .");
  EXPECT_EQ(driver.probe(*source, "?s x:p \"new\"").rows, 1);
  EXPECT_EQ(driver.fetch(*source, "?s x:p ?v"), Rows({R"(_:m0f0_n "new")", R"(_:m0f1_n "b")"}));
}

TEST_F(FileSourceTest, ReadsAPipeOnce) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const std::string_view turtle = "<x:s> <x:p> 1 .";
  ASSERT_EQ(write(ends[1], turtle.data(), turtle.size()), turtle.size());
  close(ends[1]);
  const auto source = open(fmt::format("/dev/fd/{}", ends[0]));
  for (int query = 0; query < 2; ++query) EXPECT_EQ(driver.probe(*source, "?s ?p ?o").rows, 1);
  close(ends[0]);
}

TEST_F(FileSourceTest, ReportsBadPathsAtOnceAndBadContentOnUse) {
  folder.write("a.csv", "");
  for (const auto& [path, cause] : std::map<std::string, std::string>{{"a.ttl", ": No such file or directory"},
                                                                      {"*.ttl", ": no file matches this pattern"},
                                                                      {"a.csv", ": the extension names no RDF syntax"},
                                                                      {".", " is a folder"}}) {
    const std::string expected = "catalog.toml:3: " + (folder.path() / path).string() + cause;
    EXPECT_EQ(error_of<InputError>([&, name = path] { open(name); }).substr(0, expected.size()), expected);
  }
  const auto source = holding("\n<x:s> <x:p>");
  const std::string message = error_of<SourceError>([&] { driver.check(*source); });
  EXPECT_TRUE(message.starts_with("source 'local'") && message.find("data.trig:2: ") != std::string::npos) << message;
}

TEST_F(FileSourceTest, MemorySourceTakesBatches) {
  const auto source = make_memory_source({}, {*testing::batch_of({"s", "p", "o"}, {"x:a", "x:p", "x:b"}),
                                              *testing::batch_of({"g", "s", "p", "o"}, {"x:g", "x:b", "x:p", "x:c"})});
  EXPECT_EQ(driver.fetch(*source, "?a x:p ?b . ?b x:p ?c ?g"), Rows({"<x:a> <x:b> <x:c> <x:g>"}));
}

}  // namespace
}  // namespace weft::federation
