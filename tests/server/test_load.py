"""Failing sources, clients that leave or dawdle, a full server, and shutting down."""

import contextlib
import http.client
import re
import signal
import socket
import threading
from collections.abc import Iterator
from urllib.parse import urlencode

import pytest

from tests.end_to_end.commands import catalog_of, endpoint_source, turtle_file
from tests.end_to_end.relay import SILENCE, Reply, relay_to
from tests.server.serving import ENDLESS_ANSWER, ENDLESS_WORK, Response, Served, product_query, serve, wait_until
from tests.server.soak import soak
from tests.support.members import CLOSED_ORIGIN


def small_server(*arguments: str, **keys: object) -> contextlib.AbstractContextManager[Served]:
    return serve("-s", turtle_file("data.ttl", ":a :b :c ."), *arguments, program=None, **keys)


def head_of(client: socket.socket) -> http.client.HTTPResponse:
    response = http.client.HTTPResponse(client)
    response.begin()
    return response


@pytest.fixture
def upstream() -> Iterator[str]:
    with small_server() as server:
        yield server.url


def test_a_source_that_fails_first_gives_502_and_its_name() -> None:
    with serve("-c", catalog_of(gone=endpoint_source(CLOSED_ORIGIN))) as server:
        response = server.ask("ASK { ?s ?p ?o }")
        assert response.status == 502 and "source 'gone'" in response.text
        assert server.metrics()["weft_query_failures_total"] == 1


@pytest.mark.parametrize("path", ["/sparql", "/explain?analyze=true"])
def test_a_time_out_gives_504(path: str) -> None:
    with small_server("--set", "timeout=50ms") as server:
        response = server.ask(ENDLESS_WORK, path=path)
    assert response.status == 504 and "'timeout'" in response.text


def test_the_time_out_covers_the_queue_and_a_client_that_does_not_read() -> None:
    with small_server("--set", "timeout=500ms", max_queries=1, client_timeout="10m") as server:
        with server.start(ENDLESS_ANSWER), contextlib.ExitStack() as stack:
            for _ in range(10):
                stack.enter_context(server.start(ENDLESS_ANSWER))
            wait_until(lambda: server.log().count("status=504") == 11)
        # Had each query its whole time after its wait, all would have filled their sockets.
        assert "not reading" in server.log() and " bytes=0 " in server.log()


def test_head_runs_no_query() -> None:
    with small_server() as server, contextlib.closing(server.connect()) as connection:
        for path in ["/sparql?", "/explain?analyze=true&"]:
            connection.request("HEAD", path + urlencode({"query": ENDLESS_WORK}))
            response = connection.getresponse()
            assert (response.status, response.read()) == (200, b"")
        connection.request("GET", "/metrics")
        assert b"weft_queries_total 0" in connection.getresponse().read()


def test_a_server_that_is_killed_resets_an_http_1_0_stream() -> None:
    with small_server() as server:
        client = server.start(f"SELECT * {{ {{ :a :b ?o }} UNION {{ {ENDLESS_WORK} }} }}", "1.0")
        response = head_of(client)
    with client, pytest.raises(ConnectionResetError):
        response.read()


@pytest.mark.parametrize("version", ["1.1", "1.0"])
def test_a_failure_after_the_first_byte_breaks_the_connection(version: str) -> None:
    with small_server("--set", "timeout=500ms") as server, server.start(ENDLESS_ANSWER, version) as client:
        response = head_of(client)
        assert response.status == 200
        wait_until(lambda: server.metrics()["weft_query_failures_total"] == 1)
        with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
            response.read()
        wait_until(lambda: "status=504" in server.log())


def test_http_1_0_gets_a_whole_stream() -> None:
    with small_server() as server, server.start(product_query(4), "1.0") as client:
        response = head_of(client)
        assert len(Response(response.status, response.headers, response.read()).rows) == 10_000


