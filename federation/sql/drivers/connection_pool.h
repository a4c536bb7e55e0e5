#pragma once

#include <functional>
#include <mutex>

#include "async/signal.h"
#include "federation/source.h"
#include "federation/sql/drivers/driver.h"

namespace weft::federation::sql {

/// Runs work on one database's connections, off the workers. Safe from many threads.
///
/// `parallel_requests` limits the statements that are being read, and one whose reader has paused does not count, so
/// no statement ever waits for a reader. To bound the connections all the same, only so many may be left paused: a
/// statement beyond those is read to its end in one go, into a temporary file.
class ConnectionPool {
 public:
  using BlockHandler = std::function<async::Task<>(const RowBlock&)>;

  ConnectionPool(std::unique_ptr<Driver> driver, std::optional<size_t> parallel_requests)
      : driver_(std::move(driver)), parallel_requests_(parallel_requests) {}

  const Driver& driver() const { return *driver_; }
  const Dialect& dialect() const { return driver_->dialect(); }
  size_t parallel_requests(const Settings& settings) const;

  /// `work` may be called a second time, if its first connection turns out to be dead.
  async::Task<> run(const std::function<void(Connection&)>& work, Caller caller);
  /// Hands the result to `handle`, in blocks that are not empty.
  async::Task<> stream(const Statement& statement, const BlockHandler& handle, Caller caller);

 private:
  struct Stream;
  struct Idle {
    std::unique_ptr<Connection> connection;
    async::Clock::time_point since;
  };

  async::Task<> in_turn(const async::Job& job, const Caller& caller);
  /// Blocks. Returns the connection on which `work` succeeded.
  std::unique_ptr<Connection> connect_for(const std::function<void(Connection&)>& work, const Caller& caller);
  void read_ahead(Stream& stream, const Statement& statement, const Caller& caller);
  std::unique_ptr<Connection> take_idle(async::Clock::duration longest_rest);
  void give_back(std::unique_ptr<Connection> connection);

  std::unique_ptr<Driver> driver_;
  std::optional<size_t> parallel_requests_;
  std::once_flag sized_;
  std::optional<async::Semaphore> turns_;
  std::atomic<size_t> open_streams_ = 0;
  std::mutex mutex_;
  std::vector<Idle> idle_;  // The latest is last.
};

}  // namespace weft::federation::sql
