"""A quick slice of the differential test, and checks of its own parts."""

import dataclasses
import random

import pytest

from tests.differential.arbiter.evaluation import TooLarge, right_answers
from tests.differential.arbiter.readings import Unspecified
from tests.differential.campaign import Campaign, worthwhile_query
from tests.differential.data import SQL_KINDS, generate_database, generate_members
from tests.differential.judge import Judge, Verdict
from tests.differential.printer import Printer
from tests.differential.queries import QueryGenerator
from tests.differential.shrinking import Trial, shrink
from tests.differential.syntax import Bgp, Binary, Query, Select, Triple, walk
from tests.support import case_file, weft
from tests.support.answers import computed_variables, same
from tests.support.members import deploy

QUERIES = 2000


def test_weft_agrees_with_one_store() -> None:
    with Campaign() as campaign:
        for difference in campaign.run(seed=1, queries=QUERIES):
            raise AssertionError(campaign.as_case(difference))
    assert campaign.tally.non_empty > 0.7 * QUERIES, campaign.tally
    assert campaign.tally.verdicts[Verdict.AGREED] > 0.85 * QUERIES, campaign.tally


def test_weft_agrees_with_one_store_through_virtuoso() -> None:
    with Campaign(["virtuoso", "virtuoso", "file"]) as campaign:
        for difference in campaign.run(seed=9, queries=500):
            raise AssertionError(campaign.as_case(difference, shrunk=False))


@pytest.mark.parametrize("kind", SQL_KINDS)
def test_one_database_agrees_with_one_store(kind: str) -> None:
    with Campaign([kind], database_share=1) as campaign:
        for difference in campaign.run(seed=1, queries=300):
            raise AssertionError(campaign.as_case(difference))


def test_fragment_servers_agree_with_one_store() -> None:
    with Campaign(["tpf", "brtpf", "file"]) as campaign:
        for difference in campaign.run(seed=1, queries=200):
            raise AssertionError(campaign.as_case(difference, shrunk=False))


def test_vocabularies_and_reasoning_agree_with_the_materialised_graph() -> None:
    with Campaign(["file", "oxigraph", "oxigraph", "sqlite"], view_share=1) as campaign:
        for difference in campaign.run(seed=1, queries=600):
            raise AssertionError(campaign.as_case(difference))


def test_generated_queries_reach_a_database_whole() -> None:
    rng = random.Random(0)
    members = [dataclasses.replace(generate_database(rng, "sqlite"), variant=1)]
    generator = QueryGenerator(rng, members)
    with deploy(members) as catalog:
        plans = [weft.run("explain", "-c", catalog, "-e", Printer().query(generator.query())).output for _ in range(80)]
    for words in ["LEFT JOIN", "UNION ALL", "EXISTS (SELECT", "CASE WHEN"]:
        assert any(words in plan for plan in plans), words


def test_arbiter_seldom_overrules_oxigraph() -> None:
    rng = random.Random(0)
    members = generate_members(rng, ["file"])
    generator = QueryGenerator(rng, members)
    agreed = 0
    with weft.Driver() as driver, Judge(members, driver) as judge:
        for _ in range(300):
            query, reference = worthwhile_query(generator, judge, rng)
            computed = computed_variables(Printer().query(query))
            try:
                agreed += any(same(right, reference.oxigraph, computed) for right in right_answers(query, members))
            except (Unspecified, TooLarge):
                continue
    assert agreed > 270


def test_failure_shrinks_to_its_cause_and_prints_as_a_case() -> None:
    members = generate_members(random.Random(0), ["sqlite"])
    cause = members[0].quads[3]
    bgp = Bgp((Triple("?s", "?p", "?o"), Triple("?o", "?q", "?z")))
    query = Query("SELECT", Select(Binary("UNION", bgp, Binary("MINUS", bgp, bgp)), distinct=True, limit=3))

    def fails(trial: Trial) -> bool:
        return "MINUS" in walk(trial.query) and cause in trial.members[0].quads and "join" in trial.settings

    small = shrink(Trial(members, query, {"join": "bind", "threads": "2"}), fails)
    assert small.query == Query("SELECT", Select(Binary("MINUS", Bgp(()), Bgp(()))))
    assert [(member.kind, member.quads) for member in small.members] == [("file", [cause])]
    assert small.settings == {"join": "bind"}

    case = case_file.Case(small.members, Printer().query(small.query), small.settings,
                          next(right_answers(small.query, small.members)))
    again = case_file.read(case_file.write(case))
    assert (again.query, again.settings, len(again.members[0].quads)) == (case.query, case.settings, 1)
    assert again.expected and again.expected.solutions == [{}]
