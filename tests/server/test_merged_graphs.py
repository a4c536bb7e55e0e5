"""What a user finds in a default graph that may hold the named graphs."""

from pathlib import Path
from urllib.parse import urlencode

import pytest

from tests.end_to_end.commands import (assert_fails, catalog_of, endpoint_source, file_source, quads_of, rows_of,
                                       run_query, turtle_file)
from tests.server.serving import serve
from tests.support import oxigraph, weft
from tests.support.members import ONTOLOGY, Member, deploy
from tests.support.servers import Virtuoso
from tests.support.terms import EXAMPLE, PROLOGUE

OK, HIDDEN = EXAMPLE + "merged/ok", EXAMPLE + "merged/hidden"
GRANTS = {"default": ["default"], "ok": [OK], "both": [OK, "default"]}
USERS = {name: {"token": name, "graphs": graphs} for name, graphs in GRANTS.items()}
VALUES = "SELECT ?o { :a :p ?o }"


def catalog_with(source: dict[str, object]) -> Path:
    return weft.write_catalog(Path("users.toml"), {"sources": {"data": source}, "server": {"users": USERS}})


def assert_seen(catalog: Path, expected: list[str | None], query: str = VALUES) -> None:
    """The digits that each user finds; None where weft cannot tell."""
    for user, digits in zip(GRANTS, expected, strict=True):
        if digits is None:
            assert_fails(run_query(catalog, query, "--user", user), 1, "source 'data'", "'merges_graphs'")
        else:
            assert rows_of(catalog, query, "--user", user) == list(digits), user


@pytest.mark.parametrize("data, keys, expected", [
    (":a :p 1, 2 .", {}, ["12", "", "12"]),
    (f":a :p 1, 2 . <{HIDDEN}> {{ [] :p [] }}", {}, ["12", "", "12"]),
    (f":a :p 1, 2 . <{OK}> {{ :a :p 1 }} <{HIDDEN}> {{ :a :p 2 }}", {}, ["", "1", "1"]),
    (f":a :p 1, 2 . <{HIDDEN}> {{ :a :p 1 }}", {}, [None, "", None]),
    (f":a :p 1, 2 . <{OK}> {{ :a :p 1 }}", {}, [None, None, "12"]),
    (f":a :p 1, 2 . <{HIDDEN}> {{ :a :p 1 }}", {"merges_graphs": False}, ["12", "", "12"]),
    (f":a :p 1, 2 . <{OK}> {{ :a :p 1 }}", {"merges_graphs": True}, ["", "1", "1"]),
])
def test_an_endpoint_is_judged_by_its_data(data: str, keys: dict[str, bool], expected: list[str | None]) -> None:
    with oxigraph.store(oxigraph.parse(PROLOGUE + data, "trig")) as store:
        assert_seen(catalog_with(endpoint_source(store.url("json"), **keys)), expected)


def test_a_weft_is_asked() -> None:
    apart = file_source("apart.trig", f":a :p 1, 2 . <{HIDDEN}> {{ :a :p 1 . :b :p 9 }}")
    merged = {**file_source("merged.trig", f"<{OK}> {{ :a :p 3 }} <{HIDDEN}> {{ :a :p 4 }}"),
              "union_default_graph": True}
    with serve("-c", catalog_of(apart=apart)) as plain, serve("-c", catalog_of(apart=apart, merged=merged)) as mixed:
        assert_seen(catalog_with(endpoint_source(plain.url)), ["12", "", "12"])
        assert_seen(catalog_with(endpoint_source(mixed.url)), ["", "3", "3"])
        with serve("-s", mixed.url) as unsure:
            assert_seen(catalog_with(endpoint_source(unsure.url)), [None, None, None])


def test_virtuoso_with_listed_graphs_or_a_vocabulary(virtuoso: Virtuoso) -> None:
    for graph, value in {OK: 1, HIDDEN: 2}.items():
        virtuoso.load(turtle_file("graph.ttl", f":a :merged {value} ."), graph)
    query = "SELECT ?o { :a :merged ?o }"
    for listed, expected in [([OK, HIDDEN], "1"), ([HIDDEN], "")]:
        url = f"{virtuoso.url}?{urlencode([('default-graph-uri', graph) for graph in listed])}"
        assert_seen(catalog_with(endpoint_source(url)), ["", expected, expected], query)
    vocabulary = turtle_file("terms.ttl", ":merged <http://www.w3.org/2002/07/owl#equivalentProperty> :shared .")
    assert_seen(catalog_with(endpoint_source(virtuoso.url, vocabulary=vocabulary)), ["", "1", "1"],
                "SELECT ?o { :a :shared ?o }")

    both = f"{virtuoso.url}?{urlencode([('default-graph-uri', OK), ('default-graph-uri', HIDDEN)])}"
    catalog = weft.write_catalog(Path("cached.toml"), {
        "sources": {"data": endpoint_source(both, changes="never")},
        "server": {"users": {**USERS, "all": {"token": "all", "graphs": ["*"]}}}})
    with serve("-c", catalog) as server:
        assert [server.ask(query, token).rows for token in ["all", "ok"]] == [["1", "2"], ["1"]]


@pytest.mark.parametrize("kind", ["file", "sqlite", "oxigraph", "tpf", "brtpf"])
@pytest.mark.parametrize("has_union", [False, True])
def test_nothing_is_renamed_or_inferred_from_other_graphs(kind: str, has_union: bool) -> None:
    data = oxigraph.parse(f"{PROLOGUE} :a :own 1 . <{OK}> {{ :a :own 2 }} <{HIDDEN}> {{ :a :own 3 }}", "trig")
    vocabulary = quads_of(":own <http://www.w3.org/2002/07/owl#equivalentProperty> :shared .")
    ontology = quads_of(":shared <http://www.w3.org/2000/01/rdf-schema#subPropertyOf> :p .")
    member = Member("data", kind, data, keys={"union_default_graph": has_union}, vocabulary=tuple(vocabulary))
    with deploy([member, Member(ONTOLOGY, "file", ontology)]) as catalog:
        users = weft.write_catalog(Path("users.toml"), {"server": {"users": USERS}})
        catalog.write_text(catalog.read_text() + users.read_text())
        assert_seen(catalog, ["1", "2", "12"] if has_union else ["1", "", "1"])
        assert_seen(catalog, ["", "2", "2"], "SELECT ?o { GRAPH ?g { :a :p ?o } }")
