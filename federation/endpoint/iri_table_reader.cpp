#include "federation/endpoint/iri_table_reader.h"

namespace weft::federation {
namespace {

using rdf::MalformedResults;

class IriTableReader final : public rdf::ResultReader {
 public:
  IriTableReader(const std::vector<rdf::Variable>& variables, std::string blank_scope)
      : ResultReader(variables, std::move(blank_scope)), variables_(variables) {}

  void feed(std::string_view chunk) override {
    while (!chunk.empty()) {
      if (state_ == State::InField) {
        const size_t quote = std::min(chunk.find('"'), chunk.size());
        append(binding().value, chunk.substr(0, quote));
        if (quote == chunk.size()) return;
        chunk.remove_prefix(quote);
      }
      take(chunk.front());
      chunk.remove_prefix(1);
    }
  }

  void finish() override {
    if (in_heading_ || column_ > 0 || state_ != State::BeforeField) throw MalformedResults("the table breaks off");
  }

 private:
  enum class State { BeforeField, InField, AfterQuote };

  void take(char c) {
    if (state_ == State::InField) {
      state_ = State::AfterQuote;
    } else if (c == '"') {
      if (state_ == State::BeforeField) begin_binding(variables_[column_]);
      if (state_ == State::AfterQuote) append(binding().value, "\"");
      state_ = State::InField;
    } else if (state_ == State::AfterQuote && c == (column_ + 1 < variables_.size() ? '\t' : '\n')) {
      end_field();
    } else {
      throw MalformedResults("the table holds something other than IRIs");
    }
  }

  void end_field() {
    if (in_heading_ && binding().value != variables_[column_]) throw MalformedResults("the table has other columns");
    binding().kind = Kind::Iri;
    if (!in_heading_) end_binding();
    state_ = State::BeforeField;
    if (++column_ < variables_.size()) return;
    if (!in_heading_) end_row();
    column_ = 0;
    in_heading_ = false;
  }

  std::vector<rdf::Variable> variables_;
  State state_ = State::BeforeField;
  size_t column_ = 0;
  bool in_heading_ = true;
};

}  // namespace

std::unique_ptr<rdf::ResultReader> make_iri_table_reader(std::vector<rdf::Variable> variables,
                                                         std::string blank_scope) {
  return std::make_unique<IriTableReader>(variables, std::move(blank_scope));
}

}  // namespace weft::federation
