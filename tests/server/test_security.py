"""Tokens, and the ways beside an answer by which a user might learn of other graphs."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from tests.end_to_end.commands import (R2RML_PROLOGUE, assert_fails, endpoint_source, file_source, output_of,
                                       rows_of, run_query, turtle_file, write)
from tests.end_to_end.relay import Reply, relay_to
from tests.server.serving import Response, Served, serve
from tests.support import weft
from tests.support.databases import create_sqlite
from tests.support.servers import Virtuoso
from tests.support.terms import EXAMPLE, PROLOGUE

USERS = {"owner": {"token": "t-owner"},
         "ann": {"token": "t-ann", "graphs": [EXAMPLE + "customer/1", EXAMPLE + "open/*", "default"]},
         "bob": {"token": "t-bob", "graphs": [EXAMPLE + "customer/1"]},
         "nobody": {"token": "t-nobody", "graphs": []}}
VISIBLE = """:a :next :b ; :note [ :says "plain" ] .
             <http://example.org/customer/1> { :b :next :c } <http://example.org/open/news> { :c :next :d }"""
HIDDEN = """<http://example.org/customer/17> { :d :next :secret . :a :note [ :says "secret" ] . :b :pin "secret" }"""
DATA = VISIBLE + HIDDEN


def catalog_with(source: dict[str, Any], name: str = "catalog.toml", **settings: object) -> Path:
    return weft.write_catalog(Path(name), {"sources": {"data": source}, "server": {"users": USERS},
                                           "settings": settings})


@pytest.fixture(params=["file", "endpoint", "merging endpoint"])
def server(request: pytest.FixtureRequest) -> Iterator[Served]:
    """Its default graph holds the named graphs. What it remembers of its source, it trusts."""
    data = {**file_source("data.trig", DATA), "union_default_graph": request.param != "endpoint"}
    with serve("-c", weft.write_catalog(Path("inner.toml"), {"sources": {"data": data}})) as inner:
        remote = endpoint_source(inner.url, union_default_graph=request.param == "endpoint", aliases=["urn:alias"])
        catalog = catalog_with({**(data if request.param == "file" else remote), "changes": "never"},
                               allow_services=[inner.url])
        output_of(weft.run("analyze", "-c", catalog))
        with serve("-c", catalog) as outer:
            yield outer


def test_no_form_of_query_reaches_another_graph(server: Served) -> None:
    for query, rows in {
        "SELECT ?x { :b :next+ ?x }": [":c", ":d"],
        "SELECT ?x { ?x :absent* ?x FILTER(?x IN (:d, :secret)) }": [":d"],
        "SELECT ?x { ?x :next ?y FILTER EXISTS { ?x :pin ?any } }": [],
        "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } }": ["2"],
        "SELECT ?g { GRAPH ?g { } }": [f"<{EXAMPLE}customer/1>", f"<{EXAMPLE}open/news>"],
        "ASK { GRAPH <http://example.org/customer/17> { } }": ["false"],
        "SELECT ?o FROM <http://example.org/customer/17> { ?s ?p ?o }": [],
        "SELECT ?o FROM NAMED <http://example.org/customer/17> { GRAPH ?g { ?s ?p ?o } }": [],
        "DESCRIBE :b": [":b :next :c UNDEF"],
        "SELECT ?o { SERVICE <urn:source:data> { :b ?p ?o } }": [":c"],
        "SELECT ?o { SERVICE SILENT <urn:source:data> { GRAPH ?g { :b ?p ?o } } }": [":c"],
        "SELECT ?o { VALUES ?at { <urn:source:data> } SERVICE ?at { :b ?p ?o } }": [":c"],
    }.items():
        assert server.ask(query, "t-owner").rows != rows, query
        assert server.ask(query, "t-ann").rows == rows, query
    assert server.ask("SELECT * { ?s ?p ?o }", "t-bob").rows == [":b :next :c"]
    assert server.ask("SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }", "t-nobody").rows == []
    assert server.ask("SELECT * { ?s ?p ?o }", "t-ann", f"/sparql?default-graph-uri={EXAMPLE}customer/17").rows == []


def test_any_address_on_a_members_server_is_limited_too() -> None:
    with serve("-s", turtle_file("data.trig", DATA)) as inner, relay_to(inner.url) as member:
        origin = member.url.removesuffix("sparql")
        with relay_to(lambda _: Reply(b"", "text/plain", 307, {"Location": member.url})) as redirect:
            catalog = catalog_with(endpoint_source(member.url), allow_services=[origin, redirect.url])
            with serve("-c", catalog) as server:
                def ask_at(address: str, token: str) -> Response:
                    return server.ask(f"SELECT ?o {{ SERVICE <{address}> {{ GRAPH ?g {{ :b ?p ?o }} }} }}", token)

                for address in [member.url, member.url + "/", origin + "/sparql", origin + "%73parql"]:
                    assert ask_at(address, "t-bob").rows == [":c"]
                for address, status in [(member.url + "?x=1", 403), (redirect.url, 502)]:
                    assert ask_at(address, "t-owner").rows == ['"secret"', ":c"]
                    assert ask_at(address, "t-bob").status == status
                foreign = f"ASK {{ SERVICE <{member.url}> {{ GRAPH ?g {{ ?s :pin ?o }} FILTER(:unknown(?o)) }} }}"
                assert "does not know the function" in server.ask(foreign, "t-bob").text


