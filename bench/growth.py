"""How time and memory grow when one part of a query or a catalog grows ten times.

Each figure is that of a whole `weft query` process: its CPU time and its peak resident memory, less those of the same
job at size 1. Every answer must have the right number of rows.
"""

import argparse
import fnmatch
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tests.support import members, weft
from tests.support.members import Member
from tests.support.terms import DEFAULT_GRAPH, EXAMPLE, PROLOGUE, Quad

ITEMS = 20
TIMEOUT_SECONDS = 30
# Smaller figures are mostly noise, so no growth is counted from below them.
LEAST_SECONDS, LEAST_MEGABYTES = 0.02, 2


def quad(*names: str, graph: str = "") -> Quad:
    subject, predicate, value, named = (f"<{EXAMPLE}{name}>" for name in (*names, graph))
    return Quad(subject, predicate, value, named if graph else DEFAULT_GRAPH)


# A ring of items, each with a value of its own.
RING = [each for i in range(ITEMS)
        for each in (quad(f"n{i}", "next", f"n{(i + 1) % ITEMS}"), quad(f"n{i}", "p", f"v{i}"))]


@dataclass(frozen=True)
class Job:
    query: str
    rows: int = ITEMS
    quads: list[Quad] = field(default_factory=list)  # Beside the ring.
    others: list[Member] = field(default_factory=list)
    catalog: str = ""  # Added to it.
    files: dict[str, str] = field(default_factory=dict)
    options: tuple[str, ...] = ()


def each(n: int, text: str, between: str = " ") -> str:
    """`text` n times, with its number in place of #, and the next in place of ~."""
    return between.join(text.replace("#", str(i)).replace("~", str(i + 1)) for i in range(n))


def in_graphs(n: int) -> list[Quad]:
    return [quad(f"s{i}", "q", "o", graph=f"g{i}") for i in range(n)]


def long_numbers(n: int) -> str:
    return " ".join(str(10**12 + i) for i in range(n))


def select(pattern: str, rows: int = ITEMS) -> Job:
    return Job(f"SELECT * {{ {pattern} }}", rows)


def ontology(n: int, child: Callable[[int], int]) -> Job:
    below = "<http://www.w3.org/2000/01/rdf-schema#subPropertyOf>"
    schema = [Quad(f"<{EXAMPLE}p{child(i) or ''}>", below, f"<{EXAMPLE}p{i + 1}>", DEFAULT_GRAPH) for i in range(n)]
    return Job(f"SELECT * {{ ?s :p{n} ?o }}", others=[Member(members.ONTOLOGY, "file", schema)])


