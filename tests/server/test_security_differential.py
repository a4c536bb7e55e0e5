"""For random data, grants and queries, a user's answer is the answer over only that user's graphs.

WEFT_SECURITY_ROUNDS runs more rounds of each kind.
"""

import dataclasses
import itertools
import json
import os
import random
from collections.abc import Sequence

import pytest

from tests.differential.arbiter.evaluation import TooLarge, right_answers
from tests.differential.arbiter.readings import Unspecified
from tests.differential.campaign import SETTINGS
from tests.differential.data import GRAPHS, generate_database, generate_members
from tests.differential.printer import Printer
from tests.differential.queries import QueryGenerator
from tests.differential.syntax import Query
from tests.server.serving import Served, serve
from tests.support.answers import Answer, computed_variables, describe_difference, same
from tests.support.members import Member, deploy
from tests.support.terms import DEFAULT_GRAPH, EXAMPLE, Quad

ROUNDS = int(os.environ.get("WEFT_SECURITY_ROUNDS", 4))
USERS_PER_ROUND = 4
QUERIES_PER_USER = 15
GRANTS = ["default", "default", *(graph[1:-1] for graph in GRAPHS), EXAMPLE + "g2*", EXAMPLE + "g", EXAMPLE + "other/*"]
# An endpoint whose default graph holds all its named graphs, and of which the catalog does not say so.
MERGING = "merging"


def is_granted(quad: Quad, grant: Sequence[str]) -> bool:
    name = "default" if quad.graph == DEFAULT_GRAPH else quad.graph[1:-1]
    return name in grant or any(name.startswith(graph[:-1]) for graph in grant if graph.endswith("*"))


def with_union(quads: list[Quad]) -> list[Quad]:
    return list(dict.fromkeys([*quads, *(quad._replace(graph=DEFAULT_GRAPH) for quad in quads)]))


def as_seen_with(grant: Sequence[str], member: Member) -> Member:
    quads = [quad for quad in member.quads if is_granted(quad, grant)]
    if member.kind == MERGING:
        quads = with_union([quad for quad in quads if quad.graph != DEFAULT_GRAPH])
    return dataclasses.replace(member, quads=with_union(quads) if "union_default_graph" in member.keys else quads)


def as_deployed(member: Member) -> Member:
    named = [quad for quad in member.quads if quad.graph != DEFAULT_GRAPH]
    if member.kind == MERGING:
        return dataclasses.replace(member, kind="sparql", quads=with_union(named))
    looks_merged = all(quad._replace(graph=DEFAULT_GRAPH) in member.quads for quad in named)
    # Virtuoso's default graph is a named one that its url lists.
    if member.kind == "virtuoso" or (looks_merged and member.kind == "sparql"):
        return dataclasses.replace(member, keys={**member.keys, "merges_graphs": False})
    return member


def random_members(rng: random.Random, kinds: list[str]) -> list[Member]:
    members = [generate_database(rng, kinds[0])] if len(kinds) == 1 else generate_members(rng, kinds)
    return [dataclasses.replace(member, keys={**member.keys, "union_default_graph": True}) if rng.random() < 0.4
            else member for member in members]


def first_right_answer(query: Query, members: list[Member]) -> Answer | None:
    try:
        return next(right_answers(query, members))
    except (Unspecified, TooLarge):
        return None


def check(server: Served, token: str, query: Query, visible: list[Member], expected: Answer) -> None:
    text = Printer().query(query)
    answer, computed = server.ask(text, token).answer, computed_variables(text)
    try:
        is_right = any(same(right, answer, computed)
                       for right in itertools.chain([expected], right_answers(query, visible)))
    except (Unspecified, TooLarge):
        return
    assert is_right, f"{token}: {text}\n{describe_difference(expected, answer, computed)}"


def run_round(rng: random.Random, kinds: list[str]) -> int:
    """Returns how many of the answers the grant changed."""
    members = random_members(rng, kinds)
    grants = {f"user{i}": rng.sample(GRANTS, rng.choice([1, 2, 3, 4, 5])) for i in range(USERS_PER_ROUND)}
    everything = [as_seen_with(["*"], member) for member in members]
    settings = [f"--set={key}={rng.choice(values)}" for key, values in SETTINGS.items()]
    changed = 0
    with deploy(list(map(as_deployed, members))) as catalog:
        with catalog.open("a") as file:
            file.write('[server.users.owner]\ntoken = "owner"\n')
            for name, grant in grants.items():
                file.write(f'[server.users.{name}]\ntoken = "{name}"\ngraphs = {json.dumps(grant)}\n')
        with serve("-c", catalog, *settings) as server:
            for name, grant in grants.items():
                visible = [as_seen_with(grant, member) for member in members]
                generators = [QueryGenerator(rng, everything), QueryGenerator(rng, visible)]
                for _ in range(QUERIES_PER_USER):
                    query = rng.choice(generators).query()
                    expected, unlimited = first_right_answer(query, visible), first_right_answer(query, everything)
                    if expected is None or unlimited is None:
                        continue
                    server.ask(Printer().query(query), "owner")  # So that whatever can be remembered is.
                    check(server, name, query, visible, expected)
                    changed += not same(expected, unlimited)
    return changed


@pytest.mark.parametrize("kinds", [["file", "sqlite"], ["sparql", MERGING, "file"], ["virtuoso", "file"], ["sqlite"],
                                   ["postgresql"], ["tpf", "brtpf"]], ids="+".join)
def test_a_user_sees_just_the_granted_graphs(kinds: list[str]) -> None:
    changed = sum(run_round(random.Random(f"{kinds}/{seed}"), kinds) for seed in range(ROUNDS))
    assert changed > 0.1 * ROUNDS * USERS_PER_ROUND * QUERIES_PER_USER, "too few queries touch hidden graphs"
