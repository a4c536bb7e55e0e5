"""The W3C SPARQL 1.0 and 1.1 query, syntax, result-format and federation tests."""

import functools
import itertools
import json
import random
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from tests.conformance import result_files
from tests.conformance.dealing import deal
from tests.conformance.suites import MF, SUITES, Resource, each, listed_tests, needs_suites
from tests.support import members, oxigraph, terms, weft
from tests.support.answers import Answer, assert_same, computed_variables
from tests.support.members import Member
from tests.support.terms import Quad

QT = "http://www.w3.org/2001/sw/DataAccess/tests/test-query#"
MANIFESTS = ["sparql10/manifest.ttl", "sparql11/manifest-sparql11-query.ttl",
             "sparql11/manifest-sparql11-results.ttl", "sparql11/manifest-sparql11-fed.ttl"]
# The endpoint that the federation tests expect to be down.
UNREACHABLE = Member("invalid", "unreachable", [], keys={"aliases": ["http://invalid.endpoint.org/sparql"]})


@functools.cache
def all_tests() -> dict[str, Resource]:
    return {name.removeprefix("sparql/"): test for manifest in MANIFESTS
            for name, test in listed_tests(SUITES / "sparql" / manifest).items()}


def syntax_tests() -> dict[str, Resource]:
    return {name: test for name, test in all_tests().items() if "Syntax" in test.type}


def evaluation_tests() -> dict[str, Resource]:
    return {name: test for name, test in all_tests().items() if "Syntax" not in test.type}


@each("syntax", syntax_tests)
def test_syntax(test: Resource) -> None:
    outcome = weft.run("check", test.one(MF + "action").path)
    assert outcome.status == (0 if test.type.startswith("Positive") else 2), outcome.error


@needs_suites
def test_real_queries_pass_check(tmp_path: Path) -> None:
    with (SUITES / "real-queries/queries.jsonl").open(encoding="utf-8") as lines:
        for entry in map(json.loads, lines):
            (tmp_path / f"{entry['name'].replace('/', '-')}.rq").write_text(entry["query"], encoding="utf-8")
    files = sorted(tmp_path.iterdir())
    assert len(files) == 381
    outcome = weft.run("check", *files)
    assert outcome.status == 0, outcome.error


@each("files", evaluation_tests)
def test_over_files(test: Resource, driver: weft.Driver, tmp_path: Path) -> None:
    action = test.one(MF + "action")
    sources: dict[str, Any] = {
        f"data{i}": {"type": "file", "paths": [file.path], **({"graph": graph} if graph else {})}
        for i, (file, graph) in enumerate(data_files(action))}
    for i, (file, keys) in enumerate(services(action)):
        sources[f"service{i}"] = {"type": "file", "paths": [file.path], **keys}
    sources["invalid"] = {"type": "sparql", "url": members.CLOSED_ORIGIN, "service_only": True, **UNREACHABLE.keys}
    catalog = weft.write_catalog(tmp_path / "catalog.toml", {"sources": sources, "settings": members.MEMBERS_ONLY})
    check(test, driver, catalog, {})


@each("endpoints", evaluation_tests)
def test_dealt_over_endpoints(test: Resource, driver: weft.Driver) -> None:
    action = test.one(MF + "action")
    quads = quads_of(action)
    rng = random.Random(test.text.rpartition("#")[2])
    endpoints = [Member(f"part{i}", "sparql", hand, variant=i) for i, hand in enumerate(deal(quads, 3, rng))]
    endpoints += [Member(f"service{i}", "sparql", oxigraph.parse_file(file.path), variant=i, keys=keys)
                  for i, (file, keys) in enumerate(services(action))]
    with members.deploy([*endpoints, UNREACHABLE]) as catalog:
        check(test, driver, catalog, {})
        check(test, driver, catalog, {"buffered_rows": 0})  # Or data this small would never meet a bind join.


def data_files(action: Resource) -> list[tuple[Resource, str]]:
    """Each file with its graph's name. weft never fetches what FROM names, so those files are loaded too."""
    query = action.one(QT + "query")
    named = {file.text for file in action.all(QT + "graphData")}
    named |= {urljoin(query.text, iri) for iri in re.findall(r"FROM\s+(?:NAMED\s+)?<(.*?)>", query_text(query))}
    return [(file, "") for file in action.all(QT + "data")] + [(Resource(f"<{iri}>", {}), iri) for iri in sorted(named)]


def quads_of(action: Resource) -> list[Quad]:
    return [quad._replace(graph=f"<{graph}>") if graph else quad
            for i, (file, graph) in enumerate(data_files(action))
            for quad in terms.scope_blank_nodes(oxigraph.parse_file(file.path), f"data{i}")]


def services(action: Resource) -> Iterator[tuple[Resource, dict[str, object]]]:
    for service in action.all(QT + "serviceData"):
        yield service.one(QT + "data"), {"service_only": True, "aliases": [service.one(QT + "endpoint").text]}


def query_text(query: Resource) -> str:
    return query.path.read_bytes().decode()


def check(test: Resource, driver: weft.Driver, catalog: Path, settings: Mapping[str, object]) -> None:
    query, result = test.one(MF + "action").one(QT + "query"), test.one(MF + "result").path
    text, expected = query_text(query), result_files.read(result)
    if written_as := {".srx": "xml", ".srj": "json", ".csv": "csv", ".tsv": "tsv"}.get(result.suffix):
        outcome = driver.query(catalog, text, format=written_as, settings=settings, base=query.text)
        assert outcome.status == 0, outcome.error
        actual = result_files.READERS[result.suffix[1:]](outcome.output)
    else:
        actual = members.ask(driver, catalog, text, settings, base=query.text)
    if test.all(MF + "resultCardinality"):  # REDUCED may drop any of the duplicates.
        assert len(actual.solutions) <= len(expected.solutions)
        expected, actual = distinct(expected), distinct(actual)
    assert_same(ranked(expected, text), actual, computed_variables(text), f"{query.path} under {settings}")


def distinct(answer: Answer) -> Answer:
    return Answer(answer.variables, list({frozenset(row.items()): row for row in answer.solutions}.values()))


def ranked(expected: Answer, query: str) -> Answer:
    """Under an outermost ORDER BY, only solutions that visibly tie on every key may change places."""
    clause = re.search(r"ORDER\s+BY([^{}]*)$", query, re.IGNORECASE)
    if not clause:
        return expected
    keys = re.findall(r"[?$](\w+)", clause[1])
    if not set(keys) <= set(expected.variables):
        return expected.in_this_order()
    runs = itertools.groupby(expected.solutions, lambda row: [re.sub("^_:.*", "_:", row.get(key, "")) for key in keys])
    return Answer(expected.variables, expected.solutions, [rank for rank, (_, run) in enumerate(runs) for _ in run])
