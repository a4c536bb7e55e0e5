#include "mediator/explanation.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>

namespace weft::mediator {
namespace {

std::string names(const std::vector<std::string>& sources) { return fmt::format("{}", fmt::join(sources, ", ")); }

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string figures(const OperatorStatistics& node, bool analyzed) {
  const std::string estimate = node.estimated_rows < 1e7 ? fmt::format("{:.0f}", node.estimated_rows) : "many";
  if (!analyzed) return fmt::format("about {} row{}", estimate, estimate == "1" ? "" : "s");
  const std::string traffic =
      node.requests_sent > 0
          ? fmt::format(", {}, {} bytes", counted(node.requests_sent, "request"), node.bytes_received)
          : "";
  return fmt::format("{}, {} estimated{}, {:.1f} ms{}", counted(node.rows_out, "row"), estimate, traffic,
                     node.seconds * 1e3, node.runs > 1 ? fmt::format(", {} runs", node.runs) : "");
}

/// What an operator has to say beside its figures, a line each.
std::vector<std::string> remarks(const OperatorStatistics& node) {
  std::vector<std::string> lines;
  if (!node.partitioning.empty()) lines.push_back("partitioning: " + node.partitioning);
  if (!node.choices.empty()) lines.push_back("ran with: " + names(node.choices));
  if (node.spilled_bytes > 0)
    lines.push_back(fmt::format("spilled: {:.1f} MB", static_cast<double>(node.spilled_bytes) / (1 << 20)));
  for (const std::string& error : node.errors) lines.push_back("error: " + error);
  return lines;
}

void append_text(std::string& out, const OperatorStatistics& node, const std::string& indent, bool analyzed) {
  out += fmt::format("{}{}{}{}{}  [{}]\n", indent, node.role.empty() ? "" : node.role + ": ", node.name,
                     node.detail.empty() ? "" : " ", node.detail, figures(node, analyzed));
  for (const std::string& remark : remarks(node)) out += fmt::format("{}    {}\n", indent, remark);
  const std::string margin = "\n" + indent + "    | ";
  for (const OperatorStatistics::Request& request : node.requests) {
    out += fmt::format("{}    to {}:{}{}\n", indent, names(request.sources), margin,
                       boost::replace_all_copy(boost::trim_copy(request.text), "\n", margin));
  }
  for (const OperatorStatistics::Request& reason : node.left_out) {
    out += fmt::format("{}    not to {}: {}\n", indent, names(reason.sources), reason.text);
  }
  for (const OperatorStatistics& input : node.inputs) append_text(out, input, indent + "  ", analyzed);
}

std::string as_text(const Statistics& statistics, bool analyzed) {
  std::string out;
  append_text(out, statistics.operators.at(0), "", analyzed);
  if (analyzed) {
    out += fmt::format("\n{} in {:.1f} ms: {:.1f} ms finding out what the sources hold, {:.1f} ms planning\n",
                       counted(statistics.rows, "row"), statistics.seconds * 1e3, statistics.probing_seconds * 1e3,
                       statistics.planning_seconds * 1e3);
    for (const SourceStatistics& source : statistics.sources) {
      out += fmt::format("{}: {}, {} bytes\n", source.name, counted(source.requests, "request"), source.bytes);
    }
  }
  for (const std::string& hint : statistics.hints) out += fmt::format("hint: {}\n", hint);
  return printable(out);
}

std::string dot_text(const std::string& text) {
  std::string escaped = printable(text);
  boost::replace_all(escaped, "\\", "\\\\");
  boost::replace_all(escaped, "\"", "\\\"");
  boost::replace_all(escaped, "&", "&amp;");
  boost::replace_all(escaped, "\n", "\\l");
  return '"' + escaped + '"';
}

/// Returns the node's number.
size_t append_dot(std::string& out, const OperatorStatistics& node, size_t& nodes, bool analyzed) {
  const size_t number = nodes++;
  std::string label = fmt::format("{} {}\n", node.name, node.detail);
  for (const std::string& remark : remarks(node)) label += remark + "\n";
  for (const OperatorStatistics::Request& request : node.requests) {
    label += fmt::format("to {}:\n{}\n", names(request.sources), boost::trim_copy(request.text));
  }
  out += fmt::format("  n{} [label={}];\n", number, dot_text(label + figures(node, analyzed) + "\n"));
  for (const OperatorStatistics& input : node.inputs) {
    const size_t child = append_dot(out, input, nodes, analyzed);
    out += fmt::format("  n{} -> n{} [label={}];\n", child, number, dot_text(input.role));
  }
  return number;
}

std::string as_dot(const Statistics& statistics, bool analyzed) {
  std::string out = "digraph plan {\n  rankdir=BT;\n  node [shape=box, fontname=monospace];\n";
  size_t nodes = 0;
  append_dot(out, statistics.operators.at(0), nodes, analyzed);
  return out + "}\n";
}

}  // namespace

std::string explanation(const Statistics& statistics, const ExplainOptions& how) {
  switch (how.format) {
    case PlanFormat::Text: return as_text(statistics, how.analyze);
    case PlanFormat::Dot: return as_dot(statistics, how.analyze);
    case PlanFormat::Json: break;
  }
  return statistics.to_json() + "\n";
}

}  // namespace weft::mediator
