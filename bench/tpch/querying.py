"""The 22 queries of TPC-H over PostgreSQL, in SPARQL through weft and in hand-written SQL.

Both are timed inside a warm process, to the last row, and their answers are compared.
"""

import argparse
import contextlib
import csv
import io
import tempfile
from decimal import Decimal, InvalidOperation
from pathlib import Path
from statistics import geometric_mean, median
from typing import Protocol

from bench.tpch import database, mapping
from tests.support import weft

QUERIES = Path(__file__).with_name("queries")
PROLOGUE = f"PREFIX : <{mapping.VOCABULARY}> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n"
LOOK_UPS = 500
# The two round a quotient at different places.
TOLERANCE = Decimal("1e-14")


def add_options(parser: argparse.ArgumentParser) -> None:
    database.add_options(parser)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="such as q01")


def same_value(a: str, b: str) -> bool:
    try:
        return a == b or abs(Decimal(a) - Decimal(b or 0)) <= TOLERANCE * abs(Decimal(a))
    except InvalidOperation:
        return False


class SqlClient(Protocol):
    def query(self, sql: str) -> tuple[float, list[list[str]]]: ...


class Contest:
    def __init__(self, driver: weft.Driver, catalog: Path, client: SqlClient) -> None:
        self._driver = driver
        self._catalog = catalog
        self._client = client
        self.agreed = True

    def run(self, sparql: str, sql: str) -> tuple[float, float, int, int]:
        """The seconds of weft and of SQL, the rows, and weft's statements."""
        outcome = self._driver.query(self._catalog, PROLOGUE + sparql, format="csv", timeout=600)
        seconds, expected = self._client.query(sql)
        rows = list(csv.reader(io.StringIO(outcome.output)))[1:]
        same = len(rows) == len(expected) and all(
            len(a) == len(b) and all(map(same_value, a, b)) for a, b in zip(rows, expected))
        if outcome.status != 0 or not same:
            self.agreed = False
            print(f"The answers differ: {outcome.error or rows[:3]} against {expected[:3]}")
        statements = sum(source["requests"] for source in outcome.stats.get("sources", {}).values())
        return outcome.seconds, seconds, len(rows), statements


def compare_queries(contest: Contest, arguments: argparse.Namespace) -> None:
    print(f"{'query':6}{'rows':>8}{'statements':>12}{'weft ms':>10}{'SQL ms':>10}{'ratio':>7}")
    ratios = {}
    for name in arguments.only or sorted(path.stem for path in QUERIES.glob("*.rq")):
        texts = [(QUERIES / (name + suffix)).read_text() for suffix in (".rq", ".sql")]
        results = [contest.run(*texts) for _ in range(arguments.runs)]
        ours, theirs = (min(result[side] for result in results) for side in (0, 1))
        _, _, rows, statements = results[-1]
        ratios[name] = ours / theirs
        print(f"{name:6}{rows:8,}{statements:12}{ours * 1000:10.1f}{theirs * 1000:10.1f}{ratios[name]:7.2f}",
              flush=True)
    worst = max(ratios, key=ratios.__getitem__)
    print(f"weft takes {geometric_mean(ratios.values()):.2f} times as long as SQL (geometric mean), "
          f"and {ratios[worst]:.2f} times at worst, on {worst}")


def compare_look_ups(contest: Contest) -> None:
    results = [contest.run(f"SELECT ?name ?balance {{ <{mapping.VOCABULARY}customer/{key}> :c_name ?name; "
                           ":c_acctbal ?balance }", f"SELECT c_name, c_acctbal FROM customer WHERE c_custkey = {key}")
               for key in range(1, LOOK_UPS + 1)]
    ours, theirs = (median(result[side] for result in results) * 1000 for side in (0, 1))
    print(f"a key look-up takes {ours:.2f} ms in weft and {theirs:.2f} ms in SQL (median of {LOOK_UPS})")


def run(arguments: argparse.Namespace) -> bool:
    with (database.filled(arguments) as url, tempfile.TemporaryDirectory(prefix="weft-tpch-") as folder,
          weft.Driver() as driver, contextlib.closing(database.Client(url)) as client):
        contest = Contest(driver, mapping.write_catalog(Path(folder), url), client)
        compare_look_ups(contest)
        compare_queries(contest, arguments)
        return contest.agreed
