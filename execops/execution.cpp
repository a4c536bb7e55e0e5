#include "execops/execution.h"

#include <algorithm>

namespace weft::execops {

/// Counts the traffic of one call, and books it however the call ends.
class Execution::OpenCall {
 public:
  OpenCall(Execution& execution, const federation::Source& source, std::span<Workspace* const> payers)
      : execution_(execution), payers_(payers) {
    const std::scoped_lock lock(execution.mutex_);
    account_ = &execution.accounts_[source.name()];
    traffic_ = account_->open_calls.emplace(account_->open_calls.end());
  }
  OpenCall(const OpenCall&) = delete;

  ~OpenCall() {
    for (Workspace* payer : payers_) payer->note_traffic(traffic_->requests, traffic_->bytes);
    const std::scoped_lock lock(execution_.mutex_);
    account_->requests += traffic_->requests;
    account_->bytes += traffic_->bytes;
    account_->open_calls.erase(traffic_);
  }

  federation::Traffic& traffic() const { return *traffic_; }

 private:
  Execution& execution_;
  std::span<Workspace* const> payers_;
  Account* account_;
  std::list<federation::Traffic>::iterator traffic_;
};

async::Task<bool> Execution::call(const federation::Source& source, async::Context context, Failure failure,
                                  std::function<async::Task<>(federation::Caller)> task,
                                  std::span<Workspace* const> payers) {
  const OpenCall open(*this, source, payers);
  const federation::Caller caller{.context = std::move(context),
                                  .settings = &settings_,
                                  .traffic = &open.traffic(),
                                  .replies = &replies_,
                                  .snapshots = &snapshots_};
  try {
    const async::Clock::time_point start = async::Clock::now();
    co_await task(caller);
    if (source.traits().has_dear_probes && open.traffic().requests > 0) {
      const std::chrono::nanoseconds time = async::Clock::now() - start;
      const std::scoped_lock lock(mutex_);
      fastest_round_trip_ = std::min(time, fastest_round_trip_.value_or(time));
    }
    co_return true;
  } catch (const SourceError& error) {
    if (failure == Failure::Throws || settings_.on_error != federation::OnError::Partial) throw;
    const std::scoped_lock lock(mutex_);
    const auto [first, is_first] = failures_.try_emplace(error.source(), error.what());
    if (is_first) warnings_.push_back("the answer is partial: " + first->second);
    for (Workspace* payer : payers) payer->note_error(first->second);
  }
  co_return false;
}

std::vector<Execution::SourceTotals> Execution::traffic() const {
  const std::scoped_lock lock(mutex_);
  std::vector<SourceTotals> totals;
  totals.reserve(accounts_.size());
  for (const auto& [name, account] : accounts_) {
    totals.push_back({name, account.requests, account.bytes, !account.open_calls.empty()});
    for (const federation::Traffic& open : account.open_calls) {
      totals.back().requests += open.requests;
      totals.back().bytes += open.bytes;
    }
  }
  return totals;
}

std::optional<std::chrono::nanoseconds> Execution::fastest_round_trip() const {
  const std::scoped_lock lock(mutex_);
  return fastest_round_trip_;
}

void Execution::warn(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(warnings_, message) == 0) warnings_.push_back(message);
}

std::vector<std::string> Execution::warnings() const {
  const std::scoped_lock lock(mutex_);
  return warnings_;
}

std::vector<std::string> Execution::missing_sources() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  names.reserve(failures_.size());
  for (const auto& [name, failure] : failures_) names.push_back(name);
  return names;
}

std::string Execution::failure_of(const std::string& source) const {
  const std::scoped_lock lock(mutex_);
  return failures_.at(source);
}

rdf::Column Execution::take_numbers(size_t count) {
  int64_t next = next_number_.fetch_add(static_cast<int64_t>(count));
  rdf::Column numbers(count);
  for (rdf::Term& number : numbers) number = rdf::Term::integer(next++);
  return numbers;
}

}  // namespace weft::execops
