"""ORDER BY, OFFSET and LIMIT, where the order is only partly defined (SPARQL 1.1, 15.1)."""

import itertools

from tests.differential.arbiter import values
from tests.differential.arbiter.readings import Unspecified
from tests.support.answers import Solution
from tests.support.terms import Term

Keys = tuple[Term | None, ...]
Ranked = list[tuple[int, Solution]]


def rank(rows: list[tuple[Keys, Solution]], descending: list[bool]) -> Ranked:
    """Sorts into ranks, such that every right order has all solutions of one rank before those of the next."""
    def precedes(left: Keys, right: Keys) -> bool:
        for one, other, reverse in zip(left, right, descending):
            if (order := values.sort_order(one, other)) != 0:
                return order == (1 if reverse else -1)
        return False

    distinct = {keys for keys, _ in rows}
    later = {keys: {other for other in distinct if precedes(keys, other)} for keys in distinct}
    ranks: dict[Keys, int] = {}
    current = 0
    after_all_so_far = set(distinct)
    for keys in sorted(distinct, key=lambda keys: -len(later[keys])):
        ranks[keys] = current
        after_all_so_far &= later[keys]
        if len(after_all_so_far) == len(distinct) - len(ranks):
            current += 1
    return sorted(((ranks[keys], solution) for keys, solution in rows), key=lambda row: row[0])


def cut(rows: Ranked, offset: int | None, limit: int | None) -> Ranked:
    start = offset or 0
    end = len(rows) if limit is None else start + limit
    for position in (start, end):
        if 0 < position < len(rows) and start < end and rows[position - 1][0] == rows[position][0]:
            tied = [solution for tier, solution in rows if tier == rows[position][0]]
            if any(one != other for one, other in itertools.pairwise(tied)):
                raise Unspecified("OFFSET or LIMIT cuts through a tie")
    return rows[start:end]
