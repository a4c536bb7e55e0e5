"""The benchmark's database, and a client for it that is timed inside this process."""

import argparse
import contextlib
import ctypes
import time
from collections.abc import Iterator
from pathlib import Path

from tests.support.servers import PostgreSQL, ServerError

SCHEMA = Path(__file__).with_name("schema.sql")
TUPLES_OK = 2


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scale", type=float, default=0.1, help="1 is six million lines")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts")
    parser.add_argument("--database", metavar="URL", help=f"one that {SCHEMA.name} has filled, instead of a new server")


@contextlib.contextmanager
def filled(arguments: argparse.Namespace) -> Iterator[str]:
    """Gives its URL."""
    if arguments.database:
        yield arguments.database
        return
    with PostgreSQL() as server:
        variables = f"\\set scale {arguments.scale}\n\\set seed {arguments.seed}\n"
        yield server.create_database("tpch", variables + SCHEMA.read_text())


class Client:
    """libpq, which has the whole result in memory when the clock stops."""

    def __init__(self, url: str) -> None:
        self._pq = ctypes.CDLL("libpq.so.5")
        self._pq.PQconnectdb.restype = self._pq.PQexec.restype = ctypes.c_void_p
        self._pq.PQgetvalue.restype = self._pq.PQerrorMessage.restype = ctypes.c_char_p
        self._session = ctypes.c_void_p(self._pq.PQconnectdb(url.encode()))
        self.query("SELECT set_config('jit', 'off', false)")  # As in weft's sessions.

    def close(self) -> None:
        self._pq.PQfinish(self._session)

    def query(self, sql: str) -> tuple[float, list[list[str]]]:
        """The seconds to the last row, and the rows."""
        pq = self._pq
        start = time.perf_counter()
        result = ctypes.c_void_p(pq.PQexec(self._session, sql.encode()))
        seconds = time.perf_counter() - start
        if pq.PQresultStatus(result) != TUPLES_OK:
            raise ServerError(pq.PQerrorMessage(self._session).decode())
        rows = [[pq.PQgetvalue(result, row, column).decode() for column in range(pq.PQnfields(result))]
                for row in range(pq.PQntuples(result))]
        pq.PQclear(result)
        return seconds, rows
