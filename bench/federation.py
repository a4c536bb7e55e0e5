"""Queries over many SPARQL endpoints: weft beside one store that holds everything, and beside other engines.

The members are graphs of a real Virtuoso, each on its own port of a proxy that counts and delays requests. One Virtuoso
holds at most 20, since it reads a predicate in all its graphs to answer for one. A time is the best of the runs that
follow a warm-up. The answer of every run is checked against that of the one store.

A peer is a command. It is started once, with the members' URLs as further arguments, and reads one JSON object a line:
  {"query": TEXT, "output": PATH}
It writes the answer to PATH in the SPARQL JSON results format, and then prints one of these lines:
  {"status": 0, "seconds": FROM_THE_QUERY_TO_THE_LAST_ROW}
  {"status": 1, "error": TEXT}
Peers get standard replies to ASK, which the proxy makes out of Virtuoso's own form.
"""

import argparse
import shlex
import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path

from bench import answers
from bench.engines import Engine, OneStore, Peer, QueryFailed, Weft, install_comunica
from bench.proxy import UPSTREAM_CONNECTIONS, Proxy
from bench.report import Measurement, Report
from bench.workloads import WORKLOADS, Workload
from tests.support import weft
from tests.support.servers import Virtuoso

ONE_STORE = "one store"
MEMBERS_OF_ONE_SERVER = 20


def key_and_value(text: str) -> tuple[str, str]:
    key, value = text.split("=", 1)
    return key, value


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS), help="default: all")
    add("--members", metavar="N", type=int, help="only the first N of each workload, for a quick trial")
    add("--queries", nargs="+", metavar="PATTERN", default=["*"], help="names of queries, with wildcards")
    add("--delays", nargs="+", metavar="MS", type=float, default=[0, 20], help="added to a request (default: 0 20)")
    add("--repeats", metavar="N", type=int, default=5, help="timed runs of each query (default: 5)")
    add("--budget", metavar="SECONDS", type=float, default=10,
        help="no further run of a query starts once its runs have taken this long (default: 10)")
    add("--timeout", metavar="SECONDS", type=float, default=60, help="for one run (default: 60)")
    add("--set", metavar="KEY=VALUE", type=key_and_value, action="append", default=[], help="a setting of weft")
    add("--analyzed", action="store_true", help='also time weft with changes = "never", after weft analyze')
    add("--comunica", action="store_true", help="also time Comunica, which is installed from npm")
    add("--peer", metavar="NAME=COMMAND", type=key_and_value, action="append", default=[], help="also time a peer")
    add("--serve", action="store_true", help="time nothing: keep the first workload up, with the first delay")


@dataclass(frozen=True)
class Federation:
    """A workload that is loaded and being served."""

    folder: Path
    proxy: Proxy
    # Of the Virtuoso that holds each member.
    ports: dict[str, int]
    urls: dict[str, str]
    one_store_url: str

    def write_catalog(self, name: str, source_keys: Mapping[str, str], settings: Mapping[str, object]) -> Path:
        sources = {member: {"type": "sparql", "url": url, **source_keys} for member, url in self.urls.items()}
        return weft.write_catalog(self.folder / name, {"sources": sources, "settings": settings})


def workload_of(name: str, options: argparse.Namespace) -> Workload:
    return replace(WORKLOADS[name], members=WORKLOADS[name].members[:options.members])


def graph_of(member: str) -> str:
    return f"urn:member:{member}"


