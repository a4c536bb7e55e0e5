#include "mediator/cli/export_command.h"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <charconv>

#include "mediator/cli/output.h"
#include "mediator/cli/watcher.h"

namespace weft::cli {
namespace {

void read_shard(std::string_view text, ExportOptions& options) {
  const auto read = [](std::string_view digits, size_t& number) {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return error == std::errc() && end == digits.data() + digits.size();
  };
  const size_t slash = text.find('/');
  if (slash == std::string_view::npos || !read(text.substr(0, slash), options.shard) ||
      !read(text.substr(slash + 1), options.shards)) {
    throw InputError(fmt::format("--shard takes I/N, such as 1/4, not '{}'", text));
  }
}

ExportOptions options_of(const Arguments& arguments) {
  ExportOptions options;
  std::filesystem::path file = arguments.output_file;
  if (boost::iequals(file.extension().string(), ".gz")) options.compression = Compression::Gzip;
  if (boost::iequals(file.extension().string(), ".zst")) options.compression = Compression::Zstd;
  if (options.compression != Compression::None) file.replace_extension();
  if (arguments.format.empty()) refuse_misleading_name(file);
  options.format =
      arguments.format.empty() ? format_of_file(file).value_or(Format::NQuads) : format_named(arguments.format);
  if (!arguments.shard.empty()) read_shard(arguments.shard, options);
  return options;
}

std::string meter(const ExportProgress& progress) {
  const std::string left = progress.seconds_left ? fmt::format(", about {:.0f} s left", *progress.seconds_left) : "";
  return fmt::format("{:.0f} s, {} triples, {:.0f} a second{}", progress.seconds, progress.triples,
                     static_cast<double>(progress.triples) / progress.seconds, left);
}

}  // namespace

ExitCode export_data(const Mediator& mediator, const Arguments& arguments,
                     std::optional<std::vector<std::string>> graphs) {
  ExportOptions options = options_of(arguments);
  options.graphs = std::move(graphs);
  Export data = mediator.export_data(options);
  Watcher::hold_signals();
  Output output(arguments.output_file);
  Watcher({[&] { data.cancel(); }, [&] { return meter(data.progress()); }}, output).run([&](const auto& take) {
    data.write(take);
  });
  output.commit();
  for (const std::string& warning : data.warnings()) report(warning);
  return kWhole;
}

}  // namespace weft::cli
