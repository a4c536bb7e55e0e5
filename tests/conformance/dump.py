"""Reads every quad of one source through a query."""

from collections.abc import Mapping
from pathlib import Path

from tests.support import oxigraph, weft
from tests.support.answers import Answer, assert_same

ALL_QUADS = """SELECT ?subject ?predicate ?object ?graph {
  { ?subject ?predicate ?object } UNION { GRAPH ?graph { ?subject ?predicate ?object } }
}"""


def dump(driver: weft.Driver, folder: Path, source: Mapping[str, object]) -> weft.Outcome:
    return driver.query(weft.write_catalog(folder / "catalog.toml", {"sources": {"tested": source}}), ALL_QUADS)


def assert_holds(dumped: weft.Outcome, expected: Path) -> None:
    assert dumped.status == 0, dumped.error
    quads = set(oxigraph.parse_file(expected))
    assert_same(Answer.of_quads(quads), Answer.of_json(dumped.output), context=str(expected))
