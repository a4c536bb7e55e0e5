"""Draws a run from a seed, lets the command line meet its fault, and judges the outcome."""

import contextlib
import enum
import functools
import random
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.end_to_end.commands import R2RML_PROLOGUE, endpoint_source, quads_of
from tests.end_to_end.relay import ask, relay_to
from tests.faults import shop
from tests.faults.faults import KINDS, Injector, Recovery, Stage
from tests.support import oxigraph, weft
from tests.support.answers import Answer, describe_difference, same
from tests.support.servers import PostgreSQL
from tests.support.terms import PROLOGUE

KILLED_BACKEND = "killed backend"
FAULTS = [*KINDS, KILLED_BACKEND]
MAPPING = R2RML_PROLOGUE + """:map rr:logicalTable [ rr:tableName "VIEW" ] ;
  rr:subjectMap [ rr:template "http://example.org/item{id}" ] ;
  rr:predicateObjectMap [ rr:predicate :price ; rr:objectMap [ rr:column "price" ] ] ."""


@dataclass(frozen=True)
class Run:
    seed: int
    fault: str
    stage: Stage
    lasting: bool
    break_share: float
    query: str
    result_format: str
    settings: dict[str, object]

    @staticmethod
    def draw(seed: int) -> "Run":
        """Seeds in a row take the faults in turn, and each fault takes its stages in turn."""
        rng, fault = random.Random(seed), FAULTS[seed % len(FAULTS)]
        kind = KINDS.get(fault)
        stages = [stage for stage in Stage if stage is not Stage.MID_BODY or not kind or kind.breaks_body]
        stage = stages[seed // len(FAULTS) % len(stages)]
        queries = list(shop.QUERIES if kind else shop.PRICE_QUERIES)
        lasting = rng.random() < 0.4
        settings = {name: rng.choice(values) for name, values in shop.SETTINGS.items()}
        if kind and kind.is_constant:
            stage, lasting = Stage.PROBE, True
        if kind and kind.is_silent:
            settings["request_timeout"] = "300ms"
        if stage in (Stage.LATER_BLOCK, Stage.MID_BODY):
            settings["batch_rows"] = 16
        if stage is Stage.LATER_BLOCK or fault == "too many keys":
            settings |= {"join": "bind", "batch_wait_ms": 0}
            queries = [name for name in queries if name not in shop.WITHOUT_KEYS]
        return Run(seed, fault, stage, lasting, rng.uniform(0.6 if stage is Stage.MID_BODY else 0, 1),
                   rng.choice(queries), rng.choice(["json", "xml"]), settings)

    @property
    def must_recover(self) -> bool:
        if self.fault not in KINDS or self.query == "blank nodes":  # Their labels mean nothing in a second reply.
            return False
        recovery = KINDS[self.fault].recovery
        return recovery is Recovery.ALWAYS or (recovery is Recovery.IF_PASSING and not self.lasting)


class Verdict(enum.Enum):
    UNTOUCHED = "not struck"
    WHOLE = "whole"
    NAMED = "named failure"
    BAD = "bad"


@dataclass(frozen=True)
class Result:
    run: Run
    verdict: Verdict
    complaint: str = ""


class Campaign:
    def __init__(self, cleanup: contextlib.ExitStack, postgresql: PostgreSQL) -> None:
        self._folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="weft-faults-")))
        (self._folder / "notes.ttl").write_text(PROLOGUE + shop.NOTE_TRIPLES)
        store = cleanup.enter_context(oxigraph.store(quads_of(shop.PRICE_TRIPLES + shop.OTHER_SHOP_TRIPLES)))
        self._upstreams = {name: functools.cache(functools.partial(ask, store.url(name))) for name in ("json", "xml")}
        with oxigraph.store(quads_of(shop.PRICE_TRIPLES + shop.OTHER_SHOP_TRIPLES + shop.NOTE_TRIPLES)) as union:
            # The notes repeat prices of the shop and add none, so a SERVICE to the shop finds what the union does.
            self._answers = {name: union.query(PROLOGUE + query.replace("SERVICE <urn:source:shop>", ""))
                             for name, query in shop.QUERIES.items()}
        self._postgresql = postgresql
        rows = ", ".join(map(str, shop.PRICES.items()))
        self._database = postgresql.create_database(
            self._folder.name, f"CREATE TABLE item (id int PRIMARY KEY, price int); INSERT INTO item VALUES {rows}")

    def results(self, runs: Iterable[Run], at_once: int) -> Iterator[Result]:
        with ThreadPoolExecutor(at_once) as pool:
            yield from pool.map(self._result, runs)

    def _result(self, run: Run) -> Result:
        try:
            outcome, has_struck = self._with_endpoint(run) if run.fault in KINDS else self._with_database(run)
        except subprocess.TimeoutExpired:
            return Result(run, Verdict.BAD, "it hangs")
        if complaint := complaint_about(outcome, self._answers[run.query], run.must_recover):
            return Result(run, Verdict.BAD, complaint)
        return Result(run, Verdict.NAMED if outcome.status else Verdict.WHOLE if has_struck else Verdict.UNTOUCHED)

    def _with_endpoint(self, run: Run) -> tuple[weft.Outcome, bool]:
        kind = KINDS[run.fault]
        injector = Injector(kind, run.stage, run.lasting, run.break_share)
        with relay_to(self._upstreams[run.result_format], injector) as relay:
            keys = {"max_rows": kind.max_rows} if kind.max_rows else {}
            outcome = self._query(run, endpoint_source(relay.url, **keys))
        return outcome, injector.has_struck

    def _with_database(self, run: Run) -> tuple[weft.Outcome, bool]:
        """The view counts the rows that all statements read, and ends the backend that reads one too many."""
        fatal_row = 1 + int(shop.ITEMS * (run.break_share + (run.stage is not Stage.PROBE)))
        view, counter = f"item_{run.seed}", f"rows_{run.seed}"
        self._postgresql.execute(self._database, f"""CREATE SEQUENCE {counter}; CREATE VIEW {view} AS
            SELECT * FROM item WHERE CASE WHEN nextval('{counter}') {'>=' if run.lasting else '='} {fatal_row}
                                     THEN pg_terminate_backend(pg_backend_pid()) ELSE true END""")
        mapping = self._folder / f"{view}.ttl"
        mapping.write_text(MAPPING.replace("VIEW", view))
        outcome = self._query(run, {"type": "sql", "url": self._database, "mapping": mapping})
        return outcome, int(self._postgresql.execute(self._database, f"SELECT last_value FROM {counter}")) >= fatal_row

    def _query(self, run: Run, source: dict[str, Any]) -> weft.Outcome:
        sources = {"notes": {"type": "file", "paths": ["notes.ttl"]}, "shop": source}
        catalog = weft.write_catalog(self._folder / f"{run.seed}.toml", {"sources": sources, "settings": run.settings})
        return weft.run("query", "-c", catalog, "-f", "json", "-e", PROLOGUE + shop.QUERIES[run.query],
                        env={"XDG_CACHE_HOME": str(self._folder / f"cache{run.seed}")})


def complaint_about(outcome: weft.Outcome, expected: Answer, must_recover: bool) -> str:
    """Empty if the outcome is the whole answer, or a failure that names the shop and cannot pass for an answer."""
    if "Sanitizer" in outcome.error or "runtime error:" in outcome.error:
        return outcome.error
    try:
        answer = Answer.of_json(outcome.output)
    except ValueError:
        answer = None
    if outcome.status == 0:
        return "" if answer and same(expected, answer) else (
            describe_difference(expected, answer) if answer else "status 0 with a broken document")
    if outcome.status != 1 or "'shop'" not in outcome.error:
        return f"status {outcome.status} with: {outcome.error}"
    if answer:
        return "a failure left a whole document"
    return f"it gave up: {outcome.error}" if must_recover else ""
