"""Each engine is recognised, and its own way of failing is understood. Oxigraph stands in for all but Virtuoso."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pytest

from tests.end_to_end.commands import (assert_fails, catalog_of, endpoint_source, file_source, output_of, quads_of,
                                       rows_of, run_query, turtle_file)
from tests.end_to_end.relay import Fault, Reply, relay_to, row_count
from tests.support import oxigraph, weft
from tests.support.servers import Virtuoso

ITEMS = 601
PRICES = "".join(f":item{number} :price {number} .\n" for number in range(ITEMS))
WANTED = "".join(f":item{number} a :Wanted .\n" for number in range(0, ITEMS, 2))
SCAN = "SELECT ?price { ?item :price ?price }"
JOIN = "SELECT ?price { ?item a :Wanted ; :price ?price }"
JOINED = sorted(map(str, range(0, ITEMS, 2)))

SERVERS = {
    "virtuoso": "Virtuoso/07.20.3240 (Linux) x86_64-pc-linux-gnu",
    "blazegraph": "wdqs1015",
    "fuseki": "Apache Jena Fuseki (5.3.0)",
    "graphdb": "GraphDB/10.8.0 RDF4J/4.3.14",
    "oxigraph": "Oxigraph/0.4.7",
    "qlever": "QLever",
    "generic": "nginx/1.22.1",
}


def breaking_off_with(text: bytes) -> Fault:
    return lambda reply: replace(reply, body=reply.body[:len(reply.body) * 2 // 3] + text)


def refusing(status: int, content_type: str, text: str) -> Fault:
    return lambda _: Reply(text.encode(), content_type, status)


WDQS_TRACE = "SPARQL-QUERY: queryStr=SELECT\njava.util.concurrent.TimeoutException\n\tat java.util.concurrent.Future"
TIMEOUT_STATUSES = {
    "qlever": refusing(429, "application/json", '{\n"exception": "Operation timed out. Last operation: Join"\n}'),
    "fuseki": refusing(503, "text/plain", "Query timed out"),
    "blazegraph": refusing(500, "text/plain", WDQS_TRACE),
}
FAILURES_MID_STREAM = {
    "qlever": breaking_off_with(b"\n !!!!>># An error has occurred while exporting the query result."),
    "fuseki": breaking_off_with(b"\n##  Query cancelled due to timeout during execution   ##\n"),
    "blazegraph": breaking_off_with(WDQS_TRACE.encode()),
}


@pytest.fixture(scope="module")
def upstream() -> Iterator[str]:
    with oxigraph.store(quads_of(PRICES)) as store:
        yield store.url("json")


def posing_as(engine: str, fault: Fault = lambda reply: reply) -> Fault:
    """The fault strikes each reply that has many rows."""
    return lambda reply: replace(fault(reply) if row_count(reply) > 100 else reply, headers={"Server": SERVERS[engine]})


def beside_wanted(url: str, **keys: object) -> Path:
    return catalog_of(wanted=file_source("wanted.ttl", WANTED), shop=endpoint_source(url, **keys))


def recognised_engine(url: str, **keys: object) -> object:
    """As the summary records it."""
    output_of(weft.run("analyze", "-c", catalog_of(shop=endpoint_source(url, changes="never", **keys))))
    [summary] = Path(os.environ["XDG_CACHE_HOME"]).rglob("*.summary")
    return re.findall(r'"engine":"(\w+)"', summary.read_text())[0]


@pytest.mark.parametrize("engine", SERVERS)
def test_the_server_header_tells_the_engine(upstream: str, engine: str) -> None:
    with relay_to(upstream, posing_as(engine)) as relay:
        assert recognised_engine(relay.url) == engine
        assert rows_of(beside_wanted(relay.url), JOIN, "--set", "join=bind") == JOINED


def test_the_catalog_overrules_the_header(upstream: str) -> None:
    with relay_to(upstream, posing_as("fuseki")) as relay:
        assert recognised_engine(relay.url, engine="qlever") == "qlever"


def test_virtuoso_is_recognised_behind_a_proxy_that_hides_its_name(virtuoso: Virtuoso) -> None:
    virtuoso.load(turtle_file("one.ttl", ":item :price 1 ."), "urn:hidden")
    with relay_to(virtuoso.endpoint("urn:hidden")) as relay:
        assert rows_of(catalog_of(shop=endpoint_source(relay.url)),
                       "SELECT ?item { ?item :price ?price FILTER (?price / 2 = 0.5) }") == [":item"]
        assert recognised_engine(relay.url) == "virtuoso"


@pytest.mark.parametrize("engine", TIMEOUT_STATUSES)
def test_a_timeout_is_not_taken_for_throttling(upstream: str, engine: str) -> None:
    with relay_to(upstream, posing_as(engine, TIMEOUT_STATUSES[engine])) as relay:
        assert_fails(run_query(beside_wanted(relay.url), SCAN), 1, "shop", "time limit")
    assert sum(exchange.reply.status != 200 for exchange in relay.exchanges) <= 2


@pytest.mark.parametrize("engine", TIMEOUT_STATUSES)
def test_a_timeout_shrinks_the_block(upstream: str, engine: str) -> None:
    with relay_to(upstream, posing_as(engine, TIMEOUT_STATUSES[engine])) as relay:
        assert rows_of(beside_wanted(relay.url), JOIN, "--set", "join=bind") == JOINED
    assert any(exchange.reply.status != 200 for exchange in relay.exchanges)


@pytest.mark.parametrize("engine", FAILURES_MID_STREAM)
def test_a_failure_mid_stream_is_noticed(upstream: str, engine: str) -> None:
    with relay_to(upstream, posing_as(engine, FAILURES_MID_STREAM[engine])) as relay:
        assert_fails(run_query(beside_wanted(relay.url), SCAN), 1, "shop", "narrow the query")


@pytest.mark.parametrize("engine", ["fuseki", "blazegraph"])
def test_a_timeout_mid_stream_shrinks_the_block(upstream: str, engine: str) -> None:
    with relay_to(upstream, posing_as(engine, FAILURES_MID_STREAM[engine])) as relay:
        assert rows_of(beside_wanted(relay.url), JOIN, "--set", "join=bind") == JOINED


def test_a_count_that_is_too_large_shrinks_the_block(upstream: str) -> None:
    """The count that checks a round reply is a little longer than the request that it checks."""
    def refuse_the_count(reply: Reply) -> Reply:
        is_too_long = "COUNT(" in reply.query and reply.query.count("/item") > 99
        return Reply(b"too large", "text/plain", 413) if is_too_long else reply

    keys = " ".join(f":item{number}" for number in range(100))
    with relay_to(upstream, refuse_the_count) as relay:
        catalog = catalog_of(wanted=file_source("wanted.ttl", "".join(f"{key} a :Wanted .\n" for key in keys.split())),
                             shop=endpoint_source(relay.url))
        assert rows_of(catalog, JOIN, "--set", "join=bind") == sorted(map(str, range(100)))
