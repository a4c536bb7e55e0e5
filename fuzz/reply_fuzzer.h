#pragma once

#include <cstdlib>
#include <optional>

#include "rdf/results/reader.h"
#include "rdf/results/writer.h"

namespace weft::fuzz {

using MakeReader = std::unique_ptr<rdf::ResultReader> (*)(std::vector<rdf::Variable>, std::string);

/// The rows of the reply as TSV, or nothing if it is refused.
inline std::optional<std::string> read_in_chunks(MakeReader make, std::string_view reply, size_t chunk_bytes) {
  const std::vector<rdf::Variable> variables = {"s", "p", "o", "x"};
  const auto reader = make(variables, "r");
  const auto writer = rdf::make_tsv_writer({variables});
  std::string rows;
  try {
    for (size_t at = 0; at < reply.size(); at += chunk_bytes) {
      reader->feed(reply.substr(at, chunk_bytes));
      writer->write(rows, reader->take());
    }
    reader->finish();
  } catch (const rdf::MalformedResults&) {
    return std::nullopt;
  }
  writer->write(rows, reader->take());
  return rows;
}

/// A reply that is accepted must give the same rows wherever the network cuts it.
inline int fuzz_reply(MakeReader make, const uint8_t* data, size_t size) {
  const std::string_view reply(reinterpret_cast<const char*>(data), size);
  const std::optional<std::string> whole = read_in_chunks(make, reply, size);
  const std::optional<std::string> cut = read_in_chunks(make, reply, 1 + size % 23);
  if (whole && cut && whole != cut) std::abort();
  return 0;
}

}  // namespace weft::fuzz
