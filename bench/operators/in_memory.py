"""Join, grouping, DISTINCT and sort over rows in memory, beside DuckDB, and what each way of partitioning gains.

DuckDB invents the tables, and both engines load the same strings before the clock starts. Each answer is reduced to
its number of rows and a sum over its values, which must agree. A time is the best of the runs.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from tests.support import weft

PARTS = ["duckdb", "gains", "settings", "formats"]
SHOP = "'http://shop.example/"
# A sale's `buyer` is spread evenly, and its `regular` is one customer in half of the rows.
TABLES = {
    "sales": f"""SELECT {SHOP}sale/' || (i * 7919 % 1000000007) AS sale,
                 {SHOP}customer/' || hash(i) % (N // 4) AS buyer,
                 {SHOP}customer/' || if(hash(i, 1) % 2 = 0, 7, hash(i) % (N // 4)) AS regular,
                 'shop ' || hash(i, 2) % 8 AS shop, hash(i, 3) % 1000 AS price FROM range(N) t(i)""",
    "customers": f"""SELECT {SHOP}customer/' || i AS buyer, {SHOP}customer/' || i AS regular,
                     'name ' || hash(i) AS name FROM range(N // 4) t(i) ORDER BY hash(i, 4)""",
    "deliveries": f"""SELECT {SHOP}sale/' || (i * 7919 % 1000000007) AS sale, hash(i, 5) % 30 AS days FROM range(N) t(i)
                      ORDER BY hash(i, 6)""",
    "shops": "SELECT 'shop ' || i AS shop, 'town ' || i AS town FROM range(8) t(i)",
}


def table(name: str, variables: str) -> str:
    return f"{{ SELECT {variables} {{ GRAPH <table:{name}> {{}} }} }}"


@dataclass(frozen=True)
class Job:
    sparql: str
    # The rows, and what is summed over them.
    sql: str
    checksum: str


def jobs_on(key: str) -> dict[str, Job]:
    return {
        "join": Job(f"SELECT ?sale ?name {{ {table('sales', f'?sale ?{key}')} {table('customers', f'?{key} ?name')} }}",
                    f"SELECT sale, name FROM sales JOIN customers USING ({key})", "strlen(sale) + strlen(name)"),
        "group": Job(f"SELECT ?{key} (COUNT(*) AS ?n) (SUM(?price) AS ?total) {table('sales', f'?{key} ?price')} "
                     f"GROUP BY ?{key}", f"SELECT {key}, count(*) n, sum(price) total FROM sales GROUP BY {key}",
                     f"strlen({key}) + n + total"),
        "distinct": Job(f"SELECT DISTINCT ?{key} ?shop {table('sales', f'?{key} ?shop')}",
                        f"SELECT DISTINCT {key}, shop FROM sales", f"strlen({key}) + strlen(shop)"),
        # Without an offset, DuckDB would drop the sort.
        "sort": Job(f"SELECT ?{key} ?shop {table('sales', f'?{key} ?shop')} ORDER BY ?{key} OFFSET 1",
                    f"SELECT {key}, shop FROM sales ORDER BY {key} OFFSET 1", f"strlen({key}) + strlen(shop)"),
    }


EVEN, SKEWED = jobs_on("buyer"), jobs_on("regular")
EVEN["join 1:1"] = Job(
    f"SELECT ?buyer ?days {{ {table('sales', '?sale ?buyer')} {table('deliveries', '?sale ?days')} }}",
    "SELECT buyer, days FROM sales JOIN deliveries USING (sale)", "strlen(buyer) + days")
BY_BUYER_AND_SHOP = (f"{{ SELECT ?buyer ?shop (SUM(?price) AS ?spent) {table('sales', '?buyer ?shop ?price')} "
                     "GROUP BY ?buyer ?shop }")
