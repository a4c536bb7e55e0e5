#include <gtest/gtest.h>

#include <atomic>
#include <sstream>
#include <thread>

#include "weft/weft.h"

namespace weft {
namespace {

/// 10^12 rows.
std::string endless_query() {
  std::string query = "SELECT * {";
  for (const char variable : std::string_view("abcdefghijkl")) {
    query.append(" VALUES ?").append(1, variable).append(" { 0 1 2 3 4 5 6 7 8 9 }");
  }
  return query + "}";
}

size_t count_rows(Results& results) {
  size_t rows = 0;
  for (auto row = results.begin(); row != Results::end(); ++row) ++rows;
  return rows;
}

TEST(Mediator, RowsAreReadByNameOrPositionAndOutliveTheMediator) {
  Results results = Mediator(Catalog()).query("SELECT * { VALUES (?a ?b) { ('x'@en UNDEF) (<urn:y> 7) } }");
  std::vector<std::string> seen;
  for (const Results::Row& row : results) {
    seen.push_back(row["a"].value + row[0].language + (row["b"] ? row["b"].datatype : "-"));
    EXPECT_THROW(row["c"], InputError);
  }
  EXPECT_EQ(seen, (std::vector<std::string>{"xen-", "urn:yhttp://www.w3.org/2001/XMLSchema#integer"}));
}

TEST(Mediator, CancellingOrDroppingResultsEndsTheQuery) {
  const Mediator mediator{Catalog()};
  Results cancelled = mediator.query(endless_query());
  ASSERT_NE(cancelled.begin(), Results::end());
  cancelled.cancel();
  EXPECT_THROW(count_rows(cancelled), Cancelled);

  Results dropped = mediator.query(endless_query());
  EXPECT_NE(dropped.begin(), Results::end());
}

TEST(Mediator, AServiceOutsideTheCatalogIsRefusedUnlessAllowed) {
  const std::string query = "ASK { SERVICE SILENT <http://127.0.0.1:1/open/sparql> { ?s ?p ?o } }";
  EXPECT_THROW(Mediator(Catalog()).query(query).boolean(), ServiceRefused);
  EXPECT_THROW(Mediator(Catalog().set("allow_services", "http://127.0.0.1:1/op")).query(query).boolean(),
               ServiceRefused);
  Results allowed = Mediator(Catalog().set("allow_services", "http://127.0.0.1:1/open")).query(query);
  EXPECT_TRUE(allowed.boolean());
  EXPECT_EQ(allowed.warnings().size(), 1);
}

TEST(Mediator, ManyThreadsShareOne) {
  const Mediator mediator{Catalog()};
  std::atomic<int> right = 0;
  const auto ask = [&] {
    for (int i = 0; i < 100; ++i) {
      std::ostringstream out;
      mediator.query("SELECT (SUM(?a * ?b) AS ?n) { VALUES ?a { 1 2 } VALUES ?b { 3 4 } }").write(Format::Tsv, out);
      right += out.view() == "?n\n21\n" ? 1 : 0;
    }
  };
  { const std::array threads = {std::jthread(ask), std::jthread(ask), std::jthread(ask), std::jthread(ask)}; }
  EXPECT_EQ(right, 400);
}

}  // namespace
}  // namespace weft
