"""What Virtuoso is left to filter, merge, count and cut gives the answer of a file with the same triples."""

import json
from pathlib import Path

import pytest

from tests.end_to_end.commands import answer_to, catalog_of, endpoint_source, output_of, rows_of, turtle_file
from tests.support import weft
from tests.support.servers import Virtuoso
from tests.support.terms import EXAMPLE, PROLOGUE

ITEMS = 2500
# Each is stored, compared or spelled in a way of its own.
ODD_VALUES = r"""0.000000000000000001  1.0  true  "1"  "1"^^xsd:string  "1"@en  "1"^^:unit  :one  []
    "7"^^xsd:short  "300000"^^xsd:byte
    "-INF"^^xsd:double  "INF"^^xsd:double  "NaN"^^xsd:double  "P1D"^^xsd:duration  "2026"^^xsd:gYear
    "0000-01-01"^^xsd:date  "12025-06-01"^^xsd:date  "2030-01-01"^^xsd:date  "2020-06-01T24:00:00"^^xsd:dateTime
    "2024-01-02T01:00:00+14:00"^^xsd:dateTime  "\u212Aey"  "\u017Fun"  "\u0130x"  "é-key"  "KEY"@en  "zz"^^:unit
    "Aa"^^xsd:string  "日本"@ja""".split()
ITEM_TRIPLES = "".join(
    f':item{n} a :Kind{n % 3} ; :size {n % 1000 + 5} ; :name "name {n * 7919 % ITEMS}" ; :link :item{n % 5} ; '
    f':price {n * 7919 % ITEMS}.5 ; '
    f':seen "{2000 + n % 25}-01-{1 + n % 28:02}T{n % 24:02}:00:00Z"^^xsd:dateTime ; :label "n{n}"@en, "n{n}"@de .\n'
    for n in range(ITEMS))
ODD_TRIPLES = "".join(f":odd{n} a {value} ; :size {value} ; :name {value} ; :seen {value} .\n"
                      for n, value in enumerate(ODD_VALUES))
# In a second graph: the same triples again, and others that Virtuoso takes for the same.
REPEATS = ':item0 a :Kind0 ; :size 5.0 ; :link :item0 . :item1 :name "name 419"^^xsd:string .'


def first_rows_by(*names: str) -> list[str]:
    return [f"SELECT ?s {{ ?s :{name} ?v FILTER (?s != :item0) }} ORDER BY {order}(?v) ?s LIMIT 40"
            for name in names for order in ("ASC", "DESC")]


FILTERS = [
    ("size", "?v < 7"), ("size", "?v <= 6.5"), ("size", "?v > 1003"), ("size", "?v = 7"), ("size", "?v IN (1, 7, 9)"),
    ("size", "?v >= 100000000"), ("size", "?v = 0"),
    ("seen", "?v < '2001-01-01T00:00:00'^^xsd:dateTime"),
    ("seen", "?v >= '2024-01-01T10:00:00Z'^^xsd:dateTime"), ("seen", "?v < '1900-01-01'^^xsd:date"),
    ("name", "REGEX(?v, 'key|sun', 'i')"), ("name", "REGEX(?v, '^.*-key$')"), ("name", "CONTAINS(LCASE(?v), 'key')"),
    ("name", "STRSTARTS(LCASE(?v), 'i')"), ("name", "STRSTARTS(STR(?v), '86400.')"),
    ("name", "STRSTARTS(STR(?s), 'http://example.org/odd')"), ("name", "STR(?v) IN ('1', 'KEY')"),
]
FEW_ROWS = [
    *(f"SELECT * {{ ?s :{name} ?v FILTER ({condition}) }}" for name, condition in FILTERS),
    "SELECT DISTINCT ?kind { ?s a ?kind }",
    "SELECT ?kind (COUNT(*) AS ?n) { ?s a ?kind } GROUP BY ?kind",
    "SELECT ?to (COUNT(*) AS ?n) { ?s :link ?to } GROUP BY ?to",
    "SELECT (COUNT(*) AS ?n) { ?s :label ?label }",
    *first_rows_by("price", "label"),
]
# Rows that may repeat must all be read, and among values of many types its own first rows may be a poor guess.
ALL_ROWS = ["SELECT (COUNT(*) AS ?n) { ?s :size ?v }", "SELECT ?p (COUNT(*) AS ?n) { ?s ?p ?o } GROUP BY ?p",
            *first_rows_by("size", "name", "seen"),
            "SELECT * { ?s :name ?v FILTER (REGEX(?v, '^.-key$')) }"]


