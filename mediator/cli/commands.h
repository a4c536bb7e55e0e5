#pragma once

#include "mediator/cli/arguments.h"

namespace weft::cli {

/// Throws what the mediator throws.
ExitCode run_command(const Arguments& arguments);

}  // namespace weft::cli
