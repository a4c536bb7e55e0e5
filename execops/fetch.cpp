#include "execops/fetch.h"

#include <deque>

#include "execops/operators.h"
#include "execops/sieve.h"

namespace weft::execops {
namespace {

using federation::Order;
using federation::Source;

/// The requests of one round, by source.
class Orders {
 public:
  void add(Source* source, Order order, Workspace& workspace) {
    const auto [place, is_new] = place_of_.try_emplace(source, by_source_.size());
    if (is_new) by_source_.push_back({source});
    by_source_[place->second].orders.push_back(std::move(order));
    by_source_[place->second].workspaces.push_back(&workspace);
  }

  Task<> send(Execution& execution, Run run) const {
    const async::IndexedTask ask = [&](size_t i, async::Context lane) -> Task<> {
      const Call& call = by_source_[i];
      const auto fetch = [&](federation::Caller caller) {
        return call.source->fetch_all(call.orders, std::move(caller));
      };
      co_await execution.call(*call.source, lane, run.failure, fetch, call.workspaces);
    };
    co_await async::for_each(run.context, by_source_.size(), by_source_.size(), ask);
  }

 private:
  struct Call {
    Source* source;
    std::vector<Order> orders;
    std::vector<Workspace*> workspaces;
  };

  std::map<Source*, size_t> place_of_;
  std::vector<Call> by_source_;
};

class Fetch final : public Operator {
 public:
  Fetch(Execution& execution, federation::Subquery subquery) : Operator(execution), subquery_(std::move(subquery)) {
    if (const sparql::ExprPtr condition = sparql::conjunction(subquery_.request.filters)) {
      filter_.emplace(condition, execution.environment());
    }
  }

  /// One run: it places the orders, and checks and unites what comes back.
  class Delivery {
   public:
    Delivery(Fetch& fetch, const std::shared_ptr<const Batch>& keys, Sink& sink, Orders& orders)
        : fetch_(fetch), sink_(sink) {
      const federation::Subquery& subquery = fetch.subquery_;
      if (subquery.merges_duplicates) seen_.emplace(subquery.request.variables, Partitioning(), 0, fetch.workspace());
      const std::shared_ptr<const Batch> own_keys = fetch.own_keys(keys);
      for (size_t i = 0; i < subquery.sources.size(); ++i) {
        Source* source = subquery.sources[i];
        federation::Request request = subquery.request;
        request.keys = own_keys ? fetch.keys_for_source(own_keys, i) : nullptr;
        if (request.keys && request.keys->rows == 0) continue;
        const bool watched = subquery.watches_blank_nodes && !source->traits().keeps_blank_labels;
        if (watched && request.keys) BlankNodeWatch::check_keys(*source, *request.keys);
        inlets_.emplace_back([this, source, watched](Batch batch) {
          if (watched) fetch_.execution().blank_nodes().check_reply(*source, batch);
          return pass_on(std::move(batch));
        });
        orders.add(source, {std::move(request), &inlets_.back()}, fetch.workspace());
      }
    }

    /// After all sources have answered.
    Task<> finish(async::Context context) {
      FunctionSink late([this](Batch batch) { return push_counted(std::move(batch)); });
      if (seen_) co_await seen_->finish(late, context);
    }

   private:
    Task<> pass_on(Batch batch) {
      if (fetch_.filter_) batch.keep_rows(fetch_.filter_->select(batch));
      if (seen_) batch.keep_rows(seen_->admit(batch));
      return push_counted(std::move(batch));
    }

    Task<> push_counted(Batch batch) {
      if (fetch_.subquery_.request.distinct) batch.counts.clear();
      if (batch.counts.empty() || fetch_.subquery_.request.counts) return sink_.push(std::move(batch));
      return push_repeated(std::move(batch));
    }

    Task<> push_repeated(Batch batch) {
      const std::vector<rdf::Count> counts = std::exchange(batch.counts, {});
      rdf::Selection rows;
      for (uint32_t row = 0; row < batch.rows; ++row) {
        for (rdf::Count copy = 0; copy < counts[row]; ++copy) {
          rows.push_back(row);
          if (rows.size() == fetch_.settings().batch_rows) co_await sink_.push(batch.take(std::exchange(rows, {})));
        }
      }
      co_await sink_.push(batch.take(rows));
    }

    Fetch& fetch_;
    Sink& sink_;
    std::deque<FunctionSink> inlets_;
    std::optional<Sieve> seen_;
  };

 private:
  Task<> produce(Run run, Sink& sink) override {
    Orders orders;
    Delivery delivery(*this, run.keys, sink, orders);
    co_await orders.send(execution(), run);
    co_await delivery.finish(run.context);
  }

  std::shared_ptr<const Batch> own_keys(const std::shared_ptr<const Batch>& keys) const {
    if (!keys || subquery_.key_variables.empty()) return nullptr;
    if (keys->variables == subquery_.key_variables) return keys;
    return std::make_shared<Batch>(rdf::distinct_rows(*keys, subquery_.key_variables));
  }

  std::shared_ptr<const Batch> keys_for_source(const std::shared_ptr<const Batch>& keys, size_t source) const {
    if (subquery_.key_values.empty()) return keys;
    const auto& values = subquery_.key_values[source];
    const rdf::Selection possible = rdf::rows_where(keys->rows, [&](uint32_t row) {
      for (size_t i = 0; i < values.size(); ++i) {
        if (values[i] && !values[i]->may_hold(keys->columns[i][row])) return false;
      }
      return true;
    });
    return possible.size() == keys->rows ? keys : std::make_shared<Batch>(keys->take(possible));
  }

  federation::Subquery subquery_;
  std::optional<sparql::Evaluator> filter_;
};

}  // namespace

OperatorPtr make_fetch(Execution& execution, federation::Subquery subquery) {
  return std::make_shared<Fetch>(execution, std::move(subquery));
}

Task<> run_together(Execution& execution, std::span<const Invocation> invocations, Run run) {
  Orders orders;
  std::deque<Operator::Outlet> outlets;
  std::deque<Fetch::Delivery> deliveries;
  std::vector<const Invocation*> others;
  for (const Invocation& invocation : invocations) {
    if (auto* fetch = dynamic_cast<Fetch*>(invocation.target)) {
      deliveries.emplace_back(*fetch, invocation.keys, outlets.emplace_back(*fetch, run.context, invocation.sink),
                              orders);
    } else {
      others.push_back(&invocation);
    }
  }
  const size_t tasks = others.size() + (deliveries.empty() ? 0 : 1);
  co_await async::for_each(run.context, tasks, tasks, [&](size_t i, async::Context lane) {
    if (i == others.size()) return orders.send(execution, run.in(lane));
    return others[i]->target->run(run.in(lane).with_keys(others[i]->keys), *others[i]->sink);
  });
  for (Fetch::Delivery& delivery : deliveries) co_await delivery.finish(run.context);
}

}  // namespace weft::execops
