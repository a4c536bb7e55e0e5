"""Every output format, as read by another program, and how the format is chosen."""

import contextlib
import csv
import io
import json
import os
import pty
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from rdflib.query import Result

from tests.end_to_end.commands import assert_fails, catalog_of, file_source, output_of, quads_of, run_query
from tests.support import oxigraph, terms, weft
from tests.support.answers import Answer, assert_same

DATA = r"""
:a :says "tab\t, \"quote\" & <tag>\nline\r\\ é 😀" ; :also :b .
:b :says "hei"@nb .
:c :says 42 .
:d :says "x"^^:custom .
"""
SELECT = "SELECT ?s ?says ?also { ?s :says ?says OPTIONAL { ?s :also ?also } } ORDER BY ?s"
CONSTRUCT = "CONSTRUCT WHERE { ?s ?p ?o }"
TABLE_FORMATS = ["json", "xml", "csv", "tsv"]
GRAPH_FORMATS = ["nt", "nq", "ttl", "trig"]


@pytest.fixture
def catalog() -> Path:
    return catalog_of(data=file_source("data.ttl", DATA))


def read_xml(text: str) -> Answer:
    return Answer.of_json(Result.parse(io.BytesIO(text.encode()), format="xml").serialize(format="json").decode())


def read_tsv(text: str) -> Answer:
    header, *rows = (line.split("\t") for line in text.removesuffix("\n").split("\n"))
    return oxigraph.parse_table([name.removeprefix("?") for name in header], rows)


@pytest.mark.parametrize("name, read", [("json", Answer.of_json), ("xml", read_xml), ("tsv", read_tsv)])
def test_result_format_keeps_every_term(catalog: Path, name: str, read: Callable[[str], Answer]) -> None:
    expected = Answer(["s", "says", "also"], [{"s": quad.subject, "says": quad.object} for quad in quads_of(DATA)
                                              if quad.predicate.endswith("says>")])
    expected.solutions[0]["also"] = f"<{terms.EXAMPLE}b>"
    assert_same(expected.in_this_order(), read(output_of(run_query(catalog, SELECT, "-f", name))))


def test_csv(catalog: Path) -> None:
    output = output_of(run_query(catalog, SELECT, "-f", "csv"))
    assert output.startswith("s,says,also\r\n")
    assert list(csv.reader(io.StringIO(output, newline="")))[1:] == [
        ["http://example.org/a", 'tab\t, "quote" & <tag>\nline\r\\ é 😀', "http://example.org/b"],
        ["http://example.org/b", "hei", ""],
        ["http://example.org/c", "42", ""],
        ["http://example.org/d", "x", ""],
    ]


def test_table_keeps_each_row_on_one_line_and_controls_out_of_the_terminal(catalog: Path) -> None:
    query = r'SELECT * { VALUES (?text ?n) { ("two\nlines" 1) ("\u001B[2Jwiped" 1000) } }'
    header, _, first, second, _ = output_of(run_query(catalog, query, "-f", "table")).splitlines()
    assert header.split() == ["text", "n"]
    assert "lines" in first and first.endswith(" 1")
    assert "wiped" in second and "\x1b" not in second


@pytest.mark.parametrize("name", GRAPH_FORMATS)
def test_graph_format_keeps_every_triple(catalog: Path, name: str) -> None:
    assert sorted(oxigraph.parse(output_of(run_query(catalog, CONSTRUCT, "-f", name)), name)) == sorted(quads_of(DATA))


@pytest.mark.parametrize("query, value", [("ASK { :c :says 42 }", True), ("ASK { :c :says 43 }", False)])
def test_ask(catalog: Path, query: str, value: bool) -> None:
    assert json.loads(output_of(run_query(catalog, query, "-f", "json")))["boolean"] is value
    assert read_xml(output_of(run_query(catalog, query, "-f", "xml"))) == Answer.of_boolean(value)
    assert output_of(run_query(catalog, query)).split()[-1] == str(value).lower()


@pytest.mark.parametrize("name", TABLE_FORMATS + GRAPH_FORMATS + ["CSV"])
def test_extension_of_the_output_file_chooses_the_format(catalog: Path, name: str) -> None:
    query = "CONSTRUCT WHERE { :c ?p ?o }" if name in GRAPH_FORMATS else SELECT
    assert output_of(run_query(catalog, query, "-o", f"answer.{name}")) == ""
    assert Path(f"answer.{name}").read_bytes().decode() == output_of(run_query(catalog, query, "-f", name.lower()))
    assert sorted(os.listdir()) == [f"answer.{name}", "catalog.toml", "data.ttl"]


def test_format_option_wins_over_the_extension(catalog: Path) -> None:
    output_of(run_query(catalog, SELECT, "-o", "answer.csv", "-f", "json"))
    assert len(Answer.of_json(Path("answer.csv").read_text()).solutions) == 4


@pytest.mark.parametrize("query, name", [(SELECT, "tsv"), ("CONSTRUCT WHERE { :c ?p ?o }", "nt")])
def test_format_in_a_pipe(catalog: Path, query: str, name: str) -> None:
    outcome = run_query(catalog, query)
    assert (outcome.output, outcome.error) == (output_of(run_query(catalog, query, "-f", name)), "")


def test_format_on_a_terminal_is_a_table(catalog: Path) -> None:
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as reader:
        subprocess.run([weft.program("weft"), "query", "-c", catalog, "-e", terms.PROLOGUE + SELECT], stdout=terminal,
                       check=True, timeout=weft.PATIENCE_SECONDS)
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # How a terminal reports its end.
            while chunk := reader.read(4096):
                shown += chunk
    assert shown.decode().splitlines() == output_of(run_query(catalog, SELECT, "-f", "table")).splitlines()


def test_output_that_cannot_be_written_is_a_failure(catalog: Path) -> None:
    outcome = run_query(catalog, SELECT, "-o", "absent/answer.csv")
    assert outcome.status in (1, 2) and "absent/answer.csv" in outcome.error
    with open("/dev/full", "w") as full:
        done = subprocess.run([weft.program("weft"), "query", "-c", catalog, "-e", terms.PROLOGUE + SELECT],
                              stdout=full, stderr=subprocess.PIPE, text=True, timeout=weft.PATIENCE_SECONDS)
    assert done.returncode == 1 and "No space left" in done.stderr


def test_bad_query_leaves_no_output_file(catalog: Path) -> None:
    assert_fails(run_query(catalog, "SELECT", "-o", "answer.csv"), 2)
    assert sorted(os.listdir()) == ["catalog.toml", "data.ttl"]


def test_stats(catalog: Path) -> None:
    output_of(run_query(catalog, SELECT, "--stats", "stats.json"))
    stats = json.loads(Path("stats.json").read_text())
    assert stats["rows"] == 4
    assert 0 < stats["planning_seconds"] <= stats["seconds"]
    assert stats["peak_memory_bytes"] > 0
    assert {"requests", "bytes"} <= set(stats["sources"]["data"])
    assert stats["operators"]


def test_output_that_is_non_blocking_gets_the_whole_answer() -> None:
    catalog = catalog_of(data=file_source("data.ttl", "".join(f":s :p {number} ." for number in range(20_000))))
    reading, writing = os.pipe2(os.O_NONBLOCK)
    os.set_blocking(reading, True)
    with subprocess.Popen([weft.program("weft"), "export", "-c", catalog], stdout=writing) as process:
        os.close(writing)
        with open(reading, "rb", buffering=64) as lines:
            assert sum(1 for _ in lines) == 20_000
    assert process.returncode == 0
