#include "federation/sql/sql_source.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sqlite3.h>

#include "tests/federation/sql/random_requests.h"
#include "tests/rdf/read/scratch_folder.h"

namespace weft::federation {
namespace {

using testing::error_of;
using testing::request_for;
using testing::Rows;

constexpr const char* kShop = R"(
  CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT);
  CREATE TABLE "order"(id INTEGER PRIMARY KEY, customer INT REFERENCES Customer, total DECIMAL(8, 2));
  INSERT INTO customer VALUES (1, 'Ann', 'Oslo'), (2, 'Bob', NULL), (3, 'Cy', 'Oslo');
  INSERT INTO "order" VALUES (10, 1, 2.50), (11, 1, 7), (12, NULL, 1), (13, 9, 1);)";

constexpr const char* kShopMapping = R"(
  :C rr:logicalTable [rr:tableName "customer"]; rr:subjectMap [rr:template "x:c/{id}"; rr:class :Customer];
    rr:predicateObjectMap [rr:predicate :name; rr:objectMap [rr:column "name"]],
                          [rr:predicate :city; rr:objectMap [rr:column "city"]].
  :O rr:logicalTable [rr:tableName "order"]; rr:subjectMap [rr:template "x:o/{id}"];
    rr:predicateObjectMap [rr:predicate :total; rr:objectMap [rr:column "total"]],
      [rr:predicate :by; rr:objectMap [rr:parentTriplesMap :C; rr:joinCondition [rr:child "customer"; rr:parent "id"]]].)";

/// A triples map over table t, with the predicate x:p.
std::string map_of(const std::string& subject, const std::string& object,
                   const std::string& table = "rr:tableName 't'") {
  return fmt::format(
      "[] rr:logicalTable [{}]; rr:subjectMap [{}]; rr:predicateObjectMap [rr:predicate :p; rr:objectMap [{}]].", table,
      subject, object);
}

std::string typed(const std::string& text, const std::string& type) {
  return fmt::format("\"{}\"^^<http://www.w3.org/2001/XMLSchema#{}>", text, type);
}

sparql::ExprPtr call(sparql::Function function, const Rows& words) {
  std::vector<sparql::ExprPtr> arguments;
  for (const std::string& word : words) {
    const sparql::Slot slot = testing::slot(word);
    arguments.push_back(slot.term() != nullptr ? sparql::make_expr(*slot.term()) : sparql::make_expr(*slot.variable()));
  }
  return sparql::make_call(function, arguments);
}

class SqlSourceTest : public ::testing::Test {
 protected:
  void execute(const std::string& sql) const {
    sqlite3* database = nullptr;
    sqlite3_open((folder.path() / "data.db").c_str(), &database);
    EXPECT_EQ(sqlite3_exec(database, ("PRAGMA synchronous = OFF;" + sql).c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
        << sqlite3_errmsg(database);
    sqlite3_close(database);
  }

  /// On a new database. With no mapping, the Direct Mapping.
  std::unique_ptr<Source> open(const std::string& sql, const std::string& mapping, SourceConfig config = {}) const {
    std::filesystem::remove(folder.path() / "data.db");
    execute(sql);
    config.name = "db";
    config.directory = folder.path();
    config.blank_scope = "m0";
    config.url = "sqlite:data.db";
    if (!mapping.empty()) {
      config.mapping =
          folder.write("map.ttl", "@prefix rr: <http://www.w3.org/ns/r2rml#>. @prefix : <x:>.\n" + mapping);
    }
    return make_sql_source(config);
  }

  testing::ScratchFolder folder;
  testing::SourceDriver driver;
};

TEST_F(SqlSourceTest, SpellsValuesCanonically) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"INT", "'007'", typed("7", "integer")},
      {"INT", "'abc'", typed("abc", "integer")},
      {"DECIMAL", "'2.00'", typed("2", "decimal")},
      {"DECIMAL", "0.00000050", typed("0.0000005", "decimal")},
      {"REAL", "0.1 + 0.2", typed("3.0000000000000004E-1", "double")},
      {"REAL", "100", typed("1.0E2", "double")},
      {"REAL", "-9e999", typed("-INF", "double")},
      {"BOOLEAN", "1", typed("true", "boolean")},
      {"BOOLEAN", "'f'", typed("false", "boolean")},
      {"DATE", "'2020-01-02'", typed("2020-01-02", "date")},
      {"TIME", "'10:20'", typed("10:20:00", "time")},
      {"DATETIME", "'2020-01-02 03:04:50.500+00:00'", typed("2020-01-02T03:04:50.5Z", "dateTime")},
      {"BLOB", "x'00ff'", typed("00FF", "hexBinary")},
      {"TEXT", "''", R"("")"},
      {"", "1.5", typed("1.5E0", "double")},
      {"", "'1'", R"("1")"},
  };
  for (const auto& [type, value, expected] : cases) {
    const auto source = open(fmt::format("CREATE TABLE t(v {}); INSERT INTO t VALUES ({}), (NULL);", type, value),
                             map_of("rr:constant :s", "rr:column 'v'"));
    EXPECT_EQ(driver.fetch(*source, "x:s x:p ?v"), Rows{expected});
    EXPECT_EQ(driver.fetch(*source, "?s x:p " + expected), Rows{"<x:s>"}) << expected;
  }
}

