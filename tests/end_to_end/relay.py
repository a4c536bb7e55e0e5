"""An endpoint in front of a real one, which records what it is asked and can spoil the replies."""

import contextlib
import threading
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Reply:
    body: bytes
    content_type: str
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    sent_bytes: int | None = None  # Send only so much of the body that Content-Length announces.
    stalls: bool = False  # After `sent_bytes`, fall silent instead of closing the connection.


@dataclass(frozen=True)
class Exchange:
    client_port: int
    request_headers: Message
    reply: Reply


Fault = Callable[[Reply], Reply]


class Relay(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, upstream: str, fault: Fault) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/sparql"
        self.upstream = upstream
        self.fault = fault
        self.exchanges: list[Exchange] = []
        self.closing = threading.Event()


@contextlib.contextmanager
def relay_to(upstream: str, fault: Fault = lambda reply: reply) -> Iterator[Relay]:
    with Relay(upstream, fault) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.01,)).start()
        try:
            yield relay
        finally:
            relay.closing.set()
            relay.shutdown()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Relay

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # weft hangs up on replies that it no longer needs.
            super().handle()

    def do_GET(self) -> None:
        reply = self.server.fault(self._ask_upstream())
        self.server.exchanges.append(Exchange(self.client_address[1], self.headers, reply))
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.content_type, "Content-Length": len(reply.body),
                            **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body[:reply.sent_bytes])
        if reply.stalls:
            self.server.closing.wait()
        self.close_connection = reply.sent_bytes is not None

    do_POST = do_GET

    def _ask_upstream(self) -> Reply:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
        headers = {name: self.headers[name] for name in ("Accept", "Content-Type") if name in self.headers}
        request = urllib.request.Request(f"{self.server.upstream}?{urlsplit(self.path).query}", body, headers)
        try:
            response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return Reply(response.read(), response.headers["Content-Type"], response.status)

    def log_message(self, *_: object) -> None:
        pass
