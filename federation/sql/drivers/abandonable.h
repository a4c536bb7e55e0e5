#pragma once

#include <functional>

#include "federation/sql/drivers/driver.h"

/// Calls of client libraries that may wait for a server without limit, and that nothing interrupts. Each runs on a
/// thread that can be left behind, so it must own all that it uses.
namespace weft::federation::sql {

/// Throws what `call` does, or gives up as `patience` says.
void run_or_abandon(std::function<void()> call, const Patience& patience);
/// For ending a statement or a session: it waits kCancelWait at most, and does not throw.
void try_briefly(std::function<void()> call);

/// A connection all of whose calls are such. The stop that `connect` is given is requested on a thread of that kind
/// too.
std::unique_ptr<Connection> connect_abandonably(std::function<std::unique_ptr<Connection>(const Patience&)> connect,
                                                const Patience& patience);

}  // namespace weft::federation::sql
