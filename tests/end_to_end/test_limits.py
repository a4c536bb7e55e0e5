"""Large queries run; those past a limit are refused, and never crash or hang."""

from collections.abc import Callable
from pathlib import Path

import pytest

from tests.end_to_end.commands import (assert_fails, catalog_of, endpoint_source, file_source, rows_of, run_query,
                                       turtle_file)
from tests.support.servers import Virtuoso

DATA = "".join(f":item{number} :p {number} .\n" for number in range(0, 200_000, 1000))

# Each gives the one row `1000`, however deep it is.
NESTINGS: dict[str, Callable[[int], str]] = {
    "groups": lambda depth: "{" * depth + ":item1000 :p ?o" + "}" * depth,
    "parentheses": lambda depth: "BIND (" + "(" * depth + "1000" + ")" * depth + " AS ?o)",
    "calls": lambda depth: "BIND (" + "ABS(" * depth + "1000" + ")" * depth + " AS ?o)",
    "optionals": lambda depth: ":item1000 :p ?o OPTIONAL {" * depth + "}" * depth,
    "exists": lambda depth: ":item1000 :p ?o FILTER EXISTS {" * depth + "}" * depth,
    "sub-selects": lambda depth: "SELECT ?o {" * depth + ":item1000 :p ?o" + "}" * depth,
    "paths": lambda depth: ":item1000 " + "(" * depth + ":p" + ")+" * depth + " ?o",
}
# These have no brackets to count, but may still make a deep tree.
CHAINS: dict[str, Callable[[int], str]] = {
    "sums": lambda length: "BIND (1000" + " + 0" * length + " AS ?o)",
    "alternatives": lambda length: "?s :p ?o FILTER (?o = 1000" + " || ?o = -1" * length + ")",
    "filters": lambda length: ":item1000 :p ?o " + "FILTER (?o > 0) " * length,
    "minuses": lambda length: ":item1000 :p ?o " + "MINUS { :item0 :p ?o } " * length,
}


@pytest.fixture
def catalog() -> Path:
    return catalog_of(items=file_source("items.ttl", DATA))


@pytest.fixture(params=["file", "virtuoso"])
def any_catalog(request: pytest.FixtureRequest, catalog: Path) -> Path:
    if request.param == "file":
        return catalog
    virtuoso: Virtuoso = request.getfixturevalue("virtuoso")
    virtuoso.load(turtle_file("items.ttl", DATA), "urn:limits")
    return catalog_of(items=endpoint_source(virtuoso.endpoint("urn:limits")))


@pytest.mark.parametrize("pattern", (NESTINGS | CHAINS).values(), ids=NESTINGS | CHAINS)
def test_more_depth_than_people_write_runs(catalog: Path, pattern: Callable[[int], str]) -> None:
    assert rows_of(catalog, f"SELECT ?o {{ {pattern(100)} }}") == ["1000"]


@pytest.mark.parametrize("pattern", NESTINGS.values(), ids=NESTINGS)
def test_nesting_past_the_limit_is_refused(catalog: Path, pattern: Callable[[int], str]) -> None:
    outcome = run_query(catalog, f"SELECT ?o {{ {pattern(100_000)} }}")
    assert_fails(outcome, 2, "limit")
    assert len(outcome.error) < 2000


@pytest.mark.parametrize("length", [900, 20_000])
@pytest.mark.parametrize("pattern", CHAINS.values(), ids=CHAINS)
def test_long_chain_runs_or_is_refused(catalog: Path, pattern: Callable[[int], str], length: int) -> None:
    outcome = run_query(catalog, f"SELECT ?o {{ {pattern(length)} }}", "-f", "csv")
    if outcome.status == 0:
        assert outcome.output.split() == ["o", "1000"]
    else:
        assert_fails(outcome, 2, "limit")


def test_deeply_nested_data_is_read_or_refused() -> None:
    catalog = catalog_of(deep=file_source("deep.ttl", ":a :p " + "[ :p " * 100_000 + "1" + " ]" * 100_000 + " ."))
    outcome = run_query(catalog, "SELECT (COUNT(*) AS ?n) { ?s :p ?o }", "-f", "csv")
    if outcome.status == 0:
        assert outcome.output.split() == ["n", "100001"]
    else:
        assert outcome.status in (1, 2) and "deep.ttl" in outcome.error


def test_union_of_2000_branches(any_catalog: Path) -> None:
    branches = " UNION ".join(f"{{ :item{number * 100} :p ?o }}" for number in range(2000))
    assert rows_of(any_catalog, f"SELECT ?o {{ {branches} }}") == sorted(map(str, range(0, 200_000, 1000)))


def test_values_of_200000_rows(any_catalog: Path) -> None:
    values = " ".join(f"(:item{number} {number % 7})" for number in range(200_000))
    rows = rows_of(any_catalog, f"SELECT ?o ?tag {{ VALUES (?s ?tag) {{ {values} }} ?s :p ?o }}")
    assert rows == sorted(f"{number} {number % 7}" for number in range(0, 200_000, 1000))


@pytest.mark.parametrize("test", ['REGEX(?text, "^(a+)+$")', 'REGEX(?text, "^(a|aa)*(b|c)\\\\1$")',
                                  'REPLACE(?text, "^(a+)+$", "") = ""'])
def test_runaway_regex_is_right_or_fails(catalog: Path, test: str) -> None:
    """Giving up must not count as an error inside FILTER, which would silently drop the row."""
    outcome = run_query(catalog, f'ASK {{ VALUES ?text {{ "{"a" * 200}!" }} FILTER (!({test})) }}')
    if outcome.status == 0:
        assert outcome.output.split()[-1] == "true"
    else:
        assert_fails(outcome, 1, "regular expression")
