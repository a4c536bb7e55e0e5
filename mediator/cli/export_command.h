#pragma once

#include "mediator/cli/arguments.h"
#include "weft/mediator.h"

namespace weft::cli {

ExitCode export_data(const Mediator& mediator, const Arguments& arguments,
                     std::optional<std::vector<std::string>> graphs);

}  // namespace weft::cli
