"""Runs every *.test below this folder in each layout of its members and under each setting."""

import contextlib
import dataclasses
import functools
import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.support import case_file, members, oxigraph, terms, weft
from tests.support.answers import assert_same, computed_variables, same
from tests.support.case_file import Case

FOLDER = Path(__file__).parent
NAMES = sorted(str(path.relative_to(FOLDER).with_suffix("")) for path in FOLDER.rglob("*.test"))

# The kinds that a case's members take in turn.
LAYOUTS = {
    "files": ["file"],
    "endpoints": ["sparql"],
    "endpoint+file": ["sparql", "file"],
    "sqlite+endpoint": ["sqlite", "sparql"],
    "file+sqlite": ["file", "sqlite"],
}


@functools.cache
def load(name: str) -> Case:
    return case_file.read((FOLDER / f"{name}.test").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def driver() -> Iterator[weft.Driver]:
    with weft.Driver() as process:
        yield process


def variations(rules: list[str]) -> list[dict[str, str]]:
    """Data this small is fetched whole unless `buffered_rows` is 0."""
    one_by_one = {"buffered_rows": "0", "batch_rows": "1", "queue_batches": "0"}
    return [{}, {"threads": "1"}, {"buffered_rows": "0"}, one_by_one, one_by_one | {"threads": "1", "join": "bind"},
            one_by_one | {"memory_limit": "1B"}, {"batch_rows": "2", "memory_limit": "1B", "join": "hash"},
            *({"buffered_rows": "0", "join": join} for join in ["hash", "bind", "nested"]),
            *({"buffered_rows": "0", "rules_off": rule} for rule in ["all", *rules])]


@pytest.fixture(scope="module")
def rules() -> list[str]:
    return members.planner_rules()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", NAMES)
def test_case(name: str, layout: str, driver: weft.Driver, rules: list[str]) -> None:
    case, kinds = load(name), LAYOUTS[layout]
    placed = [member if member.kind != case_file.ANY_KIND
              else dataclasses.replace(member, kind=kinds[i % len(kinds)], variant=i + len(name))
              for i, member in enumerate(case.members)]
    with members.deploy(placed) as catalog:
        # The layouts share out the rules, differently for each case.
        own_rules = rules[(list(LAYOUTS).index(layout) + len(name)) % len(LAYOUTS)::len(LAYOUTS)]
        for settings in [case.settings] * bool(case.settings) + variations(own_rules):
            check(case, driver, catalog, settings)


def check(case: Case, driver: weft.Driver, catalog: Path, settings: dict[str, str]) -> None:
    try:
        answer = members.ask(driver, catalog, case.query, settings)
    except members.QueryFailed as failure:
        if case.expected or failure.status != 1 or case.error not in str(failure):
            raise AssertionError(f"under {settings}: {failure}") from None
        return
    assert case.expected, f"under {settings}: answered instead of failing"
    assert_same(case.expected, answer, computed_variables(case.query), f"under {settings}")


@pytest.mark.parametrize("name", [name for name in NAMES if load(name).expected])
def test_expectation_against_oxigraph(name: str) -> None:
    """One store holds the union, and a graph for each member stands in for its SERVICE."""
    case = load(name)
    assert case.expected
    quads = [quad for member in case.members if not member.keys.get("service_only") for quad in member.quads]
    reachable = [member for member in case.members if member.kind != "unreachable"]
    names = "|".join(member.name for member in reachable)
    query = re.sub(rf"SERVICE (SILENT )?(?=\?|<urn:source:({names})>)", "GRAPH ", case.query)
    if query != case.query:
        quads += [quad._replace(graph=f"<urn:source:{member.name}>")
                  for member in reachable for quad in member.quads if quad.graph == terms.DEFAULT_GRAPH]
    with oxigraph.store(quads) as store:
        if not case.oxigraph_differs:
            assert_same(case.expected, store.query(query), computed_variables(query))
            return
        with contextlib.suppress(oxigraph.OxigraphError):
            assert not same(case.expected, store.query(query), computed_variables(query)), "Oxigraph agrees now"
