#pragma once

#include <boost/json/object.hpp>
#include <filesystem>
#include <functional>

#include "federation/source_config.h"

namespace weft::federation {

/// A JSON document about one source, under $XDG_CACHE_HOME/weft. It is named by a hash of the source's address,
/// credentials and mapping. The file is two lines: the hash of the second, and the document.
class CacheFile {
 public:
  CacheFile(const SourceConfig& config, std::string_view extension, int format);

  /// False if there is no file, if it is damaged or of another format, or if `use` throws.
  bool read(const std::function<void(const boost::json::object&)>& use) const;
  /// Replaces the file in one step, and returns its size. Throws Error.
  size_t write(boost::json::object document) const;

 private:
  std::filesystem::path path_;
  int format_;
};

}  // namespace weft::federation
