"""The effect of each setting that only changes speed. Others are tested with the features that they belong to."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pytest

from tests.end_to_end.commands import (assert_fails, catalog_of, endpoint_source, file_source, operators_of, plan_of,
                                       quads_of, rows_of, run_query)
from tests.end_to_end.relay import relay_to, row_count
from tests.support import oxigraph, weft
from tests.support.terms import PROLOGUE

ROWS = 4001
LEFT = "".join(f":s{n} :left {n} .\n" for n in range(ROWS))
RIGHT = "".join(f":s{n} :right {n} .\n" for n in range(ROWS))
JOIN = "SELECT * { ?s :left ?a OPTIONAL { ?s :right ?b } }"


def settings(**values: object) -> list[str]:
    return [word for key, value in values.items() for word in ("--set", f"{key}={value}")]


@pytest.fixture
def files() -> Path:
    return catalog_of(left=file_source("left.ttl", LEFT), right=file_source("right.ttl", RIGHT))


@pytest.fixture(scope="module")
def urls() -> Iterator[tuple[str, str]]:
    with oxigraph.store(quads_of(LEFT)) as left, oxigraph.store(quads_of(RIGHT)) as right:
        yield left.url("json"), right.url("json")


@pytest.mark.parametrize("batch_rows, batches", [(1, ROWS), (1000, 5), (100_000, 1)])
def test_batch_rows_cuts_the_rows(files: Path, batch_rows: int, batches: int) -> None:
    fetch = operators_of(files, "SELECT * { ?s :left ?a }", *settings(batch_rows=batch_rows))[-1]
    assert (fetch["rows_out"], fetch["batches_out"]) == (ROWS, batches)


def test_queue_batches_is_how_far_a_producer_runs_ahead(files: Path) -> None:
    def fetched(queue_batches: int) -> int:
        options = settings(queue_batches=queue_batches, batch_rows=1, threads=1, join="bind",
                           rules_off="limit_pushdown")
        operators = operators_of(files, JOIN + " OFFSET 2 LIMIT 1", *options)
        return int(next(each for each in operators if each["name"] == "Fetch")["rows_out"])

    assert fetched(0) < 10 and 500 <= fetched(500) < 600


def test_batch_wait_combines_the_keys_of_a_slow_source(urls: tuple[str, str]) -> None:
    with (relay_to(urls[0], lambda reply: replace(reply, pieces=30 if row_count(reply) == ROWS else 1)) as slow,
          relay_to(urls[1]) as keyed):
        catalog = catalog_of(left=endpoint_source(slow.url), right=endpoint_source(keyed.url))
        bind = settings(batch_rows=50, join="bind")
        rounds = {wait: operators_of(catalog, JOIN, *bind, *settings(batch_wait_ms=wait))[-1]["runs"]
                  for wait in (0, 20_000)}
    assert rounds[20_000] == 1 < rounds[0]


@pytest.mark.parametrize("buffered_rows, method", [(0, "bind"), (ROWS - 1, "bind"), (ROWS, "hash")])
def test_buffered_rows_is_the_size_that_is_fetched_whole(files: Path, buffered_rows: int, method: str) -> None:
    query = "SELECT * { ?s :left 7 ; :right ?b }"
    assert f"({method})" in plan_of(files, query, *settings(buffered_rows=buffered_rows))


@pytest.mark.parametrize("join, runs, rows", [("hash", 1, ROWS), ("bind", 1, 3), ("nested", 3, 3)])
def test_join_forces_the_method(files: Path, join: str, runs: int, rows: int) -> None:
    query = "SELECT * { VALUES ?s { :s1 :s2 :s3 } OPTIONAL { ?s :right ?b } }"
    right = operators_of(files, query, *settings(join=join))[-1]
    assert (right["runs"], right["rows_out"]) == (runs, rows)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is at most one worker a core")
def test_threads_is_the_number_of_workers(files: Path) -> None:
    def tasks(threads: int) -> int:
        query = PROLOGUE + "SELECT * { ?s :left ?a . ?t :right ?b }"
        with subprocess.Popen([weft.program("weft"), "query", "-c", files, "-e", query, *settings(threads=threads)],
                              stdout=subprocess.PIPE) as process:
            assert process.stdout and process.stdout.read(1 << 22)
            count = len(os.listdir(f"/proc/{process.pid}/task"))
            process.kill()
        return count

    assert tasks(1) < tasks(2) <= tasks(0)


def test_a_memory_limit_of_nothing_keeps_every_row_on_disk(files: Path) -> None:
    query = "SELECT ?a { ?s :left ?a } ORDER BY ?a"
    assert rows_of(files, query, *settings(memory_limit=0)) == sorted(map(str, range(ROWS)))
    assert any(each["spilled_bytes"] > 0 for each in operators_of(files, query, *settings(memory_limit=0)))


@pytest.mark.parametrize("key", ["batch_rows", "timeout", "request_timeout"])
def test_a_zero_that_means_nothing_is_refused(files: Path, key: str) -> None:
    assert_fails(run_query(files, JOIN, *settings(**{key: 0})), 2, key)


def test_each_operator_reports_the_errors_that_it_went_on_from(urls: tuple[str, str]) -> None:
    with relay_to(urls[1], lambda reply: reply if "COUNT" in reply.query else replace(reply, status=400)) as failing:
        catalog = catalog_of(left=endpoint_source(urls[0]), right=endpoint_source(failing.url))
        partial = operators_of(catalog, JOIN, *settings(on_error="partial"))
        silent = operators_of(catalog, "SELECT * { SERVICE SILENT <urn:source:right> { ?s ?p ?o } }")
    unprobed = operators_of(catalog, JOIN + " ORDER BY ?a", *settings(on_error="partial"))
    for operators, name in [(partial, "Fetch"), (silent, "Service"), (unprobed, "Sort")]:
        [failed] = (each for each in operators if each["errors"])
        assert failed["name"] == name and "source 'right'" in failed["errors"][0]
