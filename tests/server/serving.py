"""`weft serve` on a free port of loopback, and a plain client for it."""

import contextlib
import http.client
import re
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tests.support import oxigraph, weft
from tests.support.answers import Answer
from tests.support.terms import PROLOGUE

JSON = "application/sparql-results+json"


def product_query(factors: int, head: str = "*") -> str:
    """10 ** factors solutions, from no source."""
    return f"SELECT {head} {{ {' '.join(f'VALUES ?v{i} {{ 0 1 2 3 4 5 6 7 8 9 }}' for i in range(factors))} }}"


ENDLESS_ANSWER = product_query(12)
# It keeps every worker busy for hours, and gives no row before that.
ENDLESS_WORK = product_query(12, f"(MAX(SHA1(CONCAT({', '.join(f'STR(?v{i})' for i in range(12))}))) AS ?most)")


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


@dataclass(frozen=True)
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()

    @property
    def answer(self) -> Answer:
        assert self.status == 200, self.text
        if self.headers.get_content_type() == JSON:
            return Answer.of_json(self.text)
        return Answer.of_quads(set(oxigraph.parse(self.text, "ttl")))

    @property
    def rows(self) -> list[str]:
        return sorted(self.answer.lines()[1:])


@dataclass(frozen=True)
class Served:
    process: "subprocess.Popen[bytes]"
    port: int
    log_file: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/sparql"

    def log(self) -> str:
        return self.log_file.read_text()

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=weft.PATIENCE_SECONDS)

    def request(self, method: str, target: str, body: bytes | None = None, headers: Mapping[str, str] | None = None,
                token: str = "") -> Response:
        with contextlib.closing(self.connect()) as connection:
            connection.request(method, target, body,
                               {**(headers or {}), **({"Authorization": f"Bearer {token}"} if token else {})})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())

    def ask(self, query: str, token: str = "", path: str = "/sparql", **headers: str) -> Response:
        fields = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.request("POST", path, (PROLOGUE + query).encode(),
                            {"Content-Type": "application/sparql-query", **fields}, token)

    def send(self, data: bytes) -> socket.socket:
        client = socket.create_connection(("127.0.0.1", self.port), timeout=weft.PATIENCE_SECONDS)
        client.sendall(data)
        return client

    def start(self, query: str, version: str = "1.1") -> socket.socket:
        """Sends a query, and reads nothing."""
        body = (PROLOGUE + query).encode()
        return self.send(f"POST /sparql HTTP/{version}\r\nContent-Type: application/sparql-query\r\n"
                         f"Content-Length: {len(body)}\r\n\r\n".encode() + body)

    def metrics(self, token: str = "") -> dict[str, float]:
        lines = self.request("GET", "/metrics", token=token).text.splitlines()
        return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines if line[0] != "#")}

    def wait_for_load(self, running: int, queued: int = 0, token: str = "") -> None:
        wanted = {"weft_queries_running": running, "weft_queries_queued": queued}
        wait_until(lambda: wanted.items() <= self.metrics(token).items())


@contextlib.contextmanager
def serve(*arguments: str | Path, program: Path | None = None, **server_keys: object) -> Iterator[Served]:
    settings = [f"--set=server.{key}={value}" for key, value in server_keys.items()]
    with tempfile.NamedTemporaryFile(prefix="weft-log-") as log, subprocess.Popen(
            [program or weft.program("weft"), "serve", "--listen", "127.0.0.1:0", *arguments, *settings],
            stderr=log) as process:
        try:
            log_file = Path(log.name)
            wait_until(lambda: log_file.read_text().endswith("\n") or process.poll() is not None)
            port = re.search(r"listening on http://127.0.0.1:(\d+)", log_file.read_text())
            assert port, log_file.read_text()
            yield Served(process, int(port[1]), log_file)
            assert process.poll() in (None, 0, 1), f"the server crashed with {process.returncode}"
        finally:
            process.send_signal(signal.SIGKILL)
