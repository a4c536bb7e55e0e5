#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "rdf/vocabulary.h"
#include "sparql/accumulator.h"
#include "sparql/evaluator.h"
#include "sparql/ordering.h"
#include "sparql/parser.h"
#include "weft/error.h"

namespace weft::sparql {
namespace {

using Table = std::vector<std::pair<std::string, std::string>>;

PatternPtr where(const std::string& body) {
  return parse_query("ASK { " + body + " }", {.prefixes = {{"", std::string(rdf::kXsd)}}}).pattern;
}
ExprPtr expr(const std::string& text) { return where("FILTER(" + text + ")")->as<Filter>()->condition; }
rdf::Batch column_x(const std::string& terms) { return *where("VALUES ?x { " + terms + " }")->as<Values>()->rows; }
Evaluator evaluator(const std::string& text) { return {expr(text), Environment::for_query("http://e/a/b")}; }

std::string spelled(const rdf::Column& column) {
  std::string text;
  for (const rdf::Term term : column) text += rdf::to_ntriples(term) + ";";
  return text;
}
std::string spelled(const std::string& terms) { return spelled(column_x(terms).columns[0]); }

std::string evaluated(const std::string& text, const std::string& xs = "UNDEF") {
  rdf::Batch batch = column_x(xs);
  return spelled(evaluator(text).values(batch));
}

void expect_values(const Table& table) {
  for (const auto& [text, value] : table) EXPECT_EQ(evaluated(text), spelled(value)) << text;
}

TEST(Evaluator, Arithmetic) {
  expect_values({
      {"9223372036854775807 + 1", "9223372036854775808"},
      {"-(-9223372036854775808)", "9223372036854775808"},
      {"100000000000000000000 * 100000000000000000000 - 1", "9999999999999999999999999999999999999999"},
      {"0.1 + 0.2", "0.3"},
      {"6 / 3", "'2'^^:decimal"},
      {"-2 / 3", "-0.666666666666666666"},
      {"1 / 1048576", "0.00000095367431640625"},
      {"1 / 30000000000000000000", "0.0000000000000000000333333333333333333"},
      {"1 / 0", "UNDEF"},
      {"-1 / 0e0", "'-INF'^^:double"},
      {"1.5e0 * 2", "'3'^^:double"},
      {"1e20 * 100", "1.0E22"},
      {"'0.1'^^:float + 0.2", "'0.3'^^:float"},
      {"'1'^^:byte + '01'^^:int", "2"},
      {"'128'^^:byte + 1", "UNDEF"},
      {"ROUND(-2.5)", "'-2'^^:decimal"},
      {"ROUND(0.49999999999999994e0)", "'0'^^:double"},
      {"FLOOR(-0.1) + CEIL(1.1) + ABS(-3)", "'4'^^:decimal"},
  });
}

TEST(Evaluator, ComparisonAndLogic) {
  expect_values({
      {"01 = 1.0e0", "true"},
      {"sameTerm(01, 1)", "false"},
      {"9007199254740993 > 9007199254740992.5", "true"},
      {"'NaN'^^:double != 'NaN'^^:double", "true"},
      {"'NaN'^^:double <= 1", "false"},
      {"1 = '1'", "false"},
      {"1 < '1'", "UNDEF"},
      {"'a'^^<t:t> = 'b'^^<t:t>", "UNDEF"},
      {"'a'@EN = 'a'@en", "true"},
      {"'z' < 'é'", "true"},
      {"false < '1'^^:boolean", "true"},
      {"'1999-12-31T24:00:00Z'^^:dateTime = '1999-12-31T19:00:00.0-05:00'^^:dateTime", "true"},
      {"'2000-01-01T00:00:00'^^:dateTime < '2000-01-01T14:00:00Z'^^:dateTime", "UNDEF"},
      {"'2000-01-01T00:00:00'^^:dateTime < '2000-01-01T14:00:00.1Z'^^:dateTime", "true"},
      {"'2000-01-01'^^:date != '2000-01-01Z'^^:date", "UNDEF"},
      {"'P1M'^^:duration < 'P32D'^^:duration", "true"},
      {"'P1M'^^:duration < 'P30D'^^:duration", "UNDEF"},
      {"?x || true", "true"},
      {"?x || false", "UNDEF"},
      {"?x && ''", "false"},
      {"!'x'^^:integer", "true"},
      {"?x IN ()", "false"},
      {"2 IN (1 / 0, 2.0)", "true"},
      {"2 NOT IN (1 / 0, 3)", "UNDEF"},
      {"COALESCE(?x, 1 / 0, 3)", "3"},
      {"IF(?x, 1, 2)", "UNDEF"},
  });
}

TEST(Evaluator, Strings) {
  expect_values({
      {"STRLEN('né😀')", "3"},
      {"SUBSTR('né😀z'@fr, 2, 2)", "'é😀'@fr"},
      {"SUBSTR('abc', 0, 2)", "'a'"},
      {"SUBSTR('abc', 2, -1)", "''"},
      {"SUBSTR('abc', 2, 99999999999999999999)", "'bc'"},
      {"UCASE('straße ﬁé'@de)", "'STRASSE FIÉ'@de"},
      {"LCASE('ΣΟΦΟΣ É')", "'σοφος é'"},
      {"STRBEFORE('abc'@en, 'x')", "''"},
      {"STRAFTER('abc'@en, '')", "'abc'@en"},
      {"CONTAINS('abc', 'b'@en)", "UNDEF"},
      {"STRSTARTS('abc'@en, 'a') && STRENDS('abc', 'bc')", "true"},
      {"CONCAT('a'@en, 'b'@EN)", "'ab'@en"},
      {"CONCAT('a'@en, 'b')", "'ab'"},
      {"ENCODE_FOR_URI('a é~/')", "'a%20%C3%A9~%2F'"},
      {"LANGMATCHES('EN-gb', 'en') && !LANGMATCHES('eng', 'en') && !LANGMATCHES('', '*')", "true"},
      {"MD5('abc')", "'900150983cd24fb0d6963f7d28e17f72'"},
      {"SHA1('')", "'da39a3ee5e6b4b0d3255bfef95601890afd80709'"},
      {"IRI('../c')", "<http://e/c>"},
      {"IRI('a b')", "UNDEF"},
      {"STR(-5)", "'-5'"},
      {"STRDT('5', :integer)", "5"},
      {"STRLANG('a', 'e n')", "UNDEF"},
  });
}

TEST(Evaluator, RegularExpressions) {
  expect_values({
      {R"(REGEX('a\n', 'a$'))", "false"},
      {R"(REGEX('a\nb', 'a$', 'm'))", "true"},
      {R"(REGEX('a\rb', 'a.b'))", "false"},
      {R"(REGEX('a\nb', 'a.b', 's'))", "true"},
      {"REGEX('É', 'é', 'i')", "true"},
      {"REGEX('a b', 'a [ ] b', 'x')", "true"},
      {"REGEX('ab', 'a.', 'q')", "false"},
      {"REGEX('a', 'a', 'z')", "UNDEF"},
      {"REGEX('a', '(')", "UNDEF"},
      {R"(REGEX('a B', '(?i)\\bb'))", "true"},
      {"REGEX('a', '(*ACCEPT)')", "UNDEF"},
      {"REPLACE('abcde', '[a-e-[b-d-[c]]]+', '_')", "'_b_d_'"},
      {R"(REPLACE('é_٣+ ', '\\w', 'w'))", "'w_ww '"},
      {R"(REPLACE('a\u00A0 b', '[\\S]', 'x'))", "'xx x'"},
      {R"(REGEX('a-1', '^\\i\\c*$') && REGEX('1 ', '^\\I\\C$') && REGEX('é', '\\P{IsBasicLatin}'))", "true"},
      {R"(REPLACE('abc'@en, '(a)|(b)', '[$2$10\\$]'))", "'[a0$][b0$]c'@en"},
      {"REPLACE('a.b', '.', '$', 'q')", "'a$b'"},
      {"REPLACE('abc', 'x*', '-')", "UNDEF"},
      {"REPLACE('abc', 'a', '$')", "UNDEF"},
  });
  EXPECT_EQ(evaluated("REGEX('abc', ?x)", "'b' '^b' '(' 1 'b'"), spelled("true false UNDEF UNDEF true"));
}

TEST(Evaluator, FailsOnARunawayRegexOnlyWhereItIsEvaluated) {
  const std::string text = "'" + std::string(50, 'a') + "!'";
  EXPECT_THROW(evaluated("REGEX(?x, '^(a+)+$')", text), Error);
  EXPECT_EQ(evaluated("IF(STRLEN(?x) > 9, 0, REGEX(?x, '^(a+)+$'))", text + " 'aa'"), spelled("0 true"));
}

TEST(Evaluator, LimitsTheWholeOfARegexSearch) {
  std::string slow_from_every_place;
  for (int i = 0; i < 300; ++i) slow_from_every_place += std::string(21, 'a') + "!";
  EXPECT_THROW(evaluated("REGEX(?x, '(a+)+$')", "'" + slow_from_every_place + "'"), Error);
  const std::string run(100'000, 'a');
  EXPECT_EQ(evaluated("REGEX(?x, '.*ab.*')", "'b" + run.substr(50'000) + " b'"), spelled("false"));
  EXPECT_EQ(evaluated("REPLACE(?x, '(a|c)+B|^-', '[$1]', 'i')", "'-é" + run + "b-" + run + "cb!'"),
            spelled("'[]é[a]-[c]!'"));
}

TEST(Evaluator, DatesAndCasts) {
  expect_values({
      {"YEAR('-0044-03-15'^^:date)", "-44"},
      {"DAY('2000-02-29T24:00:00'^^:dateTime)", "1"},
      {"MONTH('1900-02-29'^^:date)", "UNDEF"},
      {"HOURS('2000-01-01'^^:date)", "UNDEF"},
      {"SECONDS('2000-01-01T00:00:01.50Z'^^:dateTime)", "1.5"},
      {"TIMEZONE('2000-01-01T00:00:00-05:30'^^:dateTime)", "'-PT5H30M'^^:dayTimeDuration"},
      {"TZ('2000-01-01T00:00:00'^^:dateTime)", "''"},
      {"YEAR(NOW()) > 2000", "true"},
      {":date('2000-01-02T03:04:05+00:00'^^:dateTime)", "'2000-01-02Z'^^:date"},
      {":dateTime('2000-01-02'^^:date)", "'2000-01-02T00:00:00'^^:dateTime"},
      {":integer(' 12 ')", "12"},
      {":integer('1.5')", "UNDEF"},
      {":integer(-7.9e0)", "-7"},
      {":decimal(0.1e0)", "0.1"},
      {":decimal('INF'^^:double)", "UNDEF"},
      {":unsignedByte(255.5)", "'255'^^:unsignedByte"},
      {":unsignedByte(256)", "UNDEF"},
      {":double(true)", "'1'^^:double"},
      {":boolean('NaN'^^:float)", "false"},
      {":boolean('yes')", "UNDEF"},
      {":string(01.50)", "'1.5'"},
      {":string(1e6)", "'1.0E6'"},
  });
}

TEST(Evaluator, InAgreesWithItsEqualities) {
  const std::vector<std::string> terms = {
      "1",      "01",    "1.0",  "1e0",        "2.5",           "'1'^^:int",          "'a'",
      "'a'@en", "<a:a>", "true", "'a'^^<t:t>", "'x'^^:integer", "'2000-01-01'^^:date"};
  std::string all = "UNDEF";
  for (const std::string& term : terms) all += " " + term;
  for (const std::string& a : terms) {
    for (const std::string& b : terms) {
      const std::string list = std::string(a).append(",").append(b);
      const std::string chain = std::string("?x = ").append(a).append("||").append(b).append("= ?x");
      EXPECT_EQ(evaluated("?x IN (" + list + ")", all), evaluated(chain, all)) << list;
    }
  }
}

TEST(Evaluator, SelectsRowsOfALargeBatch) {
  rdf::Batch batch{.rows = 2000, .variables = {"x"}, .columns = {{}}};
  for (int64_t i = 0; i < 2000; ++i) batch.columns[0].push_back(rdf::Term::integer(i));
  EXPECT_EQ(evaluator("2 > ?x || ?absent || ?x * 0.5 >= 999 && ?x != 1999").select(batch),
            (rdf::Selection{0, 1, 1998}));
}

TEST(Evaluator, MakesNewValuesForEachSolution) {
  rdf::Batch batch = column_x("'a' 'a' 'b'");
  batch.set(kSolutionNumber, {rdf::Term::integer(1), rdf::Term::integer(2), rdf::Term::integer(2)});
  for (const std::string text : {"BNODE()", "BNODE(?x)", "UUID()", "STRUUID()", "RAND()"}) {
    std::set<std::string> distinct;
    for (const rdf::Term term : evaluator(text).values(batch)) distinct.insert(rdf::to_ntriples(term));
    EXPECT_EQ(distinct.size(), 3U) << text;
    EXPECT_EQ(needs_solution_number(expr("STR(" + text + ")")), text == "BNODE(?x)");
  }
  EXPECT_EQ(evaluator("BNODE(?x) = BNODE('a')").select(batch), (rdf::Selection{0, 1}));
}

TEST(Evaluator, RefusesUnknownFunctionsAndStopsWhenAsked) {
  EXPECT_THROW(evaluator("<f:f>(1)"), InputError);
  EXPECT_EQ(unknown_function(where("FILTER EXISTS { BIND(:int(<f:f>()) AS ?a) }")), "f:f");
  EXPECT_EQ(unknown_function(where("FILTER(:int(1))")), std::nullopt);
  std::stop_source source;
  const Evaluator slow(expr("MD5(?x)"), {.stop = source.get_token()});
  source.request_stop();
  EXPECT_THROW(slow.select(column_x("'a'")), Cancelled);
}

TEST(Accumulator, FoldsOneGroupAndLeavesAnotherEmpty) {
  using Kind = Aggregate::Kind;
  constexpr rdf::Count kHuge = rdf::Count{1} << 126;
  const std::vector<std::tuple<Kind, std::string, std::vector<rdf::Count>, std::string>> table = {
      {Kind::Count, "1 UNDEF 'a'", {kHuge, 5, 1}, "85070591730234615865843651857942052865 0"},
      {Kind::Sum, "10 0.5", {kHuge, 3}, "850705917302346158658436518579420528641.5 0"},
      {Kind::Sum, "1 'a'", {}, "UNDEF 0"},
      {Kind::Avg, "1 2", {1, 2}, "1.666666666666666666 0"},
      {Kind::Avg, "1 UNDEF", {}, "UNDEF 0"},
      {Kind::Min, "10 02 2.5e0", {}, "02 UNDEF"},
      {Kind::Min, "1 01", {}, "01 UNDEF"},
      {Kind::Max, "<a:a> 'abcdefgh1' 'abcdefgh2' 'abcdefgh'", {}, "'abcdefgh2' UNDEF"},
      {Kind::Max, "1 UNDEF", {}, "UNDEF UNDEF"},
      {Kind::Sample, "UNDEF 'a'", {}, "'a' UNDEF"},
      {Kind::GroupConcat, "'' 'a'@en", {1, 2}, "' a a' ''"},
  };
  for (const auto& [kind, terms, counts, expected] : table) {
    const auto accumulator = make_accumulator({.kind = kind});
    {
      const rdf::Batch batch = column_x(terms);
      accumulator->add(1, std::vector<uint32_t>(batch.rows), batch.columns[0], counts);
    }
    rdf::Arena arena;
    EXPECT_EQ(spelled(accumulator->finish(2, arena)), spelled(expected)) << terms;
  }
}

TEST(Ordering, SortsAnyMixByTwoKeysWithAnyLimit) {
  // In rising order. The terms of one entry tie.
  const std::vector<std::string> ladder = {"UNDEF",
                                           "<http://e/long/a>",
                                           "<http://e/long/a/b>",
                                           "<http://e/long/b>",
                                           "'NaN'^^:double 'NaN'^^:float",
                                           "'-INF'^^:double",
                                           "-1" + std::string(400, '0'),
                                           "-1",
                                           "0 -0e0 0.0",
                                           "0.1 0.1e0",
                                           "0.10000000000000000001",
                                           "1 01 '1'^^:int",
                                           "9007199254740992 9007199254740992e0",
                                           "9007199254740993",
                                           "1" + std::string(400, '0'),
                                           "'INF'^^:float",
                                           "false '0'^^:boolean",
                                           "true",
                                           "'P1D'^^:duration 'PT24H'^^:duration",
                                           "'P1M'^^:duration",
                                           "'2000-01-01T01:00:00+01:00'^^:dateTime '2000-01-01T00:00:00'^^:dateTime",
                                           "'2000-01-01T00:00:00.09Z'^^:dateTime",
                                           "'2000-01-01T00:00:00.1Z'^^:dateTime",
                                           "'1999-01-01'^^:date",
                                           "''",
                                           "'a'",
                                           "'a'@de",
                                           "'a'@en 'a'@EN",
                                           "'a'^^:integer",
                                           R"('a\u0000')",
                                           "'abcdefg'",
                                           "'abcdefgh'",
                                           "'abcdefgh'@en",
                                           "'abcdefghijklmnopq'",
                                           "'é'"};
  std::vector<rdf::Batch> rungs(ladder.size());
  std::ranges::transform(ladder, rungs.begin(), column_x);
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const size_t rows = random() % 300;
    const size_t limit = random() % 400;
    std::array<rdf::Column, 2> values;
    const std::array descending = {round % 2 == 0, round % 3 == 0};
    std::vector<std::array<int, 2>> ranks(rows);
    for (size_t cell = 0; cell < 2 * rows; ++cell) {
      const int rung = static_cast<int>(random() % rungs.size());
      values[cell % 2].push_back(rungs[rung].columns[0][random() % rungs[rung].rows]);
      ranks[cell / 2][cell % 2] = descending[cell % 2] ? -rung : rung;
    }
    rdf::Selection expected(rows);
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::stable_sort(expected, {}, [&](uint32_t row) { return ranks[row]; });
    expected.resize(std::min(rows, limit));
    const std::array<SortColumn, 2> columns = {{{values[0], descending[0]}, {values[1], descending[1]}}};
    ASSERT_EQ(sorted_rows(columns, rows, limit), expected) << "round " << round;
  }
}

}  // namespace
}  // namespace weft::sparql
