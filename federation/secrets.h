#pragma once

#include <string>

#include "federation/source_config.h"

namespace weft::federation {

/// `text` without the source's password and header values, which a server may quote back in an error.
std::string without_secrets(std::string text, const SourceConfig& config);

}  // namespace weft::federation
