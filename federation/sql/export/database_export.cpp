#include "federation/sql/export/database_export.h"

#include <condition_variable>
#include <mutex>
#include <utility>

#include "federation/sql/export/quad_speller.h"

namespace weft::federation::sql {
namespace {

/// Few enough for the text of their quads to stay in the processor's cache.
constexpr size_t kBlockRows = 512;

/// Threads take turns at the connections: while one spells a block, another reads the next from the same table.
class DatabaseExport final : public QuadReader {
 public:
  DatabaseExport(const Source& source, const Driver& driver, const GivenMapping& mapping, const ExportRequest& request,
                 const Caller& caller)
      : source_(source), stop_(caller.context.stop) {
    const Patience patience{stop_, caller.settings->request_timeout};
    Connection& first = *sessions_.emplace_back(driver.connect(patience)).connection;
    const std::string snapshot = first.hold_snapshot("");
    database_ = map_database(first, driver.dialect(), mapping, source.config());
    for (const ExportScan& scan : plan_export(*database_, request, driver.dialect())) {
      estimated_quads_ += scan.estimated_quads(request.shards);
      jobs_.push_back({export_statement(scan, request, first, driver.dialect()), {scan, request.named_graphs}});
    }
    const size_t allowed = source.config().parallel_requests.value_or(caller.settings->parallel_requests);
    while (!snapshot.empty() && sessions_.size() < std::min({allowed, request.threads, jobs_.size()})) {
      sessions_.emplace_back(driver.connect(patience)).connection->hold_snapshot(snapshot);
    }
    for (Session& session : sessions_) idle_.push_back(&session);
    open_ = sessions_.size();
  }

  double estimated_quads() const override { return estimated_quads_; }

  bool read(QuadSink& sink) override try {
    Session* session = take_session();
    if (session == nullptr) return false;
    const Job& job = *session->job;
    if (!std::exchange(session->started, true)) session->connection->start(job.statement);
    RowBlock block;
    if (!session->connection->read(block, kBlockRows)) session->job = nullptr;
    give_back(*session);
    job.speller.spell(block, sink);
    return true;
  } catch (const DatabaseError& error) {
    throw source_.failure(error.what());
  }

 private:
  struct Job {
    Statement statement;
    QuadSpeller speller;
  };
  struct Session {
    std::unique_ptr<Connection> connection;
    const Job* job = nullptr;
    bool started = false;
  };

  /// One that has a job. Null when all jobs are done. A session that fails never comes back, but then all are stopped.
  Session* take_session() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, stop_, [&] { return !idle_.empty() || open_ == 0; });
      if (stop_.stop_requested()) throw Cancelled();
      if (open_ == 0) return nullptr;
      Session* session = idle_.front();
      idle_.pop_front();
      if (session->job == nullptr && next_job_ < jobs_.size()) {
        session->job = &jobs_[next_job_++];
        session->started = false;
      }
      if (session->job != nullptr) return session;
      if (--open_ == 0) changed_.notify_all();
    }
  }

  void give_back(Session& session) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(&session);
    changed_.notify_one();
  }

  const Source& source_;
  std::stop_token stop_;
  std::shared_ptr<const MappedDatabase> database_;
  std::vector<Job> jobs_;
  double estimated_quads_ = 0;
  std::vector<Session> sessions_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Session*> idle_;
  size_t open_ = 0;
  size_t next_job_ = 0;
};

}  // namespace

std::unique_ptr<QuadReader> export_database(const Source& source, const Driver& driver, const GivenMapping& mapping,
                                            const ExportRequest& request, const Caller& caller) {
  try {
    return std::make_unique<DatabaseExport>(source, driver, mapping, request, caller);
  } catch (const DatabaseError& error) {
    throw source.failure(error.what());
  }
}

}  // namespace weft::federation::sql
