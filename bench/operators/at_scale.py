"""Counting walks that cannot be listed, and operators on data that is ten times their memory limit.

Both time the whole `weft query` process, and check its answer.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from tests.support import members, weft
from tests.support.members import Member
from tests.support.servers import PostgreSQL
from tests.support.terms import DEFAULT_GRAPH, EXAMPLE, PROLOGUE, Quad

EDGES_OF_NODE, LENGTH = 20, 14
ROW_BYTES = 270
# The database would otherwise do the work.
IN_THE_MEDIATOR = "rules_off=whole_subqueries,distinct_pushdown,early_aggregation"
# Each gives one row for each row of the data, with `?text` first. "stream" holds none back.
QUERIES = {
    "join": "SELECT ?text ?copy { ?item :text ?text OPTIONAL { ?item :copy ?copy } }",
    "group": "SELECT ?text (COUNT(?item) AS ?n) { ?item :text ?text } GROUP BY ?text",
    "distinct": "SELECT DISTINCT ?text { ?item :text ?text }",
    "sort": "SELECT ?text ?item { ?item :text ?text } ORDER BY ?text",
    "stream": "SELECT ?text ?item { ?item :text ?text }",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--parts", nargs="+", choices=["walks", *QUERIES], default=["walks", *QUERIES])
    add("--kinds", nargs="+", default=["file", "virtuoso", "postgresql"], help="of the two members that hold the edges")
    add("--nodes", metavar="N", type=int, default=5000, help=f"each with {EDGES_OF_NODE} edges (default: 5000)")
    add("--megabytes", metavar="N", type=int, default=128, help="the memory limit (default: 128)")


def count_walks(kinds: list[str], nodes: int) -> None:
    edges = [divmod(number, nodes) for number in random.Random(0).sample(range(nodes * nodes), EDGES_OF_NODE * nodes)]
    walks = [1] * nodes
    for _ in range(LENGTH):
        shorter, walks = walks, [0] * nodes
        for start, end in edges:
            walks[start] += shorter[end]
    quads = [Quad(f"<{EXAMPLE}n{start}>", f"<{EXAMPLE}next>", f"<{EXAMPLE}n{end}>", DEFAULT_GRAPH)
             for start, end in edges]
    query = PROLOGUE + "SELECT (COUNT(*) AS ?n) { " + " . ".join(f"?v{i} :next ?v{i + 1}" for i in range(LENGTH)) + " }"
    for kind in kinds:
        with members.deploy([Member("a", kind, quads[::2]), Member("b", kind, quads[1::2])]) as catalog:
            start_time = time.perf_counter()
            outcome = weft.run("query", "-c", catalog, "-e", query, timeout=600)
            seconds = time.perf_counter() - start_time
        if outcome.output.split() != ["?n", str(sum(walks))]:
            sys.exit(f"wrong count from {kind}: {outcome.output}{outcome.error}")
        print(f"{sum(walks):,} walks over two members of kind {kind}: {seconds:.2f} s", flush=True)


def write_catalog(folder: Path, url: str, rows: int) -> Path:
    """Two sources with the same texts, which the database makes up as it goes."""
    view = f"SELECT id, repeat(md5(id::text), 7) || id AS text FROM generate_series(1, {rows}) AS id"
    sources = {}
    for name in ("text", "copy"):
        mapping = folder / f"{name}.ttl"
        mapping.write_text(f"""PREFIX rr: <http://www.w3.org/ns/r2rml#>
            <#map> rr:logicalTable [ rr:sqlQuery "{view}" ] ; rr:subjectMap [ rr:template "{EXAMPLE}item/{{id}}" ] ;
              rr:predicateObjectMap [ rr:predicate <{EXAMPLE}{name}> ; rr:objectMap [ rr:column "text" ] ] .""")
        sources[name] = {"type": "sql", "url": url, "mapping": mapping, "keys": {"#map": "id"}}
    return weft.write_catalog(folder / "catalog.toml", {"sources": sources})


def check(name: str, lines: Iterable[bytes], rows: int) -> None:
    count, total, last = 0, 0, b""
    for count, line in enumerate(lines, 1):
        text, _, rest = line.rstrip().partition(b"\t")
        total += int(text[225:-1])
        if (name == "sort" and text < last) or (name == "join" and rest != text):
            sys.exit(f"{name}: a wrong row: {line!r}")
        last = text
    if (count, total) != (rows, rows * (rows + 1) // 2):
        sys.exit(f"{name}: {count:,} rows, which are not the {rows:,} of the data")


def pass_the_limit(names: list[str], megabytes: int) -> None:
    rows = 10 * (megabytes << 20) // ROW_BYTES
    print(f"{rows:,} rows of {ROW_BYTES} bytes from PostgreSQL, memory_limit = {megabytes} MB")
    with PostgreSQL() as postgresql, tempfile.TemporaryDirectory(prefix="weft-bench-") as folder:
        catalog = write_catalog(Path(folder), postgresql.create_database("large", "SELECT 1"), rows)
        for name in names:
            start = time.perf_counter()
            command: list[str | Path] = [
                "/usr/bin/time", "-f", "%M", "-o", f"{folder}/peak", weft.program("weft"), "query", "-c", catalog, "-e",
                PROLOGUE + QUERIES[name], "--set", f"memory_limit={megabytes}MB", "--set", IN_THE_MEDIATOR]
            with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=1 << 20) as process:
                assert process.stdout
                process.stdout.readline()
                check(name, process.stdout, rows)
            print(f"  {name:10}{time.perf_counter() - start:6.1f} s, peak resident memory "
                  f"{int(Path(folder, 'peak').read_text()) >> 10} MB", flush=True)


def run(options: argparse.Namespace) -> bool:
    if "walks" in options.parts:
        count_walks(options.kinds, options.nodes)
    if names := [name for name in options.parts if name in QUERIES]:
        pass_the_limit(names, options.megabytes)
    return True
