#include <gtest/gtest.h>

#include <atomic>
#include <boost/algorithm/string/replace.hpp>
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

TEST(Mediator, ResultsTellATimeOutFromOtherFailures) {
  Results late = Mediator(Catalog().set("timeout", "10ms")).query(endless_query());
  EXPECT_THROW(count_rows(late), Error);
  EXPECT_TRUE(late.has_timed_out());

  Results cancelled = Mediator(Catalog()).query(endless_query());
  cancelled.cancel();
  EXPECT_THROW(count_rows(cancelled), Cancelled);
  EXPECT_FALSE(cancelled.has_timed_out());
}

TEST(Mediator, WritingGoesOnFromTheRowThatTheIteratorIsAt) {
  Results results = Mediator(Catalog()).query("SELECT * { VALUES ?n { 1 2 3 } } ORDER BY ?n");
  ++results.begin();
  std::ostringstream out;
  results.write(Format::Tsv, out);
  EXPECT_EQ(out.view(), "?n\n2\n3\n");
  EXPECT_EQ(count_rows(results), 0);
}

TEST(Mediator, AFailureIsThrownEachTimeTheResultsAreRead) {
  Results results = Mediator(Catalog()).query(endless_query());
  Results::Iterator row = results.begin();
  results.cancel();
  EXPECT_THROW(count_rows(results), Cancelled);
  EXPECT_THROW(results.begin(), Cancelled);
  EXPECT_THROW(++row, Cancelled);
  EXPECT_THROW((*row)[0], InputError);
}

TEST(Mediator, ABadGrantIsRefusedBeforeAQueryRuns) {
  const QueryOptions options{.graphs = std::vector<std::string>{"no graph"}};
  EXPECT_THROW(Mediator(Catalog()).check("ASK {}", options), InputError);
  EXPECT_THROW(Mediator(Catalog()).prepare("ASK {}", options), InputError);
}

