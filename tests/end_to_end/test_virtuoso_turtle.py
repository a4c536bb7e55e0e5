"""Virtuoso is asked for its rows in Turtle. Each term comes as it is stored, and no cut reply looks whole."""

import itertools
import time
from dataclasses import replace

import pytest

from tests.end_to_end.commands import (answer_to, assert_fails, catalog_of, endpoint_source, rows_of, run_query,
                                       turtle_file)
from tests.end_to_end.relay import Fault, Relay, Reply, first_rows, relay_to, row_count
from tests.support.servers import Virtuoso

SCAN = "SELECT ?s ?v { ?s :value ?v }"
TURTLE = "text/n3"
ROW_START = b"_:_ res:solution"
GRAPHS = (f"urn:turtle:{number}" for number in itertools.count())

# Spelled as Virtuoso keeps them.
VALUES = [
    "0", "-7", "2147483647", "1.5", '"1"^^xsd:decimal', '"-300"^^xsd:decimal', '"7"^^xsd:int', '"7"^^xsd:long', "true",
    '"1.5"^^xsd:double', '"2.0"^^xsd:double', '"1234567.891"^^xsd:double', '"0.30000000000000004"^^xsd:double',
    '"1e+300"^^xsd:double', '"1.5"^^xsd:float', '"INF"^^xsd:double', '"NaN"^^xsd:double',
    '"2024-02-29"^^xsd:date', '"2024-02-29T01:02:03Z"^^xsd:dateTime', '"1"^^:unit',
    '"1"^^:größe', '"1"^^:Duration', '"1.7976931348623157e+308"^^xsd:double',
    '""', '"1"', '"true"', '"a"@en', '"日本 \U0001F600"@ja', r'"a\"b\\c"', r'"two\nlines .\n\t\r"', r'"a\u0000b\u0001"',
    '"] ; res:value <x> ] ."', '"<b>&amp;</b>"^^rdf:XMLLiteral', "rdf:nil", "rdf:type", ":a", "<http://example.org/a.>",
    "<http://example.org/a(b),c;d?e=f&g#h>", "<http://example.org/1st>", "<http://example.org/é%20>", "<urn:a:b>",
    "<http://www.w3.org/2005/sparql-results#value>",
]


def triples_of(values: list[str]) -> str:
    return "".join(f":item{number} :value {value} .\n" for number, value in enumerate(values))


def loaded(virtuoso: Virtuoso, values: list[str]) -> str:
    graph = next(GRAPHS)
    virtuoso.load(turtle_file("values.ttl", triples_of(values)), graph)
    return virtuoso.endpoint(graph)


def formats_of_rows(relay: Relay) -> list[str]:
    return [exchange.reply.content_type.split(";")[0] for exchange in relay.exchanges
            if b"item" in exchange.reply.body]


def on_turtle(fault: Fault) -> Fault:
    return lambda reply: fault(reply) if TURTLE in reply.content_type else reply


def test_each_term_comes_as_it_was_loaded(virtuoso: Virtuoso) -> None:
    with relay_to(loaded(virtuoso, VALUES), passes_accept=True) as relay:
        found = rows_of(catalog_of(items=endpoint_source(relay.url)), SCAN)
    assert formats_of_rows(relay) == [TURTLE]
    assert found == rows_of(catalog_of(items={"type": "file", "paths": ["values.ttl"]}), SCAN)


def test_the_other_formats_spell_each_term_alike(virtuoso: Virtuoso) -> None:
    values = [value for value in VALUES if "u0000" not in value]
    relative = "<relative>"  # It makes weft ask again.
    with relay_to(loaded(virtuoso, [*values, relative]), passes_accept=True) as relay:
        found = rows_of(catalog_of(items=endpoint_source(relay.url)), SCAN)
    turtle_file("values.ttl", triples_of(values))
    expected = rows_of(catalog_of(items={"type": "file", "paths": ["values.ttl"]}), SCAN)
    assert found == sorted([*expected, f":item{len(values)} {relative}"])


def test_rows_that_differ_when_asked_again_are_an_error(virtuoso: Virtuoso) -> None:
    def spoil(reply: Reply) -> Reply:
        if TURTLE not in reply.content_type:
            return replace(reply, body=reply.body.replace(b"/item", b"/other"))
        return replace(reply, body=reply.body[:-5], pieces=4)

    with relay_to(loaded(virtuoso, [str(number) for number in range(9001)]), spoil, passes_accept=True) as relay:
        assert_fails(run_query(catalog_of(items=endpoint_source(relay.url)), SCAN), 1, "items", "other rows")


def test_a_datatype_after_a_blank_node_is_kept(virtuoso: Virtuoso) -> None:
    catalog = catalog_of(items=endpoint_source(loaded(virtuoso, ["_:a", '"2024-02-29"^^xsd:date', "_:b"])))
    found = rows_of(catalog, "SELECT ?v { VALUES ?s { :item0 :item1 :item2 } ?s :value ?v }")
    assert len(found) == 3 and '"2024-02-29"^^xsd:date' in found


