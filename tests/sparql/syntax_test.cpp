#include <gtest/gtest.h>

#include "sparql/limits.h"
#include "sparql/parser.h"
#include "sparql/printer.h"
#include "sparql/traversal.h"
#include "tests/sparql/s_expression.h"
#include "weft/error.h"

namespace weft::sparql {
namespace {

using Table = std::vector<std::pair<std::string, std::string>>;

Query parse(const std::string& text) { return parse_query(text, {.prefixes = {{"", "e:"}}}); }
PatternPtr where(const std::string& body) { return parse("ASK { " + body + " }").pattern; }
ExprPtr expr(const std::string& text) { return where("FILTER(" + text + ")")->as<Filter>()->condition; }

std::string refusal(const std::string& text) {
  try {
    parse(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

/// `part` many times, with each `%` replaced by the count so far.
std::string repeat(std::string_view part, size_t times) {
  std::string text;
  for (size_t i = 0; i < times; ++i) {
    for (const char c : part) text += c == '%' ? std::to_string(i) : std::string(1, c);
  }
  return text;
}

std::string names(const VariableSet& variables) {
  std::string text;
  for (const Variable& variable : variables) text += variable;
  return text;
}

TEST(Parser, TranslatesToTheAlgebra) {
  const Table table = {
      {"{} {{}}", "(bgp)"},
      {"?s :p 1 FILTER(?a) ?s :q* ?o . ?s :r 2 FILTER(?b)",
       "(filter (join (bgp (triple ?s <e:p> 1) (triple ?s <e:r> 2)) (path ?s (* <e:q>) ?o)) (&& ?a ?b))"},
      {"OPTIONAL { ?s :p 1 FILTER(?a) }", "(leftjoin (bgp) (bgp (triple ?s <e:p> 1)) ?a)"},
      {"OPTIONAL {{ ?s :p 1 FILTER(?a) }}", "(leftjoin (bgp) (filter (bgp (triple ?s <e:p> 1)) ?a))"},
      {"{} UNION { {} UNION {} }", "(union (bgp) (bgp) (bgp))"},
      {"?s :p/^:q ?o", "(bgp (triple ?s <e:p> #1) (triple ?o <e:q> #1))"},
      {"?s !(:p|^:q)|:r/:s ?o", "(path ?s (| (! <e:p> (^ <e:q>)) (/ <e:r> <e:s>)) ?o)"},
      {"BIND(?a -1*2 - -3 AS ?b)", "(extend (bgp) ?b (- (- ?a (* 1 2)) -3))"},
      {"FILTER(?a<2||?a NOT IN(1))", "(filter (bgp) (|| (< ?a 2) (! (IN ?a 1))))"},
      {"?s :p +01.", R"((bgp (triple ?s <e:p> "+01"^^<http://www.w3.org/2001/XMLSchema#integer>)))"},
      {R"(?\u0078 :a.b\.%20 '''\u0022'\\u0041'''.)", R"((bgp (triple ?x <e:a.b.%20> "\"'\\u0041")))"},
      {"SELECT * { ?z :p [] MINUS { ?m :p 1 } { SELECT ?a {} } }",
       "(project (join (minus (bgp (triple ?z <e:p> #1)) (bgp (triple ?m <e:p> 1))) (project (bgp) ?a)) ?z ?a)"},
      {"SELECT (COUNT(DISTINCT *) AS ?n) {} GROUP BY STR(?k) HAVING(?x) ORDER BY COUNT(DISTINCT *) VALUES ?v { 7 }",
       "(project (order (extend (join (filter (group (extend (bgp) #1 (STR ?k)) #1 (COUNT-DISTINCT #2)) ?x) "
       "(values 1 ?v 7)) ?n #2) (asc #2)) ?n)"},
  };
  for (const auto& [body, algebra] : table) {
    EXPECT_EQ(to_s_expression(where(body)), algebra);
    EXPECT_EQ(to_s_expression(parse("ASK " + to_sparql(where(body))).pattern), algebra);
  }
}

TEST(Parser, KeepsTemplateBlankNodesApartFromThePattern) {
  for (const std::string text : {"CONSTRUCT WHERE { _:a :p 1 }", "CONSTRUCT { _:a :p 1 } { _:a :p 1 }"}) {
    EXPECT_EQ(to_s_expression(parse(text)), "(construct (triple #1 <e:p> 1) (bgp (triple #2 <e:p> 1)))");
  }
}

TEST(Parser, ReadsFilesAsEditorsSaveThem) {
  EXPECT_TRUE(
      same_algebra(parse("\xEF\xBB\xBFselect * # all\r\n{\r\n?s ?p ?o\r\n}\r\n"), parse("SELECT * { ?s ?p ?o }")));
}

TEST(Parser, ShowsThePlaceOfAnError) {
  EXPECT_EQ(refusal("ASK {\r\n\t?é foaf:name '\x1b' }"),
            "query:2:5: unknown prefix 'foaf:'; declare it with PREFIX foaf: <...>\n"
            "   ?é foaf:name '\\u001B' }\n"
            "      ^");
  EXPECT_LT(refusal("ASK { " + repeat("?s :p 1 . ", 500) + "%" + repeat(" ?s", 500)).size(), 300U);
}

TEST(Parser, NamesTheCauseOfARefusal) {
  const Table table = {
      {"", "the query ends here"},
      {"PREFIX a: <a:> insert data {}", "INSERT is SPARQL Update"},
      {std::string("\xFF\xFE"
                   "A\0",
                   4),
       "UTF-16"},
      {std::string("A\0S\0K\0", 6), "UTF-16"},
      {"ASK { ?s :p 'caf\xE9' }", "1:17: byte 0xE9 is not valid UTF-8"},
      {"ASK\u00A0{}", "no-break space"},
      {"ASK { ?s :p <a b> }", "holds no space"},
      {R"(ASK { ?s :p <a\u003Eb> })", "holds no space"},
      {"ASK { ?s :p 'a\n' }", "does not end on its line"},
      {"ASK { ?s :p 1 BIND(2 AS ?s) }", "BIND needs a new variable"},
      {"ASK { { SELECT ?s {} } BIND(2 AS ?s) }", "BIND needs a new variable"},
      {"ASK { _:a :p 1 OPTIONAL {} _:a :p 2 }", "two basic graph patterns"},
      {"ASK { FILTER(COUNT(*) > 1) }", "allowed only in SELECT"},
      {"SELECT (SUM(MAX(?a)) AS ?b) {}", "not inside another aggregate"},
      {"SELECT ?a (COUNT(*) AS ?n) { ?a :p 1 }", "?a is not grouped"},
      {"SELECT * {} GROUP BY ?a", "SELECT * cannot"},
      {"SELECT ?a (1 AS ?a) {}", "AS needs a new variable"},
      {"SELECT COUNT(*) {}", "(expression AS ?variable)"},
      {"ASK { VALUES (?a ?b) { (1) } }", "needs 2 value"},
      {"ASK { FILTER(SUBSTR('a')) }", "SUBSTR takes 2 or 3 arguments"},
  };
  for (const auto& [text, cause] : table) EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, refusal(text));
}

TEST(Parser, RefusesWhatIsPastALimit) {
  const Table table = {
      {repeat("{", 100'000), "limit of 256"},
      {"FILTER" + repeat("(", 100'000), "limit of 256"},
      {"?s :p " + repeat("[ :p ", 100'000), "limit of 256"},
      {"?s " + repeat("(", 100'000), "limit of 256"},
      {repeat("FILTER EXISTS {", 100'000), "limit of 256"},
      {repeat("OPTIONAL {} ", 100'000), "limit of 1000"},
      {repeat("BIND(1 AS ?v%) ", 100'000), "limit of 1000"},
      {"FILTER(1" + repeat("+1", 100'000), "limit of 1000"},
      {repeat("?s :p % . ", kMaxJoinOperands + 1), "limit of 2000"},
      {repeat("{ ?s :p % } ", kMaxJoinOperands + 1), "limit of 2000"},
      {"?s :p (" + repeat("% ", 100'000), "limit of 2000"},
  };
  for (const auto& [body, cause] : table) EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, refusal("ASK {" + body));
}

TEST(Parser, TakesAndPrintsWhatIsWithinTheLimits) {
  for (const std::string& text : {
           "ASK " + repeat("{ ?s :p % OPTIONAL ", kMaxNesting - 1) + "{}" + repeat("}", kMaxNesting - 1),
           "ASK {" + repeat("OPTIONAL {} ", kMaxDepth - 1) + "}",
           "ASK { FILTER(1" + repeat("+1", kMaxDepth - 2) + ") }",
           "ASK {" + repeat("?s :p ?v% . ", kMaxJoinOperands) + "}",
           "SELECT * { {}" + repeat("UNION { ?v% :p 1 }", 5000) + "}",
           "ASK { FILTER(?a IN (0" + repeat(",%", 5000) + ")" + repeat("|| ?v%", 5000) + ") }",
           "ASK { VALUES ?a {" + repeat(":v% ", 20'000) + "} }",
           "CONSTRUCT {" + repeat("?s :p % . ", 5000) + "} {}",
       }) {
    const Query query = parse(text);
    EXPECT_TRUE(same_algebra(query, parse(to_sparql(query)))) << text.substr(0, 40);
  }
}

TEST(Algebra, DerivesCertainPossibleAndMentionedVariables) {
  const Table table = {
      {"?a :p ?b OPTIONAL { ?a :q ?c } MINUS { ?a :r ?d } FILTER EXISTS { ?e :p 1 }", "ab abc abcde"},
      {"{ ?a :p ?b } UNION { ?a :p ?c }", "a abc abc"},
      {"?a :p 1 BIND(?a AS ?b) BIND(1 AS ?c) BIND(?a + 1 AS ?d) BIND(?d AS ?e)", "abc abcde abcde"},
      {"VALUES (?a ?b) { (1 UNDEF) (2 3) }", "a ab ab"},
      {"SERVICE SILENT ?a { ?b :p 1 }", "a ab ab"},
      {"SELECT ?a ?b (COUNT(?x) AS ?c) (SUM(?x) AS ?d) { ?a :p ?x } GROUP BY ?a ?b", "ac acd abcd"},
  };
  for (const auto& [body, expected] : table) {
    const PatternPtr pattern = where(body);
    EXPECT_EQ(names(pattern->certain) + " " + names(pattern->possible) + " " + names(pattern->mentioned), expected);
  }
  EXPECT_FALSE(expr("EXISTS { FILTER(RAND() < 1) }")->deterministic);
  EXPECT_TRUE(expr("NOW()")->deterministic);
}

TEST(Traversal, ReachesEveryPlace) {
  const auto body = [](const std::string& v) {
    return "GRAPH " + v + " { " + v + " :p+ 1 } SERVICE " + v + " { VALUES " + v + " { 1 } } { SELECT " + v +
           " { BIND(1 AS " + v + ") } GROUP BY " + v + " ORDER BY " + v + " } FILTER(!EXISTS { " + v +
           " :p 1 FILTER(ABS(" + v + ")) })";
  };
  const PatternPtr pattern = where(body("?a"));
  EXPECT_EQ(to_s_expression(rename_variables(pattern, [](const Variable& name) { return name + "2"; })),
            to_s_expression(where(body("?a2"))));
  EXPECT_TRUE(any_expr(pattern, [](const Expr& e) { return e.as<Call>() && e.as<Call>()->function == Function::Abs; }));
  EXPECT_FALSE(any_pattern(pattern, [](const Pattern& node) { return node.as<Minus>() != nullptr; }));
  EXPECT_EQ(map_children(pattern, [](const PatternPtr& child) { return child; }), pattern);
  EXPECT_EQ(to_sparql(map_exists(expr("?a || !EXISTS { ?a :p 1 }"), [](const PatternPtr&) { return where(""); })),
            "?a || NOT EXISTS { }");
}

TEST(Printer, WritesOnlyTheBracesThatScopingNeeds) {
  for (const std::string text : {
           "{ ?a <p> ?b . OPTIONAL { ?b <q> ?c . FILTER(?a) } ?a <r> 1.5 . MINUS { } BIND(-(1) AS ?d) FILTER(?c) }",
           "{ VALUES (?a ?b) { (1 UNDEF) } { ?a <p> _:b1 . OPTIONAL { } } { FILTER(?a) } }",
           "{ FILTER((?a + 1) * 2 - (3 - 4) = (?b < 1) && !(?a || ?b)) }",
           "{ SELECT ?a (SUM(?b) + 1 AS ?c) WHERE { ?a ^(<p>/<q>)+|<r> ?b . } GROUP BY ?a ORDER BY DESC(?c) LIMIT 1 }",
       }) {
    EXPECT_EQ(to_sparql(parse("ASK " + text).pattern), text);
  }
}

TEST(Printer, WritesWhatOnlyThePlannerBuilds) {
  const PatternPtr rows = where("?a :p ?b");
  const PatternPtr counted = make_pattern(Group{rows, {"a"}, {{.result = "n"}}});
  const std::string count = "SELECT ?a (COUNT(*) AS ?n) WHERE { ?a <e:p> ?b . } GROUP BY ?a";
  const PatternPtr blank = where("?a :p []");
  TriplePattern quad = rows->as<Bgp>()->triples[0];
  quad.graph = Slot(Variable("g"));
  const std::vector<std::pair<Pattern::Op, std::string>> table = {
      {Bgp{{quad, quad, rows->as<Bgp>()->triples[0]}}, "{ GRAPH ?g { ?a <e:p> ?b . ?a <e:p> ?b . } ?a <e:p> ?b . }"},
      {Join{{rows, counted}}, "{ ?a <e:p> ?b . { " + count + " } }"},
      {Slice{make_pattern(OrderBy{counted, {{expr("?n"), true}}}), 0, 3},
       "{ " + count + " ORDER BY DESC(?n) LIMIT 3 }"},
      {Project{make_pattern(Filter{counted, expr("?n > 1")}), {"a"}},
       "{ SELECT ?a WHERE { ?a <e:p> ?b . } GROUP BY ?a HAVING (COUNT(*) > 1) }"},
      {Project{make_pattern(Filter{counted, expr("BOUND(?n)")}), {"a"}},
       "{ SELECT ?a WHERE { { " + count + " } FILTER(BOUND(?n)) } }"},
      {Project{counted, {"b"}}, "{ SELECT ?b WHERE { " + count + " } }"},
      {Distinct{make_pattern(Slice{rows, 2})},
       "{ SELECT DISTINCT ?a ?b WHERE { SELECT ?a ?b WHERE { ?a <e:p> ?b . } OFFSET 2 } }"},
      {Project{rows, {}}, "{ SELECT (1 AS ?__1) WHERE { ?a <e:p> ?b . } }"},
      {LeftJoin{blank, blank, expr("?_b1")}, "{ ?a <e:p> ?__b1 . OPTIONAL { ?a <e:p> ?__b1 . FILTER(?_b1) } }"},
      {Union{}, "{ { FILTER(1 = 0) } }"},
  };
  for (const auto& [op, text] : table) {
    EXPECT_EQ(to_sparql(make_pattern(op)), text);
    EXPECT_EQ(refusal("ASK " + text), "accepted");
  }
  EXPECT_EQ(
      to_sparql(Query{.pattern = make_pattern(Slice{make_pattern(Distinct{rows}), 0, 1}), .variables = {"b", "a"}}),
      "SELECT DISTINCT ?b ?a WHERE { ?a <e:p> ?b . } LIMIT 1");
}

TEST(Printer, KeepsTermsInsideTheirQuotes) {
  rdf::Arena arena;
  const auto text_of = [](rdf::Term term) { return to_sparql(make_expr(rdf::OwnedTerm(term))); };
  const rdf::Term tricky = arena.string("\\u0022\"\n\\\\U\\");
  EXPECT_EQ(text_of(tricky), R"("\\\u00750022\"\n\\\\\u0055\\")");
  EXPECT_EQ(expr(text_of(tricky))->as<rdf::OwnedTerm>()->get(), tricky);
  for (const rdf::Term term : {arena.iri("a> b"), arena.iri("a\\u003E"), arena.blank("s", "b"), arena.string("\xE2"),
                               arena.lang_string("a", "en }"), arena.literal("a", "t>"), rdf::Term()}) {
    EXPECT_FALSE(is_printable(term));
    EXPECT_THROW(text_of(term), Error);
  }
}

}  // namespace
}  // namespace weft::sparql
