"""`weft export` of the TPC-H tables from PostgreSQL, beside COPY of the same tables.

It also writes a synced file beside a plain write of the same bytes, and exports with one graph for each customer.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.tpch import database, mapping
from tests.support import weft

PIECE_BYTES = 1 << 20


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    peak_megabytes: float


def add_options(parser: argparse.ArgumentParser) -> None:
    database.add_options(parser)
    parser.add_argument("--no-file", action="store_true", help="leave out the file, which is 16 GB at scale 1")


def timed(command: Sequence[str | Path]) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(status, command)
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def count_triples(url: str) -> int:
    """No column has a NULL."""
    client = database.Client(url)
    return sum(int(client.query(f"SELECT count(*) FROM {name}")[1][0][0])
               * (1 + len(table.values.split()) + len(table.references)) for name, table in mapping.TABLES.items())


def copy_and_sync(file: Path) -> tuple[float, int]:
    """The seconds spent writing, and the lines."""
    seconds, lines = 0.0, 0
    with file.open("rb") as source, file.with_suffix(".copy").open("wb", buffering=0) as copy:
        while piece := source.read(PIECE_BYTES):
            lines += piece.count(b"\n")
            start = time.perf_counter()
            copy.write(piece)
            seconds += time.perf_counter() - start
        start = time.perf_counter()
        os.fsync(copy.fileno())
    return seconds + time.perf_counter() - start, lines


def run(arguments: argparse.Namespace) -> bool:
    with database.filled(arguments) as url, tempfile.TemporaryDirectory(prefix="weft-export-") as folder:
        triples = count_triples(url)
        copies = [word for name in mapping.TABLES for word in ("-c", f"COPY {name} TO STDOUT")]
        baseline = min(timed(["psql", "--no-psqlrc", url, *copies]) for _ in range(arguments.runs)).seconds
        print(f"{triples:,} triples; COPY of the tables to /dev/null takes {baseline:.2f} s")

        def export(title: str, output: Path, graph_a_customer: bool = False) -> None:
            catalog = mapping.write_catalog(Path(folder), url, graph_a_customer)
            cost = min(timed([weft.program("weft"), "export", "-c", catalog, "-o", output])
                       for _ in range(arguments.runs))
            print(f"{title:32}{cost.seconds:7.2f} s{cost.seconds / baseline:6.1f} times COPY"
                  f"{triples / cost.seconds / 1e6:6.1f} million triples/s{cost.peak_megabytes:5.0f} MB", flush=True)

        export("to /dev/null", Path(os.devnull))
        export("the same, a graph a customer", Path(os.devnull), graph_a_customer=True)
        if arguments.no_file:
            return True
        export("to a synced .nt.zst", Path(folder, "tpch.nt.zst"))
        export("to a synced .nt", file := Path(folder, "tpch.nt"))
        seconds, lines = copy_and_sync(file)
        print(f"a plain write and sync of its {file.stat().st_size / 1e6:,.0f} MB takes {seconds:.2f} s")
        return lines == triples
