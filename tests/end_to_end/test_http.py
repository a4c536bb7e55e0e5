"""What HTTP and the SPARQL protocol ask of a client: redirects, statuses, authentication and proxies."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from email.message import Message
from urllib.parse import parse_qs, urlsplit
from urllib.request import parse_http_list, parse_keqv_list

import pytest

from tests.end_to_end.commands import assert_fails, catalog_of, endpoint_source, quads_of, rows_of, run_query, write
from tests.end_to_end.relay import Reply, ask, relay_to
from tests.support import oxigraph
from tests.support.loopback import LoopbackServer, QuietHandler
from tests.support.members import CLOSED_ORIGIN

QUERY = "SELECT ?price { :item :price ?price }"
JSON = {"Content-Type": "application/sparql-results+json"}
Response = tuple[int, str, dict[str, str]]


@pytest.fixture(scope="module")
def upstream() -> Iterator[str]:
    with oxigraph.store(quads_of(":item :price 7 .")) as store:
        yield store.url("json")


class Request(QuietHandler):
    server: "Site"

    def do_GET(self) -> None:
        self.body = parse_qs(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
        self.place = urlsplit(self.path).path
        self.parameters = parse_qs(urlsplit(self.path).query)
        self.server.places.append(self.place)
        self.send_whole(*self.server.respond(self))

    do_POST = do_GET


class Site(LoopbackServer):
    def __init__(self, respond: Callable[[Request], Response]) -> None:
        super().__init__(Request)
        self.respond = respond
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.places: list[str] = []


def answer(upstream: str, form: dict[str, list[str]]) -> Response:
    [query] = form["query"]
    return 200, ask(upstream, query).body.decode(), JSON


@pytest.mark.parametrize("method", ["POST", "GET"])
@pytest.mark.parametrize("status, is_remembered", [(301, True), (302, False), (307, False), (308, True)])
def test_graphs_of_the_url_go_beside_the_query_wherever_it_is_led(upstream: str, method: str, status: int,
                                                                  is_remembered: bool) -> None:
    def respond(request: Request) -> Response:
        if request.command != method:
            return 405, "", {}
        if request.place == "/old":
            return status, "", {"Location": f"/new?{urlsplit(request.path).query}&added=1"}
        form = request.body if method == "POST" else request.parameters
        assert form["default-graph-uri"] == ["urn:g"] and request.parameters["key"] == request.parameters["added"]
        assert ("default-graph-uri" in request.parameters) == (method == "GET")
        return answer(upstream, form)

    with Site(respond) as site:
        source = endpoint_source(f"{site.origin}/old?default-graph-uri=urn%3Ag&key=1", parallel_requests=1)
        assert rows_of(catalog_of(shop=source), QUERY, "--set", "buffered_rows=0") == ["7"]
    assert (site.places[-2:] == ["/new", "/new"]) == is_remembered


def test_see_other_is_fetched_as_it_is(upstream: str) -> None:
    results: list[Response] = []

    def respond(request: Request) -> Response:
        if request.place == "/result":
            assert request.command == "GET" and list(request.parameters) == ["id"]
            return results[int(request.parameters["id"][0])]
        results.append(answer(upstream, request.body))
        return 303, "", {"Location": f"/result?id={len(results) - 1}"}

    with Site(respond) as site:
        assert rows_of(catalog_of(shop=endpoint_source(site.origin, parallel_requests=1)), QUERY) == ["7"]


def has_right_digest(request: Request) -> bool:
    scheme, _, rest = request.headers.get("Authorization", "").partition(" ")
    if scheme != "Digest":
        return False
    said = parse_keqv_list(parse_http_list(rest))

    def md5(*parts: str) -> str:
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    return said["response"] == md5(md5("ann", "SPARQL", "sesame"), "n", md5(request.command, said["uri"]))


def test_digest_authentication(upstream: str) -> None:
    challenge = 401, "no", {"WWW-Authenticate": 'Digest realm="SPARQL", nonce="n"'}
    with Site(lambda request: answer(upstream, request.body) if has_right_digest(request) else challenge) as site:
        assert rows_of(catalog_of(shop=endpoint_source(site.origin, user="ann", password="sesame")), QUERY) == ["7"]
        wrong = catalog_of(shop=endpoint_source(site.origin, user="ann", password="barley"))
        assert_fails(run_query(wrong, QUERY), 1, "401", "'password'")


@pytest.mark.parametrize("status, media_type", [(203, "application/json"), (200, "Application/SPARQL-Results+JSON")])
def test_unusual_success(upstream: str, status: int, media_type: str) -> None:
    with relay_to(upstream, lambda reply: replace(reply, status=status, content_type=media_type)) as relay:
        assert rows_of(catalog_of(shop=endpoint_source(relay.url)), QUERY) == ["7"]


@pytest.mark.parametrize("reply, mention", [
    (Reply(b"", "text/plain", 302), "status 302; check its url"),
    (Reply(b"cannot parse 'timed out'", "text/plain", 400), "`weft explain`"),
    (Reply(b"", "text/plain", 407), "'proxy'"),
    (Reply(b"not for you", "text/plain", 401, sent_bytes=3), "'password'")], ids=["302", "400", "407", "cut 401"])
def test_lasting_refusal_is_named_and_not_asked_again(upstream: str, reply: Reply, mention: str) -> None:
    with relay_to(upstream, lambda _: reply) as relay:
        assert_fails(run_query(catalog_of(shop=endpoint_source(relay.url)), QUERY), 1, mention)
    assert len(relay.exchanges) == 1


def test_refusal_from_another_origin_says_where_credentials_go() -> None:
    with Site(lambda _: (401, "", {})) as other, Site(lambda _: (307, "", {"Location": other.origin})) as first:
        outcome = run_query(catalog_of(shop=endpoint_source(first.origin, user="ann", password="sesame")), QUERY)
    assert_fails(outcome, 1, f"leads to {other.origin}", "put that address")


def test_headers_of_the_catalog_replace_wefts_own_and_may_be_empty(upstream: str) -> None:
    with relay_to(upstream) as relay:
        source = endpoint_source(relay.url, headers={"accept": "application/json", "X-Flag": ""})
        assert rows_of(catalog_of(shop=source), QUERY) == ["7"]
    sent: Message = relay.exchanges[0].request_headers
    assert (sent.get_all("Accept"), sent["X-Flag"]) == (["application/json"], "")


def test_proxy_key_takes_the_place_of_the_environment(upstream: str, monkeypatch: pytest.MonkeyPatch) -> None:
    with relay_to(upstream) as relay:
        monkeypatch.setenv("no_proxy", "*")
        through = endpoint_source(CLOSED_ORIGIN, proxy=f"http://127.0.0.1:{relay.server_port}")
        assert rows_of(catalog_of(shop=through), QUERY) == ["7"]
        with monkeypatch.context() as patch:
            patch.setenv("no_proxy", "none.invalid")
            patch.setenv("http_proxy", CLOSED_ORIGIN)
            assert rows_of(catalog_of(shop=endpoint_source(relay.url, proxy="")), QUERY) == ["7"]


@pytest.mark.parametrize("proxy", ["http://bob:sesame/x@127.0.0.1:1", "gopher://bob:sesame@127.0.0.1:1"])
def test_malformed_proxy_is_not_quoted(proxy: str) -> None:
    outcome = run_query(catalog_of(shop=endpoint_source(CLOSED_ORIGIN, proxy=proxy)), QUERY)
    assert_fails(outcome, 1, "'proxy'")
    assert "sesame" not in outcome.error


def test_https_to_a_plain_port_is_no_matter_of_trust() -> None:
    class Plain(QuietHandler):
        def handle(self) -> None:
            self.connection.recv(1 << 16)
            self.connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with LoopbackServer(Plain) as server:
        outcome = run_query(catalog_of(shop=endpoint_source(f"https://127.0.0.1:{server.server_port}")), QUERY)
    assert_fails(outcome, 1, "speaks http://")
    assert "ca_file" not in outcome.error


def test_client_certificate_that_cannot_be_used_is_named() -> None:
    with Site(lambda _: (500, "", {})) as site:
        source = endpoint_source(site.origin.replace("http", "https"), client_certificate="me.pem")
        assert_fails(run_query(catalog_of(shop=source), QUERY), 2, "catalog.toml:", "me.pem does not exist")
        write("me.pem", "no certificate")
        assert_fails(run_query(catalog_of(shop=source), QUERY), 1, "'client_certificate'")


def test_request_of_more_than_24_megabytes_is_sent_whole() -> None:
    sizes: list[int] = []

    def respond(request: Request) -> Response:
        sizes.append(len(request.body["query"][0]))
        return 200, '{"head": {"vars": []}, "results": {"bindings": []}}', JSON

    with Site(respond) as site:
        run_query(catalog_of(), f"SELECT * {{ SERVICE <{site.origin}> {{ ?s ?p '{'x' * 25_000_000}' }} }}")
    assert max(sizes) > 25_000_000
