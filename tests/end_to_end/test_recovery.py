"""Faults that can be got past leave the whole answer, with no row lost or doubled."""

import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pytest

from tests.end_to_end.commands import (assert_fails, catalog_of, endpoint_source, file_source, quads_of, rows_of,
                                       run_query, turtle_file)
from tests.end_to_end.relay import Fault, Reply, relay_to
from tests.support import oxigraph, weft
from tests.support.servers import Virtuoso

ITEMS = 3000
PRICES = "".join(f":item{number} :price {number % 700} .\n" for number in range(ITEMS))
WANTED = "".join(f":item{number} a :Wanted .\n" for number in range(0, ITEMS, 5))
SCAN = "SELECT ?price { ?item :price ?price }"
JOIN = "SELECT ?price { ?item a :Wanted ; :price ?price }"
ANSWERS = {SCAN: sorted(str(number % 700) for number in range(ITEMS)),
           JOIN: sorted(str(number % 700) for number in range(0, ITEMS, 5))}


@pytest.fixture(scope="module")
def prices() -> Iterator[oxigraph.Store]:
    with oxigraph.store(quads_of(PRICES)) as store:
        yield store


def row_count(reply: Reply) -> int:
    return len(json.loads(reply.body)["results"]["bindings"])


def once(fault: Fault) -> Fault:
    """Spoils the first reply that has many rows."""
    replies = itertools.count()
    return lambda reply: fault(reply) if row_count(reply) > 50 and next(replies) == 0 else reply


def capped_at(rows: int) -> Fault:
    def cut(reply: Reply) -> Reply:
        document = json.loads(reply.body)
        del document["results"]["bindings"][rows:]
        return replace(reply, body=json.dumps(document).encode())
    return cut


FAULTS = {
    "cut near the end": lambda: once(lambda reply: replace(reply, sent_bytes=len(reply.body) - 20)),
    "error text at the end": lambda: once(lambda reply: replace(reply, body=reply.body[:-20] + b"TimeoutException")),
    "status 502": lambda: once(lambda _: Reply(b"bad gateway", "text/plain", 502)),
    "status 429": lambda: once(lambda _: Reply(b"slow down", "text/plain", 429, {"Retry-After": "1"})),
    "unannounced row cap": lambda: capped_at(200),
}


@pytest.mark.parametrize("query", ANSWERS, ids=["scan", "keys"])
@pytest.mark.parametrize("fault", FAULTS)
def test_the_answer_is_whole(prices: oxigraph.Store, fault: str, query: str) -> None:
    with relay_to(prices.url("json"), FAULTS[fault]()) as relay:
        catalog = catalog_of(wanted=file_source("wanted.ttl", WANTED), shop=endpoint_source(relay.url))
        assert rows_of(catalog, query, "--set", "batch_rows=100", "--set", "join=bind") == ANSWERS[query]


def test_a_cap_that_is_not_round_can_be_stated(prices: oxigraph.Store) -> None:
    with relay_to(prices.url("json"), capped_at(777)) as relay:
        assert rows_of(catalog_of(shop=endpoint_source(relay.url, max_rows=777)),
                       "SELECT ?price { SERVICE <urn:source:shop> { ?item :price ?price } }") == ANSWERS[SCAN]


def test_blocks_shrink_until_the_endpoint_takes_them(prices: oxigraph.Store) -> None:
    def refuse_large(reply: Reply) -> Reply:
        return Reply(b"too large", "text/plain", 413) if row_count(reply) > 70 else reply

    with relay_to(prices.url("json"), refuse_large) as relay:
        catalog = catalog_of(wanted=file_source("wanted.ttl", WANTED), shop=endpoint_source(relay.url))
        assert rows_of(catalog, JOIN, "--set", "join=bind") == ANSWERS[JOIN]


def test_blank_nodes_behind_a_row_cap_fail_by_name() -> None:
    with (oxigraph.store(quads_of("".join(f"[] :price {number} ." for number in range(300)))) as store,
          relay_to(store.url("json"), capped_at(100)) as relay):
        outcome = run_query(catalog_of(shop=endpoint_source(relay.url)), "SELECT * { ?item :price ?price }")
    assert_fails(outcome, 1, "shop", "100 rows", "blank node")


def test_a_partial_answer_exits_with_3_and_names_the_missing_source() -> None:
    catalog = catalog_of(shop=file_source("shop.ttl", ":item1 :price 5 ."),
                         depot=endpoint_source("http://127.0.0.1:1/"))
    plan = weft.run("explain", "--analyze", "-c", catalog, "-e", "ASK { ?s ?p 0.5 }", "--set", "on_error=partial")
    assert plan.status == 3
    outcome = run_query(catalog, SCAN, "--set", "on_error=partial")
    assert (outcome.status, outcome.output) == (3, "?price\n5\n")
    assert "partial" in outcome.error and "depot" in outcome.error


def test_credentials_do_not_follow_a_redirect_to_another_origin(prices: oxigraph.Store) -> None:
    with (relay_to(prices.url("json")) as target,
          relay_to(prices.url("json"), lambda _: Reply(b"", "text/plain", 307, {"Location": target.url})) as first):
        source = endpoint_source(first.url, headers={"Authorization": "Bearer opensesame"})
        assert rows_of(catalog_of(shop=source), "SELECT ?price { :item7 :price ?price }") == ["7"]
    assert {exchange.request_headers["Authorization"] for exchange in first.exchanges} == {"Bearer opensesame"}
    assert {exchange.request_headers["Authorization"] for exchange in target.exchanges} == {None}


