#include "federation/sql/drivers/abandonable.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace weft::federation::sql {
namespace {

class AbandonableConnection final : public Connection {
 public:
  using Connection::Connection;

  ~AbandonableConnection() override {
    try_briefly([session = session_] {
      session->stop.request_stop();
      const std::scoped_lock lock(session->busy);
      session->connection.reset();
    });
  }

  void open(std::function<std::unique_ptr<Connection>(const Patience&)> connect) {
    run([connect = std::move(connect)](Session& session) { session.connection = connect(session.patience); });
  }

  void start(const Statement& statement) override {
    session_->statement = statement;
    session_->columns.clear();
    for (const Column*& column : session_->statement.columns) column = &session_->columns.emplace_back(*column);
    run([](Session& session) { session.connection->start(session.statement); });
  }

  bool read(RowBlock& block, size_t rows) override {
    std::swap(block, session_->block);
    run([rows](Session& session) { session.has_more = session.connection->read(session.block, rows); });
    std::swap(block, session_->block);
    return session_->has_more;
  }

  std::string hold_snapshot(const std::string& shared) override { return call(&Connection::hold_snapshot, shared); }
  std::string schema_version(const std::vector<std::string>& mapped) override {
    return call(&Connection::schema_version, mapped);
  }
  std::vector<std::string> table_names() override { return call(&Connection::table_names); }
  std::optional<Table> describe_table(const std::vector<Identifier>& name) override {
    return call(&Connection::describe_table, name);
  }
  Table describe_query(const std::string& query) override { return call(&Connection::describe_query, query); }

 private:
  /// All that a call uses. After one is abandoned, only the destructor comes.
  struct Session {
    std::mutex busy;
    std::stop_source stop;
    Patience patience;
    Statement statement;
    std::deque<Column> columns;
    RowBlock block;
    bool has_more = false;
    std::unique_ptr<Connection> connection;
  };

  void run(std::function<void(Session&)> work) {
    session_->patience = {session_->stop.get_token(), patience.timeout};
    if (session_->connection) session_->connection->patience = session_->patience;
    const auto unless_ended = [session = session_, work = std::move(work)] {
      const std::scoped_lock lock(session->busy);
      if (!session->stop.stop_requested()) work(*session);
    };
    run_or_abandon(unless_ended, patience);
  }

  template <class Result, class... Arguments>
  Result call(Result (Connection::*method)(const Arguments&...), const Arguments&... arguments) {
    const auto result = std::make_shared<Result>();
    run([=](Session& session) { *result = (*session.connection.*method)(arguments...); });
    return std::move(*result);
  }

  std::shared_ptr<Session> session_ = std::make_shared<Session>();
};

}  // namespace

void run_or_abandon(std::function<void()> call, const Patience& patience) {
  struct Outcome {
    std::mutex mutex;
    std::condition_variable_any ended;
    std::optional<std::exception_ptr> failure;
  };
  const auto outcome = std::make_shared<Outcome>();
  std::thread([outcome, call = std::move(call)] {
    std::exception_ptr failure;
    try {
      call();
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(outcome->mutex);
    outcome->failure = std::move(failure);
    outcome->ended.notify_one();
  }).detach();

  std::unique_lock lock(outcome->mutex);
  if (!outcome->ended.wait_until(lock, patience.stop, patience.deadline(),
                                 [&] { return outcome->failure.has_value(); })) {
    if (patience.stop.stop_requested()) throw Cancelled();
    throw patience.timed_out();
  }
  if (const std::exception_ptr failure = std::move(*outcome->failure)) std::rethrow_exception(failure);
}

void try_briefly(std::function<void()> call) {
  try {
    run_or_abandon(std::move(call), {{}, kCancelWait});
  } catch (const std::exception&) {
    return;
  }
}

std::unique_ptr<Connection> connect_abandonably(std::function<std::unique_ptr<Connection>(const Patience&)> connect,
                                                const Patience& patience) {
  auto connection = std::make_unique<AbandonableConnection>(patience);
  connection->open(std::move(connect));
  return connection;
}

}  // namespace weft::federation::sql
