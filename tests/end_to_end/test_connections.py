"""How weft reaches an endpoint: TLS, proxies, compression, its name, and the schemes that it speaks."""

import gzip
import re
import socket
import ssl
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pytest

from tests.end_to_end.commands import assert_fails, catalog_of, endpoint_source, quads_of, rows_of, run_query, write
from tests.end_to_end.relay import Fault, Reply, relay_to
from tests.support import oxigraph
from tests.support.members import CLOSED_ORIGIN
from tests.support.servers import find_program

QUERY = "SELECT ?price { :item :price ?price }"
OTHER_SCHEMES = ["ftp", "gopher", "dict", "file"]


@pytest.fixture(scope="module")
def upstream() -> Iterator[str]:
    with oxigraph.store(quads_of(":item :price 7 .")) as store:
        yield store.url("json")


@pytest.fixture(scope="module")
def certificates(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with NAME.pem, which is self-signed, and NAME.key."""
    folder = tmp_path_factory.mktemp("certificates")
    for name, host in {"server": "IP:127.0.0.1", "client": "DNS:client.test", "stranger": "DNS:stranger.test"}.items():
        subprocess.run([find_program("openssl", "openssl"), "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                        f"/CN={name}", "-addext", f"subjectAltName={host}", "-keyout", f"{name}.key", "-out",
                        f"{name}.pem"], cwd=folder, check=True, capture_output=True)
    return folder


def presenting(certificate: Path, demanded_client: Path | None = None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))
    if demanded_client:
        context.verify_mode = ssl.CERT_REQUIRED
        context.load_verify_locations(demanded_client)
    return context


def redirect_to(url: str) -> Fault:
    return lambda _: Reply(b"", "text/plain", 307, {"Location": url})


def test_ca_file_makes_a_certificate_trusted(upstream: str, certificates: Path) -> None:
    with relay_to(upstream, tls=presenting(certificates / "server.pem")) as relay:
        assert rows_of(catalog_of(shop=endpoint_source(relay.url, ca_file=certificates / "server.pem")), QUERY) == ["7"]


@pytest.mark.parametrize("presented, trusted", [("server", None), ("server", "stranger"), ("stranger", "stranger")],
                         ids=["self-signed", "another authority", "another host"])
def test_an_untrusted_server_gets_no_request(upstream: str, certificates: Path, presented: str,
                                             trusted: str | None) -> None:
    keys = {"ca_file": certificates / f"{trusted}.pem"} if trusted else {}
    with relay_to(upstream, tls=presenting(certificates / f"{presented}.pem")) as relay:
        assert_fails(run_query(catalog_of(shop=endpoint_source(relay.url, **keys)), QUERY), 1, "shop", "ca_file")
    assert not relay.exchanges


def test_a_server_that_speaks_only_http2(upstream: str, certificates: Path) -> None:
    command = [find_program("node", "nodejs"), Path(oxigraph.__file__).with_name("http2_relay.mjs"), upstream,
               certificates / "server.pem", certificates / "server.key"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = f"https://127.0.0.1:{int(server.stdout.readline())}/"
            assert rows_of(catalog_of(shop=endpoint_source(url, ca_file=certificates / "server.pem")), QUERY) == ["7"]
        finally:
            server.terminate()


def test_client_certificate(upstream: str, certificates: Path) -> None:
    with relay_to(upstream, tls=presenting(certificates / "server.pem", certificates / "client.pem")) as relay:
        source = endpoint_source(relay.url, ca_file=certificates / "server.pem")
        assert_fails(run_query(catalog_of(shop=source), QUERY), 1, "shop")
        assert not relay.exchanges
        source |= {"client_certificate": certificates / "client.pem", "client_key": certificates / "client.key"}
        assert rows_of(catalog_of(shop=source), QUERY) == ["7"]


def test_client_certificate_does_not_follow_a_redirect(upstream: str, certificates: Path) -> None:
    tls = presenting(certificates / "server.pem", certificates / "client.pem")
    with relay_to(upstream, tls=tls) as target, relay_to(upstream, redirect_to(target.url), tls) as first:
        source = endpoint_source(first.url, ca_file=certificates / "server.pem",
                                 client_certificate=certificates / "client.pem", client_key=certificates / "client.key")
        assert_fails(run_query(catalog_of(shop=source), QUERY), 1, "shop")
    assert first.exchanges and not target.exchanges


def test_a_proxy_carries_only_its_own_source(upstream: str, monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with relay_to(upstream) as proxy, relay_to(upstream) as depot:
        shop = endpoint_source(f"{CLOSED_ORIGIN}/shop", proxy=f"http://127.0.0.1:{proxy.server_port}")
        assert rows_of(catalog_of(shop=shop, depot=endpoint_source(depot.url)), QUERY) == ["7"]
    assert {exchange.target for exchange in proxy.exchanges} == {f"{CLOSED_ORIGIN}/shop"}
    assert depot.exchanges


def test_a_dead_proxy_is_not_gone_round(upstream: str) -> None:
    with relay_to(upstream) as relay:
        assert_fails(run_query(catalog_of(shop=endpoint_source(relay.url, proxy=CLOSED_ORIGIN)), QUERY), 1, "shop")
    assert not relay.exchanges


@pytest.mark.parametrize("keys, authorization", [
    ({"user": "ann", "password": "p:ss wörd"}, "Basic YW5uOnA6c3Mgd8O2cmQ="),
    ({"headers": {"Authorization": "Bearer opensesame"}}, "Bearer opensesame"),
], ids=["basic", "bearer"])
def test_credentials_follow_a_redirect_within_the_origin(upstream: str, keys: dict[str, object],
                                                         authorization: str) -> None:
    with relay_to(upstream, lambda reply: reply if relay.exchanges else redirect_to("/moved")(reply)) as relay:
        assert rows_of(catalog_of(shop=endpoint_source(relay.url, **keys)), QUERY) == ["7"]
    assert relay.exchanges[1].target == "/moved"
    assert {exchange.request_headers["Authorization"] for exchange in relay.exchanges} == {authorization}


def test_refused_credentials_are_not_tried_again(upstream: str) -> None:
    with relay_to(upstream, lambda _: Reply(b"", "text/plain", 401, {"WWW-Authenticate": "Basic"})) as relay:
        outcome = run_query(catalog_of(shop=endpoint_source(relay.url, user="ann", password="stale")), QUERY)
    assert_fails(outcome, 1, "shop", "401", "'password'")
    assert len(relay.exchanges) == 1


def gzipped(length: int | None = None) -> Fault:
    return lambda reply: replace(reply, body=gzip.compress(reply.body)[:length], headers={"Content-Encoding": "gzip"})


def test_compressed_replies_are_asked_for_and_read(upstream: str) -> None:
    with relay_to(upstream, gzipped()) as relay:
        assert rows_of(catalog_of(shop=endpoint_source(relay.url)), QUERY) == ["7"]
    assert all("gzip" in exchange.request_headers["Accept-Encoding"] for exchange in relay.exchanges)


def test_a_cut_compressed_reply_fails(upstream: str) -> None:
    with relay_to(upstream, gzipped(length=-20)) as relay:
        assert_fails(run_query(catalog_of(shop=endpoint_source(relay.url)), QUERY), 1, "shop")


@pytest.mark.parametrize("headers, pattern", [({}, r"weft/\d+\.\d+.*"), ({"User-Agent": "atlas/2"}, "atlas/2")])
def test_user_agent(upstream: str, headers: dict[str, str], pattern: str) -> None:
    with relay_to(upstream) as relay:
        assert rows_of(catalog_of(shop=endpoint_source(relay.url, headers=headers)), QUERY) == ["7"]
    for exchange in relay.exchanges:
        assert re.fullmatch(pattern, ", ".join(exchange.request_headers.get_all("User-Agent", [])))


@pytest.fixture(params=OTHER_SCHEMES)
def other_url(request: pytest.FixtureRequest) -> Iterator[str]:
    """Names a file that would make a good reply, or a port to which nothing may connect."""
    reply = write("reply.srj", '{"head": {"vars": []}, "results": {"bindings": [{}]}}')
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield (reply.resolve().as_uri() if request.param == "file"
               else f"{request.param}://127.0.0.1:{listener.getsockname()[1]}/sparql")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_catalog_takes_only_http_and_https(other_url: str) -> None:
    assert_fails(run_query(catalog_of(shop=endpoint_source(other_url)), QUERY), 2, "catalog.toml", "http")


def test_a_redirect_takes_only_http_and_https(upstream: str, other_url: str) -> None:
    with relay_to(upstream, redirect_to(other_url)) as relay:
        assert_fails(run_query(catalog_of(shop=endpoint_source(relay.url)), QUERY), 1, "shop", "not http or https")


@pytest.mark.parametrize("pattern", ["SERVICE <URL> { ?s ?p ?o }", "VALUES ?at { <URL> } SERVICE ?at { ?s ?p ?o }"],
                         ids=["constant", "variable"])
def test_a_service_takes_only_http_and_https(other_url: str, pattern: str) -> None:
    outcome = run_query(catalog_of(), f"SELECT * {{ {pattern.replace('URL', other_url)} }}")
    assert outcome.status in (1, 2) and other_url in outcome.error and "http" in outcome.error
