#pragma once

#include <string>

#include "rdf/batch.h"

/// Rows as bytes, which only the process that wrote them reads back.
namespace weft::rdf {

void append_encoded(std::string& bytes, const Batch& batch, std::span<const uint32_t> rows);
/// All the rows that were appended, in order. They keep the bytes alive.
Batch decode_rows(std::shared_ptr<const char[]> bytes, size_t size);

}  // namespace weft::rdf
