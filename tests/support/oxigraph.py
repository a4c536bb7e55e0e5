"""A long-lived Node process with Oxigraph: an independent RDF parser, a reference engine and a host of endpoints."""

import contextlib
import functools
import itertools
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tests.support import terms
from tests.support.answers import Answer, Solution, makes_graph
from tests.support.terms import Quad

PANIC = "Oxigraph panicked"


class OxigraphError(Exception):
    """Oxigraph refused a document or a query."""


def parse(text: str, extension: str, base: str = terms.EXAMPLE) -> list[Quad]:
    """Keeps literals as they are spelled, which a store does not."""
    return [Quad(*map(terms.from_json, quad)) for quad in _call("parse", text=text, format=extension, base=base)]


def parse_file(path: Path, base: str | None = None) -> list[Quad]:
    return parse(path.read_bytes().decode(), path.suffix[1:], base or path.as_uri())


def parse_table(variables: list[str], rows: list[list[str]]) -> Answer:
    """Each cell is a term in Turtle, or empty where the variable is unbound."""
    turtle = "".join(f"<row:{number}> <col:{name}> {cell} .\n" for number, row in enumerate(rows)
                     for name, cell in zip(variables, row, strict=True) if cell)
    solutions: list[Solution] = [{} for _ in rows]
    for row, column, term, _ in parse(terms.PROLOGUE + turtle, "ttl"):
        solutions[int(terms.text_of(row).removeprefix("row:"))][terms.text_of(column).removeprefix("col:")] = term
    return Answer(variables, solutions)


class Store:
    def __init__(self, name: str) -> None:
        self._name = name

    def query(self, query: str) -> Answer:
        if makes_graph(query):
            return Answer.of_quads(set(parse(_call("query", name=self._name, query=query, format="nt"), "nt")))
        return Answer.of_json(_call("query", name=self._name, query=query, format="json"))

    def url(self, result_format: str) -> str:
        """An endpoint that replies in "json" or "xml", and renumbers blank nodes in each reply."""
        return f"{_call('origin')}/{self._name}/{result_format}"


def store(quads: list[Quad]) -> contextlib.AbstractContextManager[Store]:
    return _open("load", nquads=terms.to_nquads(quads))


def store_backed_by_weft(driver_program: Path, catalog: Path) -> contextlib.AbstractContextManager[Store]:
    """Unlike Oxigraph's own store, this one does not respell numbers."""
    return _open("attach", program=str(driver_program), catalog=str(catalog))


_store_numbers = itertools.count()


@contextlib.contextmanager
def _open(command: str, **arguments: str) -> Iterator[Store]:
    name = f"store{next(_store_numbers)}"
    _call(command, name=name, **arguments)
    try:
        yield Store(name)
    finally:
        _call("drop", name=name)


@functools.cache
def _node() -> "subprocess.Popen[bytes]":
    """It ends when its stdin closes, that is, with this process."""
    script = Path(__file__).with_suffix(".mjs")
    return subprocess.Popen(["node", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def _call(command: str, **arguments: str) -> Any:
    node = _node()
    assert node.stdin and node.stdout
    node.stdin.write(json.dumps({"command": command, **arguments}).encode() + b"\n")
    node.stdin.flush()
    line = node.stdout.readline()
    if not line:
        raise RuntimeError("Oxigraph's process has ended; if it never started, run `npm ci`")
    reply = json.loads(line)
    if "error" in reply:
        raise OxigraphError(reply["error"])
    return reply.get("result")