@contextmanager
def serve(workload: Workload) -> Iterator[Federation]:
    with tempfile.TemporaryDirectory(prefix="weft-bench-") as name, ExitStack() as stack:
        folder = Path(name)

        def start(members: int) -> Virtuoso:
            return stack.enter_context(Virtuoso(threads=UPSTREAM_CONNECTIONS + 8, buffers=max(60_000, members * 1000)))

        members = workload.members
        one_store = start(len(members))
        servers = [one_store] if len(members) <= MEMBERS_OF_ONE_SERVER else [
            start(MEMBERS_OF_ONE_SERVER) for _ in members[::MEMBERS_OF_ONE_SERVER]]
        homes = {member: servers[place // MEMBERS_OF_ONE_SERVER] for place, member in enumerate(members)}

        def load(member: str) -> None:
            data = workload.write(member, folder)
            for server in {homes[member], one_store}:
                server.load(data, graph_of(member))

        print(f"Loading {len(members)} members", file=sys.stderr)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(load, members))
        for server in {*servers, one_store}:
            server.execute("checkpoint")
        proxy = stack.enter_context(Proxy())
        ports = {member: server.port for member, server in homes.items()}
        yield Federation(folder, proxy, ports,
                         {member: proxy.open_endpoint(port, graph_of(member)) for member, port in ports.items()},
                         proxy.open_endpoint(one_store.port, None))


def weft_engines(federation: Federation, options: argparse.Namespace) -> dict[str, Engine]:
    """Each has an empty cache folder of its own, so that the default catalog gains nothing from `weft analyze`."""
    settings = dict(options.set)
    catalog = federation.write_catalog("default.toml", {}, {})
    engines: dict[str, Engine] = {"weft": Weft(catalog, settings, {"XDG_CACHE_HOME": f"{federation.folder}/default"})}
    if options.analyzed:
        catalog = federation.write_catalog("analyzed.toml", {"changes": "never"}, {"cache_size": 0})
        env = {"XDG_CACHE_HOME": f"{federation.folder}/analyzed"}
        outcome = weft.run("analyze", "-c", catalog, env=env, timeout=3600)
        if outcome.status != 0:
            sys.exit(f"weft analyze failed: {outcome.error}")
        engines["weft analyzed"] = Weft(catalog, settings, env)
    return engines


def peer_engines(federation: Federation, options: argparse.Namespace) -> dict[str, Engine]:
    commands = {name: shlex.split(command) for name, command in options.peer}
    if options.comunica:
        commands["Comunica"] = install_comunica()
    return {name: Peer(command, [federation.proxy.open_endpoint(port, graph_of(member), standard_ask=True)
                                 for member, port in federation.ports.items()])
            for name, command in commands.items()}


def measure(engine: Engine, query: str, expected: list[answers.Row], federation: Federation,
            options: argparse.Namespace) -> Measurement | str:
    """The best run after a warm-up, or what went wrong. A first run that uses up the budget is the only one."""
    runs: list[Measurement] = []
    while len(runs) <= options.repeats and sum(run.seconds for run in runs) < options.budget:
        federation.proxy.take_traffic()
        try:
            run = engine.run(query, federation.folder / "answer.json", options.timeout)
        except (QueryFailed, weft.DriverDied) as error:
            return f"failed: {error}"
        if fault := answers.difference(run.rows, expected, ordered="ORDER BY" in query):
            return fault
        runs.append(Measurement(run.seconds, federation.proxy.take_traffic(), run.planning_seconds))
    return min(runs[1:] or runs, key=lambda run: run.seconds)


def compare(name: str, queries: Mapping[str, str], options: argparse.Namespace) -> bool:
    """Prints a table for each delay. True if all of weft's answers were right."""
    all_right = True
    with serve(workload_of(name, options)) as federation, ExitStack() as stack:
        store = OneStore(federation.one_store_url)
        ours = weft_engines(federation, options)
        engines: dict[str, Engine] = {ONE_STORE: store, **ours, **peer_engines(federation, options)}
        for engine in engines.values():
            stack.enter_context(closing(engine))
        for delay in options.delays:
            federation.proxy.set_delay(delay)
            report = Report(f"{name}, {delay:g} ms a request", list(engines), len(federation.urls))
            for query_name, query in queries.items():
                expected = store.run(query, federation.folder / "answer.json", options.timeout).rows
                if not expected:
                    sys.exit(f"{query_name} has an empty answer, which would check nothing")
                results = {key: measure(each, query, expected, federation, options) for key, each in engines.items()}
                report.add(query_name, len(expected), results)
                all_right &= all(isinstance(results[key], Measurement) for key in ours)
            report.summarize(list(ours))
    return all_right


def keep_serving(workload: Workload, delay: float) -> None:
    with serve(workload) as federation:
        federation.proxy.set_delay(delay)
        print(f"Catalog:   {federation.write_catalog('default.toml', {}, {})}\n"
              f"Queries:   {workload.query_folder}\n"
              f"One store: {federation.one_store_url}\n"
              "Press Ctrl-C to stop.", flush=True)
        signal.pause()


def run(options: argparse.Namespace) -> bool:
    if options.serve:
        keep_serving(workload_of(options.workloads[0], options), options.delays[0])
        return True
    chosen = {name: {key: query for key, query in WORKLOADS[name].queries().items()
                     if any(fnmatch(key, pattern) for pattern in options.queries)}
              for name in options.workloads}
    if not any(chosen.values()):
        sys.exit("no query of these workloads matches --queries")
    return all([compare(name, queries, options) for name, queries in chosen.items() if queries])
