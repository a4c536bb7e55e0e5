"""The points that the specification leaves to the implementation."""

import enum
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")


class Unspecified(Exception):
    """The query has too many right answers to list, as when LIMIT cuts through a tie."""


class Reading(enum.Enum):
    # 17.3.1 lets an implementation give a value where the operator table gives a type error.
    DISJOINT_TYPES_ARE_UNEQUAL = enum.auto()
    TAGGED_STRINGS_ARE_UNEQUAL = enum.auto()
    TAGGED_STRINGS_ARE_ORDERED = enum.auto()
    DATES_HAVE_FIELDS = enum.auto()
    # 17.4 gives the value of a computed number, not its spelling.
    WHOLE_DECIMALS_HAVE_A_POINT = enum.auto()
    DOUBLES_HAVE_AN_EXPONENT = enum.auto()
    # 18.4 gives a negated property set no cardinality.
    NEGATED_SETS_ARE_DISTINCT = enum.auto()
    # 18.5.1 says what an error in a group does to COUNT and the sums only.
    MIN_SKIPS_ERRORS = enum.auto()
    MAX_SKIPS_ERRORS = enum.auto()
    SAMPLE_SKIPS_ERRORS = enum.auto()
    CONCATENATION_SKIPS_ERRORS = enum.auto()
    # Substitution (18.6) is known to be ill-defined for these.
    SUBSTITUTED_VARIABLES_COUNT_IN_MINUS = enum.auto()
    SUBSTITUTION_REACHES_HIDDEN_VARIABLES = enum.auto()
    SUBSTITUTION_STOPS_AT_SUBSELECTS = enum.auto()
    # Labels in a reply are local to it, but a mediator may know the nodes behind them.
    SERVICES_RENAME_BLANK_NODES = enum.auto()
    # 13.2 does not say whether FROM NAMED of an unknown graph makes an empty one.
    UNKNOWN_GRAPHS_ARE_EMPTY = enum.auto()


class Readings:
    """One choice on every point, with a record of the points that mattered."""

    def __init__(self, chosen: dict[Reading, bool] | None = None) -> None:
        self.chosen = chosen or {}

    def __contains__(self, reading: Reading) -> bool:
        return self.chosen.setdefault(reading, False)


def under_every_reading(evaluate: Callable[[Readings], T]) -> Iterator[T]:
    pending: list[dict[Reading, bool]] = [{}]
    while pending:
        fixed = pending.pop(0)
        readings = Readings(dict(fixed))
        yield evaluate(readings)
        consulted = list(readings.chosen.items())
        pending += [dict(consulted[:i]) | {consulted[i][0]: True} for i in range(len(fixed), len(consulted))]
