#pragma once

#include <memory>

#include "federation/source.h"

namespace weft::federation {

struct Network;

/// A server of Triple Pattern Fragments, or with the type "brtpf", one that also takes a block of bindings.
/// Throws InputError for a bad url or header. The network must outlive the source.
std::unique_ptr<Source> make_fragment_source(SourceConfig config, const Settings& settings, Network& network);

}  // namespace weft::federation
