"""A query that waits shows for what, and however it is stopped, it leaves nothing running at its sources."""

import contextlib
import os
import pty
import re
import select
import signal
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from tests.end_to_end.commands import R2RML_PROLOGUE, catalog_of, endpoint_source, quads_of, run_query, write
from tests.end_to_end.relay import SILENCE, Relay, relay_to
from tests.support import oxigraph, weft
from tests.support.servers import PostgreSQL
from tests.support.terms import PROLOGUE

QUERY = "SELECT ?price { ?item :price ?price }"
MAPPING = R2RML_PROLOGUE + """:map rr:logicalTable [ rr:tableName "item" ] ;
  rr:subjectMap [ rr:template "http://example.org/item{id}" ] ;
  rr:predicateObjectMap [ rr:predicate :price ; rr:objectMap [ rr:column "price" ] ] ."""
SLEEPING_VIEW = "CREATE VIEW item AS SELECT 1 AS id, 7 AS price FROM pg_sleep(3600)"
SLEEPERS = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"
PATIENCE_SECONDS = 30
# The sources would go on for longer than the test waits.
PATIENT = ["--set", "request_timeout=60m"]


@contextlib.contextmanager
def running(catalog: Path, stderr: int = subprocess.PIPE) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen([weft.program("weft"), "query", "-c", str(catalog), "-e", PROLOGUE + QUERY, *PATIENT],
                          stdout=subprocess.PIPE, stderr=stderr) as process:
        try:
            yield process
        finally:
            process.kill()


def stop(process: "subprocess.Popen[bytes]", how: str) -> None:
    assert process.stdout
    if how == "closed pipe":
        process.stdout.close()
        assert process.wait(PATIENCE_SECONDS) in (0, 1, -signal.SIGPIPE)
    else:
        process.send_signal(signal.Signals[how])
        assert process.wait(PATIENCE_SECONDS) == 1


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(params=["probe", "rows"])
def stalling(request: pytest.FixtureRequest) -> Iterator[Relay]:
    def stalls_at(query: str) -> bool:
        return request.param == "probe" or "COUNT(" not in query

    with (oxigraph.store(quads_of(":item :price 7 .")) as store,
          relay_to(store.url("json"), lambda reply: SILENCE if stalls_at(reply.query) else reply) as relay):
        yield relay


@pytest.fixture
def sleeping(postgresql: PostgreSQL) -> str:
    return postgresql.create_database(f"sleeping_{uuid.uuid4().hex}", SLEEPING_VIEW)


def database_catalog(url: str) -> Path:
    return catalog_of(shop={"type": "sql", "url": url, "mapping": write("mapping.ttl", MAPPING)})


@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGHUP", "closed pipe"])
def test_an_open_request_is_ended(stalling: Relay, how: str) -> None:
    with running(catalog_of(shop=endpoint_source(stalling.url))) as process:
        assert stalling.stalled.wait(PATIENCE_SECONDS)
        stop(process, how)
    assert stalling.hung_up.wait(PATIENCE_SECONDS)


def test_timeout_ends_a_request_while_the_mediator_lives_on(stalling: Relay) -> None:
    with weft.Driver() as driver:
        outcome = driver.query(catalog_of(shop=endpoint_source(stalling.url)), PROLOGUE + QUERY,
                               settings={"timeout": "1s", "request_timeout": "60m"})
        assert outcome.status == 1 and "timeout" in outcome.error
        if stalling.stalled.is_set():  # On a very busy machine the time is up before the request leaves.
            assert stalling.hung_up.wait(PATIENCE_SECONDS)


@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "closed pipe"])
def test_a_running_statement_is_cancelled(postgresql: PostgreSQL, sleeping: str, how: str) -> None:
    """PostgreSQL would sleep on if weft only closed the connection."""
    with running(database_catalog(sleeping)) as process:
        wait_until(lambda: int(postgresql.execute(sleeping, SLEEPERS)) > 0)
        stop(process, how)
    wait_until(lambda: int(postgresql.execute(sleeping, SLEEPERS)) == 0)


def test_timeout_cancels_a_running_statement(postgresql: PostgreSQL, sleeping: str) -> None:
    outcome = run_query(database_catalog(sleeping), QUERY, "--set", "timeout=1s", *PATIENT)
    assert outcome.status == 1 and "timeout" in outcome.error
    wait_until(lambda: int(postgresql.execute(sleeping, SLEEPERS)) == 0)


def test_a_terminal_shows_progress_and_is_left_clean(stalling: Relay) -> None:
    screen, terminal = pty.openpty()
    shown = bytearray()

    def shows(pattern: bytes) -> bool:
        if select.select([screen], [], [], 0)[0]:
            shown.extend(os.read(screen, 4096))
        return re.search(pattern, shown) is not None

    with open(screen), open(terminal), running(catalog_of(shop=endpoint_source(stalling.url)), terminal) as process:
        wait_until(lambda: shows(rb"0 rows, [12] requests?, waiting for shop"))
        stop(process, "SIGINT")
        wait_until(lambda: shows(rb"\r\x1b\[Kweft: "))


def test_a_pipe_gets_no_progress(stalling: Relay) -> None:
    outcome = run_query(catalog_of(shop=endpoint_source(stalling.url)), QUERY, "--set", "timeout=1s")
    assert outcome.error.startswith("weft: ") and "\r" not in outcome.error
