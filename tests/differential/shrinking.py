"""Makes a failing trial smaller for as long as it still fails."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, get_args

from tests.differential import syntax
from tests.differential.syntax import Aggregate, Bgp, Call, Exists, PathOperator, Query, Select, Service
from tests.support.members import Member

T = TypeVar("T")

_PATTERNS = get_args(syntax.Pattern)
# Tuples whose length the node's meaning fixes.
_FIXED_LENGTH = {"arguments", "operands", "variables"}


@dataclass(frozen=True)
class Trial:
    members: list[Member]
    query: Query
    settings: dict[str, str]


def shrink(trial: Trial, still_fails: Callable[[Trial], bool]) -> Trial:
    while True:
        before = trial
        for candidates in (_fewer_settings, _smaller_queries, _simpler_members, _less_data):
            while smaller := next(filter(still_fails, candidates(trial)), None):
                trial = smaller
        if trial is before:
            return trial


def _fewer_settings(trial: Trial) -> Iterator[Trial]:
    for dropped in trial.settings:
        yield replace(trial, settings={key: value for key, value in trial.settings.items() if key != dropped})


def _smaller_queries(trial: Trial) -> Iterator[Trial]:
    for query in _simpler(trial.query):
        if isinstance(query.select, Select):
            yield replace(trial, query=query)


def _simpler_members(trial: Trial) -> Iterator[Trial]:
    addressed = {node.member for node in syntax.walk(trial.query) if isinstance(node, Service)}
    for i, member in enumerate(trial.members):
        if member.name not in addressed and len(trial.members) > 1:
            yield replace(trial, members=_with(trial.members, i))
        if member.kind != "file":
            yield replace(trial, members=_with(trial.members, i, replace(member, kind="file")))


def _less_data(trial: Trial) -> Iterator[Trial]:
    size = max(len(member.quads) for member in trial.members)
    while size:
        for i, member in enumerate(trial.members):
            for start in range(0, len(member.quads), size):
                kept = member.quads[:start] + member.quads[start + size:]
                yield replace(trial, members=_with(trial.members, i, replace(member, quads=kept)))
        size //= 2


def _with(items: Sequence[T], index: int, *replacement: T) -> list[T]:
    return [*items[:index], *replacement, *items[index + 1:]]


def _simpler(node: Any) -> Iterator[Any]:
    """Trees that are one step simpler. Some are not valid queries, which Oxigraph will say."""
    if not dataclasses.is_dataclass(node):
        return
    yield from _stand_ins(node)
    for name, value in vars(node).items():
        for smaller in _simpler_field(node, name, value):
            yield replace(node, **{name: smaller})


def _stand_ins(node: object) -> Iterator[object]:
    if isinstance(node, Call):
        yield from (argument for argument in node.arguments if not _is_concatenation(argument))
    elif isinstance(node, PathOperator):
        yield from node.operands
    elif isinstance(node, _PATTERNS):
        for value in vars(node).values():
            if isinstance(value, _PATTERNS):
                yield value
            elif isinstance(value, Exists):
                yield value.pattern
        if not isinstance(node, Bgp):
            yield Bgp(())


def _is_concatenation(node: object) -> bool:
    """Its order is open, so it must stay inside the STRLEN that the generator put around it."""
    return isinstance(node, Aggregate) and node.name == "GROUP_CONCAT"


def _simpler_field(node: object, name: str, value: object) -> Iterator[object]:
    if value is True:
        yield False
    elif name in ("having", "offset", "limit") or name == "condition" and isinstance(node, syntax.Binary):
        yield from [] if value is None else [None, *_simpler(value)]
    elif isinstance(value, tuple):
        for i, item in enumerate(value):
            if name not in _FIXED_LENGTH:
                yield tuple(_with(value, i))
            yield from (tuple(_with(value, i, smaller)) for smaller in _simpler(item))
    else:
        yield from _simpler(value)
