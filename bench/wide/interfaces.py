"""The three ways to use weft. Each gives the seconds from query to last byte, and leaves the answer in a file."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from bench.wide.cases import FORMATS, Case
from bench.wide.clock import Failed, process_seconds
from tests.server.serving import serve
from tests.support import weft

Interface = Callable[[Case], float]


@contextmanager
def command_line(catalog: Path, output: Path) -> Iterator[Interface]:
    command: list[str | Path] = [weft.program("weft"), "query", "-c", catalog, "-", "-f"]
    yield lambda case: process_seconds([*command, case.format], case.sparql, output)


@contextmanager
def server(catalog: Path, output: Path) -> Iterator[Interface]:
    with serve("-c", catalog) as served, closing(served.connect()) as connection:
        def ask(case: Case) -> float:
            headers = {"Content-Type": "application/sparql-query", "Accept": FORMATS[case.format].media_type}
            connection.close()  # The server ends a connection that has been idle.
            connection.connect()
            start = time.perf_counter()
            connection.request("POST", "/sparql", case.sparql.encode(), headers)
            response = connection.getresponse()
            pieces = list(iter(lambda: response.read1(1 << 20), b""))
            seconds = time.perf_counter() - start
            if response.status != 200:
                raise Failed(b"".join(pieces).decode())
            with output.open("wb") as file:
                file.writelines(pieces)
            return seconds

        yield ask


@contextmanager
def library(catalog: Path, output: Path) -> Iterator[Interface]:
    with weft.Driver() as driver:
        def ask(case: Case) -> float:
            outcome = driver.query(catalog, case.sparql, format=case.format, output=output)
            if outcome.status != 0:
                raise Failed(outcome.error)
            return outcome.seconds

        yield ask


INTERFACES = {"command": command_line, "server": server, "library": library}
