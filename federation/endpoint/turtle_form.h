#pragma once

#include "federation/endpoint/select.h"

namespace weft::federation {

/// A query in the form that gets whole and exact rows out of Virtuoso's Turtle, which it writes six times as fast as
/// XML. There `1` may be a decimal and `1.5` a double, so further columns give the datatypes of numbers. And nothing
/// marks the end of the text, so a further row does.
class TurtleForm {
 public:
  explicit TurtleForm(const Select& select);

  const Select& select() const { return sent_; }
  /// Takes the rows of the reply in their order, and leaves those of the original query. Throws MalformedResults.
  void restore(rdf::Batch& batch);
  /// Whether those were all its rows.
  bool is_whole() const { return has_ended_ || rows_ == limit_; }

  /// Whether a reply in another format would spell one of these terms otherwise.
  static bool alone_keeps(const rdf::Batch& batch);

 private:
  Select sent_;
  std::vector<rdf::Variable> variables_;
  /// Those that may hold numbers.
  sparql::VariableSet objects_;
  std::optional<uint64_t> limit_;
  uint64_t rows_ = 0;
  bool has_ended_ = false;
};

}  // namespace weft::federation
