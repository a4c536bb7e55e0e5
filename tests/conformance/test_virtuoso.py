"""The W3C evaluation tests, with their data in a real Virtuoso.

Virtuoso respells some literals as it loads them. Where it has, the right answer is weft's own over a file of what was
stored; elsewhere it is the suite's.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.conformance.suites import MF, Resource, each
from tests.conformance.test_sparql import QT, check, data_files, evaluation_tests, quads_of, query_text, ranked
from tests.support import members, terms, weft
from tests.support.answers import Answer, assert_same, computed_variables, same
from tests.support.members import Member
from tests.support.terms import XSD, Quad

EVERYTHING = "SELECT * { { ?subject ?predicate ?object } UNION { GRAPH ?graph { ?subject ?predicate ?object } } }"


def member_tests() -> dict[str, Resource]:
    """Those with data and no SERVICE, ordered so that the same data is loaded once."""
    tests = {name: test for name, test in evaluation_tests().items()
             if data_files(test.one(MF + "action")) and not name.startswith("sparql11/service/")}
    return dict(sorted(tests.items(), key=lambda entry: data_name(entry[1])))


def data_name(test: Resource) -> list[tuple[str, str]]:
    return [(file.text, graph) for file, graph in data_files(test.one(MF + "action"))]


def without_typed_literals(quads: list[Quad]) -> Answer:
    """What Virtuoso must keep. It may also merge literals of equal value."""
    def is_typed(term: str) -> bool:
        return terms.is_literal(term) and f'"^^<{XSD}' in term

    return Answer.of_quads({quad._replace(object='"typed"') if is_typed(quad.object) else quad for quad in quads})


@dataclass(frozen=True)
class Stored:
    catalog: Path
    respelled_catalog: Path | None


class Loader:
    """Keeps the data of the last test in Virtuoso."""

    def __init__(self, driver: weft.Driver, cleanup: contextlib.ExitStack) -> None:
        self._driver = driver
        self._cleanup = cleanup
        self._last: tuple[object, Stored] | None = None

    def load(self, test: Resource) -> Stored:
        if self._last is None or self._last[0] != data_name(test):
            self._last = None
            self._cleanup.close()
            self._last = data_name(test), self._store(quads_of(test.one(MF + "action")))
        return self._last[1]

    def _store(self, quads: list[Quad]) -> Stored:
        catalog = self._cleanup.enter_context(members.deploy([Member("data", "virtuoso", quads)]))
        stored = [Quad(**row) for row in members.ask(self._driver, catalog, EVERYTHING).solutions]
        if same(Answer.of_quads(set(quads)), Answer.of_quads(stored)):
            return Stored(catalog, None)
        assert_same(without_typed_literals(quads), without_typed_literals(stored), context="what Virtuoso stored")
        return Stored(catalog, self._cleanup.enter_context(members.deploy([Member("data", "file", stored)])))


@pytest.fixture(scope="module")
def loader(driver: weft.Driver) -> Iterator[Loader]:
    with contextlib.ExitStack() as cleanup:
        yield Loader(driver, cleanup)


@each("virtuoso", member_tests)
def test_through_virtuoso(test: Resource, driver: weft.Driver, loader: Loader) -> None:
    stored = loader.load(test)
    if stored.respelled_catalog is None:
        check(test, driver, stored.catalog, {})
        return
    query = test.one(MF + "action").one(QT + "query")
    text = query_text(query)
    expected, actual = (members.ask(driver, catalog, text, base=query.text)
                        for catalog in (stored.respelled_catalog, stored.catalog))
    assert_same(ranked(expected, text), actual, computed_variables(text), str(query.path))
