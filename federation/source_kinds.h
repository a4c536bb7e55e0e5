#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "federation/source.h"

namespace weft::federation {

struct Network;

/// One value of a source's `type`.
struct SourceKind {
  std::string_view type;
  /// The catalog keys that it takes beside those that all sources do. The first is required.
  std::vector<std::string_view> keys;
  std::unique_ptr<Source> (*make)(SourceConfig config, const Settings& settings, Network& network);
};

std::span<const SourceKind> source_kinds();
/// Throws InputError if there is none.
const SourceKind& source_kind(std::string_view type);

}  // namespace weft::federation
