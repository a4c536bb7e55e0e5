#include "mediator/engine.h"

#include "federation/summary/summary_file.h"
#include "mediator/stored_findings.h"
#include "planner/rules.h"

namespace weft::mediator {
namespace {

std::unique_ptr<async::Executor> make_workers(size_t threads) {
#ifdef __SANITIZE_THREAD__
  return async::make_thread_executor(threads > 0 ? threads : 4);
#else
  return async::make_tbb_executor(threads);
#endif
}

}  // namespace

Engine::Engine(const federation::Catalog& catalog, federation::OtherServices other_services,
               sparql::OwnFunctions own_functions)
    : settings(catalog.settings),
      prefixes(catalog.prefixes),
      functions(std::move(own_functions)),
      runtime(make_workers(settings.threads)),
      federation(catalog, other_services),
      memory(nullptr, settings.memory_limit ? *settings.memory_limit : execops::default_memory_limit()) {
  const planner::Rules checked(settings.rules_off);
  for (const auto& source : federation.sources()) {
    totals.add_source(source->name());
    if (source->traits().has_dear_probes) load_findings(*source, source_memory);
    if (source->config().tolerated_age.count() == 0) continue;
    auto summary = federation::load_summary(source->config());
    if (!summary || !summary->is_trusted_for(source->config())) continue;
    source->recall_engine(summary->engine);
    source_memory.remember(*source, std::move(summary));
  }
}

Engine::~Engine() {
  for (const auto& source : federation.sources()) save_findings(*source, source_memory);
}

}  // namespace weft::mediator
