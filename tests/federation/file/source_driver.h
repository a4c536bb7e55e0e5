#pragma once

#include <algorithm>
#include <mutex>
#include <sstream>

#include "federation/source.h"

namespace weft::testing {

using Rows = std::vector<std::string>;

/// `?name`, `<iri>` (or the bare IRI), an integer, or `"text"` with an optional `@tag` or `^^<datatype>`.
inline sparql::Slot slot(const std::string& word) {
  if (word[0] == '?') return sparql::Slot(word.substr(1));
  rdf::Arena arena;
  const auto constant = [](rdf::Term term) { return sparql::Slot(rdf::OwnedTerm(term)); };
  if (std::isdigit(word.back()) != 0 && word.find(':') == std::string::npos) {
    return constant(arena.literal(word, rdf::TermType::Integer));
  }
  if (word[0] != '"') return constant(arena.iri(word[0] == '<' ? word.substr(1, word.size() - 2) : word));
  const size_t end = word.rfind('"');
  const std::string text = word.substr(1, end - 1);
  if (end + 1 == word.size()) return constant(arena.string(text));
  if (word[end + 1] == '@') return constant(arena.lang_string(text, word.substr(end + 2)));
  return constant(arena.literal(text, word.substr(end + 4, word.size() - end - 5)));
}

/// Patterns of three or four slots, separated by " . ".
inline std::vector<sparql::TriplePattern> triples(const std::string& text) {
  std::vector<sparql::TriplePattern> patterns;
  std::vector<sparql::Slot> slots;
  std::istringstream words(text + " .");
  for (std::string word; words >> word;) {
    if (word != ".") slots.push_back(slot(word));
    if (word != "." || slots.empty()) continue;
    patterns.push_back({slots[0], slots[1], slots[2], slots.size() > 3 ? std::optional(slots[3]) : std::nullopt});
    slots.clear();
  }
  return patterns;
}

/// Asks for every variable, in alphabetical order.
inline federation::Request request_for(const std::string& text) {
  const sparql::PatternPtr pattern = sparql::make_pattern(sparql::Bgp{triples(text)});
  return {.pattern = pattern, .variables = pattern->possible.list()};
}

/// `cells` are constants as `slot` reads them, row after row.
inline std::shared_ptr<rdf::Batch> batch_of(std::vector<rdf::Variable> variables, const Rows& cells) {
  auto batch = std::make_shared<rdf::Batch>(rdf::Batch::with_variables(std::move(variables)));
  rdf::Arena& arena = batch->new_arena();
  for (size_t i = 0; i < cells.size(); ++i) {
    batch->columns[i % batch->columns.size()].push_back(arena.copy(slot(cells[i]).term()->get()));
  }
  batch->rows = batch->columns[0].size();
  return batch;
}

/// Calls a source as a query would, and waits for it.
class SourceDriver : private federation::Sink {
 public:
  federation::Settings settings;
  federation::Traffic traffic;
  std::stop_source stop;
  /// Called before each batch is taken.
  std::function<void(const rdf::Batch&)> on_batch = [](const rdf::Batch&) {};

  void check(federation::Source& source) { async::wait(runtime_, source.check(caller())); }

  federation::Estimate probe(federation::Source& source, const std::string& pattern) {
    std::vector<federation::Estimate> estimates;
    const auto task = [&]() -> async::Task<> { estimates = co_await source.probe(triples(pattern), caller()); };
    async::wait(runtime_, task());
    return estimates.at(0);
  }

  /// The solutions in sorted order, each as its terms in N-Triples with spaces between.
  Rows fetch(federation::Source& source, const federation::Request& request) {
    variables_ = request.variables;
    rows_.clear();
    async::wait(runtime_, source.fetch(request, *this, caller()));
    std::ranges::sort(rows_);
    return rows_;
  }
  Rows fetch(federation::Source& source, const std::string& patterns) { return fetch(source, request_for(patterns)); }

 private:
  federation::Caller caller() { return {{&runtime_, stop.get_token()}, &settings, &traffic}; }

  async::Task<> push(rdf::Batch batch) override {
    const std::scoped_lock lock(mutex_);
    if (batch.rows == 0) throw std::logic_error("an empty batch was pushed");
    on_batch(batch);
    const rdf::Columns columns(batch, variables_);
    for (size_t row = 0; row < batch.rows; ++row) {
      std::string text;
      for (size_t i = 0; i < columns.size(); ++i) rdf::append_ntriples(text += i == 0 ? "" : " ", columns.at(row, i));
      rows_.insert(rows_.end(), static_cast<size_t>(batch.count(row)), text);
    }
    co_return;
  }

  async::Runtime runtime_{async::make_thread_executor(3)};
  std::mutex mutex_;
  std::vector<rdf::Variable> variables_;
  Rows rows_;
};

/// The message of the `Expected` that `action` throws.
template <class Expected>
std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Expected& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace weft::testing
