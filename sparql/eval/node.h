#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "rdf/xsd/number.h"
#include "sparql/expression.h"

namespace weft::sparql::eval {

using rdf::Term;
using rdf::TermType;
using rdf::xsd::Number;

/// One run of an expression over one batch.
struct Frame {
  const rdf::Batch& batch;
  rdf::Arena& arena;
  const std::stop_token& stop;
  size_t most_bytes;
  /// What other expressions have built for the batch.
  size_t earlier_bytes = 0;
  /// For a function to build its result in, so that it allocates nothing a row.
  std::string scratch;
  /// Of the first row, once BNODE has had to number them.
  std::optional<int64_t> first_number;

  std::string& cleared_scratch() { return scratch.erase(); }
  /// Throws Cancelled.
  void check_stop() const;
  /// Throws Error if what has been built and so many more bytes pass `most_bytes`.
  void check_room(size_t more = 0) const {
    if (earlier_bytes + arena.bytes() + more > most_bytes) refuse_size();
  }
  [[noreturn]] void refuse_size() const;
};

using Rows = std::span<const uint32_t>;
enum class Truth : uint8_t { False, True, Error };
using Truths = std::vector<Truth>;
using Numbers = std::vector<std::optional<Number>>;

inline Truth truth_of(bool value) { return value ? Truth::True : Truth::False; }
inline Truth truth_of(std::optional<bool> value) { return value ? truth_of(*value) : Truth::Error; }

/// A compiled expression. It gives one result for each of `rows`, in whichever of three forms its parent needs, so
/// that numbers and truth values pass between operators without being spelled. Errors are unbound, Error or empty.
class Node {
 public:
  virtual ~Node() = default;

  virtual rdf::Column terms(Frame& frame, Rows rows) const = 0;
  /// Effective boolean values.
  virtual Truths truths(Frame& frame, Rows rows) const;
  virtual Numbers numbers(Frame& frame, Rows rows) const;

  /// Null unless the value is the same for every row.
  virtual const Term* constant() const { return nullptr; }
  /// Whether every value is a number or an error.
  virtual bool is_numeric() const { return false; }
};

using NodePtr = std::unique_ptr<const Node>;
using Nodes = std::vector<NodePtr>;

/// A node that computes truth values.
class TestNode : public Node {
 public:
  rdf::Column terms(Frame& frame, Rows rows) const final;
  Truths truths(Frame& frame, Rows rows) const override = 0;
};

/// The term's text must outlive the node.
NodePtr make_constant(Term term);
NodePtr make_variable(Variable name);

}  // namespace weft::sparql::eval