BEST_SHOP = f"SELECT ?buyer (MAX(?spent) AS ?most) {BY_BUYER_AND_SHOP} GROUP BY ?buyer"
# A rule, and a query that it should help.
GAINS = [
    ("hash_partitioning", "group", EVEN["group"].sparql),
    ("hash_partitioning", "join 1:1", EVEN["join 1:1"].sparql),
    ("range_partitioning", "sort", EVEN["sort"].sparql),
    ("index_partitioning", "sort of five columns", f"SELECT ?sale ?buyer ?regular ?shop ?price "
     f"{table('sales', '?sale ?buyer ?regular ?shop ?price')} ORDER BY ?buyer"),
    ("partial_repartitioning,scheme_pushdown", "group of groups", BEST_SHOP),
    ("partial_repartitioning", "sort of sorted rows", f"SELECT ?buyer ?price {{ SELECT ?buyer ?price "
     f"{table('sales', '?buyer ?price')} ORDER BY ?buyer }} ORDER BY ?buyer ?price LIMIT 1000000"),
    ("scheme_pushdown", "group of groups", BEST_SHOP),
    ("unique_keys,partial_repartitioning", "DISTINCT of groups",
     f"SELECT DISTINCT ?buyer ?shop ?spent {BY_BUYER_AND_SHOP}"),
    ("broadcast", "join with 8 rows",
     f"SELECT ?sale ?town {{ {table('sales', '?sale ?shop')} {table('shops', '?shop ?town')} }}"),
    ("heavy_keys", "group by 8 keys",
     f"SELECT ?shop (SUM(?price) AS ?total) {table('sales', '?shop ?price')} GROUP BY ?shop"),
    ("heavy_keys", "skewed sort", SKEWED["sort"].sparql),
    ("top_k", "first 10", f"SELECT ?buyer {table('sales', '?buyer')} ORDER BY ?buyer LIMIT 10"),
]


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--duckdb", metavar="PROGRAM", default="duckdb", help="DuckDB's command line, as in conda-forge's duckdb-cli")
    add("--rows", metavar="N", type=int, default=10_000_000, help="default: 10000000")
    add("--threads", metavar="N", type=int, default=2, help="default: 2")
    add("--repeats", metavar="N", type=int, default=3, help="default: 3")
    add("--parts", nargs="+", choices=PARTS, default=PARTS)


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    answer: tuple[int, int]


class Engines:
    def __init__(self, folder: Path, ours: "subprocess.Popen[str]", options: argparse.Namespace) -> None:
        self._folder, self._ours, self._options = folder, ours, options

    def command(self, line: str) -> list[str]:
        assert self._ours.stdin and self._ours.stdout
        print(line, file=self._ours.stdin, flush=True)
        return self._ours.stdout.readline().split() or sys.exit("weft-bench-operators has failed")

    def weft(self, sparql: str, **settings: object) -> Timing:
        words = " ".join(f"{key}={value}" for key, value in {"threads": self._options.threads, **settings}.items())
        line = f"query {words} ; {sparql}"
        return min(Timing(float(seconds), (int(rows), int(total)))
                   for seconds, rows, total in (self.command(line) for _ in range(self._options.repeats)))

    def duckdb(self, jobs: dict[str, Job]) -> dict[str, Timing]:
        script = "".join(f"CREATE TABLE {name} AS FROM '{self._folder}/{name}.tsv';\n" for name in TABLES)
        script += f"SET threads = {self._options.threads};\n.timer on\n"
        script += "".join(f"SELECT count(*), sum({job.checksum}) FROM ({job.sql});\n" * self._options.repeats
                          for job in jobs.values())
        runs = (Timing(float(seconds), (int(rows), int(total))) for rows, total, seconds
                in re.findall(r"(\d+),(\d+)\s+Run Time \(s\): real (\S+)", run_duckdb(self._options, script)))
        return {name: min(next(runs) for _ in range(self._options.repeats)) for name in jobs}


def run_duckdb(options: argparse.Namespace, script: str) -> str:
    return subprocess.run([options.duckdb, "-csv", "-noheader", "-bail"], input=script, stdout=subprocess.PIPE,
                          text=True, check=True).stdout


@contextmanager
def loaded(rows: int, options: argparse.Namespace) -> Iterator[Engines]:
    with tempfile.TemporaryDirectory(prefix="weft-bench-") as folder:
        run_duckdb(options, "".join(f"COPY ({re.sub(r'(?<=[(])N', str(rows), sql)}) TO '{folder}/{name}.tsv' "
                                    "(DELIMITER '\t');" for name, sql in TABLES.items()))
        with subprocess.Popen([weft.program("weft-bench-operators"), *Path(folder).iterdir()], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, text=True) as ours:
            yield Engines(Path(folder), ours, options)


