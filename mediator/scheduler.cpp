#include "mediator/scheduler.h"

namespace weft::mediator {

Scheduler::Scheduler(async::Runtime& workers)
    : workers_(workers), plain_threads_(async::make_growing_executor(workers.workers().threads())) {}

Scheduler::Lease Scheduler::lease() {
  return {leases_++ == 0 ? &workers_ : &plain_threads_, [this](async::Runtime*) { --leases_; }};
}

}  // namespace weft::mediator
