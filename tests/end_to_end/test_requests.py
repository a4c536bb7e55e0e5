"""What sources are asked, counted at their end: keys travel in blocks, a star is one statement, connections last."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.end_to_end.commands import (R2RML_PROLOGUE, answer_to, catalog_of, endpoint_source, file_source,
                                       operators_of, quads_of, rows_of, write)
from tests.end_to_end.relay import Relay, relay_to
from tests.support import oxigraph
from tests.support.answers import assert_same
from tests.support.servers import PostgreSQL
from tests.support.terms import PROLOGUE

ITEMS = 30_000
# Every other one of the wanted items lies beyond the last that the remote source has.
WANTED = [number * 50 + number % 2 * ITEMS for number in range(400)]
KEYS = "".join(f":item{number} a :Wanted .\n" for number in WANTED)
REMOTE = "".join(f":item{number} :price {number} ; :partOf :item{number + 1 if number % 5 < 3 else 'Top'} .\n"
                 for number in range(ITEMS))
# Far fewer requests than keys, and far fewer rows than the source holds.
FEW_REQUESTS = 30
FEW_ROWS = ITEMS // 10

PATTERNS = {
    "join": "?item :price ?price",
    "service": "SERVICE <urn:source:remote> { ?item :price ?price }",
    "optional": "OPTIONAL { ?item :price ?price }",
    "minus": "MINUS { ?item :price ?price }",
    "exists": "FILTER EXISTS { ?item :price ?price }",
    "not exists": "FILTER NOT EXISTS { ?item :price ?price }",
    "union": "{ ?item :price ?price } UNION { ?item :partOf ?whole }",
    "sub-select": "{ SELECT ?item (MAX(?each) AS ?price) { ?item :price ?each } GROUP BY ?item }",
    "path": "?item :partOf+ ?whole",
}


@pytest.fixture(scope="module")
def remote() -> Iterator[oxigraph.Store]:
    with oxigraph.store(quads_of(REMOTE)) as store:
        yield store


@pytest.fixture(scope="module")
def one_store() -> Iterator[oxigraph.Store]:
    with oxigraph.store(quads_of(KEYS + REMOTE)) as store:
        yield store


@pytest.fixture
def relay(remote: oxigraph.Store) -> Iterator[Relay]:
    with relay_to(remote.url("json")) as relay:
        yield relay


@pytest.fixture
def catalog(relay: Relay) -> Path:
    return catalog_of(keys=file_source("keys.ttl", KEYS), remote=endpoint_source(relay.url))


def rows_sent(relay: Relay) -> int:
    return sum(len(json.loads(exchange.reply.body).get("results", {}).get("bindings", []))
               for exchange in relay.exchanges)


@pytest.mark.parametrize("pattern", PATTERNS.values(), ids=PATTERNS)
def test_keys_go_to_an_endpoint_in_blocks(catalog: Path, relay: Relay, one_store: oxigraph.Store, pattern: str) -> None:
    query = f"SELECT * {{ ?item a :Wanted . {pattern} }}"
    assert_same(one_store.query(PROLOGUE + query.replace("SERVICE <urn:source:remote>", "")), answer_to(catalog, query))
    assert len(relay.exchanges) <= FEW_REQUESTS
    assert rows_sent(relay) <= FEW_ROWS


def test_connections_are_reused_and_requests_counted(catalog: Path, relay: Relay) -> None:
    rows = rows_of(catalog, "SELECT ?price { ?item a :Wanted ; :price ?price }", "--set", "join=nested",
                   "--set", "parallel_requests=2", "--stats", "stats.json")
    assert rows == sorted(str(number) for number in WANTED if number < ITEMS)
    assert len(relay.exchanges) >= len(WANTED)
    assert len({exchange.client_port for exchange in relay.exchanges}) <= 2
    assert json.loads(Path("stats.json").read_text())["sources"]["remote"]["requests"] == len(relay.exchanges)


def test_an_operator_counts_its_own_requests(catalog: Path, relay: Relay) -> None:
    keyed = operators_of(catalog, "SELECT ?price { ?item a :Wanted ; :price ?price }", "--set", "join=nested")[-1]
    assert keyed["requests_sent"] == len(WANTED)
    assert keyed["bytes_received"] == sum(len(exchange.reply.body) for exchange in relay.exchanges[1:])


def test_patterns_that_one_endpoint_alone_matches_go_together(catalog: Path, relay: Relay) -> None:
    assert rows_of(catalog, "SELECT ?price { :item5 :partOf ?a . ?a :partOf ?b . ?b :price ?price }") == ["7"]
    assert len(relay.exchanges) <= 2  # One round of probes, and the join.


def test_filter_goes_to_the_endpoint(catalog: Path, relay: Relay) -> None:
    assert rows_of(catalog, "SELECT ?item { ?item :price ?price FILTER (?price > 29998) }") == [":item29999"]
    assert rows_sent(relay) <= FEW_ROWS


@pytest.fixture(scope="module")
def database(postgresql: PostgreSQL) -> str:
    return postgresql.create_database("counted", f"""
        CREATE TABLE stock AS SELECT id, id AS price, 'n' || id AS name, id % 3 AS size
          FROM generate_series(0, {ITEMS - 1}) AS id;
        ALTER TABLE stock ADD PRIMARY KEY (id);
        ANALYZE;
        ALTER DATABASE counted SET log_statement = 'all';""")


def ask_database(postgresql: PostgreSQL, url: str, query: str) -> tuple[list[str], list[str]]:
    """The answer's rows, and the statements that read the table as PostgreSQL logged them."""
    maps = ", ".join(f'[ rr:predicate :{name} ; rr:objectMap [ rr:column "{name}" ] ]'
                     for name in ("price", "name", "size"))
    mapping = write("mapping.ttl", R2RML_PROLOGUE + f""":map rr:logicalTable [ rr:tableName "stock" ] ;
        rr:subjectMap [ rr:template "http://example.org/item{{id}}" ] ; rr:predicateObjectMap {maps} .""")
    catalog = catalog_of(keys=file_source("keys.ttl", KEYS), remote={"type": "sql", "url": url, "mapping": mapping})
    start = len(postgresql.log())
    rows = rows_of(catalog, query)
    statements = re.findall(r"LOG:  (?:statement|execute \S+): (.*(?:\n\t.*)*)", postgresql.log()[start:])
    return rows, [statement for statement in statements if "price" in statement]


def test_a_star_is_one_scan(postgresql: PostgreSQL, database: str) -> None:
    query = "SELECT ?name ?size { ?item :price ?price ; :name ?name ; :size ?size FILTER (?price < 2) }"
    rows, statements = ask_database(postgresql, database, query)
    assert rows == ['"n0" 0', '"n1" 1']
    [statement] = statements
    assert len(re.findall(r'\bstock"?(?![".])', statement)) == 1


def test_keys_go_to_a_database_in_blocks(postgresql: PostgreSQL, database: str) -> None:
    rows, statements = ask_database(postgresql, database, "SELECT ?price { ?item a :Wanted ; :price ?price }")
    assert rows == sorted(str(number) for number in WANTED if number < ITEMS)
    assert 1 <= len(statements) <= FEW_REQUESTS
    assert all(re.search(r"\b(ANY|IN|VALUES|unnest)\b", statement) for statement in statements)