def check(name: str, ours: Timing, theirs: Timing) -> None:
    if ours.answer != theirs.answer:
        sys.exit(f"{name}: the answers differ: {ours.answer} and {theirs.answer}")


def compare_with_duckdb(engines: Engines, options: argparse.Namespace) -> None:
    with loaded(options.rows // 10, options) as small:
        tenth = {name: small.weft(job.sparql) for name, job in EVEN.items()}
    theirs = engines.duckdb(EVEN | {f"skewed {name}": job for name, job in SKEWED.items()})
    print(f"{options.rows:,} rows, {options.threads} threads")
    print(f"{'':10}{'weft s':>8}{'DuckDB s':>10}{'ratio':>7}{'one thread':>12}{'skewed':>8}{'over a tenth':>14}")
    for name, job in EVEN.items():
        ours = engines.weft(job.sparql)
        check(name, ours, theirs[name])
        skew = "-"
        if name in SKEWED:
            skewed = engines.weft(SKEWED[name].sparql)
            check(f"skewed {name}", skewed, theirs[f"skewed {name}"])
            skew = f"{skewed.seconds / ours.seconds:.2f}"
        print(f"{name:10}{ours.seconds:8.3f}{theirs[name].seconds:10.3f}{ours.seconds / theirs[name].seconds:7.2f}"
              f"{engines.weft(job.sparql, threads=1).seconds / ours.seconds:12.2f}{skew:>8}"
              f"{ours.seconds / tenth[name].seconds:14.1f}", flush=True)


def show_gains(engines: Engines) -> None:
    print(f"{'rule':40}{'query':24}{'on s':>7}{'off s':>7}{'gain':>6}")
    for rule, name, sparql in GAINS:
        on, off = engines.weft(sparql), engines.weft(sparql, rules_off=rule)
        check(name, on, off)
        print(f"{rule:40}{name:24}{on.seconds:7.3f}{off.seconds:7.3f}{off.seconds / on.seconds:6.2f}", flush=True)


def try_settings(engines: Engines) -> None:
    for key, values, names in [("batch_rows", [256, 1024, 2048, 8192, 65536], ["join", "group", "distinct", "sort"]),
                               ("queue_batches", [0, 1, 4, 16], ["join"])]:
        times = (geometric_mean(engines.weft(EVEN[name].sparql, **{key: value}).seconds for name in names)
                 for value in values)
        print(f"{key}: " + ", ".join(f"{value} takes {seconds:.2f} s" for value, seconds in zip(values, times)))


def time_formats(engines: Engines, triples: int) -> None:
    writing, reading, size, _ = map(float, engines.command("formats customers"))
    print(f"JSON results, one core: written at {size / writing / 1e6:,.0f} MB/s, "
          f"read at {size / reading / 1e6:,.0f} MB/s")
    with tempfile.NamedTemporaryFile("w", suffix=".nt") as file:
        file.writelines(f'<http://shop.example/sale/{n // 4}> <http://shop.example/terms#p{n % 4}> '
                        + (f'"name {n * 7919 % 100003}" .\n' if n % 2
                           else f'<http://shop.example/buyer/{n * 7919 % 250007}> .\n')
                        for n in range(triples))
        file.flush()
        start = time.perf_counter()
        outcome = weft.run("query", "-s", file.name, "-e", "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }")
        seconds = time.perf_counter() - start
    if outcome.output.split() != ["?n", str(triples)]:
        sys.exit(f"wrong count: {outcome.output}{outcome.error}")
    print(f"N-Triples, from start to exit: {triples / seconds / 1e6:.2f} million triples a second")


def run(options: argparse.Namespace) -> bool:
    with loaded(options.rows, options) as engines:
        if "duckdb" in options.parts:
            compare_with_duckdb(engines, options)
        if "gains" in options.parts:
            show_gains(engines)
        if "settings" in options.parts:
            try_settings(engines)
        if "formats" in options.parts:
            time_formats(engines, options.rows // 4)
    return True
