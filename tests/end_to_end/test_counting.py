"""Rows that are only counted are never listed."""

import random

import pytest

from tests.support import members, weft
from tests.support.members import Member
from tests.support.terms import DEFAULT_GRAPH, EXAMPLE, PROLOGUE, Quad

NODES, DEGREE, LENGTH = 61, 21, 14


@pytest.mark.parametrize("kinds", [("file", "file"), ("oxigraph", "virtuoso"), ("sqlite", "postgresql"), ("sqlite",)],
                         ids="+".join)
def test_walks_are_counted_past_64_bits(kinds: tuple[str, ...]) -> None:
    rng = random.Random(1)
    edges = [(node, other) for node in range(NODES) for other in rng.sample(range(NODES), DEGREE)]
    quads = [Quad(f"<{EXAMPLE}n{a}>", f"<{EXAMPLE}next>", f"<{EXAMPLE}n{b}>", DEFAULT_GRAPH) for a, b in edges]
    # Some edges are at both members, and count once.
    shares = [quads] if len(kinds) == 1 else [quads[:700], quads[600:]]
    query = PROLOGUE + "SELECT (COUNT(*) AS ?n) { " + " . ".join(f"?v{i} :next ?v{i + 1}" for i in range(LENGTH)) + " }"
    with members.deploy([Member(name, kind, share) for name, kind, share in zip("ab", kinds, shares)]) as catalog:
        outcome = weft.run("query", "-c", catalog, "-e", query, "--set", "timeout=20s")
    assert NODES * DEGREE ** LENGTH > 2 ** 64
    assert outcome.output.split() == ["?n", str(NODES * DEGREE ** LENGTH)], outcome.error