@pytest.fixture(scope="module")
def catalogs(virtuoso: Virtuoso, tmp_path_factory: pytest.TempPathFactory) -> tuple[Path, Path]:
    folder = tmp_path_factory.mktemp("pushdown")
    for graph, turtle in (("urn:pushdown", ITEM_TRIPLES + ODD_TRIPLES), ("urn:pushdown:again", REPEATS)):
        (folder / "data.ttl").write_text(PROLOGUE + turtle)
        virtuoso.load(folder / "data.ttl", graph)
    source = endpoint_source(virtuoso.endpoint("urn:pushdown", "urn:pushdown:again"))
    remote = weft.write_catalog(folder / "remote.toml", {"sources": {"items": source}})
    output_of(weft.run("query", "-c", remote, "-e", "CONSTRUCT WHERE { ?s ?p ?o }", "-o", folder / "stored.nt"))
    stored = {"type": "file", "paths": ["stored.nt"]}
    return remote, weft.write_catalog(folder / "stored.toml", {"sources": {"items": stored}})


@pytest.mark.parametrize("query", FEW_ROWS + ALL_ROWS)
def test_the_answer_is_that_of_a_file(catalogs: tuple[Path, Path], query: str) -> None:
    remote, stored = (answer_to(catalog, query, "--stats", catalog.stem) for catalog in catalogs)
    assert stored.solutions
    ordered = list if "ORDER BY" in query else sorted
    remote_lines, stored_lines = ([line for line in answer.lines() if "_:" not in line] for answer in (remote, stored))
    assert ordered(remote_lines) == ordered(stored_lines) and len(remote.solutions) == len(stored.solutions)
    if query in FEW_ROWS:
        assert json.loads(Path("remote").read_text())["sources"]["items"]["bytes"] < ITEMS * 50


@pytest.mark.parametrize("query, rows", [
    ("SELECT * { ?s :capped ?v }", 2 * ITEMS + 1), ("SELECT DISTINCT ?v { ?s :capped ?v }", 4),
    ("SELECT ?v { ?s :capped ?v } ORDER BY ?v LIMIT 400", 400)])
def test_a_row_cap_and_a_blank_subject_lose_nothing(virtuoso: Virtuoso, query: str, rows: int) -> None:
    graphs = [f"urn:capped:{rows}:{copy}" for copy in (1, 2)]
    triples = [f':item{n} :capped :kind{n % 2}, "{n % 2}" .\n' for n in range(ITEMS)]
    virtuoso.load(turtle_file("all.ttl", "".join(triples) + '[] :capped "1" .'), graphs[0])
    virtuoso.load(turtle_file("some.ttl", "".join(triples[:40])), graphs[1])
    catalog = catalog_of(items=endpoint_source(virtuoso.endpoint(*graphs) + "&maxrows=450"))
    assert len(answer_to(catalog, query).solutions) == rows


@pytest.mark.parametrize("suffix", ["", ".0", "e0"], ids=["integers", "decimals", "doubles"])
def test_a_filter_beside_keys_loses_nothing_of_a_compressed_column(suffix: str) -> None:
    values = [n * n * 7919 % 61 for n in range(20_000)]
    keys = range(0, len(values), 23)
    listed = " ".join(f":item{n}" for n in keys)
    wanted = {"?v > 54.5": range(55, 61), "?v < 5": range(5), "?v IN (1, 4)": (1, 4), "?v = 9": (9,)}
    with Virtuoso() as virtuoso:
        triples = "".join(f":item{n} :days {value}{suffix} .\n" for n, value in enumerate(values))
        virtuoso.load(turtle_file("days.ttl", triples), "urn:days")
        virtuoso.execute("checkpoint")
        catalog = catalog_of(items=endpoint_source(virtuoso.endpoint("urn:days")))
        for condition, passing in wanted.items():
            query = f"SELECT ?s {{ VALUES ?s {{ {listed} }} ?s :days ?v FILTER ({condition}) }}"
            assert rows_of(catalog, query) == sorted(f":item{n}" for n in keys if values[n] in passing)


@pytest.mark.parametrize("query", [
    "SELECT ?o { GRAPH :g0 { ?s :q ?o } }",
    "SELECT ?o FROM :g0 FROM :unknown FROM :g2 { ?s :q ?o }",
    "SELECT ?o { GRAPH ?g { ?s :q ?o } FILTER (?g IN (:g0, :unknown)) }",
    "SELECT ?o { VALUES ?s { :s0 :s1 :unknown } GRAPH ?g { ?s :q ?o } FILTER (?s IN (:s0, :s2)) }",
    "SELECT ?o { GRAPH ?g { ?s :q ?o } FILTER (?s IN (:s0, :s1, :unknown) && ?s IN (:s0, :s2)) }"])
def test_an_iri_that_it_has_never_seen_loses_no_row(query: str) -> None:
    """The first request that names an IRI makes it known, so each of these has a server of its own."""
    with Virtuoso() as virtuoso:
        for n in range(3):
            virtuoso.load(turtle_file("one.ttl", f":s{n} :q {n} ."), f"{EXAMPLE}g{n}")
        url = f"{virtuoso.url}?named-graph-uri={EXAMPLE}g0&named-graph-uri={EXAMPLE}g1"
        options = ("--set", "join=bind", "--set", "rules_off=filter_to_values")
        assert rows_of(catalog_of(items=endpoint_source(url)), query, *options) == ["0"]
