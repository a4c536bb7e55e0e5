#include "mediator/own_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "federation/blank_label.h"
#include "mediator/terms.h"

namespace weft::mediator {
namespace {

using async::Task;
using federation::Caller;
using federation::Estimate;
using federation::Request;
using sparql::Slot;
using sparql::TriplePattern;

/// Subject, predicate, object and graph.
using Terms = std::array<rdf::Term, 4>;

std::array<const Slot*, 4> slots_of(const TriplePattern& triple) {
  return {&triple.subject, &triple.predicate, &triple.object, triple.graph ? &*triple.graph : nullptr};
}

/// What the pattern's constants, and one row of the keys if there are any, say of each position.
Terms known_terms(const TriplePattern& triple, const rdf::Batch* keys, size_t row) {
  Terms known;
  std::ranges::transform(slots_of(triple), known.begin(), [&](const Slot* slot) {
    if (slot == nullptr) return rdf::Term();
    if (slot->term() != nullptr) return slot->term()->get();
    const rdf::Column* column = keys != nullptr ? keys->find(*slot->variable()) : nullptr;
    return column != nullptr ? (*column)[row] : rdf::Term();
  });
  return known;
}

QuadPattern public_pattern(const Terms& known, bool in_named_graphs) {
  const auto term = [&](size_t i) {
    return known[i].is_blank() ? Term::blank(federation::own_label(known[i])) : public_term(known[i]);
  };
  return {term(0), term(1), term(2), term(3), in_named_graphs};
}

/// The matches of one request, a batch at a time. It blocks.
class Scan {
 public:
  Scan(DataSource& data, const Request& request, std::string_view blank_scope)
      : data_(data),
        request_(request),
        triple_(request.pattern->as<sparql::Bgp>()->triples.at(0)),
        slots_(slots_of(triple_)),
        blank_scope_(blank_scope) {}

  /// No rows after the last.
  rdf::Batch next(size_t most_rows, const async::Context& context) {
    rdf::Batch batch = rdf::Batch::with_variables(request_.variables);
    rdf::Arena& arena = batch.new_arena();
    while (batch.rows < most_rows && (cursor_ || open_next(context.stop))) {
      context.throw_if_stopped();
      const std::optional<Quad> quad = cursor_();
      if (!quad) cursor_ = nullptr;
      if (!quad) continue;
      rdf::Arena scratch;
      const Terms terms = internal_terms(*quad, scratch);
      if (!matches(terms)) continue;
      for (size_t i = 0; i < batch.columns.size(); ++i) {
        batch.columns[i].push_back(arena.copy(terms[position_of(Slot(batch.variables[i]))]));
      }
      ++batch.rows;
    }
    context.throw_if_stopped();  // A cursor that was stopped may have ended early.
    return batch;
  }

 private:
  bool open_next(const std::stop_token& stop) {
    const auto is_foreign = [&](rdf::Term term) { return term.is_blank() && !rdf::is_blank_of(term, blank_scope_); };
    while (!cursor_ && next_key_ < (request_.keys ? request_.keys->rows : 1)) {
      known_ = known_terms(triple_, request_.keys.get(), next_key_++);
      if (std::ranges::any_of(known_, is_foreign)) continue;
      cursor_ = data_.match(public_pattern(known_, triple_.graph.has_value()), stop);
    }
    return cursor_ != nullptr;
  }

  Terms internal_terms(const Quad& quad, rdf::Arena& arena) const {
    const auto term = [&](const Term& given) { return internal_term(given, arena, blank_scope_); };
    const Terms terms = {term(quad.subject), term(quad.predicate), term(quad.object), term(quad.graph)};
    if (!(terms[0].is_iri() || terms[0].is_blank()) || !terms[1].is_iri() || !terms[2].is_bound() ||
        terms[3].is_literal()) {
      throw Error("it gave a quad that lacks a term, or has one of a kind that RDF does not allow there");
    }
    return terms;
  }

  size_t position_of(const Slot& slot) const {
    return std::ranges::find_if(slots_, [&](const Slot* own) { return own != nullptr && *own == slot; }) -
           slots_.begin();
  }

  bool matches(const Terms& terms) const {
    if (terms[3].is_bound() != triple_.graph.has_value()) return false;
    for (size_t i = 0; i < terms.size() && slots_[i] != nullptr; ++i) {
      if (terms[i] != (known_[i].is_bound() ? known_[i] : terms[position_of(*slots_[i])])) return false;
    }
    return true;
  }

  DataSource& data_;
  const Request& request_;
  const TriplePattern& triple_;
  std::array<const Slot*, 4> slots_;
  std::string_view blank_scope_;
  size_t next_key_ = 0;
  Terms known_;
  DataSource::Cursor cursor_;
};

class OwnSource final : public federation::Source {
 public:
  OwnSource(const federation::SourceConfig& config, std::shared_ptr<DataSource> data)
      : Source(config, config.name), data_(std::move(data)) {}

  Task<> check(Caller caller) override {
    co_await calling_back(caller, [&] { data_->match({}, caller.context.stop); });
  }

  Task<std::vector<Estimate>> probe(std::vector<TriplePattern> patterns, Caller caller) override {
    std::vector<Estimate> estimates;
    co_await calling_back(caller, [&] {
      for (const TriplePattern& triple : patterns) {
        const double rows = data_->estimate(public_pattern(known_terms(triple, nullptr, 0), triple.graph.has_value()));
        estimates.push_back({.rows = std::max(1.0, rows)});  // None would leave the source out.
      }
    });
    co_return estimates;
  }

  Task<> fetch(const Request& request, federation::Sink& sink, Caller caller) override {
    ++caller.traffic->requests;
    Scan scan(*data_, request, config().blank_scope);
    const size_t most_rows = std::clamp<uint64_t>(request.limit.value_or(UINT64_MAX), 1, caller.settings->batch_rows);
    while (true) {
      rdf::Batch batch;
      co_await calling_back(caller, [&] { batch = scan.next(most_rows, caller.context); });
      if (batch.rows == 0) co_return;
      co_await sink.push(std::move(batch));
    }
  }

  std::string describe(const Request& request) const override {
    std::string text = "match";
    for (const Slot* slot : slots_of(request.pattern->as<sparql::Bgp>()->triples.at(0))) {
      if (slot != nullptr)
        text += " " + (slot->term() ? rdf::to_ntriples(slot->term()->get()) : "?" + *slot->variable());
    }
    return text;
  }

  federation::Traits traits() const override { return {.row_cost = 10}; }

 private:
  Task<> calling_back(const Caller& caller, async::Job job) const {
    try {
      co_await async::blocking(caller.context, std::move(job));
    } catch (const std::exception& error) {
      caller.context.throw_if_stopped();
      throw failure(fmt::format("failed: {}", error.what()));
    } catch (...) {
      caller.context.throw_if_stopped();
      throw failure("failed: it threw something that is no std::exception");
    }
  }

  std::shared_ptr<DataSource> data_;
};

}  // namespace

std::unique_ptr<federation::Source> make_own_source(federation::SourceConfig config, std::shared_ptr<DataSource> data) {
  return std::make_unique<OwnSource>(config, std::move(data));
}

}  // namespace weft::mediator