TEST(Mediator, ExpressionsAreLimitedAboveWhatUsersBring) {
  const Mediator mediator(Catalog().set("memory_limit", "64MB"));
  const auto outcome = [&](const std::string& pattern) -> std::string {
    try {
      return mediator.query("ASK { " + pattern + " }").boolean() ? "true" : "false";
    } catch (const Error& error) {
      return error.what();
    }
  };
  const auto numbers = [](int count, const char* separator) {
    std::string list = "0";
    for (int i = 1; i < count; ++i) list += separator + std::to_string(i);
    return list;
  };
  EXPECT_EQ(outcome("VALUES ?n { " + numbers(200'000, " ") + " } FILTER(?n IN (" + numbers(100'000, ",") + "))"),
            "true");
  EXPECT_NE(outcome("FILTER(1 IN (" + numbers(250'000, ",") + "))").find("limit of 250000"), std::string::npos);
  for (const std::string growth : {"CONCAT(?v, ?v)", "REPLACE(?v, '.+', '$0$0$0$0')"}) {
    const std::string text = "?v" + std::string(26, 'x');
    std::string chain = "VALUES ?v { 'abcd' } ";
    for (std::string from = "?v"; from != text; from += "x") {
      chain += "BIND(" + boost::replace_all_copy(growth, "?v", from) + " AS " + from + "x) ";
    }
    chain.append("FILTER(STRLEN(").append(text).append(") > 0)");
    EXPECT_NE(outcome(chain).find("'memory_limit'"), std::string::npos) << growth;
  }
}

TEST(Mediator, ChainedExpressionsShareOneLimit) {
  const Mediator mediator(Catalog().set("memory_limit", "64MB"));
  const auto copies_of_a_megabyte = [&](int count) {
    std::string chain = "VALUES ?v0 { '" + std::string(1 << 20, 'a') + "' } ";
    for (int i = 1; i <= count; ++i)
      chain += "BIND(CONCAT(?v" + std::to_string(i - 1) + ", 'b') AS ?v" + std::to_string(i) + ") ";
    return mediator.query("ASK { " + chain + "FILTER(STRENDS(?v" + std::to_string(count) + ", 'bb')) }").boolean();
  };
  EXPECT_TRUE(copies_of_a_megabyte(10));
  EXPECT_THROW(copies_of_a_megabyte(100), Error);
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

/// Each row's values, joined by spaces.
std::vector<std::string> rows_of(Results results) {
  std::vector<std::string> rows;
  for (const Results::Row& row : results) {
    std::string& text = rows.emplace_back();
    for (size_t i = 0; i < results.variables().size(); ++i) text += (i > 0 ? " " : "") + row[i].value;
  }
  return rows;
}

/// Gives all its quads, whatever is asked.
class Listed final : public DataSource {
 public:
  explicit Listed(std::vector<Quad> quads) : quads_(std::move(quads)) {}

  Cursor match(const QuadPattern& pattern, std::stop_token /*stop*/) override {
    if (pattern.subject == Term::blank("my node")) was_asked_for_its_node = true;
    if (pattern.predicate.value == "x:broken") throw std::runtime_error("out of order");
    if (pattern.predicate.value == "x:odd") throw pattern;
    return [this, next = size_t{0}]() mutable {
      return next < quads_.size() ? std::optional(quads_[next++]) : std::nullopt;
    };
  }

  std::atomic<bool> was_asked_for_its_node = false;

 private:
  std::vector<Quad> quads_;
};

std::shared_ptr<Listed> people() {
  const auto x = [](const char* name) { return Term::iri(std::string("x:") + name); };
  return std::make_shared<Listed>(std::vector<Quad>{{x("ann"), x("name"), Term::string("Ann")},
                                                    {x("bob"), x("name"), Term::string("\" } Bob")},
                                                    {x("ann"), x("knows"), x("bob")},
                                                    {x("bob"), x("knows"), x("bob")},
                                                    {x("ann"), x("home"), Term::blank("my node")},
                                                    {Term::blank("my node"), x("floor"), Term::integer(3)},
                                                    {x("ann"), x("pin"), Term::integer(1234), x("private")}});
}

using Rows = std::vector<std::string>;

TEST(Extension, ASourceInCodeIsAMemberLikeAnyOther) {
  const std::shared_ptr<Listed> source = people();
  const Mediator mediator(Catalog().add("a", source).add("b", people()).set("join", "bind").set("batch_rows", "1"));
  for (const auto& [pattern, rows] : std::map<std::string, Rows>{
           {"?s <x:knows> ?s BIND(?s AS ?o)", {"x:bob"}},
           {"<x:ann> <x:knows>+/<x:name> ?o", {"\" } Bob"}},
           {"<x:ann> <x:home> [ <x:floor> ?o ]", {"3", "3"}},
           {"?s <x:pin> ?o", {}},
           {"GRAPH ?o { ?s ?p ?any }", {"x:private"}},
       }) {
    EXPECT_EQ(rows_of(mediator.query("SELECT ?o { " + pattern + " }")), rows) << pattern;
  }
  EXPECT_TRUE(source->was_asked_for_its_node);
  EXPECT_FALSE(mediator.query("ASK { GRAPH ?g { ?s ?p ?o } }", {.graphs = Rows{"default"}}).boolean());
}

TEST(Extension, AFailureOrABadQuadNamesTheSource) {
  const auto bad =
      std::make_shared<Listed>(std::vector<Quad>{{Term::iri("x:a"), Term::iri("no iri"), Term::integer(1)}});
  for (const auto& [pattern, cause] :
       {std::pair("<x:broken>", "out of order"), {"<x:odd>", "no std::exception"}, {"?p", "not an absolute IRI"}}) {
    try {
      Mediator(Catalog().add("mine", bad)).query(std::string("ASK { ?s ") + pattern + " ?o }").boolean();
      ADD_FAILURE() << pattern;
    } catch (const SourceError& error) {
      EXPECT_EQ(error.source(), "mine");
      EXPECT_NE(std::string_view(error.what()).find(cause), std::string_view::npos) << error.what();
    }
  }
}

TEST(Extension, AKindOfSourceGetsItsKeysFromTheCatalog) {
  const SourceKinds kinds = {
      {"word", [](const auto& keys) {
         if (keys.size() != 1) throw InputError("one key, please");
         const Term word = Term::string(keys.at("text"));
         return std::make_shared<Listed>(std::vector<Quad>{{Term::iri("x:s"), Term::iri("x:p"), word}});
       }}};
  Catalog catalog = Catalog::parse("[sources.a]\ntype = 'word'\ntext = 'warp'", "catalog", kinds);
  catalog.add("b", {{"type", "word"}, {"text", 7}})
      .add("c", {{"type", "word"}, {"text", "no"}, {"service_only", true}});
  EXPECT_EQ(rows_of(Mediator(catalog).query("SELECT ?o { ?s ?p ?o } ORDER BY ?o")), (Rows{"7", "warp"}));
  EXPECT_THROW(catalog.add("d", {{"type", "word"}}), InputError);
  EXPECT_THROW(catalog.add("a", people()), InputError);
  EXPECT_THROW(catalog.add("e", {{"type", "sparql"}, {"urll", "http://127.0.0.1:1/"}}), InputError);
}

TEST(Extension, AFunctionIsCalledWhereverAnExpressionStands) {
  const Function twice = [](std::span<const Term> arguments) {
    return arguments[0].kind == Term::Kind::Literal ? Term::string(arguments[0].value + arguments[0].value) : Term();
  };
  const Mediator mediator(Catalog().add("a", people()).add_function("x:twice", twice));
  EXPECT_EQ(rows_of(mediator.query(R"(SELECT (MAX(<x:twice>(<x:twice>(?n))) AS ?most) (<x:twice>(<x:iri>) AS ?error) {
      ?s <x:name> ?n FILTER EXISTS { SERVICE <urn:source:a> { ?s ?p ?o FILTER(<x:twice>(?o) = "AnnAnn") } } })")),
            Rows{"AnnAnnAnnAnn "});
  EXPECT_THROW(Mediator(Catalog()).query("ASK { FILTER(<x:twice>(1)) }").boolean(), InputError);
}

TEST(PreparedQuery, AValueStandsForItsVariableEverywhere) {
  const Mediator mediator(Catalog().add("a", people()));
  const Bindings ann = {{"who", Term::iri("x:ann")}};
  for (const auto& [query, rows] : std::map<std::string, Rows>{
           {"SELECT * { ?who <x:name> ?name }", {"x:ann Ann"}},
           {"SELECT ?who (COUNT(*) AS ?n) { ?who ?p ?o } GROUP BY ?who", {"x:ann 3"}},
           {"SELECT ?who ?p { ?who ?p ?o } ORDER BY DESC(?p) LIMIT 2", {"x:ann x:name", "x:ann x:knows"}},
           {"SELECT ?s { ?s <x:name> ?n FILTER(BOUND(?who)) FILTER NOT EXISTS { ?who <x:knows>+ ?s } }", {"x:ann"}},
           {"SELECT ?who { OPTIONAL { SELECT ?who { ?who <x:absent> ?o } } }", {"x:ann"}},
           {"CONSTRUCT { ?o <x:by> ?who } { ?who <x:knows> ?o }", {"x:bob x:by x:ann"}},
       }) {
    EXPECT_EQ(rows_of(mediator.prepare(query).query(ann)), rows) << query;
  }
  const PreparedQuery named = mediator.prepare("SELECT ?s { ?s ?p ?name VALUES ?one { 1 } }");
  EXPECT_EQ(rows_of(named.query({{"name", Term::string("\" } Bob")}})), Rows{"x:bob"});
  for (const Bindings& wrong : std::vector<Bindings>{{{"nam", Term::string("Ann")}},
                                                     {{"one", Term::integer(1)}},
                                                     {{"p", Term::string("name")}},
                                                     {{"name", Term()}},
                                                     {{"name", Term::blank("b")}},
                                                     {{"name", Term::iri("x:a> . ?s ?p <x:b")}},
                                                     {{"name", Term::string("a", "en }")}}}) {
    EXPECT_THROW(named.query(wrong), InputError) << wrong.begin()->first;
  }
}

TEST(Mediator, ASinkOrAStopTokenEndsTheQuery) {
  const Mediator mediator{Catalog()};
  size_t rows = 0;
  mediator.query(endless_query()).push_to([&](const Results::Row&) { return ++rows < 5; });
  EXPECT_EQ(rows, 5);

  std::stop_source stop;
  Results results = mediator.query(endless_query(), {.stop = stop.get_token()});
  stop.request_stop();
  EXPECT_THROW(count_rows(results), Cancelled);
  EXPECT_THROW(mediator.explain(endless_query(), {.analyze = true}, {.stop = stop.get_token()}), Cancelled);
  EXPECT_EQ(mediator.totals().failures, 0);
}

TEST(Mediator, TotalsAddUpUntilTheyAreReset) {
  const Mediator mediator(Catalog().add("a", people()));
  for (int i = 0; i < 2; ++i) EXPECT_EQ(rows_of(mediator.query("SELECT * { ?s <x:name> ?o }")).size(), 2);
  EXPECT_THROW(mediator.query("ASK { ?s <x:broken> ?o }").boolean(), SourceError);
  const auto figures = [](const Totals& totals) {
    return std::vector{totals.queries, totals.failures, totals.rows, totals.sources.at(0).requests};
  };
  EXPECT_EQ(figures(mediator.totals()), (std::vector<uint64_t>{3, 1, 4, 3}));
  EXPECT_EQ(figures(mediator.reset_totals()), (std::vector<uint64_t>{3, 1, 4, 3}));
  EXPECT_EQ(figures(mediator.totals()), (std::vector<uint64_t>{0, 0, 0, 0}));
}

}  // namespace
}  // namespace weft
