#include "mediator/export/running_export.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "federation/view/view_source.h"
#include "mediator/export/fetched_quads.h"

namespace weft::mediator {
namespace {

using federation::Estimate;
using federation::RepeatFilter;
using federation::Source;

constexpr std::array kFormats = {Format::NTriples, Format::NQuads, Format::Turtle, Format::TriG};
constexpr size_t kMaxShards = 1'000'000;
/// More would only queue for the output.
constexpr size_t kMaxThreads = 16;

async::Task<> probe_into(std::vector<Estimate>& estimates, Source& source, std::vector<sparql::TriplePattern> patterns,
                         federation::Caller caller) {
  estimates = co_await source.probe(std::move(patterns), caller);
}

}  // namespace

RunningExport::RunningExport(std::shared_ptr<Engine> engine, const ExportOptions& options)
    : engine_(std::move(engine)),
      options_(options),
      sources_(engine_->federation, {.graphs = options.graphs, .shows_source_details = true}) {
  if (std::ranges::count(kFormats, options.format) == 0)
    throw InputError("an export is written as nt, nq, ttl or trig");
  if (options.shards < 1 || options.shard > options.shards || options.shards > kMaxShards) {
    throw InputError(
        fmt::format("there is no shard {}/{}: the N shards are 1/N to N/N, or 0/N to N-1/N, and N is at most {}",
                    options.shard, options.shards, kMaxShards));
  }
  const size_t threads =
      engine_->settings.threads != 0 ? engine_->settings.threads : std::thread::hardware_concurrency();
  request_ = {.named_graphs = options.format == Format::NQuads || options.format == Format::TriG,
              .shard = options.shard % options.shards,
              .shards = options.shards,
              .threads = std::clamp<size_t>(threads, 1, kMaxThreads)};
}

federation::Caller RunningExport::caller() {
  return {{&engine_->runtime, stop_.get_token()}, &engine_->settings, &traffic_};
}

std::vector<Estimate> RunningExport::probe(Source& source, std::vector<sparql::TriplePattern> patterns) {
  std::vector<Estimate> estimates;
  async::wait(engine_->runtime, probe_into(estimates, source, std::move(patterns), caller()));
  return estimates;
}

std::vector<bool> RunningExport::held_elsewhere(const Source& source,
                                                const std::vector<sparql::TriplePattern>& patterns) {
  std::vector<sparql::TriplePattern> questions = patterns;
  for (sparql::TriplePattern pattern : patterns) {
    pattern.graph = sparql::Slot(rdf::Variable("g"));
    questions.push_back(std::move(pattern));
  }
  std::vector<bool> held(patterns.size());
  for (Source* other : sources_.members()) {
    if (other == &source || patterns.empty()) continue;
    const std::vector<Estimate> estimates = probe(*other, questions);
    for (size_t i = 0; i < estimates.size(); ++i) {
      if (estimates[i].rows > 0) held[i % held.size()] = true;
    }
  }
  return held;
}

std::unique_ptr<federation::QuadReader> RunningExport::open(Source& source) {
  const auto* viewed = dynamic_cast<const federation::ViewSource*>(&source);
  const auto* exportable = dynamic_cast<const federation::Exportable*>(viewed != nullptr ? &viewed->held() : &source);
  if (exportable == nullptr) return nullptr;
  federation::ExportRequest request = request_;
  request.held_elsewhere = [&](const auto& patterns) { return held_elsewhere(source, patterns); };
  if (viewed != nullptr) {
    // Rows of several shards may give the same triple, so each shard reads all of them.
    request.shard = 0;
    request.shards = 1;
    request.held_elsewhere = [](const auto& patterns) { return std::vector<bool>(patterns.size(), true); };
  }
  return exportable->open_export(request, caller());
}

void RunningExport::write(const std::function<void(std::string_view)>& output) {
  const std::vector<Source*>& members = sources_.members();
  if (members.empty()) throw InputError("there is nothing to export; give a catalog with -c, or sources with -s");
  // Under a grant, a probe does not tell whether a source has any.
  if (!request_.named_graphs && options_.graphs)
    warnings_.emplace_back("named graphs are left out; nq and trig hold them");
  std::vector<double> sizes;
  for (Source* source : members) {
    const std::vector<Estimate> graphs = probe(*source, patterns_for_everything());
    if (!request_.named_graphs && !options_.graphs && graphs[1].rows > 0 && !source->config().union_default_graph) {
      warnings_.push_back(
          fmt::format("the named graphs of source '{}' are left out; nq and trig hold them", source->name()));
    }
    expected_quads_ += sizes.emplace_back(graphs[0].rows + (request_.named_graphs ? graphs[1].rows : 0));
  }

  ExportTarget target{options_, output, counts_, RepeatFilter(RepeatFilter::memory_for(engine_->settings))};
  QuadWriter writer(target);
  for (size_t i = 0; i < members.size(); ++i) {
    const auto* viewed = dynamic_cast<const federation::ViewSource*>(members[i]);
    const federation::view::View* view = viewed != nullptr ? viewed->view().get() : nullptr;
    if (const std::unique_ptr<federation::QuadReader> reader = open(*members[i])) {
      expected_quads_ += reader->estimated_quads() - sizes[i];
      read_in_parallel(*reader, view, target);
    } else if (viewed != nullptr) {
      ViewedQuads seen(*view, writer);
      fetch_quads(viewed->held(), request_, federation::Standing::Repeatable, caller(), seen);
    } else {
      // An endpoint that merges its graphs may send a triple once for each.
      const bool is_unique = members.size() == 1 && members[i]->traits().keeps_blank_labels;
      fetch_quads(*members[i], request_, is_unique ? federation::Standing::Unique : federation::Standing::Repeatable,
                  caller(), writer);
    }
  }
  while (const auto record = target.repeats.next_put_off()) {
    if (stop_.stop_requested()) throw Cancelled();
    writer.add_record(*record);
  }
  writer.flush();
}

void RunningExport::read_in_parallel(federation::QuadReader& reader, const federation::view::View* view,
                                     ExportTarget& target) {
  std::once_flag failed;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      QuadWriter writer(target);
      std::optional<ViewedQuads> seen;
      federation::QuadSink& sink =
          view != nullptr ? static_cast<federation::QuadSink&>(seen.emplace(*view, writer)) : writer;
      while (reader.read(sink)) continue;
      writer.flush();
    } catch (...) {
      std::call_once(failed, [&, error = std::current_exception()] { failure = error; });
      cancel();
    }
  };
  std::vector<std::jthread> threads(request_.threads);
  for (std::jthread& thread : threads) thread = std::jthread(work);
  threads.clear();
  if (failure) std::rethrow_exception(failure);
}

ExportProgress RunningExport::progress() const {
  ExportProgress progress{counts_.written, std::chrono::duration<double>(async::Clock::now() - start_).count()};
  const auto read = static_cast<double>(counts_.read);
  if (read > 0 && read <= expected_quads_) progress.seconds_left = progress.seconds * (expected_quads_ / read - 1);
  return progress;
}

}  // namespace weft::mediator
