#include "weft/format.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "federation/suggestion.h"
#include "mediator/writers.h"
#include "rdf/terminal.h"
#include "weft/error.h"

namespace weft {
namespace {

struct FormatEntry {
  std::string_view name;
  std::array<std::string_view, 2> extensions;
  std::unique_ptr<rdf::ResultWriter> (*make)(rdf::ResultHead);
  bool only_graphs = false;
};

// In the order of Format.
constexpr std::array kFormats = {
    FormatEntry{"table", {".txt"}, rdf::make_table_writer},
    FormatEntry{"json", {".json", ".srj"}, rdf::make_json_writer},
    FormatEntry{"xml", {".xml", ".srx"}, rdf::make_xml_writer},
    FormatEntry{"csv", {".csv"}, rdf::make_csv_writer},
    FormatEntry{"tsv", {".tsv"}, rdf::make_tsv_writer},
    FormatEntry{"spreadsheet", {}, rdf::make_spreadsheet_writer},
    FormatEntry{"rdfxml", {".rdf"}, mediator::make_rdf_xml_writer, true},
    FormatEntry{"nt", {".nt"}, rdf::make_line_writer, true},
    FormatEntry{"nq", {".nq"}, rdf::make_line_writer, true},
    FormatEntry{"ttl", {".ttl"}, rdf::make_turtle_writer, true},
    FormatEntry{"trig", {".trig"}, rdf::make_turtle_writer, true},
};

}  // namespace

Format format_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const FormatEntry& entry : kFormats) {
    if (boost::iequals(entry.name, name)) return static_cast<Format>(names.size());
    names.push_back(entry.name);
  }
  throw InputError(federation::unknown_name("format", name, names));
}

std::optional<Format> format_of_file(const std::filesystem::path& file) {
  const std::string extension = file.extension();
  const auto is_it = [&](std::string_view known) { return !known.empty() && boost::iequals(known, extension); };
  for (size_t i = 0; i < kFormats.size(); ++i) {
    if (std::ranges::any_of(kFormats[i].extensions, is_it)) return static_cast<Format>(i);
  }
  return std::nullopt;
}

std::string printable(std::string_view text) {
  std::string out;
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    out.append(rdf::for_terminal(text.substr(0, end))).append("\n");
    text.remove_prefix(end + 1);
  }
  return out + rdf::for_terminal(text);
}

std::unique_ptr<rdf::ResultWriter> mediator::make_writer(Format format, Results::Form form, rdf::ResultHead head) {
  const FormatEntry& entry = kFormats.at(static_cast<size_t>(format));
  if (entry.only_graphs && form != Results::Form::Graph) {
    throw InputError(
        fmt::format("the format {} holds graphs, which CONSTRUCT and DESCRIBE give; for this query use table, "
                    "json, xml, csv or tsv",
                    entry.name));
  }
  return entry.make(std::move(head));
}

}  // namespace weft
