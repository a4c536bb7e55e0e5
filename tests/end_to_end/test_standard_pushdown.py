"""What a standard endpoint is left to do spares rows and requests, and changes no answer."""

import json
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.end_to_end.commands import catalog_of, endpoint_source, quads_of, rows_of
from tests.support import oxigraph

NODES = 300
DATA = "".join(f':n{n} :next :n{(n + 1) % NODES} ; :name "node {n}" .\n' for n in range(NODES)) + r"""
    :a :name "Key\u2028ring" . :b :name "\u212Aey\nring" . :c :name "MONKEY"@en ."""


@pytest.fixture
def catalog() -> Iterator[Path]:
    with oxigraph.store(quads_of(DATA)) as store:
        yield catalog_of(ring=endpoint_source(store.url("json")))


def traffic() -> dict[str, int]:
    figures: dict[str, int] = json.loads(Path("stats.json").read_text())["sources"]["ring"]
    return figures


@pytest.mark.parametrize("condition, rows", [
    ("REGEX(?name, '^key.ring$', 'i')", [":a"]), ("CONTAINS(LCASE(?name), 'key')", [":a", ":b", ":c"]),
    ("LCASE(STR(?name)) = 'monkey' || REGEX(?name, 'e 1.5')", [":c", *(f":n1{n}5" for n in range(10))])])
def test_a_search_is_sent_in_a_form_that_loses_nothing(catalog: Path, condition: str, rows: list[str]) -> None:
    assert rows_of(catalog, f"SELECT ?s {{ ?s :name ?name FILTER ({condition}) }}", "--stats", "stats.json") == rows
    assert traffic()["bytes"] < 10 * NODES


@pytest.mark.parametrize("pattern, count", [
    (":n7 :next+ ?x", NODES), ("?x :next* :n7", NODES), (":n7 (:next/:next)* ?x", NODES // 2),
    (":absent :next* ?x", 1)])
def test_a_path_from_an_iri_is_one_request(catalog: Path, pattern: str, count: int) -> None:
    assert len(rows_of(catalog, f"SELECT ?x {{ {pattern} }}", "--stats", "stats.json")) == count
    assert traffic()["requests"] <= 3  # With the probe, and the count that checks a round number of rows.
