"""Members that serve Triple Pattern Fragments."""

import json
from pathlib import Path

import pytest

from tests.end_to_end.commands import assert_fails, catalog_of, file_source, quads_of, rows_of, run_query
from tests.support import fragments, oxigraph
from tests.support.terms import PROLOGUE

ITEMS = quads_of("".join(f":item{n} :number {n}; :kind :kind{n % 3} ." for n in range(600)))
WANTED = "".join(f":item{n * 7} a :Wanted ." for n in range(40))


# The form and the count come first. Then a request a key, a request for 30 keys, or the other pages of the whole.
@pytest.mark.parametrize("kind, page_size, requests", [("tpf", 2, 40), ("brtpf", 30, 2), ("tpf", 200, 2)])
def test_join_takes_the_fewest_requests(kind: str, page_size: int, requests: int) -> None:
    with fragments.FragmentServer(ITEMS, page_size) as server:
        catalog = catalog_of(items={"type": kind, "url": server.url}, wanted=file_source("wanted.ttl", WANTED))
        rows = rows_of(catalog, "SELECT ?n { ?s a :Wanted; :number ?n }", "--stats", "stats.json")
    assert sorted(map(int, rows)) == list(range(0, 280, 7))
    assert json.loads(Path("stats.json").read_text())["sources"]["items"]["requests"] == 3 + requests


def test_page_without_a_form_is_refused() -> None:
    with fragments.FragmentServer(ITEMS) as server:
        server.fault = lambda _, body: (200, body.replace("{?", "{/"))
        assert_fails(run_query(catalog_of(items={"type": "tpf", "url": server.url}), "ASK { ?s ?p ?o }"), 1, "no form")


def test_data_that_looks_like_controls_stays_data() -> None:
    counted = quads_of(':list <http://www.w3.org/ns/hydra/core#totalItems> 3; :name "L" .')
    document = oxigraph.parse(PROLOGUE + ":doc { :doc <http://xmlns.com/foaf/0.1/primaryTopic> :me }", "trig")
    for quads, query, rows in [(counted, "SELECT ?o { ?s ?p ?o }", ['"L"', "3"]),
                               (document, "SELECT ?o { GRAPH ?g { ?s ?p ?o } }", [":me"])]:
        with fragments.FragmentServer(quads) as server:
            server.fault = lambda _, body: (200, "".join(reversed(body.splitlines(keepends=True))))
            assert rows_of(catalog_of(items={"type": "tpf", "url": server.url}), query) == rows


def test_limit_stops_the_paging() -> None:
    with fragments.FragmentServer(ITEMS, 10) as server:
        catalog = catalog_of(items={"type": "tpf", "url": server.url})
        assert len(rows_of(catalog, "SELECT * { ?s ?p ?o } LIMIT 15")) == 15
        assert len(server.requests) < 10


def on_second_page(change: fragments.Fault) -> fragments.Fault:
    return lambda asked, body: change(asked, body) if asked.get("page") == "2" else (200, body)


@pytest.mark.parametrize("fault, cause", [
    (lambda _, body: (500, body), "status 500"),
    (lambda _, body: (200, body[:-9]), "cut or malformed, at line"),
    (lambda _, body: (200, ""), "without a count"),
    (lambda _, body: (200, body.replace("page=3", "page=2")), "without end"),
    (lambda _, body: (200, body + "_:b <http://example.org/number> 1 ."), "blank nodes")])
def test_bad_page_fails_the_query(fault: fragments.Fault, cause: str) -> None:
    with fragments.FragmentServer(ITEMS) as server:
        server.fault = on_second_page(fault)
        catalog = catalog_of(items={"type": "tpf", "url": server.url})
        assert_fails(run_query(catalog, "SELECT (COUNT(*) AS ?n) { ?s :number ?o }"), 1, "source 'items'", cause)


def test_passing_fault_a_wrong_count_and_a_repeated_triple_change_nothing() -> None:
    statuses = [503, 500]
    again = "<http://example.org/item0> <http://example.org/number> 0 ."
    with fragments.FragmentServer(ITEMS) as server:
        server.fault = lambda _, body: (statuses.pop() if statuses else 200, body.replace('"600"', '"0"') + again)
        catalog = catalog_of(items={"type": "tpf", "url": server.url})
        assert rows_of(catalog, "SELECT (COUNT(*) AS ?n) { ?s :number ?o }") == ["600"]


def test_credentials_go_only_to_the_origin_of_the_url() -> None:
    with fragments.FragmentServer(ITEMS) as first, fragments.FragmentServer(ITEMS) as mirror:
        first.fault = lambda _, body: (200, body.replace(f"next> <{first.url}", f"next> <{mirror.url}"))
        catalog = catalog_of(items={"type": "tpf", "url": first.url, "headers": {"Authorization": "Bearer hunter2"}})
        assert len(rows_of(catalog, "SELECT * { ?s :number ?o }")) == 600
    assert {headers["Authorization"] for _, headers in first.requests} == {"Bearer hunter2"}
    assert {headers["Authorization"] for _, headers in mirror.requests} == {None}
