"""What weft is measured against: Oxigraph for files, and otherwise the source itself, asked directly."""

import contextlib
import functools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
from urllib.parse import urlencode

from bench.wide.cases import FORMATS, PROLOGUE, Case
from bench.wide.clock import TIMEOUT_SECONDS, Failed, fastest, process_seconds
from tests.support.weft import DriverDied, WarmProcess

NOTHING = Case("nothing", "ASK {}", "ASK {}", "SELECT 1", "tsv")
REPEATED_SECONDS = 0.06
MOST_REPEATS = 30
PAGE_TRIPLES = 100


@dataclass(frozen=True)
class Times:
    # Of a process that is up and has its data.
    warm: float
    # With starting and loading, as on the command line.
    cold: float


class Yardstick(Protocol):
    def times(self, case: Case) -> Times:
        """Raises Failed if it cannot answer."""


class Oxigraph(WarmProcess):
    def __init__(self, python: str, data: Path) -> None:
        super().__init__([python, Path(__file__).with_name("oxigraph_peer.py")])
        self._data = data
        self._load_seconds: float | None = None
        self._answers: dict[str, tuple[float, int | None]] = {}

    def load(self, path: Path) -> float:
        self._load_seconds = None
        return float(self.ask({"load": path}, timeout=600))

    def load_seconds(self) -> float:
        """Loads the benchmark's data, unless it is there."""
        if self._load_seconds is None:
            self._load_seconds = self.load(self._data)
        return self._load_seconds

    def dump(self, path: Path) -> float:
        """Loads the data, and writes it in the syntax that the extension names."""
        return self.load_seconds() + float(self.ask({"output": path}, timeout=600))

    def times(self, case: Case) -> Times:
        seconds = self._answer(case)[0]
        return Times(seconds, seconds + self.load_seconds())

    def lines(self, case: Case) -> int | None:
        """In its answer, if it gave one in time."""
        return self._answer(case)[1]

    def _answer(self, case: Case) -> tuple[float, int | None]:
        if case.name not in self._answers:
            self.load_seconds()
            output = self._data.with_name("oxigraph-answer")
            request = {"query": case.for_oxigraph, "format": FORMATS[case.format].nearest, "output": output}
            try:
                seconds = fastest(lambda: float(self.ask(request, TIMEOUT_SECONDS)))
                self._answers[case.name] = seconds, output.read_bytes().count(b"\n")
            except DriverDied:
                self._answers[case.name] = TIMEOUT_SECONDS, None
                self._load_seconds = None
        return self._answers[case.name]


class Client:
    """A source's own command-line client. The warm time is what a request adds to a run that asks for nothing."""

    def __init__(self, command: Sequence[str | Path]) -> None:
        self.command = command

    def request(self, case: Case) -> str:
        return case.sql + ";\n"

    def times(self, case: Case) -> Times:
        once = self._seconds(case, 1)
        # Enough requests that the noise of starting is lost among them.
        repeats = round(REPEATED_SECONDS / max(once - self._idle_seconds, REPEATED_SECONDS / MOST_REPEATS))
        if repeats <= 1:
            return Times(once - self._idle_seconds, once)
        return Times(max(0, self._seconds(case, repeats) - self._idle_seconds) / repeats, once)

    @functools.cached_property
    def _idle_seconds(self) -> float:
        return min(self._seconds(NOTHING, 1) for _ in range(5))

    def _seconds(self, case: Case, repeats: int) -> float:
        return min(TIMEOUT_SECONDS, fastest(lambda: process_seconds(self.command, self.request(case) * repeats)))


def curl_request(url: str, accept: str) -> str:
    return f'next\nfail\nsilent\nnoproxy *\nheader "Accept: {accept}"\nurl "{url}"\n'


class Endpoint(Client):
    """curl, asking for the fastest format that keeps terms. What the endpoint refuses is left to `otherwise`."""

    def __init__(self, url: str, otherwise: Yardstick, fastest_format: str) -> None:
        super().__init__(["curl", "--config", "-"])
        self._url = url
        self._format = fastest_format
        self._otherwise = otherwise

    def request(self, case: Case) -> str:
        accept = FORMATS["nt" if FORMATS[case.format].is_graph else self._format].media_type
        form = urlencode({"query": case.sparql, "timeout": TIMEOUT_SECONDS * 1000})
        return curl_request(self._url, accept) + f'data "{form}"\n'

    def times(self, case: Case) -> Times:
        with contextlib.suppress(Failed):
            return super().times(case)
        return self._otherwise.times(case)


class Fragments(Client):
    """curl, reading all pages of each predicate that the query names."""

    def __init__(self, url: str, predicates: Counter[str]) -> None:
        super().__init__(["curl", "--config", "-"])
        self._url = url
        self._predicates = predicates

    def request(self, case: Case) -> str:
        text = case.sparql.removeprefix(PROLOGUE).replace(" a ", " :type ")
        wanted = {urlencode({"predicate": iri}): count for iri, count in self._predicates.items()
                  if re.search(f":{re.split('[/#]', iri)[-1]}\\b", text)}
        if re.search(r"\?p\b|DESCRIBE|!\(", text):
            wanted = {"": self._predicates.total()}
        pages = [f"{fragment}&page={first // PAGE_TRIPLES + 1}"
                 for fragment, count in wanted.items() for first in range(0, count, PAGE_TRIPLES)]
        return "".join(curl_request(f"{self._url}?{page}", "application/n-quads")
                       for page in pages or ["subject=urn:nothing"])
