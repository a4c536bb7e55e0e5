#pragma once

#include <mutex>
#include <utility>

#include "federation/source.h"

namespace weft::federation {

/// Gathers all rows into one batch.
class CollectingSink final : public Sink {
 public:
  async::Task<> push(rdf::Batch batch) override {
    const std::scoped_lock lock(mutex_);
    rows_.append(std::move(batch));
    co_return;
  }

  rdf::Batch take() { return std::exchange(rows_, {}); }

 private:
  std::mutex mutex_;
  rdf::Batch rows_;
};

/// Hands each batch to a function.
class FunctionSink final : public Sink {
 public:
  explicit FunctionSink(std::function<async::Task<>(rdf::Batch)> take) : take_(std::move(take)) {}
  async::Task<> push(rdf::Batch batch) override { return take_(std::move(batch)); }

 private:
  std::function<async::Task<>(rdf::Batch)> take_;
};

}  // namespace weft::federation
