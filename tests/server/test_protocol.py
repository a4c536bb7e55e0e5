"""The SPARQL protocol as clients use it, and HTTP as they get it wrong."""

import gzip
import json
import os
import subprocess
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import urlencode

import pytest
import rdflib
from rdflib.compare import isomorphic
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import JSON as WRAPPER_JSON, POST, SPARQLWrapper

from bench.engines import install_comunica
from tests.end_to_end.commands import assert_fails, catalog_of, endpoint_source, file_source, rows_of, write
from tests.server.serving import JSON, Served, product_query, serve
from tests.support import weft
from tests.support.members import CLOSED_ORIGIN
from tests.support.terms import EXAMPLE, PROLOGUE

DATA = PROLOGUE + r""":ann :name "Ann <&> é\r\n"@en ; :größe 1.5 ; :v2-b [ :knows :bob ] . :bob :name "Bob" ."""
NAMES = f"SELECT ?name {{ ?person <{EXAMPLE}name> ?name }} ORDER BY STR(?name)"
EVERYTHING = "CONSTRUCT WHERE { ?s ?p ?o }"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Served]:
    data = write(str(tmp_path_factory.mktemp("data") / "people.ttl"), DATA)
    with serve("-s", data, cors_origins="https://app.example/", max_request_size="2MB") as served:
        yield served


def is_the_data(graph: rdflib.Graph) -> bool:
    return bool(isomorphic(graph, rdflib.Graph().parse(data=DATA, format="turtle")))


@pytest.mark.parametrize("query, accept, media_type", [
    (NAMES, "", JSON),
    (NAMES, "text/csv, */*", "text/csv"),
    (NAMES, "TEXT/CSV;q=0.2, application/sparql-results+xml ; q=0.3", "application/sparql-results+xml"),
    (NAMES, f"*/*, {JSON};q=0", "application/sparql-results+xml"),
    (NAMES, "text/html, image/gif, *; q=.2", JSON),
    (NAMES, "text/*", "text/tab-separated-values"),
    ("ASK {}", "application/json", "application/json"),
    (EVERYTHING, "*/*", "text/turtle"),
    (EVERYTHING, f"{JSON}, text/turtle;q=0.9", "text/turtle"),
    (EVERYTHING, "text/csv, */*;q=0.1", "text/csv"),
    (EVERYTHING, "application/sparql-results+xml, application/rdf+xml", "application/rdf+xml"),
])
def test_the_format_follows_accept(server: Served, query: str, accept: str, media_type: str) -> None:
    response = server.ask(query, Accept=accept)
    assert (response.status, response.headers.get_content_type()) == (200, media_type)
    assert abs(parsedate_to_datetime(response.headers["Date"]).timestamp() - time.time()) < 600


@pytest.mark.parametrize("media_type", ["text/turtle", "application/n-triples", "application/rdf+xml"])
def test_each_graph_format_keeps_every_term(server: Served, media_type: str) -> None:
    assert is_the_data(rdflib.Graph().parse(data=server.ask(EVERYTHING, Accept=media_type).body, format=media_type))


@pytest.mark.parametrize("query", [NAMES, product_query(4)], ids=["in one piece", "streamed"])
def test_gzip_is_used_if_it_is_accepted(server: Served, query: str) -> None:
    plain, packed = server.ask(query, Accept_Encoding="gzip;q=0, br"), server.ask(query, Accept_Encoding="br, gzip")
    assert (plain.headers["Content-Encoding"], packed.headers["Content-Encoding"]) == (None, "gzip")
    assert len(json.loads(gzip.decompress(packed.body))["results"]["bindings"]) == len(plain.rows)


@pytest.mark.parametrize("query", [NAMES, product_query(4)], ids=["in one piece", "streamed"])
def test_zstd_is_used_if_it_is_named(server: Served, query: str) -> None:
    replies = [server.ask(query, Accept_Encoding=accepted) for accepted in ("gzip, zstd", "zstd;q=0.5, gzip", "*")]
    assert [reply.headers["Content-Encoding"] for reply in replies] == ["zstd", "gzip", "gzip"]
    text = subprocess.check_output(["zstd", "--decompress"], input=replies[0].body)
    assert len(json.loads(text)["results"]["bindings"]) == len(server.ask(query).rows)


