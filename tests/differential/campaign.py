"""Runs rounds of generated queries, each round over a data set of its own."""

import contextlib
import random
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from tests.differential.arbiter.evaluation import TooLarge
from tests.differential.data import SQL_KINDS, generate_database, generate_members
from tests.differential.judge import Judge, Reference, Ruling, Verdict
from tests.differential.printer import Printer
from tests.differential.queries import QueryGenerator
from tests.differential.shrinking import Trial, shrink
from tests.differential.syntax import Query
from tests.differential.views import with_views
from tests.support import case_file, terms, weft
from tests.support.answers import Answer
from tests.support.members import Member, as_seen, planner_rules
from tests.support.oxigraph import PANIC, OxigraphError

# New data means new members, and new settings a new mediator; both cost more than a query.
QUERIES_PER_ROUND = 100
QUERIES_PER_SETTINGS = 10

KINDS = ["file"] * 7 + ["oxigraph"] * 10 + ["sqlite"] * 6 + ["postgresql"]
# Of the rounds, those over a single database, which is sent whole queries.
DATABASE_SHARE = 0.15
SETTINGS = {
    "batch_rows": ["1", "2", "7", "2048"],
    "queue_batches": ["0", "1", "4"],
    "batch_wait_ms": ["0", "1"],
    "buffered_rows": ["0", "0", "3", "100"],
    "threads": ["1", "2", "4"],
    "memory_limit": ["1B", "4kB", "1GB", "1GB"],
    "parallel_requests": ["0", "1", "4", "4"],
    "join": ["auto", "auto", "auto", "hash", "bind", "bind", "nested"],
}


@dataclass
class Tally:
    non_empty: int = 0
    verdicts: Counter[Verdict] = field(default_factory=Counter)

    def __str__(self) -> str:
        counts = ", ".join(f"{self.verdicts[verdict]} {verdict.value}" for verdict in Verdict)
        return f"{self.verdicts.total()} queries, {self.non_empty} non-empty: {counts}"


@dataclass(frozen=True)
class Difference:
    seed: int
    trial: Trial
    ruling: Ruling


class Campaign:
    def __init__(self, kinds: Sequence[str] = KINDS, database_share: float = DATABASE_SHARE,
                 view_share: float = 0) -> None:
        self.tally = Tally()
        self._kinds = kinds
        self._database_share = database_share
        self._view_share = view_share
        self._rules = planner_rules()
        self._cleanup = contextlib.ExitStack()
        self._driver = self._cleanup.enter_context(weft.Driver())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def run(self, seed: int, queries: int) -> Iterator[Difference]:
        """Rounds have the seeds `seed`, `seed + 1` and so on, so any of them can be run again alone."""
        for start in range(0, queries, QUERIES_PER_ROUND):
            yield from self._round(seed + start // QUERIES_PER_ROUND, min(QUERIES_PER_ROUND, queries - start))

    def as_case(self, difference: Difference, shrunk: bool = True) -> str:
        """The text of a file for tests/cases."""
        trial, ruling = difference.trial, difference.ruling

        def still_fails(candidate: Trial) -> bool:
            nonlocal ruling
            with self._judge(candidate.members) as judge, contextlib.suppress(OxigraphError, TooLarge):
                outcome = judge.rule(candidate.query, judge.reference(candidate.query), candidate.settings)
                if outcome.symptom == ruling.symptom:
                    ruling = outcome
                    return True
            return False

        if shrunk and ruling.symptom != "failure hang":
            trial = shrink(trial, still_fails)
        with self._judge(trial.members) as judge:
            expected = judge.expected(trial.query, judge.reference(trial.query))
        vocabularies = "".join(f"\nThe vocabulary of {member.name}:\n{terms.to_nquads(list(member.vocabulary))}"
                               for member in trial.members if member.vocabulary)
        comment = textwrap.indent(f"Seed {difference.seed}: {ruling.detail}{vocabularies}".strip(), "# ") + "\n"
        return comment + case_file.write(
            case_file.Case(trial.members, Printer().query(trial.query), trial.settings, expected))

    def _judge(self, members: list[Member]) -> Judge:
        return Judge(members, self._driver)

    def _round(self, seed: int, queries: int) -> Iterator[Difference]:
        rng = random.Random(seed)
        members = generate_members(rng, self._kinds)
        databases = sorted(set(self._kinds) & {*SQL_KINDS, "trino"})
        if databases and random.Random(f"{seed}/database").random() < self._database_share:
            members = [generate_database(rng, rng.choice(databases))]
        if random.Random(f"{seed}/view").random() < self._view_share:
            members = with_views(rng, members)
        generator = QueryGenerator(rng, as_seen(members))
        with self._judge(members) as judge:
            for number in range(queries):
                if number % QUERIES_PER_SETTINGS == 0:
                    settings = self._settings(random.Random(f"{seed}/{number}"))
                query, reference = worthwhile_query(generator, judge, rng)
                ruling = judge.rule(query, reference, settings)
                self.tally.verdicts[ruling.verdict] += 1
                self.tally.non_empty += not is_empty(reference)
                if ruling.verdict is Verdict.DIFFERENCE:
                    yield Difference(seed, Trial(members, query, settings), ruling)

    def _settings(self, rng: random.Random) -> dict[str, str]:
        settings = {key: rng.choice(values) for key, values in SETTINGS.items()}
        some_rules = [rule for rule in self._rules if rng.random() < 0.3]
        if rules_off := rng.choice(["", "", "", "all", ",".join(some_rules), ",".join(some_rules[-1:])]):
            settings["rules_off"] = rules_off
        return settings


def is_empty(reference: Reference) -> bool:
    answer = reference.arbiter or reference.oxigraph
    return not answer.solutions or answer == Answer.of_boolean(False)


def worthwhile_query(generator: QueryGenerator, judge: Judge, rng: random.Random) -> tuple[Query, Reference]:
    """Passes over large queries, half of those with empty answers, and those that make Oxigraph panic."""
    while True:
        query = generator.query()
        try:
            reference = judge.reference(query)
        except TooLarge:
            continue
        except OxigraphError as error:
            if str(error) == PANIC:
                continue
            raise AssertionError(f"generated an invalid query: {Printer().query(query)}") from error
        if not is_empty(reference) or rng.random() < 0.5:
            return query, reference
