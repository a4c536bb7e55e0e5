"""A join of 200,000 rows across PostgreSQL, SQLite, Virtuoso and a file, and the start-up time of a small query.

Both time the whole `weft query` process. The join stands beside psql running it in one database that holds everything,
and the small query beside a process that does nothing.
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench.invent import Inventor
from tests.support import weft
from tests.support.servers import PostgreSQL, Virtuoso

BASE = "http://shop.example/"
QUERY = f"""PREFIX : <{BASE}>
SELECT ?sale ?customer ?country ?product {{
  ?sale :buyer ?buyer ; :item ?item .
  ?buyer :name ?customer ; :country ?place .
  ?place :countryName ?country .
  ?item :label ?product .
}}"""
SQL = f"""SELECT '{BASE}sale/' || sale.id, customer.name, country.name, product.label FROM sale
JOIN customer ON customer.id = sale.customer JOIN country ON country.id = customer.country
JOIN product ON product.id = sale.product"""
SMALL_QUERY = f"SELECT ?name {{ <{BASE}country/7> <{BASE}countryName> ?name }}"
START_UP_RUNS = 50

COLUMNS = {
    "sale": "id INTEGER PRIMARY KEY, customer INTEGER NOT NULL, product INTEGER NOT NULL",
    "customer": "id INTEGER PRIMARY KEY, name TEXT NOT NULL, country INTEGER NOT NULL",
    "product": "id INTEGER PRIMARY KEY, label TEXT NOT NULL",
    "country": "id INTEGER PRIMARY KEY, name TEXT NOT NULL",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", metavar="N", type=int, default=200_000, help="rows of the join (default: 200000)")
    parser.add_argument("--repeats", metavar="N", type=int, default=5, help="runs of the join (default: 5)")


@dataclass(frozen=True)
class Shop:
    """The rows of the tables in COLUMNS. A row's id is its place in the list."""

    sales: list[tuple[int, int, int]]
    customers: list[tuple[int, str, int]]
    products: list[tuple[int, str]]
    countries: list[tuple[int, str]]

    def joined(self) -> list[str]:
        """The right answer, as sorted lines of CSV."""
        return sorted(f"{BASE}sale/{sale},{name},{self.countries[country][1]},{self.products[product][1]}"
                      for sale, customer, product in self.sales for _, name, country in [self.customers[customer]])


