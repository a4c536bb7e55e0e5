#include "mediator/running_query.h"

#include <fmt/format.h>

#include "mediator/hints.h"

namespace weft::mediator {
namespace {

using async::Task;

/// What an expression may build for a batch, however small `memory_limit` is.
constexpr size_t kLeastBuiltBytes = size_t{32} << 20;

bool gives_graph(const sparql::Query& query) { return form_of(query) == Results::Form::Graph; }

sparql::Environment environment_of(const sparql::Query& query, const Engine& engine, std::stop_token stop) {
  sparql::Environment environment = sparql::Environment::for_query(query.base);
  environment.stop = std::move(stop);
  environment.functions = &engine.functions;
  environment.most_built_bytes = std::max(engine.memory.limit() / 2, kLeastBuiltBytes);
  return environment;
}

bool is_failure(const std::exception_ptr& end) {
  try {
    if (end) std::rethrow_exception(end);
  } catch (const Cancelled&) {
    return false;
  } catch (...) {
    return true;
  }
  return false;
}

/// Where weft drops the rows of other graphs itself, these figures grow with them.
void hide_volumes(OperatorStatistics& node) {
  node.batches_in = node.batches_out = node.peak_memory_bytes = node.bytes_received = node.spilled_bytes = 0;
  for (OperatorStatistics& input : node.inputs) hide_volumes(input);
}

void hide_volumes(Statistics& statistics) {
  statistics.peak_memory_bytes = 0;
  for (SourceStatistics& source : statistics.sources) source.bytes = 0;
  for (OperatorStatistics& root : statistics.operators) hide_volumes(root);
}

}  // namespace

Results::Form form_of(const sparql::Query& query) {
  if (query.form == sparql::Query::Form::Select) return Results::Form::Solutions;
  return query.form == sparql::Query::Form::Ask ? Results::Form::Boolean : Results::Form::Graph;
}

RunningQuery::RunningQuery(std::shared_ptr<Engine> engine, sparql::Query query, const QueryOptions& options, Goal goal)
    : engine_(std::move(engine)),
      query_(std::move(query)),
      hides_source_details_(options.graphs && !options.shows_source_details),
      callers_stop_(options.stop, [this] { cancel(); }),
      runtime_(engine_->scheduler.lease()),
      context_{runtime_.get(), stop_.get_token()},
      execution_(engine_->settings, environment_of(query_, *engine_, context_.stop), engine_->memory),
      solutions_(std::make_shared<PlanLoop>(*engine_, execution_, query_, options)) {
  if (options.graphs) disguise_.emplace();
  if (const auto timeout = engine_->settings.timeout) {
    // The timer may fire just as the query is destroyed, so it reaches it only while the alarm still points here.
    alarm_->query = this;
    timer_ = runtime_->call_at(options.asked_at.value_or(start_) + *timeout, [alarm = alarm_] {
      const std::scoped_lock lock(alarm->mutex);
      if (alarm->query != nullptr) alarm->query->time_out();
    });
  }
  async::spawn(*runtime_, run(goal), [this](std::exception_ptr failure) { end(std::move(failure)); });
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
  if (disguise_) disguise_->relabel(batch);
  std::unique_lock lock(mutex_);
  rows_ += batch.rows;
  batches_.push_back(std::move(batch));
  readable_.notify_one();
  while (batches_.size() > engine_->settings.queue_batches) co_await has_room_.wait(lock, context_);
}

std::vector<SourceStatistics> RunningQuery::traffic() const {
  std::vector<SourceStatistics> sources;
  for (const auto& source : execution_.traffic()) {
    sources.push_back({source.name, source.requests, source.bytes, source.is_awaited});
  }
  return sources;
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
    has_timed_out_ = true;
    failure_ = awaited.empty() ? std::make_exception_ptr(Error(message))
                               : std::make_exception_ptr(SourceError(awaited.front(), message));
  }
  cancel();
}

void RunningQuery::end(std::exception_ptr failure) {
  const std::scoped_lock lock(mutex_);
  if (!failure_ || !failure) failure_ = std::move(failure);
  end_ = async::Clock::now();
  runtime_.reset();
  engine_->totals.count(rows_, is_failure(failure_), traffic());
  readable_.notify_all();
}

bool RunningQuery::is_ready_by(async::Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  return readable_.wait_until(lock, deadline, [this] { return !batches_.empty() || end_; });
}

bool RunningQuery::has_timed_out() const {
  const std::scoped_lock lock(mutex_);
  return has_timed_out_;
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
                        .probing_seconds = solutions_->probing_seconds(),
                        .plans = solutions_->plans(),
                        .peak_memory_bytes = execution_.peak_memory(),
                        .sources = traffic()};
  if (end_ && solutions_->tree() != nullptr) {
    statistics.operators = {solutions_->tree()->statistics(with_requests && !hides_source_details_)};
    statistics.hints = hints_on(query_, solutions_->unmatched());
  }
  if (hides_source_details_) hide_volumes(statistics);
  return statistics;
}

}  // namespace weft::mediator
