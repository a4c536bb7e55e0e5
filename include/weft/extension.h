#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>

#include "weft/term.h"

/// What a caller can add to weft: sources and functions.
namespace weft {

/// `graph` is unbound in the default graph.
struct Quad {
  Term subject, predicate, object, graph{};
};

/// An unbound term matches any.
struct QuadPattern {
  Term subject, predicate, object, graph;
  /// False for the default graph.
  bool in_named_graphs = false;
};

/// A member whose data the caller's own code gives. Its methods may block, and are called from many threads at once.
/// What they throw fails the query with a SourceError that names the source.
class DataSource {
 public:
  /// Gives one quad a call, and nothing after the last. It is dropped early once no more are wanted.
  using Cursor = std::function<std::optional<Quad>()>;

  virtual ~DataSource() = default;
  /// Every quad that matches, once. It may give others too, which weft drops. A blank node keeps its label.
  virtual Cursor match(const QuadPattern& pattern, std::stop_token stop) = 0;
  /// About how many match. It steers only the order of joins.
  virtual double estimate(const QuadPattern& pattern) { return pattern.subject ? 10 : pattern.object ? 100 : 10'000; }
};

/// Makes a source from the keys of its `[sources.NAME]` table, but for those that every source takes.
/// It throws InputError for keys that it cannot accept.
using SourceFactory = std::function<std::shared_ptr<DataSource>(const std::map<std::string, std::string>& keys)>;
/// By the value of `type`.
using SourceKinds = std::map<std::string, SourceFactory>;

/// A SPARQL function. Its arguments are all bound, and an unbound result is an error of the expression. It gives equal
/// results for equal arguments, does not block, and is called from many threads at once. What it throws fails the
/// query.
using Function = std::function<Term(std::span<const Term> arguments)>;

}  // namespace weft
