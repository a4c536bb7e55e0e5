"""Decides whether weft's answer to one query is right."""

import contextlib
import dataclasses
import enum
import functools
import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tests.differential.arbiter.evaluation import TooLarge, right_answers
from tests.differential.arbiter.readings import Unspecified
from tests.differential.printer import OneStorePrinter, Printer, service_graph
from tests.differential.syntax import Query
from tests.support import oxigraph, weft
from tests.support.answers import Answer, computed_variables, describe_difference, same
from tests.support.members import Member, QueryFailed, as_seen, ask, deploy
from tests.support.terms import DEFAULT_GRAPH

MAX_ROWS = 200


class Verdict(enum.Enum):
    AGREED = "as Oxigraph"
    ARBITRATED = "arbitrated for weft"
    ENDPOINT_AT_FAULT = "misled by an Oxigraph endpoint"
    UNSPECIFIED = "without one right answer"
    DIFFERENCE = "differences"


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    symptom: str = ""  # The same for differences that are probably of one kind.
    detail: str = ""


@dataclass(frozen=True)
class Reference:
    oxigraph: Answer
    arbiter: Answer | None  # Under its first reading; None if the answer is unspecified.


class Judge:
    """For one `with` block, holds the members for weft and their union for Oxigraph."""

    def __init__(self, members: list[Member], driver: weft.Driver) -> None:
        self._held = members
        self._members = as_seen(members)
        self._driver = driver
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @functools.cached_property
    def _union(self) -> oxigraph.Store:
        quads = [quad for member in self._members for quad in member.quads]
        quads += [quad._replace(graph=service_graph(member.name))
                  for member in self._members for quad in member.quads if quad.graph == DEFAULT_GRAPH]
        return self._cleanup.enter_context(oxigraph.store(quads))

    @functools.cached_property
    def _catalog(self) -> Path:
        return self._cleanup.enter_context(deploy(self._held))

    @functools.cached_property
    def _catalog_without_oxigraph(self) -> Path:
        members = [dataclasses.replace(member, kind="sparql") if member.kind == "oxigraph" else member
                   for member in self._held]
        return self._cleanup.enter_context(deploy(members))

    def reference(self, query: Query) -> Reference:
        """Raises TooLarge before Oxigraph, which cannot be interrupted, starts; and OxigraphError if it refuses."""
        right = None
        with contextlib.suppress(Unspecified):
            right = next(right_answers(query, self._members))
        answer = self._union.query(OneStorePrinter().query(query))
        if len(answer.solutions) > MAX_ROWS:
            raise TooLarge
        return Reference(answer.in_this_order() if query.select.order_by else answer, right)

    def rule(self, query: Query, reference: Reference, settings: dict[str, str]) -> Ruling:
        def attempt(catalog: Path) -> Ruling:
            return self._attempt(catalog, query, reference, settings)

        ruling = attempt(self._catalog)
        if ruling.verdict is not Verdict.DIFFERENCE or all(member.kind != "oxigraph" for member in self._members):
            return ruling
        # An endpoint has Oxigraph's departures too, and weft cannot know. It is to blame only if the wrong answer
        # comes every time, and no longer comes when the same endpoints are backed by weft.
        # Its panics, which weft reports as they are, come only now and then.
        if oxigraph.PANIC in ruling.detail or (ruling.symptom == "wrong answer"
                                               and attempt(self._catalog).verdict is Verdict.DIFFERENCE):
            if attempt(self._catalog_without_oxigraph).verdict is not Verdict.DIFFERENCE:
                return Ruling(Verdict.ENDPOINT_AT_FAULT)
        return ruling

    def _attempt(self, catalog: Path, query: Query, reference: Reference, settings: dict[str, str]) -> Ruling:
        text = Printer().query(query)
        try:
            answer = ask(self._driver, catalog, text, settings)
        except QueryFailed as failure:
            return Ruling(Verdict.DIFFERENCE, f"failure {failure.status}", str(failure))
        computed = computed_variables(text)
        agreed = same(reference.oxigraph, answer, computed)
        try:  # Even if they agree, since weft may depart from the specification just where Oxigraph does.
            candidates = itertools.chain(filter(None, [reference.arbiter]), right_answers(query, self._members))
            if any(same(right, answer, computed) for right in candidates):
                return Ruling(Verdict.AGREED if agreed else Verdict.ARBITRATED)
        except (Unspecified, TooLarge):
            return Ruling(Verdict.AGREED if agreed else Verdict.UNSPECIFIED)
        detail = describe_difference(self.expected(query, reference), answer, computed)
        return Ruling(Verdict.DIFFERENCE, "wrong answer", detail)

    def expected(self, query: Query, reference: Reference) -> Answer:
        """A right answer: Oxigraph's, unless the arbiter overrules it."""
        computed = computed_variables(Printer().query(query))
        with contextlib.suppress(Unspecified, TooLarge):
            answers = list(right_answers(query, self._members))
            return next((answer for answer in answers if same(answer, reference.oxigraph, computed)), answers[0])
        return reference.oxigraph
