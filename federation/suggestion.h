#pragma once

#include <span>
#include <string>
#include <string_view>

namespace weft::federation {

/// "unknown KIND 'NAME'", then the nearest known name, or all of them if none is near.
std::string unknown_name(std::string_view kind, std::string_view name, std::span<const std::string_view> known);

}  // namespace weft::federation
