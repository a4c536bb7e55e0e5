#pragma once

#include "federation/access/graph_limit.h"
#include "federation/source.h"

namespace weft::federation {

class Federation;

/// A source as one query sees it: only the granted graphs. A query with a grant is planned over these and never over
/// the sources themselves, so no operator, estimate or remembered fact comes from other graphs.
class GrantedSource final : public Source {
 public:
  /// What a source says of its failure may quote any of its data.
  enum class Causes { Hidden, Shown };

  /// The federation and the grant must outlive it.
  GrantedSource(const Federation& federation, Source& source, const Grant& grant, Causes causes);
  /// The same limit on a part of `whole.underlying()`.
  GrantedSource(const GrantedSource& whole, Source& part);

  Source& underlying() const { return source_; }
  /// Before the first probe of the default graph, it may allow more than `fetch` does.
  GraphLimit limit() const;

  async::Task<> check(Caller caller) override;
  async::Task<std::vector<Estimate>> probe(std::vector<sparql::TriplePattern> patterns, Caller caller) override;
  bool evaluates(const sparql::PatternPtr& pattern) const override;
  async::Task<> fetch(const Request& request, Sink& sink, Caller caller) override;
  async::Task<> fetch_all(std::span<const Order> orders, Caller caller) override;
  std::string describe(const Request& request) const override;
  Traits traits() const override { return source_.traits(); }
  Source* wrapped() const override { return &source_; }

 private:
  struct Learnt;
  /// What is asked of the source for one request.
  struct Translation {
    struct Part {
      Request request;
      /// Rows in which one of these names a graph outside `grant` are dropped here.
      sparql::VariableSet graphs;
      std::optional<Grant> grant;
    };
    std::vector<Part> parts;
    /// A solution may come from several graphs, and its repeats are dropped here too.
    bool may_repeat = false;
  };
  class Delivery;

  Translation translate(const Request& request) const;
  void add_checked_parts(const Request& request, const std::vector<sparql::TriplePattern>& readings,
                         Translation& translation) const;
  Translation::Part checked_here(Request request, const std::vector<sparql::TriplePattern>& readings,
                                 Grant grant) const;
  async::Task<> find_out_merging(Caller caller);
  async::Task<> probe_into(const std::vector<sparql::TriplePattern>& patterns, std::vector<Estimate>& estimates,
                           Caller caller);
  async::Task<> deliver(std::span<const Order> orders, Caller caller);
  /// Awaits `task`, and puts a failure that is a `Cause` beneath one that says nothing.
  template <class Cause>
  async::Task<> hiding(async::Task<> task) const;

  std::shared_ptr<Learnt> learnt_;
  Source& source_;
  const Grant& grant_;
  Causes causes_;
};

}  // namespace weft::federation
