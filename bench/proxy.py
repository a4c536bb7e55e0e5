"""Makes the graphs of a Virtuoso look like separate, distant endpoints, and counts what is asked of them.

The proxy is a process of its own, so that reading an answer never holds up a request. It shares the cores with what
it measures, so it parses no more HTTP than it must: both Virtuoso and the clients send a Content-Length.
"""

import asyncio
import json
import re
import socket
import sys
from collections import deque
from dataclasses import asdict, dataclass
from functools import partial
from typing import cast
from urllib.parse import urlencode

from tests.support.weft import ROOT, WarmProcess

# Virtuoso needs a thread for each. Requests beyond them wait in the proxy.
UPSTREAM_CONNECTIONS = 32
CONTENT_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)
CONNECTION_CLOSE = re.compile(rb"\r\nconnection: *close", re.IGNORECASE)


@dataclass
class Traffic:
    requests: int = 0
    bytes: int = 0  # In both directions, headers included.


class Proxy(WarmProcess):
    """The benchmark's handle on the proxy's process."""

    def __init__(self) -> None:
        super().__init__([sys.executable, "-m", "bench.proxy"], {"PYTHONPATH": str(ROOT)})

    def open_endpoint(self, virtuoso_port: int, graph: str | None, standard_ask: bool = False) -> str:
        """The URL of a new port that serves `graph`, or all graphs. `standard_ask` mends Virtuoso's replies to ASK."""
        port = self.ask({"open": {"graph": graph, "standard_ask": standard_ask}, "virtuoso": virtuoso_port})
        return f"http://127.0.0.1:{port}/sparql"

    def set_delay(self, milliseconds: float) -> None:
        """Holds back every request to the open endpoints for so long. Opening a connection stays free."""
        self.ask({"delay": milliseconds / 1000})

    def take_traffic(self) -> Traffic:
        """What has passed since the last call. Waits for abandoned requests, which would slow the next query."""
        return Traffic(**self.ask({"traffic": None}, timeout=600))