# For each, the larger size and the job.
DIMENSIONS: dict[str, tuple[int, Callable[[int], Job]]] = {
    "star": (2000, lambda n: select(each(n, "?s :p ?v# ."))),
    "chain": (2000, lambda n: select(each(n, "?v# :next ?v~ ."))),
    "groups": (1000, lambda n: select(each(n, "{ SELECT ?s ?v# { ?s :p ?v# } }"))),
    "unions": (10_000, lambda n: select(each(n, "{ ?s :p :v# }", " UNION "), min(n, ITEMS))),
    "unions-wide": (2000, lambda n: select(each(n, "{ :n0 :p ?v# }", " UNION "), n)),
    "optionals": (900, lambda n: select("?s :p ?o " + each(n, "OPTIONAL { ?s :next ?v# }"))),
    "minuses": (900, lambda n: select("?s :p ?o " + each(n, "MINUS { ?s :next :v# }"))),
    "exists": (900, lambda n: select("?s :p ?o " + each(n, "FILTER EXISTS { ?s :next ?v# }"))),
    "binds": (900, lambda n: select("?s :p ?v0 " + each(n, "BIND (STR(?v#) AS ?v~)"))),
    "filters": (10_000, lambda n: select("?s :p ?o " + each(n, "FILTER (?o != :x#)"))),
    "in-list": (100_000, lambda n: select(f"?s :p ?o FILTER (?o IN ({each(n, ':v#', ',')}))", min(n, ITEMS))),
    "values-rows": (200_000, lambda n: select(f"VALUES ?o {{ {each(n, ':v#')} }} ?s :p ?o", min(n, ITEMS))),
    "values-columns": (10_000, lambda n: select(f"VALUES (?o {each(n, '?v#')}) {{ (:v0 {each(n, '#')}) }} ?s :p ?o",
                                                rows=1)),
    "selected": (10_000, lambda n: Job(f"SELECT ?s {each(n, '?v#')} {{ ?s :p ?o }}")),
    "selected-as": (900, lambda n: Job(f"SELECT {each(n, '(STR(?o) AS ?v#)')} {{ ?s :p ?o }}")),
    "order-keys": (900, lambda n: Job(f"SELECT ?s {{ ?s :p ?o }} ORDER BY {each(n, 'CONCAT(STR(?o), STR(#))')}")),
    "group-keys": (900, lambda n: Job(f"SELECT ?s {{ ?s :p ?o }} GROUP BY ?s {each(n, 'CONCAT(STR(?o), STR(#))')}")),
    "aggregates": (900, lambda n: Job(f"SELECT {each(n, '(SUM(STRLEN(STR(?o)) + #) AS ?v#)')} {{ ?s :p ?o }} "
                                      "GROUP BY ?s")),
    "path-steps": (2000, lambda n: select(f"?s {each(n, ':next', '/')} ?o")),
    "path-choices": (2000, lambda n: select(f"?s :p|{each(n, ':x#', '|')} ?o")),
    "path-repeats": (200, lambda n: Job(f"SELECT DISTINCT ?o {{ :n0 ({each(n, ':next?', '/')})+ ?o }}")),
    "prefixes": (100_000, lambda n: Job(each(n, "PREFIX p#: <urn:#:>") + "CONSTRUCT WHERE { ?s :p ?o }")),
    "equal-numbers": (50_000, lambda n: select(f"VALUES ?a {{ {long_numbers(n)} }} VALUES ?b {{ {long_numbers(n)} }} "
                                               "FILTER (?a = ?b)", n)),
    "template": (10_000, lambda n: Job(f"CONSTRUCT {{ {each(n, '?s :p# ?o .')} }} {{ ?s :p ?o }}", n * ITEMS)),
    "described": (100_000, lambda n: Job(f"DESCRIBE {each(n, ':n#')}", 2 * min(n, ITEMS))),
    "described-variables": (1000, lambda n: Job(f"DESCRIBE {each(n, '?v#')} {{ ?v0 :p ?o }}", 2 * ITEMS)),
    "sources": (2000, lambda n: Job("SELECT * { ?s :p ?o ; :next ?t }", others=[
        Member(f"m{i}", "file", [quad(f"s{i}", "p", "o"), quad(f"t{i}", "next", "o")]) for i in range(n)])),
    "files": (10_000, lambda n: Job("SELECT * { ?s :q ?o }", n, catalog='[sources.many]\ntype="file"\npaths=["f*.ttl"]',
                                    files={f"f{i}.ttl": f"{PROLOGUE} :s{i} :q :o ." for i in range(n)})),
    "graphs": (20_000, lambda n: Job("SELECT * { GRAPH ?g { ?s :q ?o OPTIONAL { ?s :q+ ?t } } }", n, in_graphs(n))),
    "from": (10_000, lambda n: Job(f"SELECT * {each(n, 'FROM :g#')} {{ ?s :q ?o . ?s ?p ?o }}", n, in_graphs(n))),
    "from-named": (10_000, lambda n: Job(f"SELECT * {each(n, 'FROM NAMED :g#')} {{ GRAPH ?g {{ ?s :q ?o }} }}", n,
                                         in_graphs(n))),
    "users": (50_000, lambda n: Job("SELECT * { ?s :p ?o }", catalog=each(n, '[server.users.u#]\ntoken = "t#"', "\n"))),
    "grants": (10_000, lambda n: Job("SELECT * { GRAPH ?g { ?s :q ?o } }", n, in_graphs(n), options=("--user=u",),
                                     catalog='[server.users.u]\ntoken = "t"\ngraphs = ['
                                     + each(n, f'"{EXAMPLE}g#", "{EXAMPLE}#/*",') + "]")),
    "ontology-wide": (20_000, lambda n: ontology(n, lambda i: 0 if i == n - 1 else n + 1 + i)),
    "ontology-deep": (300, lambda n: ontology(n, lambda i: i)),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--dimensions", nargs="+", metavar="PATTERN", default=["*"], help=f"of {', '.join(DIMENSIONS)}")
    add("--kinds", nargs="+", default=["file", "file"], help="of the members that share the data")
    add("--scale", type=float, default=1, help="of every size")


class Failed(Exception):
    pass


def measure(job: Job, kinds: list[str]) -> tuple[float, float]:
    """Seconds and megabytes."""
    quads = sorted(RING + job.quads, key=lambda quad: quad.predicate)
    holders = [Member(f"data{i}", kind, quads[i::len(kinds)]) for i, kind in enumerate(kinds)]
    with members.deploy(holders + job.others) as catalog:
        files = {catalog.name: catalog.read_text() + job.catalog, "query.rq": PROLOGUE + job.query, **job.files}
        for name, text in files.items():
            catalog.with_name(name).write_text(text)
        command: list[str | Path] = ["/usr/bin/time", "-f", "%U %S %M", "timeout", str(TIMEOUT_SECONDS),
                                     weft.program("weft"), "query", "-c", catalog, "query.rq", *job.options]
        done = subprocess.run(command, cwd=catalog.parent, capture_output=True, text=True)
    if done.returncode != 0:
        raise Failed(done.stderr.splitlines()[0][:200])
    rows = sum(not line.startswith("?") for line in done.stdout.splitlines())
    if rows != job.rows:
        raise Failed(f"{rows:,} rows in place of {job.rows:,}")
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return user + system, kilobytes / 1024


def run(options: argparse.Namespace) -> bool:
    print(f"{'dimension':20}{'10 N':>8}{'s at N':>9}{'at 10 N':>9}{'times':>7}"
          f"{'MB at N':>10}{'at 10 N':>9}{'times':>7}")
    all_right = True
    for name, (most, job_of) in DIMENSIONS.items():
        if not any(fnmatch.fnmatch(name, pattern) for pattern in options.dimensions):
            continue
        n = max(1, round(most * options.scale / 10))
        print(f"{name:20}{10 * n:8,}", end="", flush=True)
        try:
            least, *both = (measure(job_of(size), options.kinds) for size in (1, n, 10 * n))
        except Failed as failure:
            print(f"  failed: {failure}")
            all_right = False
            continue
        (few, small), (many, large) = ([max(0, a - b) for a, b in zip(figures, least)] for figures in both)
        print(f"{few:9.2f}{many:9.2f}{many / max(few, LEAST_SECONDS):7.1f}"
              f"{small:10.0f}{large:9.0f}{large / max(small, LEAST_MEGABYTES):7.1f}")
    return all_right
