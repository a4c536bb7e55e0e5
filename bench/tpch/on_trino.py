"""The 22 queries of TPC-H on Trino, in SPARQL through weft and in hand-written SQL.

The tables are copied from PostgreSQL into the memory of a coordinator and a worker, and weft's answers are compared
with PostgreSQL's. WEFT_TRINO names Trino's conda environment, as for scripts/test-trino.
"""

import argparse
import contextlib
import re
import tempfile
import time
from pathlib import Path

from bench.tpch import database, mapping, querying
from tests.support import weft
from tests.support.trino import Trino, postgresql_catalog


def add_options(parser: argparse.ArgumentParser) -> None:
    querying.add_options(parser)
    parser.add_argument("--changes", default="never", help="with 'always', each query also checks the schema")


class TimedOnTrino:
    """Gives Trino's time with PostgreSQL's rows, since Trino rounds an average to the places of its values."""

    def __init__(self, trino: Trino, reference: database.Client) -> None:
        self._trino = trino
        self._reference = reference

    def query(self, sql: str) -> tuple[float, list[list[str]]]:
        for_trino = re.sub(r"'\d{4}-\d\d-\d\d'", r"date \g<0>", sql).replace("NOT MATERIALIZED", "")
        start = time.perf_counter()
        self._trino.execute(for_trino, "memory", "default")
        return time.perf_counter() - start, self._reference.query(sql)[1]


def run(arguments: argparse.Namespace) -> bool:
    memory = {"connector.name": "memory", "memory.max-data-per-node": "2GB"}
    with (database.filled(arguments) as url, tempfile.TemporaryDirectory(prefix="weft-tpch-") as folder,
          Trino({"pg": postgresql_catalog(url), "memory": memory}, ["-Xmx4G"]) as trino, weft.Driver() as driver,
          contextlib.closing(database.Client(url)) as client):
        for table in mapping.TABLES:
            trino.execute(f"CREATE TABLE memory.default.{table} AS SELECT * FROM pg.public.{table}")
        catalog = mapping.write_keyless_catalog(Path(folder), trino.url("memory", "default"), arguments.changes)
        contest = querying.Contest(driver, catalog, TimedOnTrino(trino, client))
        querying.compare_queries(contest, arguments)
        return contest.agreed
