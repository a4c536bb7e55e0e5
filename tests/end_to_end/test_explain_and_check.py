"""`weft explain` shows what goes to each source. `weft check` contacts nothing unless it is told to."""

import json
import re
import select
import socket
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.end_to_end.commands import (R2RML_PROLOGUE, assert_fails, catalog_of, endpoint_source, file_source,
                                       output_of, quads_of, write)
from tests.support import oxigraph, weft
from tests.support.databases import create_sqlite
from tests.support.terms import PROLOGUE

QUERY = PROLOGUE + r'SELECT * { ?item :label ?label ; :price ?price ; :colour ?colour FILTER (?label != "a\"b\\") }'
MAPPING = R2RML_PROLOGUE + """:map rr:logicalTable [ rr:tableName "price_list" ] ;
  rr:subjectMap [ rr:template "http://example.org/item{id}" ] ;
  rr:predicateObjectMap [ rr:predicate :price ; rr:objectMap [ rr:column "cents" ] ] ."""
SOURCES = ["printer", "till", "paintshop"]


@pytest.fixture
def catalog(tmp_path: Path) -> Iterator[Path]:
    url = create_sqlite(tmp_path / "till.db", "CREATE TABLE price_list (id INTEGER PRIMARY KEY, cents INTEGER);"
                                              "INSERT INTO price_list VALUES (1, 250)")
    with oxigraph.store(quads_of(':item1 :colour "red" .')) as store:
        yield catalog_of(printer=file_source("labels.ttl", ':item1 :label "cup" .'),
                         till={"type": "sql", "url": url, "mapping": write("mapping.ttl", MAPPING)},
                         paintshop=endpoint_source(store.url("json")))


def explain(catalog: Path, *options: str) -> str:
    plan = output_of(weft.run("explain", "-c", catalog, "-e", QUERY, *options))
    for source in SOURCES:
        assert source in plan
    return plan


def test_explain_as_text_shows_the_sql_and_the_sparql(catalog: Path) -> None:
    plan = explain(catalog)
    assert plan == explain(catalog, "-f", "text")
    assert "price_list" in plan and "colour" in plan


def test_explain_as_json(catalog: Path) -> None:
    assert isinstance(json.loads(explain(catalog, "-f", "json")), dict)


def test_explain_as_dot(catalog: Path) -> None:
    outside_strings = re.sub(r'"(?:[^"\\]|\\.)*"', "", explain(catalog, "-f", "dot"), flags=re.DOTALL)
    assert re.fullmatch(r'digraph[^"\\]*->[^"\\]*}\s*', outside_strings)
    assert "colour" not in outside_strings


def test_explain_analyze_adds_to_the_plan(catalog: Path) -> None:
    analyzed = explain(catalog, "--analyze")
    assert analyzed != explain(catalog) and "request" in analyzed


def test_check_contacts_nothing() -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        catalog = catalog_of(remote=endpoint_source(f"http://{address}/sparql"),
                             database={"type": "sql", "url": f"postgresql://weft@{address}/shop",
                                       "mapping": write("mapping.ttl", MAPPING)})
        query = write("query.rq", f"SELECT * FROM <http://{address}/g> {{ ?s ?p ?o SERVICE <http://{address}/> {{}} }}")
        output_of(weft.run("check", "-c", catalog, query))
        assert select.select([listener], [], [], 0)[0] == []


def test_check_needs_no_sources_and_reports_every_bad_file() -> None:
    good = write("good.rq", QUERY)
    output_of(weft.run("check", good))
    outcome = weft.run("check", write("one.rq", "SELECT"), good, write("two.rq", "\nASK"))
    assert_fails(outcome, 2, "one.rq:1", "two.rq:2")


def test_check_connect_tries_each_source(catalog: Path) -> None:
    output_of(weft.run("check", "-c", catalog, "--connect"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = catalog_of(warehouse=endpoint_source(f"http://127.0.0.1:{closed.getsockname()[1]}/sparql"))
        assert_fails(weft.run("check", "-c", down, "--connect"), 1, "warehouse")