def test_a_failure_before_the_first_byte_has_a_status_and_a_cause(server: Served) -> None:
    for response, status, mention in [
        (server.ask("SELECT * { ?s ?p }"), 400, "^"),
        (server.ask("INSERT DATA { :a :b :c }"), 400, "Update"),
        (server.request("POST", "/sparql", b"update=CLEAR+ALL", FORM), 400, "Update"),
        (server.request("POST", "/sparql", b"qeury=ASK{}", FORM), 400, "one 'query'"),
        (server.request("GET", "/sparql?query=ASK{}%FF"), 400, "UTF-8"),
        (server.ask("ASK {}", path="/sparql?default-graph-uri=a%20b"), 400, "not an absolute IRI"),
        (server.ask(f"ASK {{ SERVICE SILENT <{CLOSED_ORIGIN}/> {{ ?s ?p ?o }} }}"), 403, "allow_services"),
        (server.request("GET", "/explain"), 400, "one 'query'"),
        (server.ask("ASK { SERVICE <urn:x> { ?s ?p ?o } }"), 403, "no source of the catalog"),
        (server.request("GET", "/query"), 404, "/sparql"),
        (server.request("POST", "/query"), 404, "/sparql"),
        (server.request("POST", "/"), 405, "queries go to /sparql"),
        (server.request("DELETE", "/sparql"), 405, "POST"),
        (server.ask(NAMES, Accept="text/turtle"), 406, "text/csv"),
        (server.ask(" " * 3_000_000 + NAMES), 413, "max_request_size"),
        (server.ask(NAMES, Content_Type="text/plain"), 415, "application/sparql-query"),
        (server.ask(NAMES, Cookie="x" * 70_000), 431, "too long"),
        (server.request("GET", "/sparql?query=" + "+" * 1_100_000), 431, "POST"),
        (server.ask("CONSTRUCT { :a <urn:7> 1 } {}", Accept="application/rdf+xml"), 500, "Turtle"),
    ]:
        assert (response.status, response.headers.get_content_type()) == (status, "text/plain"), response.text
        assert mention in response.text


def test_a_long_get_and_a_deep_query_are_answered(server: Served) -> None:
    query = "ASK " + "{ OPTIONAL " * 250 + "{}" + " " * 500_000 + "}" * 250
    assert server.request("GET", "/sparql?" + urlencode({"query": query})).rows == ["true"]


def test_requests_may_be_pipelined_chunked_or_malformed(server: Served) -> None:
    with server.send(b"HEAD /health HTTP/1.1\r\n\r\n"
                     b"POST /sparql HTTP/1.1\r\nContent-Type: application/sparql-query\r\nExpect: 100-continue\r\n"
                     b"Transfer-Encoding: chunked\r\n\r\n3\r\nASK\r\n2\r\n{}\r\n0\r\n\r\n"
                     b"\r\nPOST /sparql HTTP/1.0\r\nContent-Type: application/sparql-query\r\nExpect: 100-continue\r\n"
                     b"Connection: keep-alive\r\nContent-Length: 5\r\n\r\nASK{}"
                     b"hello there\r\n\r\n") as client:
        responses = client.makefile("rb").read().decode().split("HTTP/1.1 ")[1:]
    assert [response[:3] for response in responses] == ["200", "100", "200", "200", "400"]
    assert responses[0].endswith("\r\n\r\n") and "true" in responses[2]


def test_the_service_describes_itself(server: Served) -> None:
    assert rdflib.Graph().parse(server.url).query(f"""PREFIX sd: <http://www.w3.org/ns/sparql-service-description#>
        ASK {{ [] a sd:Service ; sd:endpoint <{server.url}> ; sd:supportedLanguage sd:SPARQL11Query }}""").askAnswer


def test_cors_is_allowed_only_to_listed_origins(server: Served) -> None:
    allowed = "Access-Control-Allow-Origin"
    preflight = server.request("OPTIONS", "/sparql", headers={"Origin": "https://app.example"})
    assert preflight.headers[allowed] == "https://app.example"
    assert "Authorization" in preflight.headers["Access-Control-Allow-Headers"]
    assert server.ask("not a query", Origin="https://app.example").headers[allowed] == "https://app.example"
    assert allowed not in server.ask(NAMES, Origin="https://app.example.org").headers
    for origins, header in [("*", "*"), ("", None)]:
        with serve("-s", write("empty.ttl", ""), cors_origins=origins) as other:
            assert other.ask("ASK {}", Origin="https://app.example").headers[allowed] == header


def test_a_request_that_is_too_large_or_slow_is_logged_counted_and_readable_by_a_page() -> None:
    with serve("-s", write("empty.ttl", ""), cors_origins="https://app.example", max_request_size="1kB",
               client_timeout="300ms") as server:
        for status, target, header in [(408, "/sparql", ("Content-Length", "9")),
                                       (413, "/sparql", ("Content-Length", "9999")),
                                       (414, "/sparql?" + "x" * 2000, ("Accept", "*/*")),
                                       (431, "/sparql", ("Cookie", "x" * 70_000))]:
            response = server.request("POST", target, headers=dict([("Origin", "https://app.example"), header]))
            assert response.status == status and "Access-Control-Allow-Origin" in response.headers
            assert f"status={status}" in server.log()
            assert server.metrics()[f'weft_requests_total{{user="",status="{status}"}}'] == 1


