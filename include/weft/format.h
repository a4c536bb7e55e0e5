#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace weft {

enum class Format { Table, Json, Xml, Csv, Tsv, Spreadsheet, RdfXml, NTriples, NQuads, Turtle, TriG };

/// By the name that `-f` takes. Throws InputError.
Format format_named(std::string_view name);
std::optional<Format> format_of_file(const std::filesystem::path& file);

/// `text` with its line breaks, but with nothing else that a terminal would act on.
std::string printable(std::string_view text);

}  // namespace weft