TEST_F(SqlSourceTest, AnswersAsSparqlDoes) {
  struct Case {
    std::string columns, values, mapping, pattern;
    Rows expected;
  };
  const std::string plain = map_of("rr:template 'x:{a}'", "rr:column 'b'");
  const std::string pair = map_of("rr:template 'x:{a}-{b}'", "rr:constant :o");
  const std::string graphs = map_of("rr:constant :s; rr:graphMap [rr:column 'a']", "rr:column 'b'");
  const std::string united =
      map_of("rr:template 'x:{a}'", "rr:column 'b'", "rr:sqlQuery \"SELECT a, b FROM t UNION ALL SELECT '3', 4\"");
  const std::string in_graphs = "('x:g', 'u'), ('http://www.w3.org/ns/r2rml#defaultGraph', 'v'), (NULL, 'w')";
  const std::vector<Case> cases = {
      {"a TEXT, b TEXT", "('k', 'v'), ('k', 'v'), (NULL, 'w')", plain, "?s x:p ?v", {R"(<x:k> "v")"}},
      {"a TEXT, b TEXT", "('k', 'v')", plain + plain, "?s x:p ?v", {R"(<x:k> "v")"}},
      {"a TEXT, b TEXT", "('a b/é%', 'v')", plain, "?s x:p \"v\"", {"<x:a%20b%2Fé%25>"}},
      {"a TEXT, b TEXT", "('a/b', 'v')", plain, "x:a%2Fb x:p ?v", {R"("v")"}},
      {"a TEXT, b TEXT", "('a/b', 'v')", plain, "x:a%2fb x:p ?v", {}},
      {"a TEXT, b TEXT", "('k', 'v')", plain, "?s x:p \"'OR'1'='1\"", {}},
      {"a INT, b TEXT", "(1, 'v'), ('z', 'w')", plain, "x:01 x:p ?v", {}},
      {"a INT, b TEXT", "(1, 'v'), ('z', 'w')", plain, "x:z x:p ?v", {R"("w")"}},
      {"a TEXT, b TEXT COLLATE NOCASE", "('k', 'v'), ('k', 'V')", plain, "x:k x:p ?v", {R"("V")", R"("v")"}},
      {"a TEXT, b TEXT COLLATE NOCASE", "('k', 'v'), ('l', 'V')", plain, "?s x:p \"v\"", {"<x:k>"}},
      {"a TEXT, b TEXT COLLATE RTRIM", "('k', 'v'), ('l', 'v ')", plain, "x:k x:p ?v . ?w x:p ?v", {R"("v" <x:k>)"}},
      {"a TEXT, b TEXT, PRIMARY KEY (a, b)", "('1-2', '3'), ('1', '2-3')", pair, "?s x:p x:o", {"<x:1-2-3>"}},
      {"a TEXT, b TEXT", "('1-2', '3')", pair, "x:1-2-3 x:p ?o", {"<x:o>"}},
      {"a TEXT, b TEXT",
       "('k', 'x:k'), ('l', 'x:k')",
       map_of("rr:template 'x:{a}'", "rr:column 'b'; rr:termType rr:IRI"),
       "?s x:p ?s",
       {"<x:k>"}},
      {"a TEXT, b TEXT",
       "('k l', 'v')",
       map_of("rr:column 'a'; rr:termType rr:BlankNode", "rr:template '\\\\{{b}'; rr:language 'en'"),
       "?s x:p ?v",
       {R"(_:m0_k_20l "{v"@en)"}},
      {"a INT, b TEXT", "(1, 'v')", united, "x:3 x:p ?v", {R"("4")"}},
      {"a INT, b TEXT", "(1, 'v')", united, "?s x:p \"4\"", {"<x:3>"}},
      {"a TEXT, b TEXT", in_graphs, graphs, "x:s x:p ?v", {R"("v")"}},
      {"a TEXT, b TEXT", in_graphs, graphs, "x:s x:p ?v ?g", {R"(<x:g> "u")"}},
  };
  for (const Case& test : cases) {
    const auto source =
        open(fmt::format("CREATE TABLE t({}); INSERT INTO t VALUES {};", test.columns, test.values), test.mapping);
    EXPECT_EQ(driver.fetch(*source, test.pattern), test.expected) << test.pattern << " over " << test.values;
  }
  const auto source = open("CREATE TABLE t(a TEXT, b TEXT); INSERT INTO t VALUES ('x:h', 'u'), " + in_graphs, graphs,
                           {.union_default_graph = true});
  EXPECT_EQ(driver.fetch(*source, "x:s x:p ?v"), Rows({R"("u")", R"("v")"}));
}

TEST_F(SqlSourceTest, JoinsAndKeysAgreeWithAPlainScan) {
  const std::vector<std::string> types = {"INT", "TEXT", "TEXT COLLATE NOCASE", "REAL", "", "BOOLEAN"};
  const std::vector<std::string> values = {"1", "2", "'01'", "'a'", "'A'", "'a-1'", "'a b'", "1.5", "NULL"};
  const std::vector<std::string> keys = {"", ", PRIMARY KEY (a)", ", UNIQUE (a, b)", ", PRIMARY KEY (a), UNIQUE (b)"};
  const std::vector<std::string> nodes = {"rr:template 'x:{a}'",
                                          "rr:template 'x:{a}'",
                                          "rr:template 'x:{b}'",
                                          "rr:template 'x:{a}/{b}'",
                                          "rr:template 'x:{a}-{b}'",
                                          "rr:constant :1",
                                          "rr:column 'a'; rr:termType rr:BlankNode"};
  std::mt19937 random(5);
  const auto any = [&](const std::vector<std::string>& choices) { return choices[random() % choices.size()]; };
  size_t answered = 0;
  for (int round = 0; round < 40; ++round) {
    std::string sql;
    std::string mapping;
    for (const char* table : {"t", "u"}) {
      const std::string& type = types[random() % (round % 2 == 0 ? 3 : types.size())];
      sql += fmt::format("CREATE TABLE {} (a {}, b {}, c {}{});", table, type, type, any(types), any(keys));
      for (int row = 0; row < 12; ++row)
        sql +=
            fmt::format("INSERT OR IGNORE INTO {} VALUES ({}, {}, {});", table, any(values), any(values), any(values));
      mapping += fmt::format(R"(:{0} rr:logicalTable [rr:tableName '{0}']; rr:subjectMap [{1}]; rr:predicateObjectMap
          [rr:predicate :p; rr:objectMap [{2}]], [rr:predicate :{0}, :v; rr:objectMap [rr:column 'c'], [rr:column 'b']],
          [rr:predicate :r; rr:objectMap [rr:parentTriplesMap :t; rr:joinCondition [rr:child 'b'; rr:parent 'a']]],
          [rr:predicate :v; rr:objectMap [rr:column 'b']; rr:graphMap [{3}]].)",
                             table, any(nodes), any(nodes), nodes[random() % (nodes.size() - 1)]);
    }
    SCOPED_TRACE(sql + mapping);
    answered += testing::RandomRequests(*open(sql, mapping)).run(60);
  }
  EXPECT_GT(answered, 500);
}

