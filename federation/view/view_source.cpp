#include "federation/view/view_source.h"

#include <algorithm>

#include "federation/view/derived_fetch.h"
#include "federation/view/rewriting.h"

namespace weft::federation {

using async::Task;
using sparql::TriplePattern;

std::vector<TriplePattern> ViewSource::covering_patterns(const TriplePattern& seen) const {
  const Request request{sparql::make_pattern(sparql::Bgp{{seen}})};
  const view::DerivedFetch fetch(*view_, request, *held_);
  std::vector<TriplePattern> patterns;
  for (const Request& held : fetch.requests()) patterns.push_back(held.pattern->as<sparql::Bgp>()->triples.front());
  return patterns;
}

Task<std::vector<Estimate>> ViewSource::probe(std::vector<TriplePattern> patterns, Caller caller) {
  std::vector<TriplePattern> questions;
  std::vector<std::vector<size_t>> parts(patterns.size());
  for (size_t i = 0; i < patterns.size(); ++i) {
    for (const TriplePattern& held : covering_patterns(patterns[i])) {
      parts[i].push_back(std::ranges::find(questions, held) - questions.begin());
      if (parts[i].back() == questions.size()) questions.push_back(held);
    }
  }
  const std::vector<Estimate> answers = co_await held_->probe(questions, caller);
  std::vector<Estimate> estimates(patterns.size());
  for (size_t i = 0; i < patterns.size(); ++i) {
    for (const size_t part : parts[i]) {
      estimates[i].rows += answers[part].rows;
      estimates[i].subjects += answers[part].subjects;
      estimates[i].objects += answers[part].objects;
      estimates[i].at_least |= answers[part].at_least;
    }
  }
  co_return estimates;
}

sparql::PatternPtr ViewSource::held_pattern(const sparql::PatternPtr& pattern) const {
  const sparql::PatternPtr held = view::rewritten(pattern, *view_);
  return held && (single_triple(*held) || held_->evaluates(held)) ? held : nullptr;
}

bool ViewSource::evaluates(const sparql::PatternPtr& pattern) const {
  return single_triple(*pattern) || held_pattern(pattern);
}

Task<> ViewSource::fetch(const Request& request, Sink& sink, Caller caller) {
  const Order order{request, &sink};
  co_await fetch_all(std::span(&order, 1), caller);
}

Task<> ViewSource::fetch_all(std::span<const Order> orders, Caller caller) {
  std::vector<Order> rewritten;
  std::vector<const Order*> derived;
  for (const Order& order : orders) {
    if (const sparql::PatternPtr held = held_pattern(order.request.pattern)) {
      rewritten.emplace_back(order).request.pattern = held;
    } else if (single_triple(*order.request.pattern)) {
      derived.push_back(&order);
    } else {
      throw failure("changed while the query ran; run it again");
    }
  }
  const async::IndexedTask each = [&](size_t i, async::Context lane) -> Task<> {
    if (i == derived.size()) co_return co_await held_->fetch_all(rewritten, caller.in(lane));
    const view::DerivedFetch fetch(*view_, derived[i]->request, *held_);
    co_await fetch.run(*derived[i]->sink, caller.in(lane));
  };
  const size_t tasks = derived.size() + (rewritten.empty() ? 0 : 1);
  co_await async::for_each(caller.context, tasks, tasks, each);
}

std::string ViewSource::describe(const Request& request) const {
  if (const sparql::PatternPtr held = held_pattern(request.pattern)) {
    Request rewritten = request;
    rewritten.pattern = held;
    return held_->describe(rewritten);
  }
  if (!single_triple(*request.pattern)) return "";
  std::string text = "# weft translates the triples that these give";
  const view::DerivedFetch fetch(*view_, request, *held_);
  for (Request held : fetch.requests()) {
    if (held.keys) held.keys = std::make_shared<rdf::Batch>(rdf::Batch::with_variables(held.keys->variables));
    text.append("\n").append(held_->describe(held));
  }
  return text;
}

}  // namespace weft::federation
