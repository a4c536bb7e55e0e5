#pragma once

#include "mediator/cli/arguments.h"
#include "weft/catalog.h"

namespace weft::cli {

/// Runs until SIGTERM or Ctrl-C.
ExitCode serve(Catalog catalog, const Arguments& arguments);

}  // namespace weft::cli
