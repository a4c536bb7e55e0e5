#include "federation/sql/drivers/connection_pool.h"

#include "federation/sql/drivers/block_spool.h"

namespace weft::federation::sql {
namespace {

constexpr size_t kMaxPausedStreams = 24;
constexpr size_t kMaxIdleConnections = 8;
/// Firewalls forget a connection that rests, and it would then stay silent for all of `request_timeout`.
constexpr std::chrono::milliseconds kLongestRest = std::chrono::minutes(1);

}  // namespace

struct ConnectionPool::Stream {
  std::unique_ptr<Connection> connection;  // Null before the first rows and after the last.
  RowBlock block;                          // Read, and not handed on yet.
  BlockSpool later;                        // The rest of a result that may not pause.
  bool counted = false;                    // Among `open_streams_`.
  bool ended = false;
};

size_t ConnectionPool::parallel_requests(const Settings& settings) const {
  return std::max<size_t>(1, parallel_requests_.value_or(settings.parallel_requests));
}

async::Task<> ConnectionPool::run(const std::function<void(Connection&)>& work, Caller caller) {
  const async::Job job = [&] { give_back(connect_for(work, caller)); };
  co_await in_turn(job, caller);
}

async::Task<> ConnectionPool::stream(const Statement& statement, const BlockHandler& handle, Caller caller) {
  ++caller.traffic->requests;
  Stream stream;
  const async::Job read = [&] { read_ahead(stream, statement, caller); };
  std::exception_ptr error;
  try {
    while (!stream.ended || !stream.later.empty()) {
      co_await in_turn(read, caller);
      caller.traffic->bytes += stream.block.text.size();
      if (stream.block.rows > 0) co_await handle(stream.block);
    }
  } catch (...) {
    error = std::current_exception();
  }
  if (stream.counted) --open_streams_;
  if (stream.connection) {
    // Closing it cancels the statement, which blocks, and must happen although the query has stopped.
    const async::Context unstoppable{caller.context.runtime, {}};
    co_await async::blocking(unstoppable, [&] { stream.connection.reset(); });
  }
  if (error) std::rethrow_exception(error);
}

void ConnectionPool::read_ahead(Stream& stream, const Statement& statement, const Caller& caller) {
  const auto read_block = [&](Connection& connection, RowBlock& block) {
    block.clear();
    stream.ended = !connection.read(block, caller.settings->batch_rows);
  };
  if (stream.ended) return stream.later.read(stream.block);
  if (stream.connection) {
    read_block(*stream.connection, stream.block);
  } else {
    const auto begin = [&](Connection& connection) {
      connection.start(statement);
      read_block(connection, stream.block);
    };
    stream.connection = connect_for(begin, caller);
    stream.counted = !stream.ended;
    const bool may_pause = stream.counted && ++open_streams_ <= kMaxPausedStreams;
    for (RowBlock next; !may_pause && !stream.ended; stream.later.write(next)) {
      caller.context.throw_if_stopped();
      read_block(*stream.connection, next);
    }
  }
  if (stream.ended) give_back(std::move(stream.connection));
}

async::Task<> ConnectionPool::in_turn(const async::Job& job, const Caller& caller) {
  std::call_once(sized_, [&] { turns_.emplace(parallel_requests(*caller.settings)); });
  const async::Semaphore::Permit turn = co_await turns_->acquire(caller.context);
  co_await async::blocking(caller.context, job);
}

std::unique_ptr<Connection> ConnectionPool::connect_for(const std::function<void(Connection&)>& work,
                                                        const Caller& caller) {
  const Patience patience{caller.context.stop, caller.settings->request_timeout};
  if (std::unique_ptr<Connection> idle = take_idle(std::min(kLongestRest, patience.timeout))) {
    try {
      idle->patience = patience;
      if (idle->is_current()) {
        work(*idle);
        return idle;
      }
    } catch (const DatabaseError& error) {
      if (error.cause() != DatabaseError::Cause::Disconnected) throw;
    }
  }
  std::unique_ptr<Connection> fresh = driver_->connect(patience);
  work(*fresh);
  return fresh;
}

std::unique_ptr<Connection> ConnectionPool::take_idle(async::Clock::duration longest_rest) {
  std::vector<Idle> stale;  // Closed after the lock is released.
  const std::scoped_lock lock(mutex_);
  if (!idle_.empty() && async::Clock::now() - idle_.back().since > longest_rest) stale.swap(idle_);
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Connection> connection = std::move(idle_.back().connection);
  idle_.pop_back();
  return connection;
}

void ConnectionPool::give_back(std::unique_ptr<Connection> connection) {
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < kMaxIdleConnections) idle_.push_back({std::move(connection), async::Clock::now()});
}

}  // namespace weft::federation::sql
