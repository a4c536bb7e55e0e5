"""Faults that only show with many rows, and plans whose work must not grow faster than their input."""

from pathlib import Path

import pytest

from tests.end_to_end.commands import assert_fails, catalog_of, file_source, operators_of, rows_of, run_query

SUBJECTS = 1500


@pytest.fixture
def catalog() -> Path:
    values = ", ".join(map(str, range(60)))
    return catalog_of(data=file_source("data.ttl", "".join(
        f':s{n} :q 1 ; :p {values} ; :a {n} ; :b {n}.0 ; :day "{1000 + n}-01-01"^^xsd:date .\n'
        for n in range(SUBJECTS))))


@pytest.mark.parametrize("inner", [
    "{ SELECT ?x ?v { ?x :p ?v } ORDER BY DESC(?v) OFFSET 50 LIMIT 1 } FILTER (?v = 9)",
    "{ SELECT DISTINCT ?x ?v { ?x :p ?v { FILTER BOUND(?x) } } ORDER BY ?x DESC(?v) LIMIT 1 } FILTER (?v = 58 + ?k)",
])
def test_no_join_comes_between_a_sort_and_its_limit(catalog: Path, inner: str) -> None:
    query = f"SELECT (COUNT(*) AS ?n) {{ ?x :q ?k FILTER EXISTS {{ {inner} }} }}"
    assert rows_of(catalog, query) == [str(SUBJECTS)]
    [step] = [node for node in operators_of(catalog, query) if node["name"] == "Slice"]
    while step["name"] != "Sort":
        [step] = step["inputs"]


@pytest.mark.parametrize("join", ["hash", "bind"])
def test_exists_computes_once_what_no_outer_row_changes(catalog: Path, join: str) -> None:
    query = """SELECT ?k { ?s :a ?k ; :q ?one FILTER EXISTS {
                 ?s :q ?one { SELECT ?one (COUNT(?j) AS ?all) { ?t :a ?j ; :q ?one } GROUP BY ?one }
                 BIND (?all - ?k AS ?gap) FILTER (?gap < 3) } } LIMIT 3"""
    assert rows_of(catalog, query, f"--set=join={join}") == [str(SUBJECTS - 2), str(SUBJECTS - 1)]
    operators = operators_of(catalog, query, f"--set=join={join}", "--set=batch_rows=50")
    runs = {node["name"]: node["runs"] for node in operators}
    assert runs["Seed"] > 1 and runs["Group"] == 1


def test_equalities_join_without_a_product_in_any_written_order(catalog: Path) -> None:
    query = "SELECT (COUNT(*) AS ?n) { ?r :a ?x . ?s :a ?z . ?t :b ?y FILTER (?x = ?y && ?y = ?z) }"
    assert rows_of(catalog, query) == [str(SUBJECTS)]
    roles = [node["role"] for node in operators_of(catalog, query) if node["role"]]
    assert len(roles) == 2 and all(" on ?" in role for role in roles)


def test_equal_dates_join_and_are_found_in_a_list(catalog: Path) -> None:
    assert rows_of(catalog, "SELECT (COUNT(*) AS ?n) { ?s :day ?x . ?t :day ?y FILTER (?x = ?y) }") == [str(SUBJECTS)]
    listed = ", ".join(f'"{year}-01-01"^^xsd:date' for year in range(2000, 3000))
    assert rows_of(catalog, f"SELECT (COUNT(*) AS ?n) {{ ?s :day ?x FILTER (?x NOT IN ({listed})) }}") == ["1000"]
    # Beside a day with a zone, the same day without one is an error.
    assert rows_of(catalog, "SELECT (COUNT(*) AS ?n) { ?s :day ?x FILTER (?x NOT IN ('2000-01-01Z'^^xsd:date)) }") == [
        str(SUBJECTS - 1)]


@pytest.mark.parametrize("condition, times", [
    ("FILTER (RAND() < 2)", 70_000), ("FILTER NOT EXISTS { ?s :a -1 }", 2000), ("FILTER (?s IN (:s7, :s8))", 8000)])
def test_many_filters_run(catalog: Path, condition: str, times: int) -> None:
    assert rows_of(catalog, f"SELECT ?s {{ ?s :a 7 {condition * times} }}") == [":s7"]


@pytest.mark.parametrize("pattern", ["FILTER EXISTS { }" * 2001, f"?s ({':p/' * 2000}:p)|:q ?o"],
                         ids=["exists", "path"])
def test_past_a_limit_the_query_is_refused(catalog: Path, pattern: str) -> None:
    assert_fails(run_query(catalog, f"SELECT * {{ {pattern} }}"), 2, "limit of 2000")