def test_a_service_may_not_redirect_outside_allow_services(prices: oxigraph.Store) -> None:
    with (relay_to(prices.url("json")) as target,
          relay_to(prices.url("json"), lambda _: Reply(b"", "text/plain", 302, {"Location": target.url})) as first):
        outcome = run_query(catalog_of(), f"SELECT * {{ SERVICE <{first.url}> {{ ?s ?p ?o }} }}",
                            "--set", f"allow_services={first.url}")
    assert_fails(outcome, 1, "allow_services")
    assert not target.exchanges


def test_the_label_service_is_asked_for_the_labels_that_the_query_selects() -> None:
    Path("catalog.toml").write_text('[sources.wikidata]\ntype = "sparql"\nurl = "http://127.0.0.1:1/"\n'
                                    '[prefixes]\nwikibase = "http://wikiba.se/ontology#"\n'
                                    'bd = "http://www.bigdata.com/rdf#"\n')
    query = ('SELECT ?cityLabel { SERVICE <urn:source:wikidata> { ?city a <urn:City> '
             'SERVICE wikibase:label { bd:serviceParam wikibase:language "en" } } }')
    plan = weft.run("explain", "-c", "catalog.toml", "-e", query).output
    assert re.search(r'SELECT \?cityLabel .*SERVICE <http://wikiba.se/ontology#label> { \S+ \S+ "en" . }', plan)


def test_a_reply_shorter_than_the_probe_counted_is_checked(prices: oxigraph.Store) -> None:
    with relay_to(prices.url("json"), capped_at(777)) as relay:
        assert rows_of(catalog_of(shop=endpoint_source(relay.url)), SCAN) == ANSWERS[SCAN]


def test_a_few_blank_nodes_are_fetched_apart_from_the_pages() -> None:
    with (oxigraph.store(quads_of(PRICES + "_:b :price 1, 2 .")) as store,
          relay_to(store.url("json"), capped_at(1000)) as relay):
        rows = rows_of(catalog_of(shop=endpoint_source(relay.url)), "SELECT * { ?item :price ?price }")
    assert len(set(rows)) == len(rows) == ITEMS + 2
    assert len({row.split()[0] for row in rows if row.startswith("_:")}) == 1


def test_a_double_after_many_blank_nodes_is_exact(virtuoso: Virtuoso) -> None:
    virtuoso.load(turtle_file("late.ttl", '[] :m "i" . ' * 3000 + "[] :m 1234567.891e0 ."), "urn:late-double")
    rows = rows_of(catalog_of(v=endpoint_source(virtuoso.endpoint("urn:late-double"))), "SELECT ?o { ?s :m ?o }")
    assert rows == ['"1234567.891"^^xsd:double'] + ['"i"'] * 3000


def test_rows_that_answer_another_query_are_refused(prices: oxigraph.Store) -> None:
    canned = b'{"head": {"vars": ["z"]}, "results": {"bindings": [{"z": {"type": "literal", "value": "z"}}]}}'
    with relay_to(prices.url("json"), lambda reply: replace(reply, body=canned)) as relay:
        assert_fails(run_query(catalog_of(shop=endpoint_source(relay.url)), SCAN), 1, "shop")


def test_an_error_shows_its_cause_but_no_cookie_or_key(prices: oxigraph.Store) -> None:
    refusal = Reply(b'\n{\n "cause": "bad query",\n "seen": "sid=crumbs key=open/sesame"\n}', "application/json", 400)
    with relay_to(prices.url("json"), lambda _: refusal) as relay:
        source = endpoint_source(relay.url + "?key=open%2Fsesame", headers={"Cookie": "sid=crumbs; lang=en"})
        outcome = run_query(catalog_of(shop=source), SCAN)
    assert_fails(outcome, 1, "bad query")
    assert "crumbs" not in outcome.error and "sesame" not in outcome.error
    plan = weft.run("explain", "-e", "ASK { SERVICE SILENT <http://u:crumbs@127.0.0.1:1/?key=sesame> { ?s ?p ?o } }")
    assert "127.0.0.1:1" in plan.output and "crumbs" not in plan.output and "sesame" not in plan.output


def test_an_xml_literal_is_not_escaped_twice(virtuoso: Virtuoso) -> None:
    virtuoso.load(turtle_file("xml.ttl", ':x :p "<b>a</b>"^^rdf:XMLLiteral .'), "urn:xml-literal")
    rows = rows_of(catalog_of(v=endpoint_source(virtuoso.endpoint("urn:xml-literal"))), "SELECT ?o { :x :p ?o }")
    assert rows == ['"<b>a</b>"^^rdf:XMLLiteral']


def test_an_unknown_function_of_an_outer_value_is_refused_by_name() -> None:
    query = "ASK { VALUES ?x { 1 } FILTER EXISTS { SERVICE <urn:source:shop> { ?s :p ?o FILTER(:own(?x)) } } }"
    assert_fails(run_query(catalog_of(shop=endpoint_source("http://127.0.0.1:1/")), query), 2, "example.org/own")
