#pragma once

#include <span>
#include <string_view>

namespace weft::server {

struct PageFile {
  std::string_view name, content;
};

/// The files of the web page, which the build puts into the program.
std::span<const PageFile> page_files();

}  // namespace weft::server
