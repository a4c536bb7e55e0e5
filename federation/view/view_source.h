#pragma once

#include <memory>

#include "federation/source.h"

namespace weft::federation {

/// A source as a view shows it. It rewrites requests where the source can then answer them, and else translates the
/// triples of each pattern.
class ViewSource final : public Source {
 public:
  ViewSource(std::shared_ptr<Source> held, std::shared_ptr<const view::View> view)
      : Source(held->config(), held->address()), held_(std::move(held)), view_(std::move(view)) {}

  Source& held() const { return *held_; }
  const std::shared_ptr<const view::View>& view() const { return view_; }

  /// Patterns that match all the held triples from which a match of `seen` follows, and perhaps others.
  std::vector<sparql::TriplePattern> covering_patterns(const sparql::TriplePattern& seen) const;

  async::Task<> check(Caller caller) override { return held_->check(std::move(caller)); }
  async::Task<std::vector<Estimate>> probe(std::vector<sparql::TriplePattern> patterns, Caller caller) override;
  bool evaluates(const sparql::PatternPtr& pattern) const override;
  async::Task<> fetch(const Request& request, Sink& sink, Caller caller) override;
  async::Task<> fetch_all(std::span<const Order> orders, Caller caller) override;
  std::string describe(const Request& request) const override;
  Traits traits() const override { return held_->traits(); }
  Source* wrapped() const override { return held_.get(); }

 private:
  /// Null unless the source can answer it.
  sparql::PatternPtr held_pattern(const sparql::PatternPtr& pattern) const;

  std::shared_ptr<Source> held_;
  std::shared_ptr<const view::View> view_;
};

}  // namespace weft::federation
