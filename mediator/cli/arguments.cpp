#include "mediator/cli/arguments.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "weft/error.h"
#include "weft/mediator.h"

namespace weft::cli {
namespace {

using Command = Arguments::Command;

CLI::App& add_command(CLI::App& app, Arguments& arguments, Command command, const char* name, const char* purpose) {
  CLI::App& sub = *app.add_subcommand(name, purpose)->callback([&arguments, command] { arguments.command = command; });
  sub.add_option("-c,--catalog", arguments.catalog, "The catalog of sources and settings")->type_name("FILE");
  sub.add_option("-s,--source", arguments.sources, "One more source: an endpoint, a database or an RDF file")
      ->type_name("URL_OR_FILE")
      ->allow_extra_args(false);
  sub.add_option("--set", arguments.settings, "A setting, such as timeout=30s")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  return sub;
}

void add_user_option(CLI::App& sub, Arguments& arguments) {
  sub.add_option_function<std::string>(
         "--user", [&arguments](const std::string& name) { arguments.user = name; },
         "See only the graphs of this user of the catalog")
      ->type_name("NAME");
}

CLI::App& with_query(CLI::App& sub, Arguments& arguments) {
  sub.add_option("query", arguments.query_files, "A file with a SPARQL query, or - for standard input")
      ->type_name("FILE");
  sub.add_option_function<std::string>(
         "-e,--execute", [&arguments](const std::string& text) { arguments.query_text = text; }, "The query itself")
      ->type_name("TEXT");
  sub.add_option("--base", arguments.base, "The base of the query's relative IRIs")->type_name("IRI");
  add_user_option(sub, arguments);
  return sub;
}

std::string explanation_of(const CLI::ParseError& error, const CLI::App& app) {
  if (const std::vector<std::string> before = app.remaining(); !before.empty()) {
    std::vector<std::string> names;
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
    return fmt::format("'{}' is no command; begin with one of {}", before.front(), fmt::join(names, ", "));
  }
  const std::string name = app.get_subcommands().empty() ? "weft" : "weft " + app.get_subcommands().front()->get_name();
  const std::vector<std::string> unknown = app.remaining(true);
  return fmt::format("{}; see `{} --help`",
                     unknown.empty() ? error.what() : fmt::format("'{}' is not expected here", unknown.front()), name);
}

}  // namespace

std::variant<Arguments, ExitCode> parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  CLI::App app("One SPARQL query over endpoints, SQL databases and RDF files, as if they were one store.", "weft");
  app.set_version_flag("--version", "weft " + std::string(version()));
  app.require_subcommand(0, 1);

  CLI::App& query = with_query(add_command(app, arguments, Command::Query, "query", "Run a query"), arguments);
  query
      .add_option("-f,--format", arguments.format,
                  "table, json, xml, csv, tsv, spreadsheet, nt, nq, ttl, trig or rdfxml")
      ->type_name("FORMAT");
  query.add_option("-o,--output", arguments.output_file, "Write the answer here, once it is whole")->type_name("FILE");
  query.add_option("--stats", arguments.statistics_file, "Write what the query cost here, as JSON")->type_name("FILE");

  CLI::App& explain =
      with_query(add_command(app, arguments, Command::Explain, "explain", "Show a query's plan"), arguments);
  explain.add_option("-f,--format", arguments.format)->check(CLI::IsMember({"text", "json", "dot"}));
  explain.add_flag("--analyze", arguments.analyze, "Run the query, and show what each operator did");

  CLI::App& check = with_query(
      add_command(app, arguments, Command::Check, "check", "Check a catalog, its mappings, and queries"), arguments);
  check.add_flag("--connect", arguments.connect, "Also try each source");
  check.add_flag("--list-rules", arguments.list_rules, "List the planner rules that rules_off takes");

  add_command(app, arguments, Command::Analyze, "analyze",
              "Build the summaries that speed up sources which seldom change");

  add_command(app, arguments, Command::Serve, "serve", "Answer queries over HTTP, with a web page")
      .add_option("--listen", arguments.listen, "By default 127.0.0.1:7878; port 0 takes any that is free")
      ->type_name("HOST:PORT");

  CLI::App& dump = add_command(app, arguments, Command::Export, "export", "Write all the sources' triples, each once");
  dump.add_option("-f,--format", arguments.format, "nt, nq, ttl or trig")->type_name("FORMAT");
  dump.add_option("-o,--output", arguments.output_file, "Write them here, once they are whole; .gz and .zst compress")
      ->type_name("FILE");
  dump.add_option("--shard", arguments.shard, "Write only one of N disjoint parts, from 1/N to N/N")->type_name("I/N");
  add_user_option(dump, arguments);

  CLI::App& map = *app.add_subcommand("map", "Write an R2RML mapping of a database, to be edited")->callback([&] {
    arguments.command = Command::Map;
  });
  map.add_option("database", arguments.database, "Its URL, as in a catalog")->type_name("URL")->required();
  map.add_option("--base", arguments.base, "What the mapping's IRIs begin with")->type_name("IRI");
  map.add_option("-o,--output", arguments.output_file, "Write the mapping here")->type_name("FILE");

  // Now, or each command would have this example.
  app.footer(
      "Example: weft query -s data.ttl -e 'SELECT * { ?s ?p ?o } LIMIT 10'\n"
      "Exit codes: 0 whole answer, 1 failed while running, 2 bad input, 3 partial answer");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return kWhole;
  } catch (const CLI::ParseError& error) {
    throw InputError(explanation_of(error, app));
  }
  if (!app.get_subcommands().empty()) return arguments;
  std::cerr << app.help();
  return kBadInput;
}

}  // namespace weft::cli
