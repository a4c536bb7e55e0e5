#include <gtest/gtest.h>

#include <random>

#include "rdf/arena.h"
#include "rdf/iri.h"
#include "rdf/xsd/date_time.h"
#include "rdf/xsd/decimal.h"
#include "rdf/xsd/floating.h"
#include "rdf/xsd/value.h"
#include "weft/error.h"

namespace weft::rdf::xsd {
namespace {

using Table = std::vector<std::pair<std::string, std::string>>;

TEST(Iri, ResolvesAsRfc3986Says) {
  const Table table = {
      {"g", "http://a/b/c/g"},      {"./g/.", "http://a/b/c/g/"},
      {"/./g", "http://a/g"},       {"//g", "http://g"},
      {"?y", "http://a/b/c/d?y"},   {"#s", "http://a/b/c/d?q#s"},
      {"", "http://a/b/c/d?q"},     {"..", "http://a/b/"},
      {"../../../g", "http://a/g"}, {"g/../h?x/../y", "http://a/b/c/h?x/../y"},
      {"..g", "http://a/b/c/..g"},  {"x://y/../z", "x://y/../z"},
  };
  for (const auto& [reference, iri] : table) EXPECT_EQ(resolve_iri("http://a/b/c/d?q#f", reference), iri);
  EXPECT_EQ(resolve_iri("http://a", "b"), "http://a/b");
  EXPECT_EQ(resolve_iri("", "../b"), "../b");
}

TEST(EqualityKey, SetsApartJustTheValuesThatDiffer) {
  const Table table = {{"1700000000001", "integer"},
                       {"1700000000002", "integer"},
                       {"1700000000001.0", "decimal"},
                       {"1700000000001.5", "decimal"},
                       {"1700000000001", "double"},
                       {"1700000000002", "double"},
                       {"1700000000001", "float"},
                       {"1700000000000000001", "long"},
                       {"1700000000000000002", "integer"},
                       {"170000000000000000000001", "integer"},
                       {"170000000000000000000001.00", "decimal"},
                       {"170000000000000000000002", "integer"},
                       {"0", "integer"},
                       {"-0", "double"},
                       {"-0", "float"},
                       {"2020-01-01T12:00:00.5Z", "dateTime"},
                       {"2020-01-01T13:00:00.500+01:00", "dateTime"},
                       {"2020-01-01T12:00:00.6Z", "dateTime"},
                       {"PT60S", "duration"},
                       {"PT1M", "dayTimeDuration"},
                       {"PT61S", "duration"},
                       {"P1Y", "duration"},
                       {"P12M", "yearMonthDuration"}};
  Arena arena;
  std::vector<Value> values;
  for (const auto& [text, type] : table)
    values.emplace_back(arena.literal(text, "http://www.w3.org/2001/XMLSchema#" + type));
  for (const Value& a : values) {
    for (const Value& b : values) {
      bool keys_agree = true;
      for (const Precision precision : {Precision::Float, Precision::Double, Precision::Exact}) {
        const Term of_a = equality_key(a, precision);
        const Term of_b = equality_key(b, precision);
        keys_agree &= !of_a.is_bound() || !of_b.is_bound() || of_a == of_b;
      }
      // A float has only the coarsest key.
      const bool has_float = a.term.type() == TermType::Float || b.term.type() == TermType::Float;
      if (keys_agree && has_float) continue;
      EXPECT_EQ(keys_agree, equal(a, b)) << to_ntriples(a.term) << " = " << to_ntriples(b.term);
    }
  }
}

TEST(Decimal, ReadsAndSpells) {
  const std::string tiny = "-0." + std::string(50, '0') + "89";
  const Table table = {{"+01.50", "1.5"}, {"-.0", "0"},    {"10.", "10"}, {tiny, tiny},
                       {".", "none"},     {"1e3", "none"}, {"", "none"}};
  for (const auto& [text, canonical] : table) {
    const auto value = Decimal::parse(text);
    EXPECT_EQ(value ? value->to_string() : "none", canonical);
  }
  EXPECT_THROW(Decimal::parse(std::string(kMaxDecimalDigits + 1, '1')), Error);
}

TEST(Decimal, StaysExactAcrossTheEdgeOf128Bits) {
  std::mt19937 random(1);
  const auto any = [&] {
    std::string text(random() % 45 + 1, '0');
    for (char& digit : text) digit = static_cast<char>('1' + random() % 9);
    text.insert(random() % (text.size() + 1), ".");
    return *Decimal::parse((random() % 2 == 0 ? "-" : "") + text);
  };
  for (int round = 0; round < 2000; ++round) {
    const Decimal a = any();
    const Decimal b = any();
    ASSERT_EQ((a + b - b).to_string(), a.to_string());
    ASSERT_EQ(divide(a * b, b)->to_string(), a.to_string());
    ASSERT_EQ(divide(a, b)->sign(), a.sign() * b.sign());
    ASSERT_EQ(a < b, (a - b).sign() < 0);
    ASSERT_TRUE(a.floor() <= a && a < a.floor() + Decimal(1));
    ASSERT_EQ(a.to_double(), std::stod(a.to_string()));
  }
}

TEST(Floating, ReadsAndSpellsCanonically) {
  const Table table = {
      {"1", "1.0E0"},
      {"+.0025", "2.5E-3"},
      {"-0", "-0.0E0"},
      {"1234567.891", "1.234567891E6"},
      {"1e100", "1.0E100"},
      {"1e999", "INF"},
      {"-1e-999", "-0.0E0"},
      {"+INF", "INF"},
      {"NaN", "NaN"},
      {"inf", ""},
      {"1e", ""},
      {"+-1", ""},
      {".", ""},
  };
  for (const auto& [text, canonical] : table) {
    std::string out;
    if (const auto value = parse_double(text)) append_canonical(out, *value);
    EXPECT_EQ(out, canonical) << text;
  }
  std::string out;
  append_canonical(out, 0.1F);
  EXPECT_EQ(out, "1.0E-1");
}

TEST(DateTime, ReadsAndSpells) {
  const Table table = {
      {"1999-12-31T24:00:00.0+00:00", "2000-01-01T00:00:00Z"},
      {"-0004-02-29T01:02:03.40-14:00", "-0004-02-29T01:02:03.4-14:00"},
      {"123456-01-01T00:00:00", "123456-01-01T00:00:00"},
      {"2001-02-29T00:00:00", ""},
      {"2000-00-01T00:00:00", ""},
      {"2000-01-01T24:00:01", ""},
      {"2000-01-01T00:00:00+14:01", ""},
      {"2000-01-01 00:00:00", ""},
      {"2000-01-01", ""},
  };
  for (const auto& [text, canonical] : table) {
    const auto value = DateTime::parse(DateTime::Type::DateTime, text);
    EXPECT_EQ(value ? value->to_string() : "", canonical) << text;
  }
  EXPECT_EQ(DateTime::parse(DateTime::Type::DateTime, "2001-09-09T02:46:40+01:00")->seconds(), 1'000'000'000);
}

}  // namespace
}  // namespace weft::rdf::xsd
