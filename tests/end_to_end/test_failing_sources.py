"""When a source fails, weft exits with 1 and names it. It never passes a part of the answer off as the whole."""

import socket
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from tests.end_to_end.commands import (R2RML_PROLOGUE, assert_fails, catalog_of, endpoint_source, file_source,
                                       quads_of, rows_of, run_query, write)
from tests.end_to_end.relay import Fault, Reply, relay_to
from tests.support import oxigraph
from tests.support.answers import Answer
from tests.support.servers import PostgreSQL, Virtuoso
from tests.support.terms import PROLOGUE

ITEMS = 1500
PRICES = "".join(f":item{number} :price {number} .\n" for number in range(ITEMS))
LABELS = "".join(f':item{number} :label "{number}" .\n' for number in range(ITEMS))
SCAN = "SELECT ?item ?price { ?item :price ?price }"
JOIN = "SELECT ?item ?price { ?item :label ?label ; :price ?price }"
WHOLE_ANSWER = sorted(f":item{number} {number}" for number in range(ITEMS))
MAPPING = R2RML_PROLOGUE + """:map rr:logicalTable [ rr:tableName "item" ] ;
  rr:subjectMap [ rr:template "http://example.org/item{id}" ] ;
  rr:predicateObjectMap [ rr:predicate :price ; rr:objectMap [ rr:column "price" ] ] ."""

