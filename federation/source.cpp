#include "federation/source.h"

#include <fmt/core.h>

namespace weft::federation {

SourceError Source::failure(std::string_view cause_and_remedy) const {
  const std::string where = address_ == name() ? "" : fmt::format(" ({})", address_);
  return {name(), fmt::format("source '{}'{} {}", name(), where, cause_and_remedy)};
}

}  // namespace weft::federation
