"""An endpoint in front of a real one, which records what it is asked and can spoil the replies."""

import json
import socket
import ssl
import struct
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from email.message import Message
from urllib.parse import parse_qs, urlencode, urlsplit

from tests.support.loopback import LoopbackServer, QuietHandler

PAUSE_SECONDS = 0.01


@dataclass(frozen=True)
class Reply:
    body: bytes
    content_type: str
    status: int = 200  # With 0, not even a head is sent.
    headers: dict[str, str] = field(default_factory=dict)
    sent_bytes: int | None = None  # Send only so much of the body that Content-Length announces.
    stalls: bool = False  # After `sent_bytes`, fall silent instead of closing the connection.
    resets: bool = False  # After `sent_bytes`, reset the connection instead of closing it.
    pieces: int = 1  # Pause between so many parts of the body, so that the client can act on each.
    endless: bytes = b""  # After the body, repeat this until the client hangs up.
    query: str = ""  # What it answers.


SILENCE = Reply(b"", "", status=0, sent_bytes=0, stalls=True)


@dataclass(frozen=True)
class Exchange:
    client_port: int
    request_headers: Message
    reply: Reply
    target: str
    query: str
    time: float  # On the monotonic clock: after the request came, and before any of the reply left.


Fault = Callable[[Reply], Reply]
Upstream = Callable[[str], Reply]


def ask(url: str, query: str, accept: str = "*/*") -> Reply:
    request = urllib.request.Request(url, urlencode({"query": query}).encode(), {"Accept": accept})
    try:
        response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return Reply(response.read(), response.headers["Content-Type"], response.status, query=query)


def row_count(reply: Reply) -> int:
    return len(json.loads(reply.body)["results"]["bindings"]) if "json" in reply.content_type else (
        reply.body.count(b"<result>"))


def first_rows(reply: Reply, rows: int) -> Reply:
    """A well-formed reply, as an endpoint with a row cap sends it."""
    if row_count(reply) <= rows:
        return reply
    if "xml" in reply.content_type:
        return replace(reply, body=b"<result>".join(reply.body.split(b"<result>")[:rows + 1]) + b"</results></sparql>")
    document = json.loads(reply.body)
    del document["results"]["bindings"][rows:]
    return replace(reply, body=json.dumps(document).encode())


class Relay(LoopbackServer):
    def __init__(self, upstream: Callable[[str, str], Reply], fault: Fault, tls: ssl.SSLContext | None) -> None:
        """`upstream` takes a query and an Accept header."""
        super().__init__(_Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/sparql"
        self.upstream = upstream
        self.fault = fault
        self.exchanges: list[Exchange] = []
        self.stalled = threading.Event()
        self.hung_up = threading.Event()  # The client has left a stalled reply.


def relay_to(upstream: str | Upstream, fault: Fault = lambda reply: reply, tls: ssl.SSLContext | None = None,
             passes_accept: bool = False) -> Relay:
    def answer(query: str, accept: str) -> Reply:
        if isinstance(upstream, str):
            return ask(upstream, query, accept if passes_accept else "*/*")
        return upstream(query)

    return Relay(answer, fault, tls)


class _Handler(QuietHandler):
    server: Relay

    def do_GET(self) -> None:
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode() or urlsplit(self.path).query
        query = parse_qs(form).get("query", [""])[0]
        reply = self.server.fault(self.server.upstream(query, self.headers.get("Accept", "*/*")))
        self.server.exchanges.append(
            Exchange(self.client_address[1], self.headers, reply, self.path, query, time.monotonic()))
        self.close_connection = reply.sent_bytes is not None
        if reply.status:
            self._send_head(reply)
            self._send_body(reply)
        if reply.stalls:
            self._stall()
        if reply.resets:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()

    do_POST = do_GET

    def _send_head(self, reply: Reply) -> None:
        self.send_response_only(reply.status)
        length = {} if reply.endless else {"Content-Length": str(len(reply.body))}
        for name, value in {"Content-Type": reply.content_type, **length, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def _send_body(self, reply: Reply) -> None:
        body = reply.body[:reply.sent_bytes]
        for piece in range(reply.pieces):
            self.wfile.write(body[len(body) * piece // reply.pieces:len(body) * (piece + 1) // reply.pieces])
            if reply.pieces > 1:
                time.sleep(PAUSE_SECONDS)
        while reply.endless:
            self.wfile.write(reply.endless)

    def _stall(self) -> None:
        self.server.stalled.set()
        try:
            self.rfile.read()
        finally:
            self.server.hung_up.set()