def test_the_label_of_a_blank_node_does_not_count_the_nodes_of_other_graphs() -> None:
    data = ":hidden { [] :p 1 . [] :p 2 } <http://example.org/customer/1> { [] :p 3, 4 . [] :p 5 }"
    with serve("-c", catalog_with(file_source("data.trig", data))) as server:
        first, second = (server.ask("SELECT ?s { GRAPH ?g { ?s :p ?o } } ORDER BY ?o", "t-bob",
                                    Accept="text/csv").text.split()[1:] for _ in range(2))
    assert first[0] == first[1] != first[2]
    assert not set(first) & set(second)


def test_virtuoso_is_read_only_through_granted_graphs(virtuoso: Virtuoso) -> None:
    for graph, turtle in {"customer/1": ":guarded :holds 1 .", "open/news": ":guarded :holds 1, 2 .",
                          "customer/17": ":guarded :holds 3 ."}.items():
        virtuoso.load(turtle_file("graph.ttl", turtle), EXAMPLE + graph)
    with serve("-c", catalog_with(endpoint_source(virtuoso.url))) as server:
        query = "SELECT ?o { :guarded :holds ?o }"
        assert [server.ask(query, f"t-{user}").rows for user in USERS] == [["1", "2", "3"], ["1", "2"], ["1"], []]
        assert server.ask("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", "t-ann").rows == ["2"]


def test_a_triple_in_several_granted_graphs_counts_once_whatever_the_memory() -> None:
    triples = " ".join(f":s :p {i} ." for i in range(20_000))
    data = " ".join(f"<{EXAMPLE}open/{name}> {{ {triples} }}" for name in "ab")
    catalog = catalog_with({**file_source("data.trig", data), "union_default_graph": True}, memory_limit="1MB")
    assert rows_of(catalog, "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", "--user", "ann") == ["20000"]


def without_times(plan: str) -> str:
    return re.sub(r'seconds":[^,}]+', "", plan)


@pytest.mark.parametrize("query", ["SELECT * { ?s :pin ?o }", "SELECT * { GRAPH ?g { ?s :next ?o . ?o :next ?z } }",
                                   "SELECT * { GRAPH <http://example.org/customer/17> { ?s ?p ?o } }"])
def test_a_plan_is_the_same_with_and_without_the_other_graphs(query: str) -> None:
    plans = []
    for data in [VISIBLE, DATA]:
        with serve("-c", catalog_with({**file_source("data.trig", data), "union_default_graph": True})) as server:
            plans.append([without_times(server.ask(query, token, f"/explain?analyze={analyze}").text)
                          for token in ["t-owner", "t-ann", "t-bob"] for analyze in ["false", "true"]])
    assert plans[0][0] != plans[1][0]
    assert plans[0][2:] == plans[1][2:]


def test_the_cause_of_a_failure_goes_only_to_the_log() -> None:
    with serve("-c", catalog_with(file_source("data.trig", DATA + " secret-word"))) as server:
        for path in ["/sparql", "/explain"]:
            response = server.ask("ASK { ?s ?p ?o }", "t-ann", path)
            assert response.status == 502 and "source 'data'" in response.text and "data.trig" not in response.text
        assert "data.trig:" in server.log()
        assert json.loads(server.request("GET", "/sources", token="t-ann").text) == [
            {"name": "data", "type": "file", "up": False}]
        assert "data.trig:" in server.ask("ASK { ?s ?p ?o }", "t-owner").text


def test_metrics_show_a_limited_user_only_their_own_requests() -> None:
    with serve("-c", catalog_with(file_source("data.trig", DATA))) as server:
        for token in ["t-ann", "t-bob"]:
            server.ask("ASK {}", token)
        assert server.metrics("t-owner")["weft_queries_total"] == 2
        names = server.metrics("t-ann")
        assert names and all('user="ann"' in name for name in names)


def test_only_the_page_health_and_preflight_need_no_token() -> None:
    with serve("-c", catalog_with(file_source("data.trig", DATA))) as server:
        for path in ["/sparql", "/sparql?query=ASK{}", "/explain?query=ASK{}", "/metrics", "/sources"]:
            for authorization in ["", "Bearer", "Bearer t-an", "Bearer t-ann2", "Basic t-ann", "t-ann"]:
                response = server.request("GET", path, headers={"Authorization": authorization})
                assert (response.status, response.headers["WWW-Authenticate"][:6]) == (401, "Bearer")
            assert server.request("GET", path, headers={"Authorization": "bearer  t-ann"}).status == 200
        with server.send(b"POST /sparql HTTP/1.1\r\nContent-Length: 5000000\r\n\r\n") as before_its_body:
            assert before_its_body.recv(12) == b"HTTP/1.1 401"
        assert [server.request("GET", path).status for path in ["/", "/page.js", "/health"]] == [200] * 3
        assert server.request("OPTIONS", "/sparql").status == 204
        assert "t-an" not in server.log()


