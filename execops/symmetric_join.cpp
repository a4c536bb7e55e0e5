#include "execops/symmetric_join.h"

#include "async/signal.h"
#include "execops/hash_join.h"

namespace weft::execops {
namespace {

constexpr size_t kMostEarlyRows = size_t{1} << 16;

class SymmetricJoin {
 public:
  SymmetricJoin(const JoinProgram& program, Workspace& workspace, Sink& sink, const async::Context& context)
      : early_left_(program, workspace), right_(program, workspace), sink_(sink), context_(context) {}

  Task<> add_left(Batch batch) {
    if (!has_right_ended_) {
      const async::Semaphore::Permit turn = co_await turn_.acquire(context_);
      const bool has_room = early_left_.rows().rows() < kMostEarlyRows && !early_left_.reservation().should_spill();
      if (!has_right_ended_ && has_room && !right_.has_spilled()) {
        early_left_.add(batch);
        co_return co_await right_.probe(std::move(batch), sink_, context_);
      }
    }
    co_await until_right_has_ended();
    co_await right_.probe(std::move(batch), sink_, context_);
  }

  Task<> add_right(Batch batch) {
    const async::Semaphore::Permit turn = co_await turn_.acquire(context_);
    co_await early_left_.probe(batch, sink_, context_);
    right_.add(std::move(batch));
  }

  Task<> end_right() {
    const async::Semaphore::Permit turn = co_await turn_.acquire(context_);
    early_left_.clear();
    co_await right_.prepare(context_);
    const std::scoped_lock lock(mutex_);
    has_right_ended_ = true;
    right_ended_.notify_all();
  }

  Task<> drain() { return right_.drain(sink_, context_); }

 private:
  Task<> until_right_has_ended() {
    std::unique_lock lock(mutex_);
    while (!has_right_ended_) co_await right_ended_.wait(lock, context_);
  }

  JoinTable early_left_;
  HashJoin right_;
  Sink& sink_;
  const async::Context& context_;
  /// While both sides run, a batch meets the other side's rows and joins its own in one turn.
  async::Semaphore turn_{1};
  std::mutex mutex_;
  async::Signal right_ended_;
  std::atomic<bool> has_right_ended_ = false;
};

}  // namespace

Task<> join_symmetrically(Operator& left, Operator& right, const JoinProgram& program, Workspace& workspace, Run run,
                          Sink& sink) {
  async::StopScope scope(run.context);
  SymmetricJoin join(program, workspace, sink, scope.context());
  FunctionSink left_rows([&](Batch batch) { return join.add_left(std::move(batch)); });
  FunctionSink right_rows([&](Batch batch) { return join.add_right(std::move(batch)); });
  co_await async::both(
      scope, [&](async::Context lane) { return left.run(run.in(std::move(lane)), left_rows); },
      [&](async::Context lane) -> Task<> {
        co_await right.run(run.in(lane).with_keys(nullptr), right_rows);
        co_await join.end_right();
      });
  co_await join.drain();
}

}  // namespace weft::execops
