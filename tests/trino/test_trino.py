"""A real Trino, with a coordinator and a worker."""

import time
from pathlib import Path

import pytest

from tests.differential.campaign import SETTINGS, Campaign
from tests.differential.mappings import MappedTables
from tests.end_to_end.test_export import assert_holds, export, mapped
from tests.support import databases, oxigraph, weft
from tests.support.tables import DIALECTS
from tests.support.terms import Quad

# An expression, and the term that it is.
VALUES = [
    ("tinyint '-7'", "-7"), ("decimal '12345678901234567890.50'", "12345678901234567890.5"), ("real '0.1'", "1.0E-1"),
    ("nan()", '"NaN"^^xsd:double'), ("'é''😀'", '"é\'😀"'), ("X'00ff'", '"00FF"^^xsd:hexBinary'),
    ("date '2020-02-29'", '"2020-02-29"^^xsd:date'), ("time '03:04:05.10'", '"03:04:05.1"^^xsd:time'),
    ("timestamp '2020-01-02 03:04:05.123456789'", '"2020-01-02T03:04:05.123456789"^^xsd:dateTime'),
    ("timestamp '2020-01-02 09:00:00 Asia/Tokyo'", '"2020-01-02T00:00:00Z"^^xsd:dateTime'),
    ("ARRAY[1, 2]", '"[1,2]"'),
    ("uuid '12151fd2-7586-11e9-8f9e-2a86e4085a59'", '"12151fd2-7586-11e9-8f9e-2a86e4085a59"'),
]


def test_generated_queries_agree_with_one_store(monkeypatch: pytest.MonkeyPatch) -> None:
    # With one statement for each key, a query may take minutes here.
    monkeypatch.setitem(SETTINGS, "join", ["auto", "auto", "hash", "bind"])
    with Campaign(["trino"], database_share=1) as campaign:
        for difference in campaign.run(seed=1, queries=200):
            raise AssertionError(campaign.as_case(difference, shrunk=False))


def test_export_agrees_with_a_row_by_row_reading(tmp_path: Path) -> None:
    tables = MappedTables(0, DIALECTS["trino"])
    with databases.create("trino", tables.script(), tmp_path) as url:
        catalog = mapped(tmp_path, url, tables.mapping(), keys={"keyed": "id"})
        assert_holds("".join(export("-c", catalog, "--shard", f"{i}/2") for i in range(2)), "nq", tables.quads())


def test_types_are_spelled_and_found() -> None:
    trino = databases.trino()
    columns = ", ".join(f"{value} AS c{i}" for i, (value, _) in enumerate(VALUES))
    trino.execute("CREATE SCHEMA memory.types")
    trino.execute(f"CREATE TABLE memory.types.t AS SELECT {columns}")
    for i, (_, term) in enumerate(VALUES):
        query = f"PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> ASK {{ ?s <http://localhost/t#c{i}> {term} }}"
        outcome = weft.run("query", "-s", trino.url("memory", "types"), "-e", query)
        assert outcome.output == "true\n", f"{term} {outcome.error}"


def test_one_statement_joins_two_catalogs_and_weft_joins_that_with_an_endpoint(tmp_path: Path) -> None:
    trino = databases.trino()
    trino.execute("CREATE TABLE memory.default.sale (id, shop, amount) AS"
                  " VALUES (1, 1, 5), (2, 1, 6), (3, 2, 7), (4, 3, 8)")
    shops = "CREATE TABLE shop (id int, town text); INSERT INTO shop VALUES (1, 'oslo'), (2, 'oslo'), (3, 'bergen')"
    mapping = """
        <#Sale> rr:logicalTable [rr:tableName "memory.default.sale"]; rr:subjectMap [rr:template "x:sale{id}"];
          rr:predicateObjectMap [rr:predicate <x:amount>; rr:objectMap [rr:column "amount"]],
                                [rr:predicate <x:at>; rr:objectMap [rr:template "x:shop{shop}"]].
        <#Shop> rr:logicalTable [rr:tableName "shop"]; rr:subjectMap [rr:template "x:shop{id}"];
          rr:predicateObjectMap [rr:predicate <x:in>; rr:objectMap [rr:template "x:{town}"]]."""
    query = """SELECT ?name ?sum { ?town <x:name> ?name
        { SELECT ?town (SUM(?amount) AS ?sum) { [] <x:amount> ?amount; <x:at>/<x:in> ?town } GROUP BY ?town } }"""
    with (databases.create("trino", shops, tmp_path) as url, weft.Driver() as driver,
          oxigraph.store([Quad("<x:oslo>", "<x:name>", '"Oslo"')]) as towns):
        catalog = mapped(tmp_path, url, mapping, keys={"#Sale": "id", "#Shop": "id"})
        catalog.write_text(catalog.read_text() + f'[sources.towns]\ntype = "sparql"\nurl = "{towns.url("json")}"\n')
        outcome = driver.query(catalog, query, format="csv")
    assert outcome.output.split() == ["name,sum", "Oslo,18"], outcome.error
    assert outcome.stats["sources"]["db"]["requests"] == 1


def test_time_out_cancels_the_statement(tmp_path: Path) -> None:
    trino = databases.trino()
    numbers = "UNNEST(sequence(1, 10000))"
    catalog = mapped(tmp_path, trino.url("memory", "default"), f"""
        [] rr:subjectMap [rr:template "x:{{n}}"; rr:class <x:C>];
        rr:logicalTable [rr:sqlQuery "SELECT max(a + b + c) n FROM {numbers} t(a), {numbers} u(b), {numbers} v(c)"].""")
    assert weft.run("query", "-c", catalog, "-e", "ASK { ?s a <x:C> }", "--set", "timeout=5s").status == 1
    deadline = time.monotonic() + weft.PATIENCE_SECONDS
    while not trino.execute("SELECT 1 FROM queries WHERE error_code = 'USER_CANCELED' AND query LIKE '%max(a%'"):
        assert time.monotonic() < deadline, "the statement is still running"


def test_missing_schema_is_told_from_an_empty_one() -> None:
    trino = databases.trino()
    trino.execute("CREATE SCHEMA memory.empty")
    asked = {schema: weft.run("query", "-s", trino.url("memory", schema), "-e", "ASK { ?s ?p ?o }")
             for schema in ("empty", "absent")}
    assert asked["empty"].output == "false\n", asked["empty"].error
    assert asked["absent"].status == 1 and "no such schema" in asked["absent"].error
