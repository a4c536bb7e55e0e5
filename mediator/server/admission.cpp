#include "mediator/server/admission.h"

#include "mediator/server/http.h"
#include "weft/error.h"

namespace weft::server {

Admission::Place Admission::enter(const std::stop_token& stop, std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  if (running_ < most_running_) {
    ++running_;
    return Place(this);
  }
  if (queue_.size() >= most_queued_) {
    throw Refusal(503, "the server runs its 'max_queries', and its queue is full; try again shortly",
                  {{"Retry-After", "1"}});
  }
  Waiter waiter;
  const auto position = queue_.insert(queue_.end(), &waiter);
  if (waiter.changed.wait_until(lock, stop, deadline, [&] { return waiter.has_place; })) return Place(this);
  queue_.erase(position);
  if (stop.stop_requested()) throw Cancelled();
  throw Refusal(504, "the query passed its 'timeout' while it waited for one of the server's 'max_queries'");
}

void Admission::Leave::operator()(Admission* admission) const {
  const std::scoped_lock lock(admission->mutex_);
  if (admission->queue_.empty()) {
    --admission->running_;
    return;
  }
  admission->queue_.front()->has_place = true;
  admission->queue_.front()->changed.notify_one();
  admission->queue_.pop_front();
}

Admission::Load Admission::load() const {
  const std::scoped_lock lock(mutex_);
  return {running_, queue_.size()};
}

}  // namespace weft::server
