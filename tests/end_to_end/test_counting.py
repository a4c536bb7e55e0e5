"""Rows that are only counted, or not wanted, are never listed."""

import json
import random
import uuid
from pathlib import Path

import pytest

from tests.end_to_end.commands import catalog_of, file_source, plan_of, rows_of
from tests.support import members, weft
from tests.support.databases import create_sqlite
from tests.support.members import Member
from tests.support.servers import PostgreSQL
from tests.support.terms import DEFAULT_GRAPH, EXAMPLE, PROLOGUE, Quad

NODES, DEGREE, LENGTH = 61, 21, 14
COUNTED_ROWS = 3000


@pytest.mark.parametrize("kinds", [("file", "file"), ("oxigraph", "virtuoso"), ("sqlite", "postgresql"), ("sqlite",)],
                         ids="+".join)
def test_walks_are_counted_past_64_bits(kinds: tuple[str, ...]) -> None:
    rng = random.Random(1)
    edges = [(node, other) for node in range(NODES) for other in rng.sample(range(NODES), DEGREE)]
    quads = [Quad(f"<{EXAMPLE}n{a}>", f"<{EXAMPLE}next>", f"<{EXAMPLE}n{b}>", DEFAULT_GRAPH) for a, b in edges]
    # Some edges are at both members, and count once.
    shares = [quads] if len(kinds) == 1 else [quads[:700], quads[600:]]
    query = PROLOGUE + "SELECT (COUNT(*) AS ?n) { " + " . ".join(f"?v{i} :next ?v{i + 1}" for i in range(LENGTH)) + " }"
    with members.deploy([Member(name, kind, share) for name, kind, share in zip("ab", kinds, shares)]) as catalog:
        outcome = weft.run("query", "-c", catalog, "-e", query, "--set", "timeout=20s")
    assert NODES * DEGREE ** LENGTH > 2 ** 64
    assert outcome.output.split() == ["?n", str(NODES * DEGREE ** LENGTH)], outcome.error


def database_source(name: str, url: str) -> dict[str, object]:
    return {"type": "sql", "url": url, "base": f"x:{name}/"}


def counted_table(dialect: str, postgresql: PostgreSQL) -> str:
    rows = ", ".join(f"({n}, {n if n % 3 == 0 else 'NULL'}, NULL)" for n in range(COUNTED_ROWS))
    script = f"CREATE TABLE t (id integer PRIMARY KEY, a integer, b integer); INSERT INTO t VALUES {rows}"
    if dialect == "sqlite":
        return create_sqlite(Path("counted.db"), script)
    name = f"counted_{uuid.uuid4().hex}"
    url = postgresql.create_database(name, script)
    return postgresql.odbc_url(name) if dialect == "odbc" else url


@pytest.mark.parametrize("dialect", ["sqlite", "postgresql", "odbc"])
def test_the_triples_of_a_table_are_counted_in_one_pass(dialect: str, postgresql: PostgreSQL) -> None:
    """Also beside another member, since the mapping and the file tell that they share no triple."""
    database = database_source("d", counted_table(dialect, postgresql))
    query = "SELECT (STR(?p) AS ?name) (COUNT(?o) AS ?n) { ?s ?p ?o FILTER (?p != rdf:type) } GROUP BY ?p"
    expected = [f'"x:d/t#a" {COUNTED_ROWS // 3}', f'"x:d/t#id" {COUNTED_ROWS}']
    assert rows_of(catalog_of(d=database), query) == expected
    assert plan_of(catalog_of(d=database), "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }").count("FROM") == 1

    both = catalog_of(d=database, f=file_source("f.ttl", ":a a <x:d/t> ; <x:d/t#b> 1 ."))
    assert rows_of(both, query, "--stats", "stats.json") == sorted([*expected, '"x:d/t#b" 1'])
    assert json.loads(Path("stats.json").read_text())["sources"]["d"]["bytes"] < COUNTED_ROWS


def test_a_triple_of_a_database_that_a_file_repeats_counts_once(postgresql: PostgreSQL) -> None:
    catalog = catalog_of(d=database_source("d", counted_table("sqlite", postgresql)),
                         f=file_source("f.ttl", "<x:d/t/id=3> <x:d/t#a> 3, 4 ."))
    assert rows_of(catalog, "SELECT (COUNT(*) AS ?n) { ?s <x:d/t#a> ?o }") == [str(COUNTED_ROWS // 3 + 1)]


@pytest.mark.parametrize("dialect", ["sqlite", "odbc"])
@pytest.mark.parametrize("query, rows", [
    ("SELECT * { ?s ?p ?o } LIMIT 7", 7), ("SELECT DISTINCT ?class { ?s a ?class }", 1),
    ("SELECT * { ?s <x:d/t#a> ?a FILTER (?a IN (3, 4, 6)) }", 2), ("SELECT * { ?s ?p ?o FILTER isBlank(?o) }", 0)])
def test_few_rows_are_read_for_a_small_answer(dialect: str, query: str, rows: int, postgresql: PostgreSQL) -> None:
    catalog = catalog_of(d=database_source("d", counted_table(dialect, postgresql)))
    assert len(rows_of(catalog, query, "--stats", "stats.json")) == rows
    assert json.loads(Path("stats.json").read_text())["sources"].get("d", {"bytes": 0})["bytes"] < 100
