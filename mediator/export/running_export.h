#pragma once

#include "mediator/engine.h"
#include "mediator/export/quad_writer.h"
#include "mediator/export/viewed_quads.h"
#include "mediator/query_sources.h"

namespace weft::mediator {

/// Reads the members one after the other, each on all threads. weft::Export says what its methods do.
class RunningExport {
 public:
  /// Throws InputError for a format that holds no graphs, a shard that does not exist, or a bad grant.
  RunningExport(std::shared_ptr<Engine> engine, const ExportOptions& options);

  void write(const std::function<void(std::string_view)>& output);
  void cancel() { stop_.request_stop(); }
  ExportProgress progress() const;
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  federation::Caller caller();
  std::vector<federation::Estimate> probe(federation::Source& source, std::vector<sparql::TriplePattern> patterns);
  std::vector<bool> held_elsewhere(const federation::Source& source,
                                   const std::vector<sparql::TriplePattern>& patterns);
  /// Null for a source that has no reader of its own. That of a ViewSource gives what the source holds.
  std::unique_ptr<federation::QuadReader> open(federation::Source& source);
  void read_in_parallel(federation::QuadReader& reader, const federation::view::View* view, ExportTarget& target);

  std::shared_ptr<Engine> engine_;
  ExportOptions options_;
  QuerySources sources_;
  federation::ExportRequest request_;
  std::stop_source stop_;
  federation::Traffic traffic_;
  async::Clock::time_point start_ = async::Clock::now();
  ExportCounts counts_;
  std::atomic<double> expected_quads_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace weft::mediator
