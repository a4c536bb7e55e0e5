"""Finds the outside suites, which are not part of this repository, and reads their manifests."""

import os
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

import pytest

from tests.support import oxigraph, terms
from tests.support.terms import RDF, Quad, Term

SUITES = Path(os.environ.get("WEFT_SUITES", "")).resolve()
AVAILABLE = bool(os.environ.get("WEFT_SUITES"))
needs_suites = pytest.mark.skipif(not AVAILABLE, reason="WEFT_SUITES does not name the folder of the outside suites")

MF = "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#"


@dataclass(frozen=True)
class Resource:
    """A term, with the graph that describes it."""

    term: Term
    graph: Mapping[tuple[Term, Term], list[Term]]

    def all(self, predicate: str) -> list["Resource"]:
        return [Resource(term, self.graph) for term in self.graph.get((self.term, f"<{predicate}>"), [])]

    def one(self, predicate: str) -> "Resource":
        [value] = self.all(predicate)
        return value

    def items(self) -> Iterator["Resource"]:
        node = self
        while node.term != f"<{RDF}nil>":
            yield node.one(RDF + "first")
            node = node.one(RDF + "rest")

    @property
    def text(self) -> str:
        return terms.text_of(self.term)

    @property
    def path(self) -> Path:
        return Path(unquote(urlparse(self.text).path))

    @property
    def type(self) -> str:
        return self.one(RDF + "type").text.rpartition("#")[2]


def instances(quads: list[Quad], of_type: str) -> list[Resource]:
    graph = defaultdict(list)
    for subject, predicate, value, _ in quads:
        graph[subject, predicate].append(value)
    return [Resource(quad.subject, graph) for quad in quads if quad[1:3] == (f"<{RDF}type>", f"<{of_type}>")]


def read_manifest(path: Path) -> Resource:
    [manifest] = instances(oxigraph.parse_file(path), MF + "Manifest")
    return manifest


def listed_tests(path: Path) -> dict[str, Resource]:
    """The entries of a manifest and of those that it includes, by folder and name."""
    manifest = read_manifest(path)
    tests = {f"{path.parent.relative_to(SUITES)}/{entry.text.rpartition('#')[2]}": entry
             for entries in manifest.all(MF + "entries") for entry in entries.items()}
    for includes in manifest.all(MF + "include"):
        for included in includes.items():
            tests |= listed_tests(included.path)
    return tests


def each(group: str, find_tests: Callable[[], Mapping[str, Any]]) -> pytest.MarkDecorator:
    """Runs a function on every `test` found, expecting those in the group's table of exceptions.toml to fail."""
    if not AVAILABLE:
        return pytest.mark.parametrize("test", [pytest.param(None, marks=needs_suites)])
    tests = find_tests()
    reasons = tomllib.loads(Path(__file__).with_name("exceptions.toml").read_text()).get(group, {})
    assert tests, f"no {group} tests in {SUITES}"
    assert reasons.keys() <= tests.keys(), f"exceptions.toml names unknown tests: {reasons.keys() - tests.keys()}"
    return pytest.mark.parametrize("test", [
        pytest.param(test, id=name, marks=pytest.mark.xfail(
            name in reasons, reason=reasons.get(name, ""), raises=AssertionError, strict=True))
        for name, test in tests.items()])
