"""Each way of dividing work fires where it should, shows in `weft explain`, and leaves the answer as it is."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from tests.end_to_end.commands import (R2RML_PROLOGUE, answer_to, catalog_of, endpoint_source, file_source,
                                       operators_of, output_of, plan_of, quads_of, rows_of, run_query, write)
from tests.end_to_end.relay import Reply, relay_to, row_count
from tests.support import oxigraph

SALES = 40_000
BUYERS = 4999


def buyer_of(sale: int) -> int:
    return 0 if sale % 2 else sale % BUYERS


def sales_in_a_database() -> dict[str, object]:
    with closing(sqlite3.connect("sales.db")) as database, database:
        database.execute(
            "CREATE TABLE sale (id INTEGER PRIMARY KEY, buyer INTEGER NOT NULL, price INTEGER NOT NULL) STRICT")
        database.executemany("INSERT INTO sale VALUES (?, ?, ?)", ((n, buyer_of(n), n % 7) for n in range(SALES)))
    return {"type": "sql", "url": "sqlite:sales.db", "mapping": write("sales.ttl", R2RML_PROLOGUE + """
        :map rr:logicalTable [ rr:tableName "sale" ] ; rr:subjectMap [ rr:template "http://example.org/sale{id}" ] ;
          rr:predicateObjectMap [ rr:predicate :buyer ;
                                  rr:objectMap [ rr:template "http://example.org/buyer{buyer}" ] ],
                                [ rr:predicate :price ; rr:objectMap [ rr:column "price" ] ] .""")}


def towns() -> dict[str, object]:
    return file_source("towns.ttl", "".join(f":buyer{n} :town :town{n % 3} .\n" for n in range(BUYERS))
                       + ":buyer0 a :Regular .")


@pytest.fixture
def files() -> Path:
    return catalog_of(
        sales=file_source("sales.ttl", "".join(f":sale{n} :buyer :buyer{buyer_of(n)} ; :price {n % 7} .\n"
                                               for n in range(SALES))),
        days=file_source("days.ttl", "".join(f":sale{n} :days {n % 5} .\n" for n in range(SALES))), towns=towns())


SOLD = "?sale :buyer ?buyer ; :price ?price"
BY_BUYER_AND_PRICE = f"{{ SELECT ?buyer ?price (COUNT(?sale) AS ?n) {{ {SOLD} }} GROUP BY ?buyer ?price }}"
BY_BUYER = f"{{ SELECT ?buyer (SUM(?price) AS ?sum) {{ {SOLD} }} GROUP BY ?buyer }}"
CHOICES = {
    "group": ("hash_partitioning", f"SELECT * {BY_BUYER}", "ran with: hash partitions"),
    "distinct": ("hash_partitioning", f"SELECT DISTINCT ?buyer ?price {{ {SOLD} }}",
                 "partitioning: hash of ?buyer ?price"),
    "join": ("hash_partitioning", "SELECT * { ?sale :price ?price ; :days ?days }", "hash of ?sale for both sides"),
    "ranges": ("range_partitioning", f"SELECT * {{ {SOLD} }} ORDER BY ?sale", "ran with: range partitions"),
    "by index": ("index_partitioning", f"SELECT * {{ {SOLD} }} ORDER BY ?sale", "ranges from a histogram, by index"),
    "kept": ("partial_repartitioning", f"SELECT ?buyer (MAX(?n) AS ?most) {BY_BUYER_AND_PRICE} GROUP BY ?buyer",
             "keeps its input's partitions by ?buyer"),
    "shared key": ("partial_repartitioning", f"SELECT DISTINCT ?buyer ?n {BY_BUYER_AND_PRICE}",
                   "only within its input's partitions by ?buyer"),
    "shared prefix": ("partial_repartitioning",
                      f"SELECT * {{ SELECT * {{ {SOLD} }} ORDER BY ?buyer }} ORDER BY ?buyer ?sale",
                      "only within the runs of its input's order by ?buyer"),
    "key": ("unique_keys", f"SELECT DISTINCT ?buyer ?sum {BY_BUYER}", "none, for its input has the key ?buyer"),
    "pushed": ("scheme_pushdown", f"SELECT * {{ {BY_BUYER_AND_PRICE} ?buyer :town ?town }}",
               "hash of ?buyer, pushed from the operator above"),
    "small side": ("broadcast", "SELECT * { ?sale :buyer ?buyer OPTIONAL { ?buyer :town ?town } }",
                   "ran with: broadcast"),
    "heavy group": ("heavy_keys", f"SELECT * {BY_BUYER}", "heavy keys split"),
    "heavy sort": ("heavy_keys", "SELECT ?price { ?sale :price ?price } ORDER BY (0 * ?price)", "heavy keys split"),
    "top-k": ("top_k", f"SELECT * {{ {SOLD} }} ORDER BY ?sale LIMIT 3", "Top 3"),
}


@pytest.mark.parametrize("rule, query, shown", CHOICES.values(), ids=CHOICES)
def test_a_choice_shows_and_changes_no_answer(files: Path, rule: str, query: str, shown: str) -> None:
    off = ["--set", f"rules_off={rule}"]
    assert shown in plan_of(files, query, "--analyze")
    assert shown not in plan_of(files, query, "--analyze", *off)
    with_rule, without = (output_of(run_query(files, query, *options)).splitlines() for options in ([], off))
    assert len(with_rule) > 1
    assert with_rule == without if query.endswith("?sale") else sorted(with_rule) == sorted(without)


def test_the_smaller_side_is_the_one_that_is_held(files: Path) -> None:
    query = "SELECT * { ?buyer :town ?town . ?sale :buyer ?buyer }"
    [join] = (each for each in operators_of(files, query, "--set", "join=hash") if each["name"] == "Join")
    assert [side["rows_out"] for side in [*join["inputs"], join]] == [SALES, BUYERS, SALES]


def test_the_matches_of_a_heavy_key_are_shared_out(files: Path) -> None:
    query = "SELECT ?sale { ?buyer a :Regular OPTIONAL { ?sale :buyer ?buyer } }"
    [join] = (each for each in operators_of(files, query, "--set", "batch_rows=100") if each["name"] == "Join")
    assert join["rows_out"] == sum(buyer_of(n) == 0 for n in range(SALES))
    assert "heavy keys split" in join["choices"]


def test_a_key_of_a_table_spares_the_hash_table_even_after_a_join() -> None:
    catalog = catalog_of(sales=sales_in_a_database(), towns=towns())
    query = f"SELECT DISTINCT ?sale ?price {{ {SOLD} MINUS {{ ?buyer a :Regular }} }}"
    [distinct] = (each for each in operators_of(catalog, query) if each["name"] == "Distinct")
    assert distinct["partitioning"] == "none, for its input has the key ?sale"
    assert (distinct["rows_out"], distinct["peak_memory_bytes"]) == (sum(buyer_of(n) != 0 for n in range(SALES)), 0)


def test_a_database_aggregates_its_side_before_the_join() -> None:
    catalog = catalog_of(sales=sales_in_a_database(), towns=towns())
    query = f"SELECT ?town (SUM(?price) AS ?sum) (COUNT(*) AS ?n) {{ {SOLD} . ?buyer :town ?town }} GROUP BY ?town"
    prices = [[n % 7 for n in range(SALES) if buyer_of(n) % 3 == town] for town in range(3)]
    assert rows_of(catalog, query) == [f":town{town} {sum(each)} {len(each)}" for town, each in enumerate(prices)]
    assert max(each["rows_out"] for each in operators_of(catalog, query)) == BUYERS


@pytest.fixture(scope="module")
def halves() -> Iterator[tuple[str, str]]:
    with (oxigraph.store(quads_of("".join(f":s{n} :left {n} .\n" for n in range(9001)))) as left,
          oxigraph.store(quads_of("".join(f":s{n} :right {n} .\n" for n in range(9001)))) as right):
        yield left.url("json"), right.url("json")


def test_two_sources_that_both_stall_give_their_first_pairs(halves: tuple[str, str]) -> None:
    def stall_near_the_end(reply: Reply) -> Reply:
        return replace(reply, sent_bytes=len(reply.body) - 1000, stalls=True) if row_count(reply) > 100 else reply

    with relay_to(halves[0], stall_near_the_end) as left, relay_to(halves[1], stall_near_the_end) as right:
        catalog = catalog_of(left=endpoint_source(left.url), right=endpoint_source(right.url))
        query = "SELECT ?a ?b { ?s :left ?a ; :right ?b } LIMIT 5"
        assert "symmetric hash" in plan_of(catalog, query, "--set", "join=hash")
        pairs = [line.split() for line in answer_to(catalog, query, "--set", "join=hash").lines()[1:]]
    assert len(pairs) == 5 and all(a == b for a, b in pairs)


def test_a_histogram_of_out_degrees_takes_one_pass(files: Path) -> None:
    query = """SELECT ?degree (COUNT(*) AS ?n)
        { SELECT (COUNT(*) AS ?degree) { ?sale :buyer ?buyer } GROUP BY ?buyer } GROUP BY ?degree"""
    degrees = Counter(Counter(map(buyer_of, range(SALES))).values())
    assert rows_of(files, query) == sorted(f"{degree} {count}" for degree, count in degrees.items())
    assert [each["runs"] for each in operators_of(files, query) if each["name"] == "Fetch"] == [1]