def test_a_blank_node_is_the_same_throughout_a_reply(virtuoso: Virtuoso) -> None:
    with relay_to(loaded(virtuoso, ["_:a", "_:a", "_:b"]), passes_accept=True) as relay:
        answer = answer_to(catalog_of(items=endpoint_source(relay.url)), SCAN)
    assert len(answer.solutions) == 3 and len({solution["v"] for solution in answer.solutions}) == 2


@pytest.mark.parametrize("value, expected", [
    ("<relative>", "<relative>"), ('"P10D"^^xsd:duration', '"864000.0"^^xsd:duration')])
def test_a_term_that_turtle_would_change_comes_in_xml(virtuoso: Virtuoso, value: str, expected: str) -> None:
    with relay_to(loaded(virtuoso, [value]), passes_accept=True) as relay:
        assert f":item0 {expected}" in rows_of(catalog_of(items=endpoint_source(relay.url)), SCAN)
    assert formats_of_rows(relay) == [TURTLE, "application/sparql-results+xml"]


@pytest.mark.parametrize("kept_bytes", [0, 5], ids=["between rows", "within a row"])
def test_a_reply_that_is_cut_is_asked_for_again(virtuoso: Virtuoso, kept_bytes: int) -> None:
    def cut(reply: Reply) -> Reply:
        return replace(reply, body=reply.body[:reply.body.find(ROW_START, len(reply.body) // 2) + kept_bytes])

    numbers = [str(number) for number in range(5001)]
    with relay_to(loaded(virtuoso, numbers), on_turtle(cut), passes_accept=True) as relay:
        assert rows_of(catalog_of(items=endpoint_source(relay.url)), "SELECT ?v { ?s :value ?v }") == sorted(numbers)


def test_a_reply_that_is_always_cut_names_the_source(virtuoso: Virtuoso) -> None:
    def cut(reply: Reply) -> Reply:
        return replace(reply, body=reply.body[:len(reply.body) // 2]) if b"item" in reply.body else reply

    with relay_to(loaded(virtuoso, ["1", "2", "3"]), cut, passes_accept=True) as relay:
        assert_fails(run_query(catalog_of(items=endpoint_source(relay.url)), SCAN), 1, "items")


@pytest.mark.parametrize("cap", [100, 299, 300, 301])
def test_a_row_cap_that_no_header_announces_loses_nothing(virtuoso: Virtuoso, cap: int) -> None:
    values = [f"{number}.5" for number in range(300)]
    with relay_to(f"{loaded(virtuoso, values)}&maxrows={cap}", passes_accept=True) as relay:
        assert rows_of(catalog_of(items=endpoint_source(relay.url)), "SELECT ?v { ?s :value ?v }") == sorted(values)


def test_pages_keep_each_term(virtuoso: Virtuoso) -> None:
    found = rows_of(catalog_of(items=endpoint_source(f"{loaded(virtuoso, VALUES)}&maxrows=7")), SCAN)
    assert found == rows_of(catalog_of(items={"type": "file", "paths": ["values.ttl"]}), SCAN)


def test_a_proxy_that_chooses_the_format_itself_is_asked_for_turtle_once(virtuoso: Virtuoso) -> None:
    with relay_to(loaded(virtuoso, [":item1", ":item2", "3"])) as relay:
        assert rows_of(catalog_of(items=endpoint_source(relay.url)), "SELECT ?v { :item0 :value+ ?v }") == [
            "3", ":item1", ":item2"]
    assert sum(TURTLE in exchange.request_headers["Accept"] for exchange in relay.exchanges) == 1


def test_a_time_limit_that_no_header_announces_is_an_error(virtuoso: Virtuoso) -> None:
    url = loaded(virtuoso, [f'"text {number}"' for number in range(20_000)]) + "&timeout=1000"
    body = "?a :value ?x . ?b :value ?y FILTER (<bif:strstr>(STR(?x), STR(?y)) >= 0)"
    query = f"SELECT ?a {{ SERVICE <urn:source:items> {{ {body} }} }}"
    assert_fails(run_query(catalog_of(items=endpoint_source(url)), query), 1, "items", "ran out of time")


def test_a_slow_reply_that_was_cut_is_completed(virtuoso: Virtuoso) -> None:
    def stop_late(reply: Reply) -> Reply:
        if row_count(reply) < 100:
            return reply
        time.sleep(1)
        return first_rows(reply, 77)

    numbers = [str(number) for number in range(123)]
    keys = " ".join(f":item{number}" for number in numbers)
    with relay_to(loaded(virtuoso, numbers), stop_late) as relay:
        catalog = catalog_of(items=endpoint_source(relay.url))
        query = f"SELECT ?v {{ VALUES ?s {{ {keys} }} ?s :value ?v }}"
        assert rows_of(catalog, query, "--set", "join=bind") == sorted(numbers)