TEST_F(SqlSourceTest, WritesPlainSql) {
  const auto source = open(kShop, kShopMapping);
  driver.check(*source);
  const auto sql = [&](
                       const std::string& pattern, const std::function<void(Request&)>& change = [](Request&) {}) {
    Request request = request_for(pattern);
    change(request);
    return source->describe(request);
  };
  EXPECT_EQ(sql("?c x:name ?n . ?c x:city ?y"),
            "SELECT c.id, c.name, c.city\nFROM customer c\nWHERE c.city IS NOT NULL");
  EXPECT_EQ(sql("?o x:by ?c . ?c x:city \"Oslo\" . ?o x:total ?t"),
            "SELECT o.id, o.total, c.id\nFROM \"order\" o\nJOIN customer c ON c.id = o.customer\nWHERE c.city = 'Oslo' "
            "AND o.total IS NOT NULL");
  EXPECT_EQ(sql("x:c/2 ?p ?v"), "SELECT c.name, c.city\nFROM customer c\nWHERE c.id = 2");
  EXPECT_EQ(sql("?c x:name ?n . ?c x:total ?t"), "-- the mapping gives no match");
  EXPECT_EQ(sql("?c x:name ?n", [](Request& request) { request.keys = testing::batch_of({"c"}, {}); }),
            "SELECT c.id, c.name\nFROM customer c\nWHERE c.id IN (:keys)");
  EXPECT_EQ(sql("?c x:name ?n",
                [](Request& request) {
                  request = {.pattern = request.pattern, .variables = {"n"}, .distinct = true, .limit = 2};
                }),
            "SELECT DISTINCT c.name\nFROM customer c\nLIMIT 2");
}

