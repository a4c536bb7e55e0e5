#include "federation/catalog.h"

#include <gtest/gtest.h>

#include "federation/http/url.h"
#include "weft/error.h"

namespace weft::federation {
namespace {

using namespace std::chrono_literals;

TEST(Catalog, ReadsSourcesInOrderWithUnitsPathsAndTheEnvironment) {
  setenv("WEFT_TEST_HOST", "papers.example", 1);
  const Catalog catalog = parse_catalog(R"(
    [sources.z]
    type = "sparql"
    url = "https://${WEFT_TEST_HOST}/sparql"
    changes = "24h"
    [sources.a]
    type = "file"
    paths = "data.ttl"
    [settings]
    memory_limit = "1.5 GB"
    request_timeout = 2
    rules_off = ["top_k", "bulking"])",
                                        "/etc/weft/catalog.toml");
  ASSERT_EQ(catalog.sources.size(), 2);
  EXPECT_EQ(catalog.sources[0].url, "https://papers.example/sparql");
  EXPECT_EQ(catalog.sources[0].tolerated_age, 24h);
  EXPECT_EQ(catalog.sources[1].paths, std::vector<std::string>{"/etc/weft/data.ttl"});
  EXPECT_EQ(catalog.settings.memory_limit, size_t{3} << 29);
  EXPECT_EQ(catalog.settings.request_timeout, 2s);
  EXPECT_EQ(catalog.settings.rules_off, (std::vector<std::string>{"top_k", "bulking"}));
}

TEST(Settings, RefusesValuesThatMakeNoSense) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"batch_rows", "0"}, {"threads", "-1"},       {"threads", "1.5"},  {"timeout", "soon"},
      {"timeout", "0s"},   {"memory_limit", "nan"}, {"join", "fastest"}, {"allow_services", "file:///etc"},
      {"batch_rows", ""},  {"time_out", "1s"}};
  for (const auto& entry : cases) EXPECT_THROW(Settings().set(entry.first, entry.second), InputError) << entry.first;
}

TEST(Url, IsUnderAPrefixOnlyByOriginAndWholeSegments) {
  const Url prefix = *Url::parse("https://data.example/open");
  for (const char* inside : {"https://data.example/open", "https://DATA.example:443/open/sparql?x=1"}) {
    EXPECT_TRUE(Url::parse(inside)->is_under(prefix)) << inside;
  }
  for (const char* outside :
       {"https://data.example/opened", "http://data.example/open", "https://data.example:444/open",
        "https://data.example.org/open", "https://data.example@other.example/open", "https://data.example/open/../x",
        "https://data.example/open/%2E%2E/x"}) {
    EXPECT_FALSE(Url::parse(outside)->is_under(prefix)) << outside;
  }
}

}  // namespace
}  // namespace weft::federation
