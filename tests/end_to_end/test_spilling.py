"""Past `memory_limit` rows go to disk, and the answer stays the same."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from tests.end_to_end.commands import assert_fails, catalog_of, file_source, operators_of, output_of, run_query
from tests.support import weft
from tests.support.terms import PROLOGUE

ROWS = 30_000
LIMIT = ["--set", "memory_limit=1MB"]
QUERIES = {
    "Join": "SELECT * { ?s :name ?name ; :parent ?parent }",
    "Group": "SELECT ?name (COUNT(DISTINCT ?s) AS ?n) (MIN(?s) AS ?first) { ?s :name ?name } GROUP BY ?name",
    "Distinct": "SELECT DISTINCT ?name { ?s :name ?name } ORDER BY DESC(?s)",
    "Sort": "SELECT * { ?s :name ?name } ORDER BY ?name ?s",
    "Path": "SELECT * { ?s :parent+ ?ancestor }",
}


@pytest.fixture
def catalog(monkeypatch: pytest.MonkeyPatch) -> Path:
    Path("scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("scratch").resolve()))
    names = "".join(f':n{n} :name "name {n * 7919 % 20011}"@en .\n' for n in range(ROWS))
    return catalog_of(names=file_source("names.ttl", names),
                      tree=file_source("tree.ttl", "".join(f":n{n} :parent :n{n // 50} .\n" for n in range(ROWS))))


@pytest.mark.parametrize("operator", QUERIES)
def test_an_operator_spills_and_gives_the_same_answer(catalog: Path, operator: str) -> None:
    query, hashed = QUERIES[operator], ["--set", "join=hash"]
    spilled, in_memory = (output_of(run_query(catalog, query, *hashed, *options)).splitlines()
                          for options in (LIMIT, []))
    assert len(spilled) > 20_000
    assert spilled == in_memory if "ORDER BY" in query else sorted(spilled) == sorted(in_memory)
    for options, spills in [(LIMIT, True), ([], False)]:
        [figures] = (each for each in operators_of(catalog, query, *hashed, *options) if each["name"] == operator)
        assert (figures["spilled_bytes"] > 0) == spills
        assert (figures["peak_memory_bytes"] < 1_200_000) == spills


def test_a_long_chain_is_walked_once() -> None:
    catalog = catalog_of(chain=file_source("chain.ttl", "".join(f":n{n} :next :n{n + 1} .\n" for n in range(100_000))))
    [path] = (each for each in operators_of(catalog, "SELECT * { :n0 :next+ ?end }", *LIMIT) if each["name"] == "Path")
    assert path["rows_out"] == 100_000
    assert 1 << 20 < path["spilled_bytes"] < 100 << 20


def test_a_sort_of_many_runs_merges_them_within_its_memory(catalog: Path) -> None:
    options = ["--set", "memory_limit=64kB", "--set", "batch_rows=100"]
    assert output_of(run_query(catalog, QUERIES["Sort"], *options)) == output_of(run_query(catalog, QUERIES["Sort"]))
    assert operators_of(catalog, QUERIES["Sort"], *options)[0]["peak_memory_bytes"] < 128 << 10


def test_few_groups_with_long_strings_spill_and_keep_their_order(catalog: Path) -> None:
    query = """SELECT ?kind (GROUP_CONCAT(CONCAT(STR(?s), STR(?name))) AS ?all)
        { SELECT * { ?s :name ?name } ORDER BY ?s } GROUP BY (SUBSTR(?name, 6, 2) AS ?kind) ORDER BY ?kind"""
    assert output_of(run_query(catalog, query, *LIMIT)) == output_of(run_query(catalog, query))
    [group] = (each for each in operators_of(catalog, query, *LIMIT) if each["name"] == "Group")
    assert group["spilled_bytes"] > 0 and group["peak_memory_bytes"] < 1 << 20


def command(catalog: Path) -> list[str | Path]:
    return [weft.program("weft"), "query", "-c", catalog, "-e", PROLOGUE + QUERIES["Sort"], *LIMIT]


def test_no_temporary_file_outlives_a_kill(catalog: Path) -> None:
    with subprocess.Popen(command(catalog), stdout=subprocess.PIPE) as process:
        assert process.stdout and process.stdout.readline() and process.stdout.readline()
        files = [os.readlink(link) for link in Path(f"/proc/{process.pid}/fd").iterdir()]
        process.kill()
    assert any("/scratch/" in file for file in files)
    assert not os.listdir("scratch")


def test_a_disk_without_room_is_a_clear_error(catalog: Path) -> None:
    def leave_little_room() -> None:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    done = subprocess.run(command(catalog), capture_output=True, text=True, preexec_fn=leave_little_room,
                          restore_signals=False)
    assert_fails(weft.Outcome(done.returncode, done.stdout, done.stderr), 1, "temporary file", "/scratch", "TMPDIR")


def test_a_string_that_cannot_spill_is_refused(catalog: Path) -> None:
    query = f'SELECT (GROUP_CONCAT(?name; SEPARATOR = "{"-" * 2000}") AS ?all) {{ ?s :name ?name }}'
    assert_fails(run_query(catalog, query, *LIMIT), 1, "GROUP BY", "memory_limit")
