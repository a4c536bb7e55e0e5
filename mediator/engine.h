#pragma once

#include "async/runtime.h"
#include "execops/memory.h"
#include "federation/federation.h"
#include "mediator/survey.h"

namespace weft::mediator {

/// What all queries of one Mediator share.
struct Engine {
  Engine(const federation::Catalog& catalog, federation::OtherServices other_services);

  const federation::Settings settings;
  const sparql::Prefixes prefixes;
  async::Runtime runtime;
  federation::Federation federation;
  execops::MemoryAccount memory;
  SourceMemory source_memory;
};

}  // namespace weft::mediator
