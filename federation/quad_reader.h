#pragma once

#include <functional>

#include "federation/source.h"

/// Reading all that a source holds, as text, for an export. Unlike a Source's tasks, these calls block.
namespace weft::federation {

/// Each term as N-Triples spells it. `graph` is empty for the default graph.
struct QuadText {
  std::string_view subject, predicate, object, graph;
};

/// What the source of a quad can promise about it.
enum class Standing : uint8_t {
  Own,         // It comes once, and only to this shard.
  Unique,      // It comes once to each shard.
  Repeatable,  // It comes to each shard, and may come again, from any source.
};

/// For one thread at a time.
class QuadSink {
 public:
  virtual ~QuadSink() = default;
  virtual void add(const QuadText& quad, Standing standing) = 0;
};

struct ExportRequest {
  bool named_graphs = true;
  size_t shard = 0, shards = 1;
  /// How many threads will read.
  size_t threads = 1;
  /// For each pattern, whether another source may hold a triple that matches it, in any graph.
  std::function<std::vector<bool>(const std::vector<sparql::TriplePattern>&)> held_elsewhere;
};

class QuadReader {
 public:
  virtual ~QuadReader() = default;
  /// How many quads `read` will add in all.
  virtual double estimated_quads() const = 0;
  /// Adds some more. Returns false once this thread can do no more. Safe from many threads.
  virtual bool read(QuadSink& sink) = 0;
};

/// A Source that can be read more directly than through `fetch`.
class Exportable {
 public:
  virtual ~Exportable() = default;
  virtual std::unique_ptr<QuadReader> open_export(const ExportRequest& request, const Caller& caller) const = 0;
};

}  // namespace weft::federation
