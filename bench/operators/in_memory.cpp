// Times plans and formats over tables that are in memory already. `python3 -m bench operators` drives it.
//
// Each argument is a table: a file of tab-separated values under a header. Each line of input is one run:
//   query KEY=VALUE... ; SPARQL   where GRAPH <table:STEM> {} stands for the rows of a table
//   formats STEM                  writes the table as JSON and reads it back
#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "mediator/operator_tree.h"
#include "planner/planner.h"
#include "rdf/results/reader.h"
#include "rdf/results/writer.h"
#include "sparql/parser.h"
#include "sparql/traversal.h"

namespace {

using namespace weft;
using rdf::Batch;
using sparql::PatternPtr;
using Tables = std::map<std::string, PatternPtr, std::less<>>;

constexpr size_t kBatchRows = 2048;

double seconds_since(async::Clock::time_point start) {
  return std::chrono::duration<double>(async::Clock::now() - start).count();
}

PatternPtr read_table(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  auto table = std::make_shared<Batch>();
  std::vector<rdf::Arena*> arenas;
  std::istringstream header(line);
  for (std::string name; header >> name;) {
    table->set(name, {});
    arenas.push_back(&table->new_arena());
  }
  for (; std::getline(file, line); ++table->rows) {
    std::string_view rest = line;
    for (size_t i = 0; i < arenas.size(); ++i) {
      const std::string_view text = rest.substr(0, rest.find('\t'));
      rest.remove_prefix(std::min(rest.size(), text.size() + 1));
      const bool is_number = text.find_first_not_of("0123456789") == std::string_view::npos;
      table->columns[i].push_back(arenas[i]->literal(text, is_number                  ? rdf::TermType::Integer
                                                           : text.starts_with("http") ? rdf::TermType::Iri
                                                                                      : rdf::TermType::String));
    }
  }
  return sparql::make_pattern(sparql::Values{table});
}

PatternPtr with_tables(const PatternPtr& pattern, const Tables& tables) {
  if (const auto* graph = pattern->as<sparql::Graph>()) return tables.at(std::string((*graph->name.term())->text()));
  return sparql::map_children(pattern, [&](const PatternPtr& part) { return with_tables(part, tables); });
}

class NoSources final : public planner::SourceDirectory {
  federation::Source& service(std::string_view /*address*/) override { throw Error("there are no services"); }
  bool is_in_catalog(const federation::Source& /*source*/) const override { return false; }
  std::vector<planner::Member> parts_of(federation::Source& /*source*/) override { return {}; }
};

/// Counts the rows, and sums their integers and the lengths of their other terms.
struct Checksum final : federation::Sink {
  async::Task<> push(Batch batch) override {
    uint64_t own = 0;
    for (const rdf::Column& column : batch.columns) {
      for (const rdf::Term term : column)
        own += term.type() == rdf::TermType::SmallInteger ? term.small_integer() : term.text().size();
    }
    sum += own;
    rows += batch.rows;
    co_return;
  }

  std::atomic<uint64_t> rows = 0, sum = 0;
};

void time_query(std::istream& command, const Tables& tables) {
  federation::Settings settings;
  std::string text;
  while (command >> text && text != ";") settings.set(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
  std::getline(command, text);
  const sparql::Query query = sparql::parse_query(text);
  const PatternPtr pattern = with_tables(query.pattern, tables);

  async::Runtime runtime(async::make_tbb_executor(settings.threads));
  execops::MemoryAccount budget(nullptr, execops::default_memory_limit());
  execops::Execution execution(settings, {}, budget);
  NoSources directory;
  planner::FreshVariables fresh;
  const planner::Knowledge knowledge;
  planner::Planner planner(settings, knowledge, directory, fresh);
  const planner::Demand demand{planner.scope_over({}, nullptr), sparql::VariableSet(query.variables)};
  const mediator::OperatorTree tree(planner.plan(pattern, demand), execution, {});

  Checksum checksum;
  federation::FunctionSink selected([&](Batch batch) {
    batch.keep_columns(query.variables);
    return checksum.push(std::move(batch));
  });
  const async::Clock::time_point start = async::Clock::now();
  async::wait(runtime, tree.root()->run({{&runtime}}, selected));
  fmt::print("{} {} {}\n", seconds_since(start), checksum.rows.load(), checksum.sum.load());
}

void time_formats(const Batch& table) {
  const auto writer = rdf::make_json_writer({table.variables});
  const auto reader = rdf::make_json_reader(table.variables, "b");
  double writing = 0;
  double reading = 0;
  size_t bytes = 0;
  size_t rows = 0;
  std::string text;
  writer->begin(text);
  for (size_t first = 0; first < table.rows; first += kBatchRows) {
    const Batch batch = table.slice(first, kBatchRows);
    async::Clock::time_point start = async::Clock::now();
    writer->write(text, batch);
    if (first + kBatchRows >= table.rows) writer->end(text);
    writing += seconds_since(start);
    start = async::Clock::now();
    reader->feed(text);
    rows += reader->take().rows;
    reading += seconds_since(start);
    bytes += text.size();
    text.clear();
  }
  reader->finish();
  fmt::print("{} {} {} {}\n", writing, reading, bytes, rows);
}

}  // namespace

int main(int count, char** arguments) try {
  Tables tables;
  for (const std::filesystem::path path : std::span(arguments, count).subspan(1))
    tables["table:" + path.stem().string()] = read_table(path);
  for (std::string line; std::getline(std::cin, line); std::fflush(stdout)) {
    std::istringstream command(line);
    std::string word;
    command >> word;
    if (word == "query") {
      time_query(command, tables);
    } else {
      command >> word;
      time_formats(*tables.at("table:" + word)->as<sparql::Values>()->rows);
    }
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
