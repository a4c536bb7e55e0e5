#include <gtest/gtest.h>

#include "rdf/delivered_rows.h"
#include "rdf/results/readable.h"
#include "rdf/results/reader.h"
#include "rdf/results/writer.h"

namespace weft::rdf {
namespace {

using MakeReader = std::unique_ptr<ResultReader> (*)(std::vector<Variable>, std::string);
using MakeWriter = std::unique_ptr<ResultWriter> (*)(ResultHead);

Batch column_of(Column terms) { return {terms.size(), {"v"}, {std::move(terms)}}; }

std::string written(MakeWriter make, const Batch& batch) {
  const auto writer = make({batch.variables});
  std::string out;
  writer->begin(out);
  writer->write(out, batch);
  writer->end(out);
  return out;
}

Batch read_bytewise(MakeReader make, std::string_view document) {
  const auto reader = make({"v"}, "r");
  Batch rows;
  for (size_t at = 0; at < document.size(); ++at) {
    reader->feed(document.substr(at, 1));
    rows.append(reader->take());
  }
  reader->finish();
  return rows;
}

TEST(Results, EveryKindOfTermSurvivesWritingAndReadingByteByByte) {
  Arena arena;
  const Batch batch = column_of({Term::iri("http://e/é?a&b"), Term::string(" <a> \"b\"\\\r\n\t😀 "), Term::string(""),
                                 Term(), Term::integer(-7), arena.literal("007", TermType::Integer),
                                 arena.lang_string("x", "en-GB"), arena.literal("x", "http://e/unit")});
  EXPECT_EQ(read_bytewise(make_json_reader, written(make_json_writer, batch)).columns, batch.columns);
  EXPECT_EQ(read_bytewise(make_xml_reader, written(make_xml_writer, batch)).columns, batch.columns);
}

TEST(Results, AnIriIsAbbreviatedOnlyWhereItReadsBack) {
  const Abbreviations prefixes(
      {{"e", "http://e/"}, {"deep", "http://e/a/"}, {"id", "http://f/id_"}, {"g", "http://g#"}});
  const std::map<std::string, std::string> table = {{"http://e/b", "e:b"},
                                                    {"http://e/a/b", "deep:b"},
                                                    {"http://e/", "e:"},
                                                    {"http://f/id_7", "id:7"},
                                                    {"http://f/id", "<http://f/id>"},
                                                    {"http://e/b/c", "<http://e/b/c>"},
                                                    {"http://g#-a", "<http://g#-a>"},
                                                    {"http://g#a.", "<http://g#a.>"}};
  for (const auto& [iri, expected] : table) {
    std::string out;
    prefixes.append(out, iri);
    EXPECT_EQ(out, expected);
  }
}

TEST(Results, NoPrefixOfADocumentPassesAsWhole) {
  const Batch batch = column_of({Term::string("a"), Term::integer(1)});
  const std::string json = written(make_json_writer, batch);
  const std::string xml = written(make_xml_writer, batch);
  for (size_t size = 0; size + 1 < json.size(); ++size) {
    EXPECT_THROW(read_bytewise(make_json_reader, json.substr(0, size)), MalformedResults) << size;
  }
  for (size_t size = 0; size + 1 < xml.size(); ++size) {
    EXPECT_THROW(read_bytewise(make_xml_reader, xml.substr(0, size)), MalformedResults) << size;
  }
}

TEST(Results, JsonThatIsNoAnswerIsRefused) {
  for (const std::string_view json :
       {R"({"head":{}})", R"([])", R"({"results":{"bindings":[1]}})", R"({"results":{"bindings":[]},"error":"late"})",
        R"({"results":{"bindings":[{"v":{"type":"triple","value":"x"}}]}})", R"({"results":{"bindings":[]}} x)",
        R"({"results":{"bindings":[{"v":{"type":"literal","value":"x","xml:lang":"e\"n"}}]}})"}) {
    EXPECT_THROW(read_bytewise(make_json_reader, json), MalformedResults) << json;
  }
}

TEST(Results, XmlRefusesACharacterThatItCannotCarry) {
  EXPECT_THROW(written(make_xml_writer, column_of({Term::string("a\x01")})), Error);
}

TEST(Results, OnlyTheSpreadsheetFormatChangesTextThatLooksLikeAFormula) {
  const Batch batch = column_of({Term::string("=1+1"), Term::integer(-3), Term::string("@a,b"), Term()});
  EXPECT_EQ(written(make_csv_writer, batch), "v\r\n=1+1\r\n-3\r\n\"@a,b\"\r\n\"\"\r\n");
  EXPECT_EQ(written(make_spreadsheet_writer, batch), "\xEF\xBB\xBFv\r\n'=1+1\r\n-3\r\n\"'@a,b\"\r\n\"\"\r\n");
}

TEST(DeliveredRows, ASecondPassDropsEachRowAsOftenAsItWentOut) {
  DeliveredRows delivered({"v"});
  Batch first = column_of({Term::integer(1), Term::integer(1), Term::string("2")});
  delivered.admit(first);
  ASSERT_TRUE(delivered.restart());
  Batch again = column_of({Term::string("2"), Term::integer(1), Term::integer(2), Term::integer(1), Term::integer(1)});
  delivered.admit(again);
  EXPECT_EQ(again.columns[0], (Column{Term::integer(2), Term::integer(1)}));
}

}  // namespace
}  // namespace weft::rdf
