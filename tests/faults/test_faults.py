import contextlib

import pytest

from tests.faults.campaign import FAULTS, Campaign, Run, Verdict, complaint_about
from tests.faults.faults import Stage
from tests.support.answers import Answer
from tests.support.servers import PostgreSQL
from tests.support.weft import Outcome

TRUE, FALSE = '{"boolean": true}', '{"boolean": false}'


def test_each_outcome_is_whole_or_names_the_source(postgresql: PostgreSQL) -> None:
    with contextlib.ExitStack() as cleanup:
        results = list(Campaign(cleanup, postgresql).results(map(Run.draw, range(4 * len(FAULTS))), at_once=16))
    assert [result for result in results if result.verdict is Verdict.BAD] == []
    struck = [result for result in results if result.verdict is not Verdict.UNTOUCHED]
    assert {result.run.fault for result in struck} == set(FAULTS)
    assert {result.run.stage for result in struck} == set(Stage)
    assert {result.verdict for result in struck} == {Verdict.WHOLE, Verdict.NAMED}


@pytest.mark.parametrize("outcome", [
    Outcome(0, FALSE),
    Outcome(0, TRUE[:-1]),
    Outcome(0, TRUE, "plan.cpp:1:1: runtime error: signed integer overflow"),
    Outcome(1, "", "source 'notes' failed"),
    Outcome(1, TRUE, "source 'shop' failed"),
    Outcome(1, "", "source 'shop' failed\nERROR: LeakSanitizer: detected memory leaks"),
    Outcome(-11, "", "source 'shop' failed"),
])
def test_the_judge_objects(outcome: Outcome) -> None:
    assert complaint_about(outcome, Answer.of_boolean(True), must_recover=False)
