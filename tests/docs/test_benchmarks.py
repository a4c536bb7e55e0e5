"""The benchmarks that the manual names run on little data. They check their own answers; no time is judged."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.docs import pages
from tests.support import weft

PYOXIGRAPH = os.environ.get("WEFT_PYOXIGRAPH")
# The options, and a part of what is printed last.
SMALL_RUNS = {
    "join": ("--rows 3000 --repeats 1", "A join of 3,000 rows"),
    "federation": ("--workloads shop20 --members 2 --queries label-regex --delays 0 --repeats 1 --analyzed",
                   "weft analyzed"),
    "export": ("--scale 0.001 --runs 1", "a plain write and sync"),
    "reasoning": ("--universities 1 --runs 1", "geometric mean"),
    "serve": ("--clients 2 --seconds 1", "beside a heavy query"),
    "serve --soak": ("--clients 2 --seconds 1", "resident MB"),
    "scale": ("--nodes 50 --kinds file --megabytes 1", "stream"),
    "growth": ("--scale 0.001", "ontology-deep"),
    "operators": ("--rows 4000 --repeats 1", "N-Triples"),
    "wide": (f"--oxigraph {PYOXIGRAPH} --loans 100 --places file --features path/*", "path/"),
}
# These peers are not in Debian.
MISSING = {"operators": None if shutil.which("duckdb") else "duckdb is not on the PATH",
           "wide": None if PYOXIGRAPH else "WEFT_PYOXIGRAPH names no Python that has pyoxigraph"}


def output_of(arguments: str) -> str:
    return subprocess.check_output([sys.executable, "-m", "bench", *arguments.split()], cwd=weft.ROOT,
                                   env={**os.environ, "WEFT_BIN": str(weft.PROGRAMS)}, text=True)


@pytest.mark.parametrize("name", SMALL_RUNS)
def test_benchmark_runs(name: str) -> None:
    if reason := MISSING.get(name):
        pytest.skip(reason)
    options, printed = SMALL_RUNS[name]
    assert printed in output_of(f"{name} {options}")


def test_tpch_queries_are_one_statement_each_and_agree_with_sql() -> None:
    output = output_of("tpch --scale 0.01 --runs 1")
    assert [line.split()[2] for line in output.splitlines() if re.match(r"q\d", line)] == ["1"] * 22


def test_no_benchmark_of_the_manual_is_left_out() -> None:
    named = {name for page in pages.MANUAL for name in re.findall(r"python3 -m bench (\w+)", page.read_text())}
    assert named <= {*SMALL_RUNS, "tpch", "trino"}  # Trino takes a minute to start, and gigabytes.
