"""What the end-to-end tests do again and again: write a file, run weft, and judge the outcome."""

import json
from pathlib import Path
from typing import Any

from tests.support import oxigraph, weft
from tests.support.answers import Answer
from tests.support.terms import PROLOGUE, Quad

R2RML_PROLOGUE = "PREFIX rr: <http://www.w3.org/ns/r2rml#> PREFIX : <http://example.org/>\n"


def write(name: str, text: str) -> Path:
    Path(name).write_bytes(text.encode())
    return Path(name)


def turtle_file(name: str, turtle: str) -> Path:
    return write(name, PROLOGUE + turtle)


def quads_of(turtle: str) -> list[Quad]:
    return oxigraph.parse(PROLOGUE + turtle, "ttl")


def file_source(name: str, turtle: str) -> dict[str, Any]:
    return {"type": "file", "paths": [turtle_file(name, turtle)]}


def endpoint_source(url: str, **keys: object) -> dict[str, Any]:
    return {"type": "sparql", "url": url, **keys}


def catalog_of(**sources: dict[str, Any]) -> Path:
    return weft.write_catalog(Path("catalog.toml"), {"sources": sources})


def run_query(catalog: Path, query: str, *options: str | Path) -> weft.Outcome:
    return weft.run("query", "-c", catalog, "-", *options, stdin=PROLOGUE + query)


def output_of(outcome: weft.Outcome) -> str:
    assert outcome.status == 0, outcome.error
    return outcome.output


def answer_to(catalog: Path, query: str, *options: str | Path) -> Answer:
    return Answer.of_json(output_of(run_query(catalog, query, "-f", "json", *options)))


def rows_of(catalog: Path, query: str, *options: str | Path) -> list[str]:
    """The answer's rows in Turtle's short forms, sorted."""
    return sorted(answer_to(catalog, query, *options).lines()[1:])


def operators_of(catalog: Path, query: str, *options: str | Path) -> list[dict[str, Any]]:
    """Runs the query, and gives the statistics of each operator, parents first."""
    outcome = run_query(catalog, query, "--stats", "stats.json", *options)
    assert outcome.status in (0, 3), outcome.error
    operators: list[dict[str, Any]] = json.loads(Path("stats.json").read_text())["operators"]
    for operator in operators:
        operators += operator["inputs"]
    return operators


def plan_of(catalog: Path, query: str, *options: str) -> str:
    return output_of(weft.run("explain", "-c", catalog, "-e", PROLOGUE + query, *options))


def one_store_answer(quads: list[Quad], query: str) -> Answer:
    with oxigraph.store(quads) as store:
        answer = store.query(PROLOGUE + query)
    assert answer.solutions, "an empty answer would check little"
    return answer


def assert_fails(outcome: weft.Outcome, status: int, *mentions: str) -> None:
    assert outcome.status == status, outcome.error or outcome.output[:1000]
    for mention in mentions:
        assert mention in outcome.error
