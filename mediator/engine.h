#pragma once

#include "async/runtime.h"
#include "execops/memory.h"
#include "federation/federation.h"
#include "mediator/scheduler.h"
#include "mediator/survey.h"
#include "mediator/totals.h"
#include "sparql/own_functions.h"

namespace weft::mediator {

/// What all queries of one Mediator share.
struct Engine {
  Engine(const federation::Catalog& catalog, federation::OtherServices other_services,
         sparql::OwnFunctions own_functions);
  ~Engine();

  const federation::Settings settings;
  const sparql::Prefixes prefixes;
  const sparql::OwnFunctions functions;
  async::Runtime runtime;
  Scheduler scheduler{runtime};
  federation::Federation federation;
  execops::MemoryAccount memory;
  SourceMemory source_memory;
  TotalsCounter totals;
};

}  // namespace weft::mediator
