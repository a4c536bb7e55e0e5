"""Every suite trusts `same` to tell a wrong answer from a right one."""

import pytest

from tests.support import oxigraph
from tests.support.answers import Answer, same


def table(text: str) -> Answer:
    return oxigraph.parse_table(["a", "computed"], [row.split(" ") for row in text.split(", ")])


@pytest.mark.parametrize(("left", "right", "expected"), [
    (":x 1, :y 2", ":y 2, :x 1", True),
    (":x 1, :x 1, :y 2", ":x 1, :y 2, :y 2", False),
    (":x ", ':x ""', False),
    ('"a"@EN "a"', '"a"@en "a"^^xsd:string', True),
    ("01 1", "1 1", False),
    (":x 1.50", ":x 1.5", True),
    (":x 1.0", ":x 1", False),
    (":x 1.5e0", ":x 1.6e0", False),
    (":x 100000000000000000001", ":x 100000000000000000002", False),
    ("_:a 1, _:b 2", "_:b 1, _:c 2", True),
    ("_:a 1, _:b 2", "_:a 1, _:a 2", False),
    ("_:a _:b, _:b _:c, _:c _:a", "_:a _:c, _:b _:a, _:c _:b", True),
    ("_:a _:b, _:b _:c, _:c _:d, _:d _:a", "_:a _:b, _:b _:a, _:c _:d, _:d _:c", False),
])
def test_unordered(left: str, right: str, expected: bool) -> None:
    assert same(table(left), table(right), {"computed"}) == expected


def test_only_solutions_of_one_rank_may_swap() -> None:
    rows = table(":x 1, :y 1, :z 2")
    ranked = Answer(rows.variables, rows.solutions, [0, 0, 1])
    assert same(ranked, table(":y 1, :x 1, :z 2"))
    assert not same(ranked, table(":x 1, :z 2, :y 1"))
