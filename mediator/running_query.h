#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <optional>

#include "async/signal.h"
#include "mediator/blank_disguise.h"
#include "mediator/plan_loop.h"

namespace weft::mediator {

Results::Form form_of(const sparql::Query& query);

/// One query from its start to its end, and the queue through which its reader's thread takes the rows.
class RunningQuery final : private execops::Sink {
 public:
  enum class Goal { Answer, PlanOnly };

  RunningQuery(std::shared_ptr<Engine> engine, sparql::Query query, const QueryOptions& options, Goal goal);
  /// Stops the query, and waits until nothing of it runs.
  ~RunningQuery() override;

  /// Blocks. Empty after the last batch; throws the query's failure in place of that.
  std::optional<rdf::Batch> next();
  /// Waits until `next` would return at once, but not past the deadline.
  bool is_ready_by(async::Clock::time_point deadline);
  bool has_timed_out() const;
  void cancel() { std::stop_source(stop_).request_stop(); }

  const sparql::Query& query() const { return query_; }
  const std::vector<rdf::Variable>& columns() const;
  const execops::Execution& execution() const { return execution_; }
  Statistics statistics(bool with_requests = false) const;

 private:
  struct Alarm {
    std::mutex mutex;
    RunningQuery* query = nullptr;
  };

  async::Task<> run(Goal goal);
  async::Task<> push(rdf::Batch batch) override;
  std::vector<SourceStatistics> traffic() const;
  void time_out();
  void end(std::exception_ptr failure);

  std::shared_ptr<Engine> engine_;
  sparql::Query query_;
  bool hides_source_details_;
  std::optional<BlankDisguise> disguise_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> callers_stop_;
  Scheduler::Lease runtime_;
  async::Context context_;
  execops::Execution execution_;
  std::shared_ptr<PlanLoop> solutions_;
  async::Clock::time_point start_ = async::Clock::now();
  std::shared_ptr<Alarm> alarm_ = std::make_shared<Alarm>();
  async::Runtime::Timer timer_;

  mutable std::mutex mutex_;
  std::condition_variable readable_;
  async::Signal has_room_;
  std::deque<rdf::Batch> batches_;
  uint64_t rows_ = 0;
  std::optional<async::Clock::time_point> end_;
  std::exception_ptr failure_;
  bool has_timed_out_ = false;
};

}  // namespace weft::mediator
