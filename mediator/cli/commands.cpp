#include "mediator/cli/commands.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "mediator/cli/export_command.h"
#include "mediator/cli/output.h"
#include "mediator/cli/serve_command.h"
#include "mediator/cli/watcher.h"
#include "weft/weft.h"

namespace weft::cli {
namespace {

constexpr size_t kMostQueryBytes = size_t{1} << 30;

struct QueryText {
  std::string text;
  QueryOptions options;
};

QueryText read_query(const std::string& file, const std::string& base) {
  const bool is_standard_input = file == "-";
  QueryText query{
      .options = {is_standard_input ? "<stdin>" : file, base.empty() && !is_standard_input ? file_iri(file) : base}};
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(
      is_standard_input ? stdin : std::fopen(file.c_str(), "rb"), std::fclose);
  std::array<char, 1 << 16> buffer{};
  while (const size_t size = stream ? std::fread(buffer.data(), 1, buffer.size(), stream.get()) : 0) {
    query.text.append(buffer.data(), size);
    if (query.text.size() > kMostQueryBytes) throw InputError(file + " passes the limit of 1 GB for a query");
  }
  if (stream && std::ferror(stream.get()) == 0) return query;
  if (file.find('{') != std::string::npos)
    throw InputError("put -e before the text of a query; without it, weft expects a file");
  throw InputError(fmt::format("cannot read the query {}: {}", file, std::strerror(errno)));
}

std::optional<std::vector<std::string>> granted_graphs(const Arguments& arguments, const Catalog& catalog) {
  if (!arguments.user) return std::nullopt;
  const std::vector<User>& users = catalog.server().users;
  const auto user = std::ranges::find(users, *arguments.user, &User::name);
  if (user == users.end()) throw InputError(fmt::format("the catalog has no [server.users.{}]", *arguments.user));
  return user->graphs;
}

QueryText the_query(const Arguments& arguments, const Catalog& catalog) {
  if (arguments.query_files.size() + (arguments.query_text ? 1 : 0) != 1) {
    throw InputError("give one query: a file, -e TEXT, or - for standard input; each source needs its own -s");
  }
  QueryText query = arguments.query_text ? QueryText{*arguments.query_text, {"query", arguments.base}}
                                         : read_query(arguments.query_files.front(), arguments.base);
  query.options.graphs = granted_graphs(arguments, catalog);
  query.options.shows_source_details = true;
  return query;
}

Catalog make_catalog(const Arguments& arguments) {
  Catalog catalog = arguments.catalog.empty() ? Catalog() : Catalog::load(arguments.catalog);
  for (const std::string& source : arguments.sources) catalog.add(source);
  for (const std::string_view setting : arguments.settings) {
    const size_t equals = setting.find('=');
    if (equals == std::string_view::npos) throw InputError(fmt::format("--set takes KEY=VALUE, not '{}'", setting));
    catalog.set(setting.substr(0, equals), setting.substr(equals + 1));
  }
  if (arguments.command != Arguments::Command::Serve) catalog.allow_any_service();
  return catalog;
}

void protect_inputs(const Arguments& arguments, const Catalog& catalog) {
  for (const std::string& target : {arguments.output_file, arguments.statistics_file}) {
    if (target.empty()) continue;
    std::vector<std::filesystem::path> inputs = catalog.files();
    inputs.insert(inputs.end(), arguments.query_files.begin(), arguments.query_files.end());
    refuse_to_replace_input(target, inputs);
  }
}

Format chosen_format(const Arguments& arguments, const Results& results, const Output& output) {
  if (!arguments.format.empty()) return format_named(arguments.format);
  refuse_misleading_name(arguments.output_file);
  if (const std::optional<Format> format = format_of_file(arguments.output_file)) return *format;
  if (output.is_terminal()) return Format::Table;
  return results.form() == Results::Form::Graph ? Format::NTriples : Format::Tsv;
}

std::string progress_line(const Results& results) {
  const Statistics so_far = results.statistics();
  uint64_t requests = 0;
  std::string awaited;
  for (const SourceStatistics& source : so_far.sources) {
    requests += source.requests;
    if (source.is_awaited && awaited.empty()) awaited = ", waiting for " + printable(source.name.substr(0, 32));
  }
  return fmt::format("{:.0f} s, {} rows, {} requests{}", so_far.seconds, so_far.rows, requests, awaited);
}

ExitCode query(const Arguments& arguments, const Catalog& catalog) {
  const QueryText query = the_query(arguments, catalog);
  const Mediator mediator(catalog);
  Output output(arguments.output_file);
  std::optional<Output> statistics;
  if (!arguments.statistics_file.empty()) statistics.emplace(arguments.statistics_file);

  Watcher::hold_signals();
  Results results = mediator.query(query.text, query.options);
  std::exception_ptr failure;
  try {
    const Watcher::Work work{[&] { results.cancel(); }, [&] { return progress_line(results); }, true};
    Watcher(work, output).run([&](const auto& take) {
      results.write(chosen_format(arguments, results, output), take);
    });
    output.commit();
  } catch (const Error&) {
    failure = std::current_exception();
  }
  for (const std::string& warning : results.warnings()) report(warning);
  if (isatty(STDERR_FILENO) != 0 && !failure) {
    for (const std::string& hint : results.statistics().hints) report("hint: " + hint);
  }
  if (statistics) {
    statistics->write(results.statistics().to_json() + "\n");
    statistics->commit();
  }
  if (failure) std::rethrow_exception(failure);
  return results.missing_sources().empty() ? kWhole : kPartial;
}

ExitCode explain(const Arguments& arguments, const Catalog& catalog) {
  const QueryText query = the_query(arguments, catalog);
  ExplainOptions how{.analyze = arguments.analyze, .warn = [](const std::string& warning) { report(warning); }};
  ExitCode code = kWhole;
  how.miss = [&](const std::string& /*source*/) { code = kPartial; };
  if (arguments.format == "json") how.format = PlanFormat::Json;
  if (arguments.format == "dot") how.format = PlanFormat::Dot;
  Output("").write(Mediator(catalog).explain(query.text, how, query.options));
  return code;
}

ExitCode map(const Arguments& arguments) {
  const std::string mapping = direct_mapping_as_r2rml(arguments.database, arguments.base);
  Output output(arguments.output_file);
  output.write(mapping);
  if (!output.is_standard()) keep_copy(arguments.output_file);
  output.commit();
  return kWhole;
}

ExitCode check(const Arguments& arguments, const Catalog& catalog) {
  if (arguments.list_rules) {
    for (const std::string_view rule : rule_names()) fmt::print("{}\n", rule);
    return kWhole;
  }
  if (arguments.catalog.empty() && arguments.sources.empty() && arguments.query_files.empty() &&
      !arguments.query_text) {
    throw InputError("give something to check: -c CATALOG, -s SOURCE, or query files");
  }
  const Mediator mediator(catalog);
  ExitCode worst = kWhole;
  if (arguments.query_text) mediator.check(*arguments.query_text, {"query", arguments.base});
  for (const std::string& file : arguments.query_files) {
    try {
      const QueryText query = read_query(file, arguments.base);
      mediator.check(query.text, query.options);
    } catch (const InputError& error) {
      report(error.what());
      worst = kBadInput;
    }
  }
  for (const SourceHealth& source : arguments.connect ? mediator.check_sources() : std::vector<SourceHealth>()) {
    if (source.error.empty()) {
      fmt::print("{}\n", printable(fmt::format("source '{}' ({}) answers", source.name, source.address)));
    } else {
      report(source.error);
      worst = std::max(worst, source.is_misconfigured ? kBadInput : kFailed);
    }
  }
  if (worst == kWhole && !arguments.connect && isatty(STDERR_FILENO) != 0) {
    report("all is well-formed; --connect also tries the sources");
  }
  return worst;
}

ExitCode analyze(const Arguments& arguments, const Catalog& catalog) {
  if (arguments.catalog.empty() && arguments.sources.empty())
    throw InputError("give sources to analyze: -c CATALOG or -s SOURCE");
  ExitCode worst = kWhole;
  Mediator(catalog).analyze([&](const Analysis& source, size_t done, size_t all) {
    if (!source.error.empty()) worst = kFailed;
    const std::string outcome =
        fmt::format("source '{}': {} triples, {} predicates, a summary of {} bytes{}", source.name, source.triples,
                    source.predicates, source.summary_bytes,
                    source.is_trusted ? "" : "; queries will use it once 'changes' is \"never\" or an age");
    report(fmt::format("[{}/{}] {}", done, all, source.error.empty() ? outcome : source.error));
  });
  return worst;
}

}  // namespace

ExitCode run_command(const Arguments& arguments) {
  Catalog catalog = make_catalog(arguments);
  protect_inputs(arguments, catalog);
  switch (arguments.command) {
    case Arguments::Command::Query: return query(arguments, catalog);
    case Arguments::Command::Explain: return explain(arguments, catalog);
    case Arguments::Command::Analyze: return analyze(arguments, catalog);
    case Arguments::Command::Serve: return serve(std::move(catalog), arguments);
    case Arguments::Command::Export:
      return export_data(Mediator(catalog), arguments, granted_graphs(arguments, catalog));
    case Arguments::Command::Map: return map(arguments);
    case Arguments::Command::Check: break;
  }
  return check(arguments, catalog);
}

}  // namespace weft::cli
