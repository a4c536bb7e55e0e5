"""The W3C tests of the RDFS entailment regime. The statements of a test's schema become the ontology."""

import dataclasses

import pytest

from tests.conformance.suites import MF, SUITES, Resource, each, listed_tests
from tests.conformance.test_sparql import check, quads_of
from tests.support import weft
from tests.support.members import ONTOLOGY, Member, deploy
from tests.support.views import SCHEMA_PREDICATES

REGIME = "http://www.w3.org/ns/sparql-service-description#entailmentRegime"
RDFS = "<http://www.w3.org/ns/entailment/RDFS>"


def rdfs_tests() -> dict[str, Resource]:
    def regimes(test: Resource) -> list[str]:
        named = test.one(MF + "action").one(REGIME)
        return [regime.term for regime in (named.items() if named.term.startswith("_:") else [named])]

    tests = listed_tests(SUITES / "sparql/sparql11/entailment/manifest.ttl")
    return {name.rpartition("/")[2]: test for name, test in tests.items() if RDFS in regimes(test)}


@pytest.mark.parametrize("kind", ["file", "sparql"])
@each("rdfs", rdfs_tests)
def test_entailment(test: Resource, kind: str, driver: weft.Driver) -> None:
    quads = quads_of(test.one(MF + "action"))
    schema = [quad for quad in quads if quad.predicate in SCHEMA_PREDICATES]
    data = Member("data", kind, [quad for quad in quads if quad not in schema])
    with deploy([data, dataclasses.replace(data, name=ONTOLOGY, kind="file", quads=schema)]) as catalog:
        check(test, driver, catalog, {})