TEST_F(SqlSourceTest, SendsOnlyFiltersThatLoseNoRow) {
  using sparql::Function;
  const auto source = open(kShop, kShopMapping);
  const std::vector<std::tuple<std::string, sparql::ExprPtr, size_t>> cases = {
      {"x:total", call(Function::Greater, {"?v", "2"}), 2},
      {"x:total", call(Function::Greater, {"2", "?v"}), 2},
      {"x:total", call(Function::GreaterOrEqual, {"7", "?v"}), 4},
      {"x:total", call(Function::Equal, {"?v", "07"}), 4},
      {"x:total", call(Function::In, {"?s", "x:o/10", "x:c/11", "x:o/13"}), 2},
      {"x:total", call(Function::Equal, {"?v", "\"7\""}), 0},
      {"x:name", call(Function::Contains, {"?v", "\"n\""}), 1},
      {"x:name", call(Function::StrStarts, {"?v", "\"n\""}), 0},
      {"x:name", call(Function::Contains, {"\"Anna\"", "?v"}), 3},
  };
  for (const auto& [predicate, filter, rows] : cases) {
    Request request = request_for("?s " + predicate + " ?v");
    request.filters = {filter};
    EXPECT_EQ(driver.fetch(*source, request).size(), rows) << source->describe(request);
  }
}

