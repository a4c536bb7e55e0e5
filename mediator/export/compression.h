#pragma once

#include "weft/export.h"

namespace weft::mediator {

/// A gzip member or a zstd frame. Any number of them in a row are one file, so threads can compress side by side.
std::string compressed(std::string_view text, Compression compression);

}  // namespace weft::mediator