def test_a_client_that_does_not_read_holds_its_query_back_and_is_dropped() -> None:
    with small_server(client_timeout="300ms") as server, server.start(ENDLESS_ANSWER):
        wait_until(lambda: "too slowly" in server.log())
        server.wait_for_load(running=0)
        assert 0 < server.metrics()["weft_rows_total"] < 100_000


def test_a_request_that_dawdles_gets_408_and_an_idle_client_is_closed() -> None:
    with small_server(client_timeout="100ms") as server:
        with server.send(b"GET /health HTTP/1.1\r\nHo") as slow, server.send(b"") as idle:
            assert (head_of(slow).status, idle.recv(1)) == (408, b"")


def test_a_client_that_hangs_up_cancels_the_requests_to_sources(upstream: str) -> None:
    with relay_to(upstream, lambda _: SILENCE) as relay, serve("-s", relay.url) as server:
        with server.start("ASK { ?s ?p ?o }"):
            assert relay.stalled.wait(30)
        assert relay.hung_up.wait(30)
        wait_until(lambda: "status=499" in server.log())


def test_a_heavy_query_does_not_starve_a_small_one() -> None:
    with small_server() as server, server.start(ENDLESS_WORK), server.start(ENDLESS_WORK), server.start(ENDLESS_WORK):
        server.wait_for_load(running=3)
        for _ in range(20):
            assert server.ask("SELECT ?o { :a :b ?o }").rows == [":c"]


def test_past_the_queue_comes_503_and_those_who_leave_make_room() -> None:
    with small_server(max_queries=1, max_queued=2) as server, server.start(ENDLESS_ANSWER) as running:
        server.wait_for_load(running=1)
        with server.start("ASK {}") as waiting:
            with server.start("ASK {}"):
                server.wait_for_load(running=1, queued=2)
                refused = server.ask("ASK {}")
                assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
                assert server.request("GET", "/health").status == 200
            server.wait_for_load(running=1, queued=1)
            running.close()
            assert head_of(waiting).status == 200


def test_past_max_connections_comes_503_unless_a_client_is_idle() -> None:
    with small_server(max_connections=1) as server, server.send(b"GET /health HTTP/1.1\r\n") as first:
        assert [server.ask("ASK {}" + " " * 200_000).status for _ in range(5)] == [503] * 5
        first.sendall(b"\r\n")
        assert head_of(first).read() == b"ok\n"
        wait_until(lambda: server.request("GET", "/health").status == 200)
        assert first.recv(1) == b""
        wait_until(lambda: re.search(r"refused_total ([5-9]|\d\d)", server.request("GET", "/metrics").text))


def is_closed(server: Served) -> bool:
    try:
        server.send(b"").close()
    except ConnectionError:
        return True
    return False


def test_sigterm_lets_a_query_end(upstream: str) -> None:
    released = threading.Event()

    def held(reply: Reply) -> Reply:
        released.wait(30)
        return reply

    with relay_to(upstream, held) as relay, serve("-s", relay.url) as server:
        with server.send(b"") as idle, server.start("ASK { ?s ?p ?o }") as client:
            server.wait_for_load(running=1)
            server.process.send_signal(signal.SIGTERM)
            wait_until(lambda: is_closed(server))
            assert idle.recv(1) == b""
            released.set()
            response = head_of(client)
            assert (response.status, response.headers["Connection"], b"true" in response.read()) == (200, "close", True)
        assert server.process.wait(30) == 0


def test_past_drain_timeout_queries_are_cut_off() -> None:
    with small_server(drain_timeout="50ms") as server, server.start(ENDLESS_WORK) as busy, server.start(ENDLESS_ANSWER):
        server.wait_for_load(running=2)
        server.process.send_signal(signal.SIGTERM)
        assert head_of(busy).status == 503
        assert server.process.wait(30) == 1
        assert "status=503" in server.log()


def test_no_answer_is_wrong_while_sources_fail_and_clients_leave() -> None:
    outcomes = soak(clients=32, seconds=2).outcomes
    assert outcomes["right"] and outcomes["left"]
    assert outcomes.keys() <= {"right", "left", "broken off", "status 502"}