TEST_F(SqlSourceTest, SendsKeysInBlocksAndNoRowTwice) {
  const auto source = open(
      "CREATE TABLE t(a TEXT COLLATE NOCASE, b INTEGER PRIMARY KEY); INSERT INTO t VALUES ('k', 1), ('K', 2), ('l', "
      "3);",
      map_of("rr:template 'x:{a}'", "rr:template 'x:{b}'"));
  Rows keys = {"x:k", "other:l", "\"l\"", "x:%6C"};
  for (int i = 0; i < 30'000; ++i) keys.push_back(fmt::format("x:{}", i));
  keys.emplace_back("x:K");
  Request request = request_for("?a x:p ?b");
  request.keys = testing::batch_of({"a"}, keys);
  EXPECT_EQ(driver.fetch(*source, request), Rows({"<x:K> <x:2>", "<x:k> <x:1>"}));
  EXPECT_EQ(driver.traffic.requests, 3);
  request.keys = testing::batch_of({"a", "b"}, {"x:k", "x:2", "x:l", "x:3", "x:k", "x:01"});
  EXPECT_EQ(driver.fetch(*source, request), Rows({"<x:l> <x:3>"}));
}

TEST_F(SqlSourceTest, FollowsTheDirectMappingOfTheCurrentSchema) {
  const auto source = open(kShop, "", {.base = "x:"});
  EXPECT_EQ(driver.fetch(*source, "?o x:order#ref-customer ?c . ?c x:customer#name \"Ann\""),
            Rows({"<x:customer/id=1> <x:order/id=10>", "<x:customer/id=1> <x:order/id=11>"}));
  EXPECT_EQ(driver.probe(*source, "?s x:a%20log#text ?v").rows, 0);
  execute("CREATE TABLE \"a log\"(text TEXT)");
  EXPECT_EQ(driver.probe(*source, "?s x:a%20log#text ?v").rows, 1);
  execute("INSERT INTO \"a log\" VALUES ('same'), ('same')");
  EXPECT_EQ(driver.fetch(*source, "?s x:a%20log#text \"same\""), Rows({"_:m0_a_2520log_2f1", "_:m0_a_2520log_2f2"}));
}

TEST_F(SqlSourceTest, NamesTheLineOfABadMapping) {
  const std::string subject = "rr:template 'x:{a}'";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"\n:M rr:logicalTable [rr:tableName 't'].", "map.ttl:3: triples map <x:M>: it needs exactly one rr:subjectMap"},
      {map_of(subject, "\nrr:colum 'a'"), "map.ttl:3: R2RML has no property rr:colum"},
      {map_of("\nrr:template 'x:{a'", "rr:column 'a'"), "map.ttl:3: the triples map of line 2: the template's braces"},
      {map_of(subject, "rr:column 'a'; rr:language 'english'"), "'english' is not a language tag"},
      {map_of(subject + "; rr:termType rr:Literal", "rr:column 'a'"), "the rr:termType of a subject must be"},
      {map_of(subject, "rr:parentTriplesMap :N"), "<x:N> is not a triples map"},
      {map_of("rr:template '{a}'", "rr:column 'a'"), "the template makes relative IRIs"},
      {map_of(subject, "\nrr:column 'z'"), "map.ttl:3: the triples map of line 2: t has no column z; it has a"},
      {map_of(subject, "rr:column 'a'", "rr:tableName 'u'"), "the database has no table or view u"},
      {map_of(subject, "rr:column 'a'", "rr:sqlQuery 'SELECT \"z\" AS a FROM t'"), "no such column: z"},
      {map_of(subject, "rr:column 'a'", "rr:sqlQuery 'SELECT a, a FROM t'"), "two columns named a"},
      {map_of(subject, "rr:column 'a'", "rr:sqlQuery 'DELETE FROM t RETURNING a'"), "syntax error"},
      {":a :b :c.", "the file holds no triples map"},
  };
  for (const auto& test : cases) {
    const std::string message = error_of<InputError>([&] { driver.check(*open("CREATE TABLE t(a)", test.first)); });
    EXPECT_NE(message.find(test.second), std::string::npos) << message;
  }
}

TEST_F(SqlSourceTest, NamesTheSourceThatFails) {
  const std::vector<std::pair<std::string, std::string>> cases = {{"'a b'", "\"a b\" is no IRI"},
                                                                  {"'a'", "\"a\" is a relative IRI"},
                                                                  {"x'00'", "holds a BLOB in its column a"},
                                                                  {"CAST(x'ff' AS TEXT)", "not UTF-8"}};
  for (const auto& [value, cause] : cases) {
    const auto source =
        open("CREATE TABLE t(a TEXT); INSERT INTO t VALUES (" + value + ")", map_of("rr:column 'a'", "rr:constant :o"));
    const std::string message = error_of<SourceError>([&] { driver.fetch(*source, "?s ?p ?o"); });
    EXPECT_TRUE(message.starts_with("source 'db' (sqlite:") && message.find(cause) != std::string::npos) << message;
  }
  EXPECT_THROW(driver.check(*make_sql_source({.directory = folder.path(), .url = "sqlite:absent.db"})), SourceError);
  EXPECT_FALSE(exists(folder.path() / "absent.db"));
}

