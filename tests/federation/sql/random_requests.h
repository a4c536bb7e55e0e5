#pragma once

#include <gtest/gtest.h>

#include <random>

#include "federation/file/memory_source.h"
#include "tests/federation/file/source_driver.h"

namespace weft::testing {

/// Compares a source's answers to random requests with those of a store that holds a plain scan of it.
class RandomRequests {
 public:
  explicit RandomRequests(federation::Source& source) : source_(source) {
    driver_.on_batch = [this](const rdf::Batch& batch) { quads_.push_back(batch); };
    driver_.fetch(source, "?s ?p ?o");
    driver_.fetch(source, "?s ?p ?o ?g");
    driver_.on_batch = [](const rdf::Batch&) {};
    store_ = federation::make_memory_source({}, quads_);
  }

  /// Returns how many requests had solutions.
  size_t run(size_t rounds) {
    size_t answered = 0;
    for (size_t round = 0; round < rounds && !quads_.empty() && !::testing::Test::HasFailure(); ++round) {
      const federation::Request request = random_request();
      if (!source_.evaluates(request.pattern)) continue;
      driver_.settings.batch_rows = 1 + random_() % 20;
      const Rows expected = answer(*store_, request);
      EXPECT_EQ(answer(source_, request), expected) << store_->describe(request) << "\n" << source_.describe(request);
      answered += expected.empty() ? 0 : 1;
    }
    return answered;
  }

 private:
  /// As the caller of a source does, it applies `keys` and `distinct` again.
  Rows answer(federation::Source& source, const federation::Request& request) {
    Rows rows = driver_.fetch(source, request);
    if (request.distinct) rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    if (!request.keys) return rows;
    std::erase_if(rows, [&](const std::string& row) {
      return std::ranges::none_of(request.keys->columns[0],
                                  [&](rdf::Term key) { return (row + " ").starts_with(rdf::to_ntriples(key) + " "); });
    });
    return rows;
  }

  /// Unbound for "g" in the default graph.
  rdf::Term any(const rdf::Batch& batch, const char* variable) {
    const rdf::Column* column = batch.find(variable);
    return column != nullptr ? (*column)[random_() % batch.rows] : rdf::Term();
  }

  sparql::Slot random_slot(rdf::Term term, unsigned constant_percent, unsigned variables) {
    if (random_() % 100 < constant_percent) return sparql::Slot(rdf::OwnedTerm(term));
    return sparql::Slot(rdf::Variable(1, static_cast<char>('a' + random_() % variables)));
  }

  federation::Request random_request() {
    sparql::Bgp bgp;
    for (size_t count = 1 + random_() % 3; count > 0; --count) {
      const rdf::Batch& quads = quads_[random_() % quads_.size()];
      bgp.triples.push_back({random_slot(any(quads, "s"), 15, 2), random_slot(any(quads, "p"), 90, 9),
                             random_slot(any(quads, "o"), 20, 6)});
      if (const rdf::Term graph = any(quads, "g"); graph.is_bound())
        bgp.triples.back().graph = random_slot(graph, 30, 9);
    }
    federation::Request request{.pattern = sparql::make_pattern(bgp), .distinct = random_() % 4 == 0};
    for (const rdf::Variable& variable : request.pattern->possible) {
      if (random_() % 4 != 0) request.variables.push_back(variable);
    }
    std::ranges::shuffle(request.variables, random_);
    if (!request.variables.empty() && random_() % 3 == 0) request.keys = random_keys(request.variables[0]);
    return request;
  }

  std::shared_ptr<rdf::Batch> random_keys(const rdf::Variable& variable) {
    rdf::Column keys;
    for (int i = 0; i < 40; ++i) {
      const rdf::Term key = any(quads_[random_() % quads_.size()], i % 2 == 0 ? "s" : "o");
      if (std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
    return std::make_shared<rdf::Batch>(rdf::Batch{.rows = keys.size(), .variables = {variable}, .columns = {keys}});
  }

  federation::Source& source_;
  SourceDriver driver_;
  std::vector<rdf::Batch> quads_;
  std::unique_ptr<federation::Source> store_;
  std::mt19937 random_{11};
};

}  // namespace weft::testing
