#include "rdf/read/reader.h"

#include <gtest/gtest.h>
#include <zlib.h>

#include "rdf/vocabulary.h"
#include "tests/rdf/read/scratch_folder.h"
#include "weft/error.h"

namespace weft::rdf {
namespace {

using namespace std::string_literals;

void erase_all(std::string& text, std::string_view part) {
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at)) text.erase(at, part.size());
}

/// A quad a line after its line number, or the error, without the folder and the namespaces.
std::string read(const std::filesystem::path& file, const std::string& base = "http://e/") {
  std::string text;
  try {
    read_file(file, syntax_of(file), {.base = base}, [&](std::span<const Quad> quads) {
      for (const Quad& quad : quads) {
        std::string line = std::to_string(quad.line);
        for (const Term term : {quad.subject, quad.predicate, quad.object, quad.graph}) {
          if (term.is_bound()) append_ntriples(line += ' ', term);
        }
        for (const std::string_view space : {kXsd, kRdf, std::string_view("http://e/")}) erase_all(line, space);
        text += line + '\n';
      }
    });
  } catch (const InputError& error) {
    text = error.what();
  }
  erase_all(text, file.parent_path().string() + "/");
  return text;
}

std::string repeat(std::string_view text, size_t times) {
  std::string repeated;
  for (size_t i = 0; i < times; ++i) repeated += text;
  return repeated;
}

std::string rdf_xml(const std::string& properties, const std::string& doctype = "") {
  return doctype + "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='http://e/'>\n" +
         "<r:Description r:about='s'>\n" + properties + "</r:Description></r:RDF>";
}

struct Case {
  std::string name, content, expected;
};

TEST(Reader, GivesTermsAsSpelled) {
  const std::vector<Case> cases = {
      {"a.ttl", "<s> <p> 42.", "1 <s> <p> \"42\"^^<integer>\n"},
      {"a.ttl", "<s> <p> +01,\n.50,\n1.E3.",
       "1 <s> <p> \"+01\"^^<integer>\n2 <s> <p> \".50\"^^<decimal>\n3 <s> <p> \"1.E3\"^^<double>\n"},
      {"a.ttl", R"(<s> <p> """a"\nb""" .)", "1 <s> <p> \"a\\\"\\nb\"\n"},
      {"a.ttl", "<s> <p> 'a\0b\\u0000'@en-GB ."s, "1 <s> <p> \"a\\u0000b\\u0000\"@en-GB\n"},
      {"a.ttl", "PREFIX true: <t/> prefix a: <a/> true:x a:y true; a a:b\\.c.",
       "1 <t/x> <a/y> \"true\"^^<boolean>\n1 <t/x> <type> <a/b.c>\n"},
      {"a.ttl", "_:B1 <p> _:b1, [], _:1 .", "1 _:b_B1 <p> _:b_b1\n1 _:b_B1 <p> _:b__2d1\n1 _:b_B1 <p> _:b_1\n"},
      {"a.ttl", "<g/../h> <g/./h> () .", "1 <h> <g/h> <nil>\n"},
      {"a.ttl", "<s> <p> (<x>) .", "1 _:b__2d1 <first> <x>\n1 _:b__2d1 <rest> <nil>\n1 <s> <p> _:b__2d1\n"},
      {"A.TTL", "\xEF\xBB\xBF# note\r\n<s> <p>\r\n<o> .\r<s> <p> <q> . # end", "3 <s> <p> <o>\n4 <s> <p> <q>\n"},
      {"a.trig", "<g> { <s> <p> <o> } { <s> <p> <q> . }", "1 <s> <p> <o> <g>\n1 <s> <p> <q>\n"},
      {"a.nq", "_:a <x:p> \"1\"^^<x:t> <x:g> .\n\n_:a <x:p> _:a.",
       "1 _:b_a <x:p> \"1\"^^<x:t> <x:g>\n3 _:b_a <x:p> _:b_a\n"},
      {"a.rdf", rdf_xml("<p xml:lang='en-GB'>e\xCC\x81</p>"), "3 <s> <p> \"e\xCC\x81\"@en-GB\n"},
      {"a.owl", "\xEF\xBB\xBF" + rdf_xml("<p r:nodeID='genid1'/><p r:parseType='Resource'/>"),
       "3 <s> <p> _:b_genid1\n3 <s> <p> _:b__2d1\n"},
      {"a.xml", rdf_xml("<p r:resource='&e;o'/>", "<!DOCTYPE r:RDF [<!ENTITY e 'x:'>]>"), "3 <s> <p> <x:o>\n"},
      {"a.rdf", rdf_xml("<p xml:lang='fr' r:value='chat'/>"), "3 <s> <p> _:b__2d1\n3 _:b__2d1 <value> \"chat\"@fr\n"},
      {"a.rdf", rdf_xml("<p r:parseType='Literal'><b z='1' a='&lt;'><i/>&amp;</b></p>"),
       R"(3 <s> <p> "<b xmlns=\"\" a=\"&lt;\" z=\"1\"><i></i>&amp;</b>"^^<XMLLiteral>)"
       "\n"},
      {"a.rdf", rdf_xml("<p r:resource='a|b'/>"), "3 <s> <p> <a\\u007Cb>\n"},
      {"a.ttl", "<s> <p> <a\\u007Cb> .", "1 <s> <p> <a\\u007Cb>\n"},
      {"a.ttl", "", ""},
      {"a.nt", "\xEF\xBB\xBF", ""},
      {"a.rdf", "", ""},
  };
  const testing::ScratchFolder folder;
  for (const Case& test : cases) EXPECT_EQ(read(folder.write(test.name, test.content)), test.expected) << test.content;
}

