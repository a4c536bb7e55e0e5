#include "rdf/read/turtle_characters.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace weft::rdf {
namespace {

struct Range {
  int32_t first, last;
};

constexpr Range kNameStart[] = {{0xC0, 0xD6},     {0xD8, 0xF6},     {0xF8, 0x2FF},    {0x370, 0x37D},
                                {0x37F, 0x1FFF},  {0x200C, 0x200D}, {0x2070, 0x218F}, {0x2C00, 0x2FEF},
                                {0x3001, 0xD7FF}, {0xF900, 0xFDCF}, {0xFDF0, 0xFFFD}, {0x10000, 0xEFFFF}};
constexpr Range kNameOnly[] = {{0xB7, 0xB7}, {0x300, 0x36F}, {0x203F, 0x2040}};

ptrdiff_t decode(const char* at, ptrdiff_t available, int32_t& code) {
  return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(at), available, &code);
}

size_t size_if_within(const char* at, std::span<const Range> ranges) {
  int32_t code = 0;
  const ptrdiff_t size = decode(at, 4, code);
  return std::ranges::any_of(ranges, [&](Range range) { return code >= range.first && code <= range.last; }) ? size : 0;
}

bool starts_with_eight_ascii(const char* at) {
  uint64_t bytes = 0;
  std::memcpy(&bytes, at, sizeof bytes);
  return (bytes & 0x8080808080808080) == 0;
}

}  // namespace

size_t wide_name_start_character(const char* at) { return size_if_within(at, kNameStart); }

size_t wide_name_character(const char* at) {
  const size_t size = size_if_within(at, kNameStart);
  return size != 0 ? size : size_if_within(at, kNameOnly);
}

const char* find_invalid_utf8(const char* at, const char* end) {
  while (at != end) {
    int32_t code = 0;
    const ptrdiff_t size = end - at >= 8 && starts_with_eight_ascii(at) ? 8 : decode(at, end - at, code);
    if (size < 0) break;
    at += size;
  }
  return at;
}

}  // namespace weft::rdf