FAULTS: dict[str, Fault] = {
    "connection cut": lambda reply: replace(reply, sent_bytes=len(reply.body) // 2),
    "document cut": lambda reply: replace(reply, body=reply.body[:len(reply.body) // 2]),
    "last byte missing": lambda reply: replace(reply, body=reply.body.rstrip()[:-1]),
    "empty body": lambda reply: replace(reply, body=b""),
    "error text after it": lambda reply: replace(reply, body=reply.body + b"\n## Query cancelled due to timeout"),
    "error text inside it": lambda reply: replace(
        reply, body=reply.body[:len(reply.body) // 2] + b"\njava.util.concurrent.TimeoutException\n\tat ..."),
    "HTML page": lambda _: Reply(b"<html><body><p>Please sign in</p></body></html>", "text/html"),
    "HTML page called results": lambda reply: replace(reply, body=b"<html><body>Down for repairs</body></html>"),
    "anytime header": lambda reply: replace(reply, headers={
        "X-SQL-State": "S1TAT", "X-SQL-Message": "RC...: Returning incomplete results, query interrupted"}),
    "status 500": lambda _: Reply(b"out of memory", "text/plain", 500),
    "status 404": lambda _: Reply(b"no such dataset", "text/plain", 404),
}


@pytest.fixture(scope="module")
def prices() -> Iterator[oxigraph.Store]:
    with oxigraph.store(quads_of(PRICES)) as store:
        yield store


@pytest.fixture
def closed_port() -> Iterator[int]:
    """Bound, so that nothing else takes it, but not listening."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def beside_labels(warehouse: dict[str, Any]) -> Path:
    return catalog_of(labels=file_source("labels.ttl", LABELS), warehouse=warehouse)


def database_source(url: str) -> dict[str, Any]:
    return {"type": "sql", "url": url, "mapping": write("mapping.ttl", MAPPING)}


def assert_names_warehouse(catalog: Path, query: str, *options: str) -> None:
    outcome = run_query(catalog, query, "-f", "json", *options)
    assert_fails(outcome, 1, "warehouse")
    with pytest.raises(ValueError):  # Whoever reads the output must notice too.
        Answer.of_json(outcome.output)


def test_endpoint_is_down(closed_port: int) -> None:
    assert_names_warehouse(beside_labels(endpoint_source(f"http://127.0.0.1:{closed_port}/sparql")), JOIN)


def test_database_is_down(closed_port: int) -> None:
    assert_names_warehouse(beside_labels(database_source(f"postgresql://weft@127.0.0.1:{closed_port}/shop")), JOIN)


def test_database_fails_after_some_rows(postgresql: PostgreSQL) -> None:
    url = postgresql.create_database("failing", """CREATE VIEW item AS
        SELECT id, 1 / (50000 - id) AS price FROM generate_series(1, 60000) AS id""")
    assert_names_warehouse(beside_labels(database_source(url)), SCAN)


def test_missing_sqlite_file_is_not_created() -> None:
    outcome = run_query(beside_labels(database_source("sqlite:absent.db")), SCAN)
    assert outcome.status in (1, 2) and "absent.db" in outcome.error
    assert not Path("absent.db").exists()


@pytest.mark.parametrize("result_format", ["json", "xml"])
def test_relay_alone_spoils_nothing(prices: oxigraph.Store, result_format: str) -> None:
    with relay_to(prices.url(result_format)) as relay:
        assert rows_of(beside_labels(endpoint_source(relay.url)), JOIN) == WHOLE_ANSWER


@pytest.mark.parametrize("result_format", ["json", "xml"])
@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_every_reply_is_spoilt(prices: oxigraph.Store, fault: Fault, result_format: str) -> None:
    with relay_to(prices.url(result_format), fault) as relay:
        assert_names_warehouse(beside_labels(endpoint_source(relay.url)), JOIN)


@pytest.mark.parametrize("query, join", [(SCAN, "hash"), (JOIN, "bind")], ids=["scan", "keys"])
@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_late_reply_is_spoilt(prices: oxigraph.Store, fault: Fault, query: str, join: str) -> None:
    def spoil_one_item(reply: Reply) -> Reply:
        return fault(reply) if b'/item1234"' in reply.body else reply

    with relay_to(prices.url("json"), spoil_one_item) as relay:
        assert_names_warehouse(beside_labels(endpoint_source(relay.url)), query, "--set", f"join={join}")


@pytest.mark.parametrize("setting", ["request_timeout", "timeout"])
def test_endpoint_never_answers(setting: str) -> None:
    with socket.create_server(("127.0.0.1", 0)) as silent:
        catalog = beside_labels(endpoint_source(f"http://127.0.0.1:{silent.getsockname()[1]}/sparql"))
        assert_fails(run_query(catalog, JOIN, "--set", f"{setting}=1s"), 1, "warehouse", setting)


def test_endpoint_falls_silent_within_a_reply(prices: oxigraph.Store) -> None:
    with relay_to(prices.url("json"), lambda reply: replace(reply, sent_bytes=20, stalls=True)) as relay:
        assert_names_warehouse(beside_labels(endpoint_source(relay.url)), JOIN, "--set", "request_timeout=1s")


def test_service_silent_goes_on_and_says_so(closed_port: int) -> None:
    catalog = beside_labels(endpoint_source(f"http://127.0.0.1:{closed_port}/sparql", service_only=True))
    outcome = run_query(catalog, "SELECT ?label { :item7 :label ?label SERVICE SILENT <urn:source:warehouse> "
                                 "{ :item7 :price ?price } }")
    assert (outcome.status, outcome.output) == (0, '?label\n"7"\n')
    assert "warehouse" in outcome.error


@pytest.fixture(scope="module")
def capped_virtuoso(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    path = tmp_path_factory.mktemp("capped") / "prices.ttl"
    path.write_text(PROLOGUE + PRICES)
    with Virtuoso(max_rows=100) as server:
        server.load(path, "urn:prices")
        yield server.url


@pytest.mark.parametrize("join", ["auto", "hash", "bind"])
@pytest.mark.parametrize("query, whole_answer", [
    (SCAN, WHOLE_ANSWER),
    (JOIN, WHOLE_ANSWER),
    ("SELECT (COUNT(*) AS ?n) { ?item :price ?price }", [str(ITEMS)]),
    ("SELECT ?price { ?item :price ?price } ORDER BY DESC(?price) LIMIT 1", [str(ITEMS - 1)]),
], ids=["scan", "join", "count", "top"])
def test_row_cap_never_shortens_the_answer(capped_virtuoso: str, query: str, whole_answer: list[str],
                                           join: str) -> None:
    assert rows_of(beside_labels(endpoint_source(capped_virtuoso)), query, "--set", f"join={join}") == whole_answer


def test_small_answer_passes_under_a_row_cap(capped_virtuoso: str) -> None:
    assert rows_of(beside_labels(endpoint_source(capped_virtuoso)), "SELECT ?price { :item7 :price ?price }") == ["7"]


@pytest.mark.parametrize("previous", [None, "an earlier answer"])
def test_failure_leaves_the_output_file_as_it_was(prices: oxigraph.Store, previous: str | None) -> None:
    Path("out").mkdir()
    if previous:
        write("out/answer.csv", previous)
    with relay_to(prices.url("json"), FAULTS["error text after it"]) as relay:
        outcome = run_query(beside_labels(endpoint_source(relay.url)), SCAN, "-o", "out/answer.csv")
    assert_fails(outcome, 1, "warehouse")
    assert [path.read_text() for path in Path("out").iterdir()] == ([previous] if previous else [])
