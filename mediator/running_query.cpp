#include "mediator/running_query.h"

#include <fmt/format.h>

namespace weft::mediator {
namespace {

using async::Task;
using Form = sparql::Query::Form;

bool gives_graph(const sparql::Query& query) { return query.form == Form::Construct || query.form == Form::Describe; }

sparql::Environment environment_of(const sparql::Query& query, std::stop_token stop) {
  sparql::Environment environment = sparql::Environment::for_query(query.base);
  environment.stop = std::move(stop);
  return environment;
}

}  // namespace

RunningQuery::RunningQuery(std::shared_ptr<Engine> engine, sparql::Query query, Goal goal)
    : engine_(std::move(engine)),
      query_(std::move(query)),
      context_{&engine_->runtime, stop_.get_token()},
      execution_(engine_->settings, environment_of(query_, context_.stop), engine_->memory),
      solutions_(std::make_shared<PlanLoop>(*engine_, execution_, query_)) {
  if (const auto timeout = engine_->settings.timeout) {
    // The timer may fire just as the query is destroyed, so it reaches it only while the alarm still points here.
    alarm_->query = this;
    timer_ = engine_->runtime.call_at(start_ + *timeout, [alarm = alarm_] {
      const std::scoped_lock lock(alarm->mutex);
      if (alarm->query != nullptr) alarm->query->time_out();
    });
  }
  async::spawn(engine_->runtime, run(goal), [this](std::exception_ptr failure) { end(std::move(failure)); });
}

RunningQuery::~RunningQuery() {
  {
    const std::scoped_lock lock(alarm_->mutex);
    alarm_->query = nullptr;
  }
  cancel();
  std::unique_lock lock(mutex_);
  readable_.wait(lock, [this] { return end_.has_value(); });
}

const std::vector<rdf::Variable>& RunningQuery::columns() const {
  return gives_graph(query_) ? execops::kTripleColumns : solutions_->pattern().variables;
}

Task<> RunningQuery::run(Goal goal) {
  if (goal == Goal::PlanOnly) co_return co_await solutions_->plan_only(context_);
  execops::OperatorPtr root = solutions_;
  if (gives_graph(query_)) {
    root = make_distinct(execution_, make_construct(execution_, root, solutions_->pattern().triples), columns());
  }
  const execops::Run whole{context_};
  co_await root->run(whole, *this);
}

Task<> RunningQuery::push(rdf::Batch batch) {
  std::unique_lock lock(mutex_);
  rows_ += batch.rows;
  batches_.push_back(std::move(batch));
  readable_.notify_one();
  while (batches_.size() > engine_->settings.queue_batches) co_await has_room_.wait(lock, context_);
}

void RunningQuery::time_out() {
  std::vector<std::string> awaited;
  for (const auto& source : execution_.traffic()) {
    if (source.is_awaited) awaited.push_back(source.name);
  }
  const std::string message =
      fmt::format("the query passed its 'timeout' of {:g} s{}; narrow the query, or raise that setting",
                  std::chrono::duration<double>(*engine_->settings.timeout).count(),
                  awaited.empty() ? "" : fmt::format(" while reading source '{}'", fmt::join(awaited, "', '")));
  {
    const std::scoped_lock lock(mutex_);
    if (end_) return;
    failure_ = awaited.empty() ? std::make_exception_ptr(Error(message))
                               : std::make_exception_ptr(SourceError(awaited.front(), message));
  }
  cancel();
}

void RunningQuery::end(std::exception_ptr failure) {
  const std::scoped_lock lock(mutex_);
  if (!failure_ || !failure) failure_ = std::move(failure);
  end_ = async::Clock::now();
  readable_.notify_all();
}

bool RunningQuery::is_ready() const {
  const std::scoped_lock lock(mutex_);
  return !batches_.empty() || end_;
}

std::optional<rdf::Batch> RunningQuery::next() {
  std::unique_lock lock(mutex_);
  readable_.wait(lock, [this] { return !batches_.empty() || end_; });
  if (end_ && failure_) std::rethrow_exception(failure_);
  if (batches_.empty()) return std::nullopt;
  rdf::Batch batch = std::move(batches_.front());
  batches_.pop_front();
  has_room_.notify_all();
  return batch;
}

Statistics RunningQuery::statistics(bool with_requests) const {
  const std::scoped_lock lock(mutex_);
  Statistics statistics{.rows = rows_,
                        .seconds = std::chrono::duration<double>(end_.value_or(async::Clock::now()) - start_).count(),
                        .planning_seconds = solutions_->planning_seconds(),
                        .plans = solutions_->plans(),
                        .peak_memory_bytes = execution_.peak_memory()};
  for (const auto& source : execution_.traffic()) {
    statistics.sources.push_back({source.name, source.requests, source.bytes, source.is_awaited});
  }
  if (end_ && solutions_->tree() != nullptr) statistics.operators = {solutions_->tree()->statistics(with_requests)};
  return statistics;
}

}  // namespace weft::mediator
