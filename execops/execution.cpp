#include "execops/execution.h"

#include <algorithm>

namespace weft::execops {

Execution::Account& Execution::account_of(const federation::Source& source) {
  const std::scoped_lock lock(mutex_);
  return accounts_[source.name()];
}

async::Task<bool> Execution::call(const federation::Source& source, async::Context context, Failure failure,
                                  std::function<async::Task<>(federation::Caller)> task) {
  Account& account = account_of(source);
  ++account.open_calls;
  const std::unique_ptr<Account, void (*)(Account*)> open(&account, [](Account* ended) { --ended->open_calls; });
  const federation::Caller caller{
      .context = std::move(context), .settings = &settings_, .traffic = &account.traffic, .replies = &replies_};
  try {
    const uint64_t earlier_requests = account.traffic.requests;
    const async::Clock::time_point start = async::Clock::now();
    co_await task(caller);
    if (!source.keeps_blank_labels() && account.traffic.requests > earlier_requests) {
      const std::chrono::nanoseconds time = async::Clock::now() - start;
      const std::scoped_lock lock(mutex_);
      fastest_round_trip_ = std::min(time, fastest_round_trip_.value_or(time));
    }
    co_return true;
  } catch (const SourceError& error) {
    if (failure == Failure::Throws || settings_.on_error != federation::OnError::Partial) throw;
    const std::scoped_lock lock(mutex_);
    if (failures_.try_emplace(error.source(), error.what()).second) {
      warnings_.push_back(std::string("the answer is partial: ") + error.what());
    }
  }
  co_return false;
}

std::vector<Execution::SourceTotals> Execution::traffic() const {
  const std::scoped_lock lock(mutex_);
  std::vector<SourceTotals> totals;
  totals.reserve(accounts_.size());
  for (const auto& [name, account] : accounts_) {
    totals.push_back({name, account.traffic.requests, account.traffic.bytes, account.open_calls > 0});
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
  const auto found = failures_.find(source);
  return found != failures_.end() ? found->second : "source '" + source + "' has failed";
}

rdf::Column Execution::take_numbers(size_t count) {
  int64_t next = next_number_.fetch_add(static_cast<int64_t>(count));
  rdf::Column numbers(count);
  for (rdf::Term& number : numbers) number = rdf::Term::integer(next++);
  return numbers;
}

}  // namespace weft::execops
