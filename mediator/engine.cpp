#include "mediator/engine.h"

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

Engine::Engine(const federation::Catalog& catalog, federation::OtherServices other_services)
    : settings(catalog.settings),
      prefixes(catalog.prefixes),
      runtime(make_workers(settings.threads)),
      federation(catalog, other_services),
      memory(nullptr, settings.memory_limit ? *settings.memory_limit : execops::default_memory_limit()) {
  const planner::Rules checked(settings.rules_off);
}

}  // namespace weft::mediator
