"""RDFS reasoning over generated universities: the export of the closure, and queries against the materialised data.

The export is a whole run of weft, loading included. Queries are timed in a warm process, and their answers compared.
"""

import argparse
import contextlib
import os
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

from bench import university
from tests.support import weft
from tests.support.servers import Virtuoso


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--universities", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=20, help="the fastest counts")
    parser.add_argument("--endpoint", action="store_true", help="query both graphs in Virtuoso, and not as files")


def lines_in(path: Path) -> int:
    with path.open("rb") as lines:
        return sum(1 for _ in lines)


def export(catalog: Path, output: Path) -> float:
    start = time.perf_counter()
    outcome = weft.run("export", "-c", catalog, "-f", "nt", "-o", output)
    assert outcome.status == 0, outcome.error
    return time.perf_counter() - start


def compare_queries(reasoning: Path, materialised: Path, runs: int) -> bool:
    print(f"{'query':16}{'rows':>8}{'reasoning ms':>14}{'materialised ms':>17}{'ratio':>7}")
    ratios, agreed = [], True
    with weft.Driver() as first, weft.Driver() as second:
        for name, pattern in university.QUERIES.items():
            query = f"{university.PROLOGUE} SELECT ?x {{ {pattern} }}"
            sides = [[driver.query(catalog, query, format="tsv") for _ in range(runs)]
                     for driver, catalog in [(first, reasoning), (second, materialised)]]
            ours, theirs = (min(outcome.seconds for outcome in side) for side in sides)
            rows, expected = (sorted(side[-1].output.splitlines()) for side in sides)
            if rows != expected or not rows:
                agreed = False
                print(f"The answers differ: {len(rows)} and {len(expected)} lines {sides[0][-1].error}")
            ratios.append(ours / theirs)
            print(f"{name:16}{len(rows) - 1:8,}{ours * 1000:14.2f}{theirs * 1000:17.2f}{ratios[-1]:7.2f}", flush=True)
    print(f"reasoning takes {geometric_mean(ratios):.2f} times as long (geometric mean), {max(ratios):.2f} at worst")
    return agreed


def run(arguments: argparse.Namespace) -> bool:
    with tempfile.TemporaryDirectory(prefix="weft-reasoning-") as name, contextlib.ExitStack() as cleanup:
        folder = Path(name)
        data, closure = folder / "data.nt", folder / "closure.nt"
        with data.open("w") as lines:
            lines.writelines(university.triples(arguments.universities, arguments.seed))
        (folder / "schema.ttl").write_text(university.ontology())

        def catalog(path: Path, source: dict[str, object]) -> Path:
            reasoning = {"reasoning": {"ontology": ["schema.ttl"]}} if path == data else {}
            return weft.write_catalog(path.with_suffix(".toml"), {"sources": {"data": source}, **reasoning})

        catalogs = [catalog(path, {"type": "file", "paths": [path]}) for path in (data, closure)]
        to_nowhere, to_file = (min(export(catalogs[0], output) for _ in range(2))
                               for output in (Path(os.devnull), closure))
        print(f"{lines_in(data):,} triples have a closure of {lines_in(closure):,}, exported in {to_nowhere:.2f} s "
              f"to {os.devnull} and {to_file:.2f} s to a synced file")
        if arguments.endpoint:
            server = cleanup.enter_context(Virtuoso(buffers=100_000))
            for path in (data, closure):
                server.load(path, f"urn:{path.stem}")
                catalog(path, {"type": "sparql", "url": server.endpoint(f"urn:{path.stem}")})
        agreed = compare_queries(catalogs[0], catalogs[1], arguments.runs)
    return agreed
