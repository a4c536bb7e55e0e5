#include <algorithm>

#include "sparql/eval/functions.h"

namespace weft::sparql::eval {
namespace {

class StrictNode final : public Node {
 public:
  StrictNode(Nodes arguments, RowFunction function)
      : arguments_(std::move(arguments)), function_(std::move(function)) {}

  rdf::Column terms(Frame& frame, Rows rows) const override {
    frame.check_room(arguments_.size() * rows.size() * sizeof(Term));
    std::vector<rdf::Column> columns;
    for (const NodePtr& argument : arguments_) columns.push_back(argument->terms(frame, rows));
    frame.check_stop();
    rdf::Column result(rows.size());
    std::vector<Term> values(columns.size());
    for (size_t row = 0; row < rows.size(); ++row) {
      for (size_t i = 0; i < columns.size(); ++i) values[i] = columns[i][row];
      if (std::ranges::all_of(values, &Term::is_bound)) result[row] = function_(values, frame);
      frame.check_room();
    }
    return result;
  }

 private:
  Nodes arguments_;
  RowFunction function_;
};

}  // namespace

NodePtr make_strict(Nodes& arguments, RowFunction function) {
  return std::make_unique<StrictNode>(std::move(arguments), std::move(function));
}

}  // namespace weft::sparql::eval
