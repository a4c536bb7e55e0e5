#include <gtest/gtest.h>

#include "async/signal.h"

namespace weft::async {
namespace {

class AsyncTest : public testing::TestWithParam<size_t> {
 protected:
  Runtime runtime{GetParam() == 0 ? make_tbb_executor(0) : make_thread_executor(GetParam())};
  Context context{&runtime};
};

Task<int> one() { co_return 1; }

Task<> until_stopped(Context context) { return sleep_until(std::move(context), Clock::now() + std::chrono::hours(1)); }

TEST_P(AsyncTest, ALongLoopOfTasksThatNeverWaitKeepsTheStackFlat) {
  int sum = 0;
  const auto add = [&]() -> Task<> {
    for (int i = 0; i < 3'000'000; ++i) sum += co_await one();
  };
  wait(runtime, add());
  EXPECT_EQ(sum, 3'000'000);
}

TEST_P(AsyncTest, AFailureStopsTheOtherLanesAndIsTheOneReported) {
  const IndexedTask body = [](size_t index, Context lane) -> Task<> {
    if (index == 7) throw InputError("seven");
    co_await until_stopped(lane);
  };
  EXPECT_THROW(wait(runtime, for_each(context, 8, 8, body)), InputError);
}

TEST_P(AsyncTest, AStopReachesNestedScopes) {
  StopScope outer(context);
  const IndexedTask inner = [&](size_t index, Context lane) {
    if (index == 3) outer.stop();
    return until_stopped(std::move(lane));
  };
  const IndexedTask middle = [&](size_t, Context lane) { return for_each(std::move(lane), 4, 4, inner); };
  EXPECT_THROW(wait(runtime, for_each(outer.context(), 4, 4, middle)), Cancelled);
}

TEST_P(AsyncTest, ASemaphoreAdmitsOneAtATimeAndLosesNoWakeUp) {
  Semaphore semaphore(1);
  int unguarded = 0;
  const IndexedTask body = [&](size_t, Context lane) -> Task<> {
    const Semaphore::Permit permit = co_await semaphore.acquire(lane);
    const int before = unguarded;
    co_await blocking(lane, [&] { unguarded = before + 1; });
  };
  wait(runtime, for_each(context, 2000, 16, body));
  EXPECT_EQ(unguarded, 2000);
}

// ThreadSanitizer cannot see into TBB.
#ifndef __SANITIZE_THREAD__
INSTANTIATE_TEST_SUITE_P(Tbb, AsyncTest, testing::Values(0));
#endif
INSTANTIATE_TEST_SUITE_P(Threads, AsyncTest, testing::Values(1, 4));

}  // namespace
}  // namespace weft::async