TEST(Reader, NamesFileLineAndCause) {
  const testing::ScratchFolder folder;
  const std::string outside = "<!DOCTYPE r:RDF [<!ENTITY e SYSTEM 'file://" + folder.write("e.txt", "text") + "'>]>";
  const std::vector<Case> cases = {
      {"a.ttl", "\n<s> x:p <o> .", "a.ttl:2: the prefix 'x:' is not declared"},
      {"a.ttl", "<s> <p> <o>\n\n", "a.ttl:1: expected '.', but the file ends"},
      {"a.ttl", "<s> <p> '''a\n\n", "a.ttl:1: a long string lacks"},
      {"a.ttl", "\n\n<s> <p> 'caf\xE9' .", "a.ttl:3: the text is not UTF-8"},
      {"a.ttl", "<s> <p> <a b> .", "a.ttl:1: an IRI cannot hold ' '; write it as %20"},
      {"a.ttl", "<s> <p> <o> .\0"s, "a.ttl:1: expected an IRI, a prefixed name or another term, but found the char"},
      {"a.ttl", "<g> { }", "a.ttl:1: Turtle has no graphs"},
      {"a.ttl", "<?xml version='1.0'?>", "a.ttl:1: the file holds XML"},
      {"a.ttl", "<s> <p> " + repeat("[ <p> ", 100'000), "a.ttl:1: blank nodes and collections nest deeper than"},
      {"a.ttl", repeat("(", 100'000), "a.ttl:1: blank nodes and collections nest deeper than the limit of 2000"},
      {"a.nt", "<x:s> <x:p> <x:o>\n<x:s> <x:p> <x:o> .", "a.nt:1: the line ends before"},
      {"a.nt", "<x:s> <x:p> <x:o> <x:g> .", "a.nt:1: N-Triples has no fourth term"},
      {"a.nt", "<x:s> <x:p> <o> .", "a.nt:1: <o> is relative"},
      {"a.owl", "@prefix : <x:> .", "a.owl:1: the file is not XML; if it holds Turtle"},
      {"a.owl", "<http://e/s> <http://e/p> 1 .", "a.owl:1: the file is not XML; if it holds Turtle"},
      {"a.rdf", rdf_xml("<p r:resource='a b'/>"), "a.rdf:3: an IRI cannot hold ' '; write it as %20"},
      {"a.rdf", rdf_xml("<p><r:Description r:about='&lt;a'/></p>"), "a.rdf:3: an IRI cannot hold '<'; write it as %3C"},
      {"a.rdf", rdf_xml("<p r:datatype='a&#9;'>1</p>"), "a.rdf:3: an IRI cannot hold a control character"},
      {"a.rdf", rdf_xml("<p r:type='a b'/>"), "a.rdf:3: an IRI cannot hold ' '"},
      {"a.rdf", rdf_xml("<p xml:base='x://a b/' r:resource='c'/>"), "a.rdf:3: an IRI cannot hold ' '"},
      {"a.rdf", rdf_xml("<p xmlns='x:a>'>1</p>"), "a.rdf:3: an IRI cannot hold '>'"},
      {"a.rdf", rdf_xml("<p xmlns='terms#'>1</p>"), "a.rdf:3: the namespace of 'p' is no absolute IRI"},
      {"a.rdf", rdf_xml("\n<p></q>"), "a.rdf:4: bad XML: mismatched tag"},
      {"a.rdf", rdf_xml("<p>1</p>").substr(0, 113), "a.rdf:3: the file ends before"},
      {"a.rdf", rdf_xml("<p>&e;</p>", outside), "a.rdf:3: an entity is defined outside the file"},
      {"a.rdf", rdf_xml(repeat("<p r:parseType='Resource'>", 100'000) + repeat("</p>", 100'000)),
       "a.rdf:3: elements nest deeper"},
      {"a.csv.gz", "", "a.csv.gz: the extension names no RDF syntax; use one of .ttl, .trig, .nt, .nq, .rdf, .owl"},
  };
  for (const Case& test : cases) {
    EXPECT_EQ(read(folder.write(test.name, test.content)).substr(0, test.expected.size()), test.expected);
  }
}

TEST(Reader, ResolvesAgainstTheFilesUrl) {
  const testing::ScratchFolder folder;
  EXPECT_EQ(read(folder.write("a b.ttl", "<> <x:p> <#o> ."), ""), "1 <file://a%20b.ttl> <x:p> <file://a%20b.ttl#o>\n");
}

TEST(Reader, KeepsTermsAndLinesAcrossBuffers) {
  const std::string padding(500, 'x');
  std::string content = "<g> {";
  std::string expected;
  for (size_t i = 0; i < 5000; ++i) {
    content += "<s> <p> '''é\r\n" + padding + std::to_string(i) + "''' .\r\n";
    expected += std::to_string(2 * i + 1) + " <s> <p> \"é\\r\\n" + padding + std::to_string(i) + "\" <g>\n";
  }
  const testing::ScratchFolder folder;
  EXPECT_TRUE(read(folder.write("a.trig", content + "}")) == expected);
}

TEST(Reader, ReadsGzipAndRefusesACutOne) {
  const testing::ScratchFolder folder;
  const std::filesystem::path file = folder.path() / "a.nt.GZ";
  gzFile out = gzopen(file.c_str(), "wb");
  gzputs(out, "<x:s> <x:p> <x:o> .\n");
  gzclose(out);
  EXPECT_EQ(read(file), "1 <x:s> <x:p> <x:o>\n");
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  EXPECT_EQ(read(file), "a.nt.GZ:1: the gzip data is cut short; copy or download the file again");
}

}  // namespace
}  // namespace weft::rdf
