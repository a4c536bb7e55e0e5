#pragma once

#include <chrono>
#include <string_view>

/// Numbers as a catalog or a command line gives them. Each throws InputError that says what was expected.
namespace weft::federation {

size_t parse_count(std::string_view text, size_t least = 0, size_t most = size_t{1} << 40);
/// Bytes, such as "256MB". A kilobyte is 1,024 bytes.
size_t parse_size(std::string_view text);
/// Such as "500ms", "1.5s", "5m", "24h" or "7d". A bare number is seconds. It is more than zero.
std::chrono::milliseconds parse_duration(std::string_view text);

}  // namespace weft::federation
