#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "federation/source.h"

namespace weft::federation {

class RepeatFilter;

/// Passes each solution of a request's pattern on once, with the columns that the request wants, in bounded memory.
/// It takes batches with all the pattern's variables, and holds some rows back until `finish`.
class DistinctSink final : public Sink {
 public:
  DistinctSink(const Request& request, Sink& next, Caller caller);
  ~DistinctSink() override;

  async::Task<> push(rdf::Batch batch) override;
  /// After the last push.
  async::Task<> finish();

 private:
  async::Task<> pass_on(rdf::Batch batch);
  rdf::Selection admitted_rows(const rdf::Batch& batch);
  /// Empty after the last.
  rdf::Batch next_put_off();

  const Request& request_;
  Sink& next_;
  Caller caller_;
  std::mutex mutex_;
  std::unique_ptr<RepeatFilter> filter_;
};

}  // namespace weft::federation
