#include "mediator/cli/serve_command.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include "mediator/cli/output.h"
#include "mediator/cli/watcher.h"
#include "mediator/server/listener.h"
#include "mediator/server/routes.h"

namespace weft::cli {

ExitCode serve(Catalog catalog, const Arguments& arguments) {
  if (arguments.catalog.empty() && arguments.sources.empty()) {
    throw InputError("give sources to serve: -c CATALOG or -s SOURCE");
  }
  if (catalog.allows_partial_answers()) {
    throw InputError("a server cannot have on_error = \"partial\": its clients would take a partial answer as whole");
  }
  if (!arguments.listen.empty()) catalog.set("server.listen", arguments.listen);
  // Clients and the connections to sources together pass the usual 1,024.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  Watcher::hold_signals();
  const Mediator mediator(catalog.tell_of_merged_graphs());
  server::Routes routes(mediator, catalog);
  server::Listener listener(
      catalog.server(), [&](server::Connection& connection) { routes.serve(connection); },
      [&] { routes.count_turned_away(); });
  report(fmt::format("listening on http://{0}/sparql, with a web page at http://{0}/", listener.address()));
  if (listener.run(Watcher::open_signals())) return kWhole;
  report("some requests were cut off before their end; see 'drain_timeout'");
  return kFailed;
}

}  // namespace weft::cli