class MessageProtocol(asyncio.Protocol):
    """Cuts a connection's bytes into HTTP messages. asyncio sets TCP_NODELAY itself."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._buffer = bytearray()
        self._head_size = self._size = 0

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        if not self._size:
            self._head_size = self._buffer.find(b"\r\n\r\n")
            if self._head_size < 0:
                return
            length = CONTENT_LENGTH.search(self._buffer, 0, self._head_size)
            self._size = self._head_size + 4 + (int(length[1]) if length else 0)
        if len(self._buffer) >= self._size:  # Nobody pipelines, so there is just this message.
            message, self._buffer, self._size = self._buffer, bytearray(), 0
            self.message_received(message, self._head_size)

    def message_received(self, message: bytearray, head_size: int) -> None:
        raise NotImplementedError


class Client(MessageProtocol):
    def __init__(self, relay: "Relay", graph: str | None, standard_ask: bool) -> None:
        self._relay = relay
        # Without a named graph of its own, a member would show all the others under GRAPH.
        dataset = urlencode({"default-graph-uri": graph, "named-graph-uri": graph}) + "&" if graph else ""
        self._target = f"/sparql?{dataset}".encode()
        self._standard_ask = standard_ask

    def message_received(self, message: bytearray, head_size: int) -> None:
        self._relay.traffic.requests += 1
        self._relay.traffic.bytes += len(message)
        method, target, rest = message.split(b" ", 2)
        self._relay.submit(self, b"%b %b%b %b" % (method, self._target, target.partition(b"?")[2], rest))

    def reply(self, message: bytearray, head_size: int) -> None:
        if self.transport.is_closing():
            return
        if self._standard_ask and b"__ASK_RETVAL" in message[head_size:head_size + 500]:
            # The variable is named once in the head, and again in the one row that means true.
            body = json.dumps({"head": {}, "boolean": message.count(b"__ASK_RETVAL") > 1}).encode()
            message = bytearray(b"HTTP/1.1 200 OK\r\nContent-Type: application/sparql-results+json\r\n"
                                b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._relay.traffic.bytes += len(message)
        self.transport.write(message)


class Upstream(MessageProtocol):
    """A connection to Virtuoso, lent to one request at a time."""

    def __init__(self, relay: "Relay") -> None:
        self._relay = relay
        self._client: Client | None = None

    def send(self, client: Client, request: bytes) -> None:
        self._client = client
        self.transport.write(request)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._client:  # Virtuoso holds back the end of a reply until we acknowledge, which Linux delays by 40 ms.
            self.transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)

    def message_received(self, message: bytearray, head_size: int) -> None:
        assert self._client
        self._client.reply(message, head_size)
        self._client = None
        self._relay.finish_request()
        if CONNECTION_CLOSE.search(message, 0, head_size):
            self.transport.close()
        else:
            self._relay.release(self)

    def connection_lost(self, exc: Exception | None) -> None:
        if self._client:
            self._client.transport.abort()
            self._relay.finish_request()
        self._relay.forget(self)


class Relay:
    """Passes requests from any number of ports to a bounded pool of connections to one Virtuoso."""

    def __init__(self, port: int) -> None:
        self.delay = 0.0
        self.traffic = Traffic()
        self._port = port
        self._loop = asyncio.get_running_loop()
        self._idle: list[Upstream] = []
        self._waiting: deque[tuple[Client, bytes]] = deque()
        self._unanswered = 0
        self._connections = 0
        self._connecting: set[asyncio.Task[None]] = set()

    async def listen(self, graph: str | None, standard_ask: bool) -> int:
        server = await self._loop.create_server(partial(Client, self, graph, standard_ask), "127.0.0.1", 0)
        return int(server.sockets[0].getsockname()[1])

    async def take_traffic(self) -> Traffic:
        while self._unanswered:
            await asyncio.sleep(0.005)
        traffic, self.traffic = self.traffic, Traffic()
        return traffic

    def submit(self, client: Client, request: bytes) -> None:
        self._unanswered += 1
        if self.delay:
            self._loop.call_later(self.delay, self._forward, client, request)
        else:
            self._forward(client, request)

    def finish_request(self) -> None:
        self._unanswered -= 1

    def release(self, upstream: Upstream) -> None:
        if self._waiting:
            upstream.send(*self._waiting.popleft())
        else:
            self._idle.append(upstream)

    def forget(self, upstream: Upstream) -> None:
        if upstream in self._idle:
            self._idle.remove(upstream)
        self._connections -= 1
        self._grow_pool()

    def _forward(self, client: Client, request: bytes) -> None:
        if self._idle:
            self._idle.pop().send(client, request)
        else:
            self._waiting.append((client, request))
            self._grow_pool()

    def _grow_pool(self) -> None:
        if self._waiting and self._connections < UPSTREAM_CONNECTIONS:
            self._connections += 1
            task = self._loop.create_task(self._connect())
            self._connecting.add(task)  # The loop holds its tasks weakly.
            task.add_done_callback(self._connecting.discard)

    async def _connect(self) -> None:
        _, upstream = await self._loop.create_connection(lambda: Upstream(self), "127.0.0.1", self._port)
        self.release(upstream)


async def serve() -> None:
    """Obeys the commands of `Proxy` until stdin ends."""
    relays: dict[int, Relay] = {}
    while line := await asyncio.to_thread(sys.stdin.readline):
        reply: object = None
        match json.loads(line):
            case {"open": endpoint, "virtuoso": port}:
                reply = await relays.setdefault(port, Relay(port)).listen(**endpoint)
            case {"delay": seconds}:
                for relay in relays.values():
                    relay.delay = seconds
            case {"traffic": None}:
                parts = [await relay.take_traffic() for relay in relays.values()]
                reply = asdict(Traffic(sum(part.requests for part in parts), sum(part.bytes for part in parts)))
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    asyncio.run(serve())