@pytest.mark.parametrize("pattern", ["GRAPH ?g { ?order :total ?total }", "?order :total ?total"])
def test_a_graph_for_each_customer_becomes_a_where_on_the_key(pattern: str) -> None:
    url = create_sqlite(Path("shop.db"), """
        CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER NOT NULL, total INTEGER NOT NULL) STRICT;
        INSERT INTO orders VALUES (1, 1, 10), (2, 17, 20), (3, 1, 30)""")
    mapping = write("shop.ttl", R2RML_PROLOGUE + """
        :orders rr:logicalTable [ rr:tableName "orders" ] ;
            rr:subjectMap [ rr:template "http://example.org/order/{id}" ;
                            rr:graphMap [ rr:template "http://example.org/customer/{customer}" ] ] ;
            rr:predicateObjectMap [ rr:predicate :total ; rr:objectMap [ rr:column "total" ] ] .""")
    catalog = catalog_with({"type": "sql", "url": url, "mapping": mapping, "union_default_graph": True})
    query = f"SELECT (SUM(?total) AS ?sum) {{ {pattern} }}"
    for user in ["ann", "bob"]:
        assert output_of(run_query(catalog, query, "--user", user)) == "?sum\n40\n"
        plan = output_of(weft.run("explain", "-c", catalog, "--user", user, "-e", PROLOGUE + query))
        assert re.search(r"WHERE \w+\.customer (= 1|IN \(1\))", plan), plan


@pytest.mark.parametrize("grant, totals", [(["eu*"], ["1", "2"]), (["eu%20w*"], ["2"]), (["eu%2*"], ["2"]),
                                           (["eu*", "eu1", "eu1*", "asia", "x*"], ["1", "2", "3"])])
def test_a_bad_row_outside_a_wildcard_is_not_read(grant: list[str], totals: list[str]) -> None:
    url = create_sqlite(Path("shop.db"), """
        CREATE TABLE orders (id INTEGER PRIMARY KEY, region TEXT NOT NULL, page TEXT NOT NULL) STRICT;
        INSERT INTO orders VALUES (1, 'eu1', 'x:a'), (2, 'eu west', 'x:b'), (3, 'asia', 'x:c'), (4, 'us', 'x: <')""")
    mapping = write("shop.ttl", R2RML_PROLOGUE + """
        :orders rr:logicalTable [ rr:tableName "orders" ] ;
            rr:subjectMap [ rr:column "page" ; rr:graphMap [ rr:template "http://example.org/c/{region}" ] ] ;
            rr:predicateObjectMap [ rr:predicate :id ; rr:objectMap [ rr:column "id" ] ] .""")
    catalog = weft.write_catalog(Path("catalog.toml"), {
        "sources": {"shop": {"type": "sql", "url": url, "mapping": mapping}},
        "server": {"users": {"ann": {"token": "t", "graphs": [f"{EXAMPLE}c/{graph}" for graph in grant]}}}})
    query = "SELECT ?page ?id { GRAPH ?g { ?page :id ?id } }"
    assert run_query(catalog, query).status != 0
    assert sorted(row.split()[1] for row in rows_of(catalog, query, "--user", "ann")) == totals


@pytest.mark.parametrize("section, mention", [
    ('[server.users.a]\ngraphs = ["default"]', "needs a 'token'"),
    ('[server.users.a]\ntoken = "open sesame"', "no space"),
    ('[server.users.a]\ntoken = "sesame"\ngraph = ["default"]', "'graphs'"),
    ('[server.users.a]\ntoken = "sesame"\ngraphs = ["http://x/*/y"]', "http://x/*/y"),
    ('[server.users.a]\ntoken = "sesame"\ngraphs = ["<http://x/y>"]', "without < and >"),
    ('[server.users.a]\ntoken = "sesame"\n[server.users.b]\ntoken = "sesame"', "the same token"),
    ('[server.user.a]\ntoken = "sesame"', "'users'"),
    ('[server]\ncors_origins = ["app.example"]', "https://app.example"),
    ('[server]\nmax_queries = 0', "max_queries"),
])
def test_a_slip_in_the_server_section_is_refused(section: str, mention: str) -> None:
    outcome = weft.run("check", "-c", write("catalog.toml", section))
    assert_fails(outcome, 2, "catalog.toml:", mention)
    assert "sesame" not in outcome.error


def test_an_unknown_user_is_not_taken_for_one_without_limits() -> None:
    catalog = catalog_with(file_source("data.trig", DATA))
    for name in ["anne", ""]:
        assert_fails(run_query(catalog, "ASK {}", "--user", name), 2, f"[server.users.{name}]")