def test_the_log_has_the_start_of_a_long_query_and_the_warnings_of_a_measured_plan() -> None:
    with serve("-s", write("empty.ttl", ""), "--set", f"allow_services={CLOSED_ORIGIN}") as server:
        for query in ["ASK{FILTER(1" + "+1" * 300 + ")}",
                      "ASK{SERVICE<http://me:sesame" + "x" * 400 + "@127.0.0.1:1/>{}"]:
            server.request("POST", "/sparql", urlencode({"query": query}).encode(), FORM)
        server.ask(f"ASK {{ SERVICE SILENT <{CLOSED_ORIGIN}/> {{ ?s ?p ?o }} }}", path="/explain?analyze=true")
        assert 'query="ASK{FILTER(1+1+1' in server.log() and "warning=" in server.log() and "sesame" not in server.log()


def test_each_query_is_counted_and_has_one_line_in_the_log() -> None:
    with serve("-s", write("people.ttl", DATA), "--set", f"allow_services={CLOSED_ORIGIN}") as server:
        for query in [NAMES, "ASK {\n\x1b[2J",
                      "ASK { SERVICE SILENT <http://me:sesame@127.0.0.1:1/?key=sesame> { ?s ?p ?o } }"]:
            server.request("POST", "/sparql", urlencode({"query": query}).encode(), FORM)
        _, answered, refused, silenced = server.log().splitlines()
        assert "status=200" in answered and "rows=2" in answered and "status=400" in refused and "warning=" in silenced
        assert "sesame" not in server.log() and "\x1b" not in server.log()
        assert {'weft_requests_total{user="",status="200"}': 2, 'weft_request_seconds_bucket{user="",le="+Inf"}': 3,
                "weft_queries_total": 2, "weft_rows_total": 3}.items() <= server.metrics().items()
        assert server.metrics()['weft_source_requests_total{source=""}'] > 0


def test_curl(server: Served) -> None:
    output = subprocess.check_output(["curl", "--silent", "--fail", "--compressed", "--noproxy", "*", server.url,
                                      "-H", "Accept: text/csv", "--data-urlencode", f"query={NAMES} OFFSET 1"])
    assert output == b"name\r\nBob\r\n"


def test_sparqlwrapper(server: Served) -> None:
    client = SPARQLWrapper(server.url)
    client.setQuery(EVERYTHING)
    assert is_the_data(client.queryAndConvert())
    client.setQuery(NAMES)
    assert len(client.queryAndConvert().getElementsByTagName("result")) == 2
    client.setMethod(POST)
    client.setReturnFormat(WRAPPER_JSON)
    assert client.queryAndConvert()["results"]["bindings"][1]["name"]["value"] == "Bob"


def test_rdflib(server: Served) -> None:
    graph = rdflib.ConjunctiveGraph(SPARQLStore(server.url))
    assert len(graph) == 5
    assert graph.value(rdflib.URIRef(EXAMPLE + "bob"), rdflib.URIRef(EXAMPLE + "name")) == rdflib.Literal("Bob")
    assert is_the_data(graph.query(EVERYTHING).graph)


@pytest.mark.skipif("WEFT_COMUNICA" not in os.environ, reason="set WEFT_COMUNICA=1 to fetch Comunica from npm")
def test_comunica(server: Served) -> None:
    with serve("-s", write("ages.ttl", PROLOGUE + ":bob :age 7 .")) as ages:
        for urls, pattern in [([server.url], ":bob :name ?name"), ([server.url, ages.url], "[] :age 7 ; :name ?name")]:
            with weft.WarmProcess([*install_comunica(), *urls]) as comunica:
                reply = comunica.ask({"query": f"{PROLOGUE} SELECT ?name {{ {pattern} }}", "output": "out.json"})
            assert reply["status"] == 0, reply
            [row] = json.loads(Path("out.json").read_text())["results"]["bindings"]
            assert row["name"]["value"] == "Bob"


def test_weft_as_a_member_of_another(server: Served) -> None:
    catalog = catalog_of(people=endpoint_source(server.url), ages=file_source("ages.ttl", ":bob :age 7 ."))
    assert rows_of(catalog, "SELECT ?who ?name { ?who :v2-b/:knows [ :name ?name ; :age 7 ] }") == [':ann "Bob"']


@pytest.mark.parametrize("arguments, status, mention", [
    (["--set", "on_error=partial"], 2, "partial"),
    (["--listen", "7878"], 2, "HOST:PORT"),
    (["--listen", "http://127.0.0.1:0"], 2, "HOST:PORT"),
    (["--listen", "127.0.0.1:99999"], 2, "HOST:PORT"),
    (["--set", "server.max_query=1"], 2, "max_queries"),
    (["--listen", "127.0.0.1:{port}"], 1, "in use"),
])
def test_a_server_that_cannot_start_says_why(server: Served, arguments: list[str], status: int, mention: str) -> None:
    Path("empty.ttl").touch()
    outcome = weft.run("serve", "-s", "empty.ttl", *(argument.format(port=server.port) for argument in arguments))
    assert_fails(outcome, status, mention)
