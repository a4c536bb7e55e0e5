"""The ways in which an endpoint misbehaves, and when they strike."""

import enum
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace

from tests.end_to_end.relay import SILENCE, Reply, first_rows, row_count

ROUND_CAP = 50
ODD_CAP = 37
MOST_KEYS = 12
MANY_ROWS = 10
WIKIDATA_TIMEOUT = b"SPARQL-QUERY: queryStr=SELECT\njava.util.concurrent.TimeoutException\n\tat java.util.Future.get"
FUSEKI_TIMEOUT = b"\n##  Query cancelled due to timeout during execution   ##\n"


class Stage(enum.Enum):
    PROBE = "probe"
    FIRST_BLOCK = "first block"
    LATER_BLOCK = "later block"
    MID_BODY = "mid-body"  # A long reply comes slowly, so that rows have gone on by the time that it breaks.


class Recovery(enum.Enum):
    """When the manual promises the whole answer."""

    NEVER = enum.auto()
    IF_PASSING = enum.auto()
    ALWAYS = enum.auto()


@dataclass(frozen=True)
class Kind:
    spoil: Callable[[Reply, int], Reply]  # The number is the place in the body where it breaks, if it does.
    recovery: Recovery = Recovery.IF_PASSING
    breaks_body: bool = False
    is_silent: bool = False
    is_constant: bool = False  # It is how the endpoint is built, so it holds from the first request to the last.
    max_rows: int | None = None  # For the catalog.


def refusal(status: int, text: str, headers: dict[str, str] | None = None) -> Callable[[Reply, int], Reply]:
    return lambda _, __: Reply(text.encode(), "text/plain", status, headers or {})


def announced_cap(reply: Reply, _: int) -> Reply:
    if row_count(reply) < ODD_CAP:
        return reply
    return replace(first_rows(reply, ODD_CAP), headers={"X-SPARQL-MaxRows": str(ODD_CAP)})


def anytime(reply: Reply, _: int) -> Reply:
    return replace(first_rows(reply, row_count(reply) // 2), headers={"X-SQL-State": "S1TAT"})


def too_many_keys(reply: Reply, _: int) -> Reply:
    if reply.query.count("/item") <= MOST_KEYS:
        return reply
    return Reply(b"Virtuoso 37000 Error SP030: Too many arguments for standard built-in function", "text/plain", 400)


KINDS = {
    "announced cap": Kind(announced_cap, Recovery.ALWAYS),
    "unannounced cap": Kind(lambda reply, _: first_rows(reply, ROUND_CAP), Recovery.ALWAYS, is_constant=True),
    "stated cap": Kind(lambda reply, _: first_rows(reply, ODD_CAP), Recovery.ALWAYS, max_rows=ODD_CAP),
    "anytime header": Kind(anytime),
    "document cut": Kind(lambda reply, at: replace(reply, body=reply.body[:at]), breaks_body=True),
    "connection cut": Kind(lambda reply, at: replace(reply, sent_bytes=at), breaks_body=True),
    "error text inside": Kind(lambda reply, at: replace(reply, body=reply.body[:at] + WIKIDATA_TIMEOUT),
                              breaks_body=True),
    "error text after": Kind(lambda reply, _: replace(reply, body=reply.body + FUSEKI_TIMEOUT), breaks_body=True),
    "HTML with 200": Kind(lambda _, __: Reply(b"<html><body>Sign in</body></html>", "text/html"), Recovery.NEVER),
    "500": Kind(refusal(500, "transaction deadlocked")),
    "502": Kind(refusal(502, "bad gateway")),
    "503": Kind(refusal(503, "unavailable")),
    "503, Retry-After": Kind(refusal(503, "unavailable", {"Retry-After": "1"})),
    "429": Kind(refusal(429, "slow down")),
    "429, Retry-After": Kind(refusal(429, "slow down", {"Retry-After": "1"})),
    "413": Kind(refusal(413, "payload too large"), Recovery.NEVER),
    "414": Kind(refusal(414, "URI too long"), Recovery.NEVER),
    "too many keys": Kind(too_many_keys, Recovery.ALWAYS, is_constant=True),
    # These run under a short `request_timeout`, which a busy machine may pass with a sound reply too.
    "silence": Kind(lambda _, __: SILENCE, Recovery.NEVER, is_silent=True),
    "silence in the body": Kind(lambda reply, at: replace(reply, sent_bytes=at, stalls=True), Recovery.NEVER,
                                breaks_body=True, is_silent=True),
    "reset": Kind(lambda _, __: replace(SILENCE, stalls=False, resets=True)),
    "reset in the body": Kind(lambda reply, at: replace(reply, sent_bytes=at, resets=True), breaks_body=True),
}


class Injector:
    """Spoils the first reply that it can from `stage` on; and if the fault is lasting, all after that too."""

    def __init__(self, kind: Kind, stage: Stage, lasting: bool, break_share: float) -> None:
        self._kind = kind
        self._stage = stage
        self._lasting = lasting
        self._break_share = break_share
        self._lock = threading.Lock()
        self._blocks = 0
        self.has_struck = False

    def __call__(self, reply: Reply) -> Reply:
        with self._lock:
            is_due = self._lasting if self.has_struck else self._has_reached_stage(reply)
            if not is_due:
                return reply
            spoilt = self._kind.spoil(reply, int(len(reply.body) * self._break_share))
            self.has_struck |= spoilt is not reply
        return replace(spoilt, pieces=4) if self._stage is Stage.MID_BODY else spoilt

    def _has_reached_stage(self, reply: Reply) -> bool:
        is_probe = self._blocks == 0 and "COUNT(" in reply.query
        self._blocks += not is_probe
        if self._stage is Stage.MID_BODY:
            return row_count(reply) >= MANY_ROWS
        return self._blocks >= {Stage.PROBE: 0, Stage.FIRST_BLOCK: 1, Stage.LATER_BLOCK: 2}[self._stage]