def invent_shop(rows: int) -> Shop:
    invent = Inventor("join")
    countries = [(number, invent.words(1)) for number in range(200)]
    products = [(number, invent.words(3)) for number in range(rows // 40 + 1)]
    customers = [(number, invent.words(2), invent.skewed(len(countries))) for number in range(rows // 10 + 1)]
    sales = [(number, invent.skewed(len(customers)), invent.skewed(len(products))) for number in range(rows)]
    return Shop(sales, customers, products, countries)


def table_sql(table: str, rows: Iterable[Sequence[object]]) -> str:
    """Invented words hold no quotes, so Python spells the rows as SQL does."""
    return f"CREATE TABLE {table} ({COLUMNS[table]}); INSERT INTO {table} VALUES {','.join(map(str, rows))}; ANALYZE;"


def write_mapping(path: Path, table: str, object_maps: dict[str, str]) -> Path:
    maps = ", ".join(f"[ rr:predicate <{BASE}{name}> ; rr:objectMap [ {how} ] ]" for name, how in object_maps.items())
    path.write_text(f"""@prefix rr: <http://www.w3.org/ns/r2rml#> .
<#map> rr:logicalTable [ rr:tableName "{table}" ] ; rr:subjectMap [ rr:template "{BASE}{table}/{{id}}" ] ;
  rr:predicateObjectMap {maps} .""")
    return path


def write_names(path: Path, kind: str, predicate: str, rows: Iterable[tuple[int, str]]) -> Path:
    path.write_text("".join(f'<{BASE}{kind}/{number}> <{BASE}{predicate}> "{name}" .\n' for number, name in rows))
    return path


def link_to(table: str) -> str:
    return f'rr:template "{BASE}{table}/{{{table}}}"'


def spread(shop: Shop, folder: Path, postgresql: PostgreSQL, virtuoso: Virtuoso) -> Path:
    """Gives each table to a source of another kind, and returns the catalog."""
    with closing(sqlite3.connect(folder / "customers.db")) as database:
        database.executescript(table_sql("customer", shop.customers))
    virtuoso.load(write_names(folder / "products.nt", "product", "label", shop.products), "urn:products")
    return weft.write_catalog(folder / "catalog.toml", {"sources": {
        "sales": {"type": "sql", "url": postgresql.create_database("sales", table_sql("sale", shop.sales)),
                  "mapping": write_mapping(folder / "sales.ttl", "sale",
                                           {"buyer": link_to("customer"), "item": link_to("product")})},
        "customers": {"type": "sql", "url": "sqlite:customers.db",
                      "mapping": write_mapping(folder / "customers.ttl", "customer",
                                               {"name": 'rr:column "name"', "country": link_to("country")})},
        "products": {"type": "sparql", "url": virtuoso.endpoint("urn:products")},
        "countries": {"type": "file",
                      "paths": [write_names(folder / "countries.ttl", "country", "countryName", shop.countries)]},
    }})


def timed(action: Callable[[], str], expected: list[str]) -> float:
    """The seconds that `action` takes to give the `expected` lines, in any order."""
    start = time.perf_counter()
    output = action()
    seconds = time.perf_counter() - start
    if sorted(output.splitlines()) != expected:
        sys.exit(f"wrong answer, which begins:\n{output[:500]}")
    return seconds


def query(folder: Path, *arguments: str | Path) -> str:
    """The rows as CSV, without the header."""
    outcome = weft.run("query", "-f", "csv", *arguments, env={"XDG_CACHE_HOME": str(folder / "cache")})
    if outcome.status != 0:
        sys.exit(outcome.error)
    return outcome.output.partition("\n")[2]


def time_join(shop: Shop, folder: Path, repeats: int) -> None:
    with PostgreSQL() as postgresql, Virtuoso() as virtuoso:
        catalog = spread(shop, folder, postgresql, virtuoso)
        everything = postgresql.create_database(
            "everything", table_sql("sale", shop.sales) + table_sql("customer", shop.customers)
            + table_sql("product", shop.products) + table_sql("country", shop.countries))
        expected = shop.joined()
        runs, sql_seconds = [], []
        for _ in range(repeats):
            seconds = timed(lambda: query(folder, "-c", catalog, "-e", QUERY, "--stats", folder / "stats"), expected)
            runs.append((seconds, json.loads((folder / "stats").read_text())))
            sql_seconds.append(timed(lambda: postgresql.execute(everything, f"COPY ({SQL}) TO STDOUT CSV"), expected))
        resident_kb = subprocess.run(["/usr/bin/time", "-f", "%M", weft.program("weft"), "query", "-c", catalog, "-e",
                                      QUERY, "-o", "/dev/null"], capture_output=True, text=True, check=True).stderr
    seconds, stats = min(runs, key=lambda run: float(run[0]))
    print(f"A join of {len(expected):,} rows, best of {repeats}")
    print(f"  weft, four sources   {seconds * 1000:8,.1f} ms   {seconds / min(sql_seconds):.1f} times psql, "
          f"peak memory {int(resident_kb) / 1000:,.0f} MB, "
          f"{stats['peak_memory_bytes'] / 1e6:,.0f} MB of it in operators")
    print(f"  psql, one database   {min(sql_seconds) * 1000:8,.1f} ms")
    for name, source in stats["sources"].items():
        print(f"  requests to {name:10}{source['requests']:7,}      {source['bytes'] / 1000:,.0f} kB")


def time_start_up(shop: Shop, folder: Path) -> None:
    data = write_names(folder / "small.ttl", "country", "countryName", shop.countries)
    ours, idle = [], []
    for _ in range(START_UP_RUNS):
        ours.append(timed(lambda: query(folder, "-s", data, "-e", SMALL_QUERY), [shop.countries[7][1]]))
        idle.append(timed(lambda: subprocess.check_output(["true"], text=True), []))
    print(f"A small query over a file, from start to exit, median of {START_UP_RUNS}")
    print(f"  weft                 {median(ours) * 1000:8.1f} ms")
    print(f"  true                 {median(idle) * 1000:8.1f} ms")


def run(options: argparse.Namespace) -> bool:
    shop = invent_shop(options.rows)
    with tempfile.TemporaryDirectory(prefix="weft-bench-") as folder:
        time_join(shop, Path(folder), options.repeats)
        time_start_up(shop, Path(folder))
    return True