TEST_F(SqlSourceTest, RefusesAValueThatDoesNotFitItsDatatype) {
  const auto source =
      open("CREATE TABLE t(a TEXT); INSERT INTO t VALUES ('01')",
           map_of("rr:constant :s", "rr:column 'a'; rr:datatype <http://www.w3.org/2001/XMLSchema#int>"));
  EXPECT_EQ(driver.fetch(*source, "x:s x:p ?v"), Rows{typed("01", "int")});
  execute("INSERT INTO t VALUES ('one')");
  EXPECT_NE(error_of<SourceError>([&] { driver.fetch(*source, "x:s x:p ?v"); }).find("\"one\" is no <"),
            std::string::npos);
}

TEST_F(SqlSourceTest, ShowsNoPassword) {
  EXPECT_EQ(make_sql_source({.url = "postgres://me:secret@127.0.0.1:9/db?password=secret"})->address(),
            "postgresql://me@127.0.0.1:9/db");
  for (const char* url : {"postgresql://me:x@secret@127.0.0.1/db", "postgresql://me:1/secret@127.0.0.1/db",
                          "postgresql://me:secret%zz@127.0.0.1/db", "oracle://me:secret@127.0.0.1/db"}) {
    const std::string message = error_of<InputError>([&] { make_sql_source({.url = url}); });
    EXPECT_TRUE(message.starts_with("the 'url'") && message.find("secret") == std::string::npos) << message;
  }
}

TEST_F(SqlSourceTest, StopsAnEndlessStatement) {
  const auto endless = [&](const std::string& condition) {
    return open(
        "",
        map_of("rr:constant :s", "rr:column 'n'",
               "rr:sqlQuery 'WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r WHERE " +
                   condition + "; '"));
  };
  driver.settings.request_timeout = std::chrono::milliseconds(1);
  EXPECT_NE(
      error_of<SourceError>([&] { driver.fetch(*endless("n < 0"), "?s ?p ?o"); }).find("sent nothing for 0.001 s"),
      std::string::npos);
  driver.settings.request_timeout = std::chrono::hours(1);
  driver.settings.batch_rows = 2;
  driver.on_batch = [&](const rdf::Batch&) { driver.stop.request_stop(); };
  EXPECT_THROW(driver.fetch(*endless("n < 3"), "?s ?p ?o"), Cancelled);
}

/// Runs another fetch inside the first push of each, as a chain of bind joins does.
struct NestingSink : Sink {
  NestingSink(Source& source, Caller caller, int depth) : source(source), caller(std::move(caller)), depth(depth) {}

  async::Task<> push(rdf::Batch batch) override {
    rows += batch.rows;
    if (std::exchange(nested, true) || depth == 0) co_return;
    NestingSink inner(source, caller, depth - 1);
    const Request request = request_for("?c x:name ?n");
    co_await source.fetch(request, inner, caller);
    rows += inner.rows;
  }

  Source& source;
  Caller caller;
  int depth;
  bool nested = false;
  size_t rows = 0;
};

TEST_F(SqlSourceTest, PausedStatementsBlockNoOthers) {
  const auto source = open(kShop, kShopMapping, {.parallel_requests = 1});
  async::Runtime runtime(async::make_thread_executor(1));
  driver.settings.batch_rows = 1;
  const Caller caller{{&runtime, {}}, &driver.settings, &driver.traffic};
  NestingSink sink(*source, caller, 49);
  async::wait(runtime, source->fetch(request_for("?c x:name ?n"), sink, caller));
  EXPECT_EQ(sink.rows, 150);
}

}  // namespace
}  // namespace weft::federation
