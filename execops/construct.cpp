#include "execops/operators.h"

namespace weft::execops {
namespace {

class Construct final : public Operator {
 public:
  Construct(Execution& execution, OperatorPtr input, std::vector<sparql::TriplePattern> triples)
      : Operator(execution), input_(std::move(input)), triples_(std::move(triples)) {
    for (const sparql::TriplePattern& triple : triples_) {
      for (const Variable& variable : triple.variables()) {
        if (sparql::is_hidden(variable)) blank_nodes_.insert(variable);
      }
    }
  }

 private:
  Task<> produce(Run run, Sink& sink) override {
    FunctionSink instantiate([&](Batch solutions) { return sink.push(triples_of(std::move(solutions))); });
    co_await input_->run(run, instantiate);
  }

  void add_blank_nodes(Batch& solutions, rdf::Arena& arena) const {
    for (const Variable& variable : blank_nodes_) {
      rdf::Column nodes = execution().take_numbers(solutions.rows);
      for (rdf::Term& node : nodes) node = arena.blank("c", std::to_string(node.small_integer()));
      solutions.set(variable, std::move(nodes));
    }
  }

  Batch triples_of(Batch solutions) const {
    Batch triples = Batch::with_variables(kTripleColumns);
    rdf::Arena& arena = triples.new_arena();
    triples.keep_alive(solutions);
    add_blank_nodes(solutions, arena);

    struct Position {
      const rdf::Column* column;
      rdf::Term constant;
      rdf::Term at(size_t row) const { return column != nullptr ? (*column)[row] : constant; }
    };
    std::vector<Position> positions;
    for (const sparql::TriplePattern& triple : triples_) {
      for (const sparql::Slot* slot : {&triple.subject, &triple.predicate, &triple.object}) {
        positions.push_back(slot->term() != nullptr ? Position{nullptr, arena.copy(slot->term()->get())}
                                                    : Position{solutions.find(*slot->variable()), {}});
      }
    }
    for (size_t row = 0; row < solutions.rows; ++row) {
      for (size_t first = 0; first < positions.size(); first += 3) {
        const std::array terms = {positions[first].at(row), positions[first + 1].at(row), positions[first + 2].at(row)};
        if (!(terms[0].is_iri() || terms[0].is_blank()) || !terms[1].is_iri() || !terms[2].is_bound()) continue;
        for (size_t i = 0; i < terms.size(); ++i) triples.columns[i].push_back(terms[i]);
        ++triples.rows;
      }
    }
    return triples;
  }

  OperatorPtr input_;
  std::vector<sparql::TriplePattern> triples_;
  sparql::VariableSet blank_nodes_;
};

}  // namespace

OperatorPtr make_construct(Execution& execution, OperatorPtr input, std::vector<sparql::TriplePattern> triples) {
  return std::make_shared<Construct>(execution, std::move(input), std::move(triples));
}

}  // namespace weft::execops
