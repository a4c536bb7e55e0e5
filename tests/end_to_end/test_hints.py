"""A query that is legal but most likely a slip gets a hint, and a syntax error names the usual cause."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

from tests.end_to_end.commands import assert_fails, catalog_of, file_source, output_of, plan_of, run_query
from tests.support import weft
from tests.support.terms import PROLOGUE


@pytest.fixture
def catalog() -> Path:
    return catalog_of(people=file_source("people.ttl", ':ann :name "Ann" ; :age 30 .'))


@pytest.mark.parametrize("query, hints", [
    ("SELECT * { ?s :nmae ?n ; :age ?a }", ["no source has a match for ?s <http://example.org/nmae> ?n"]),
    ("SELECT * { ?s :age '30' }", ['no source has a match for ?s <http://example.org/age> "30"']),
    ("SELECT ?nmae { ?s :name ?name FILTER (?aeg > 1) }",
     ["?aeg occurs in no pattern, so it is never bound", "?nmae occurs in no pattern, so it is never bound"]),
    ("SELECT * { ?s :name ?n FILTER REGEX(?n, '(') }",
     ["a REGEX or REPLACE has an invalid pattern, replacement or flag, so it fails for every row"]),
    ("SELECT ?s (COUNT(*) AS ?n) { ?s :name ?name FILTER EXISTS { ?s :age ?a FILTER (?a > 1) } } GROUP BY ?s", []),
])
def test_hints_are_in_the_plan_and_the_statistics(catalog: Path, query: str, hints: list[str]) -> None:
    assert [line[6:] for line in plan_of(catalog, query).splitlines() if line.startswith("hint: ")] == hints
    outcome = run_query(catalog, query, "--stats", "stats.json")
    assert (outcome.status, outcome.error) == (0, "")
    assert json.loads(Path("stats.json").read_text())["hints"] == hints


def test_a_terminal_gets_the_hints(catalog: Path) -> None:
    screen, terminal = pty.openpty()
    subprocess.run([weft.program("weft"), "query", "-c", catalog, "-e", PROLOGUE + "ASK { ?s :nmae ?n }"],
                   stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown:
        assert b"hint: no source has a match" in shown.read(10_000)


@pytest.mark.parametrize("pattern, advice", [
    ("?s http://example.org/name ?n", "between '<' and '>'"),
    (":person/17 :name ?n", "cannot hold '/'"),
    ("?s :name ?n FILTER (lower(?n) = 'a')", "no function of that name"),
    ("?s :name ?n FILTER (?n == 'a')", "equality is written ="),
    ("?s :age ?a FILTER (?a > 1 AND ?a < 3)", "&& for AND"),
    ("?s rdfs:label ?n", "PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>"),
    ("?s :name\u200b ?n", "(U+200B); delete this invisible character"),
])
def test_a_syntax_error_names_the_usual_cause(catalog: Path, pattern: str, advice: str) -> None:
    assert_fails(run_query(catalog, f"SELECT * {{ {pattern} }}"), 2, advice)


@pytest.mark.parametrize("text, advice", [
    ("<x:s>\u00a0<x:p> <x:o> .", "U+00A0; replace this no-break space"),
    ("<x:s> <x:p> <x:o> .\n\ufeff<x:s> <x:p> <x:o> .", "byte order mark"),
    ("<x:s> <x:p> \u201ca\u201d .", "typographic quote"),
    ("<!DOCTYPE html>\n<html></html>", "web page"),
])
@pytest.mark.parametrize("name", ["data.ttl", "data.nt"])
def test_an_rdf_file_names_the_usual_cause(name: str, text: str, advice: str) -> None:
    Path(name).write_text(text)
    outcome = weft.run("query", "-s", name, "-e", "ASK { ?s ?p ?o }")
    assert outcome.status != 0 and advice in outcome.error


def test_an_export_in_zstd_can_be_read_unless_it_is_cut() -> None:
    Path("data.nt").write_text("".join(f'<x:s{n}> <x:p> "{n * n}" .\n' for n in range(30_000)))
    output_of(weft.run("export", "-s", "data.nt", "-o", "all.nq.zst"))
    count = ["query", "-s", "all.nq.zst", "-e", "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"]
    assert output_of(weft.run(*count)).split() == ["?n", "30000"]
    for kept in (-5, 0):
        Path("all.nq.zst").write_bytes(Path("all.nq.zst").read_bytes()[:kept])
        assert "zstd data is cut short" in weft.run(*count).error
