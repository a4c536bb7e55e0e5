#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weft/format.h"

namespace weft {

namespace mediator {
class RunningExport;
}

enum class Compression { None, Gzip, Zstd };

struct ExportOptions {
  /// NTriples and Turtle hold the default graph alone; NQuads and TriG hold every graph.
  Format format = Format::NQuads;
  Compression compression = Compression::None;
  /// Which of `shards` disjoint parts to write, counted from 0 or from 1: part 0 is the same as part `shards`.
  size_t shard = 1, shards = 1;
  /// As `QueryOptions::graphs`: only what a query with these would see.
  std::optional<std::vector<std::string>> graphs{};
};

struct ExportProgress {
  uint64_t triples = 0;  // Written so far.
  double seconds = 0;
  /// Nothing while there is no telling.
  std::optional<double> seconds_left;
};

/// All the data of a catalog's members, each triple once. One thread writes it; any may cancel it or ask how far it is.
class Export {
 public:
  Export(Export&&) noexcept;
  ~Export();

  /// Reads the sources, and hands over all the bytes, a piece at a time, from any thread but never from two at once.
  /// If it throws, they are not the whole. Call it once.
  void write(const std::function<void(std::string_view)>& output);
  /// `write` then throws Cancelled.
  void cancel();
  ExportProgress progress() const;
  /// After `write`: what the user should know, such as that the format left out named graphs.
  std::vector<std::string> warnings() const;

 private:
  friend class Mediator;
  explicit Export(std::unique_ptr<mediator::RunningExport> running);

  std::unique_ptr<mediator::RunningExport> running_;
};

/// An R2RML file that gives the same triples as the Direct Mapping of a database, and is made to be edited.
/// `url` is as in a catalog; `base` may be empty.
std::string direct_mapping_as_r2rml(const std::string& url, const std::string& base);

}  // namespace weft
