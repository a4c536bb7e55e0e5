"""Runs weft against sources that misbehave, prints each bad outcome, and then a tally."""

import argparse
import contextlib
import sys
import time
from collections import Counter

from tests.faults.campaign import FAULTS, Campaign, Run, Verdict
from tests.faults.faults import Stage
from tests.support.servers import PostgreSQL


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tests.faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="each run takes the next seed")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--at-once", type=int, default=12, help="a run spends most of its time waiting")
    arguments = parser.parse_args()

    started = time.monotonic()
    tally: Counter[tuple[str, Verdict]] = Counter()
    runs = map(Run.draw, range(arguments.seed, arguments.seed + arguments.runs))
    with contextlib.ExitStack() as cleanup:
        for result in Campaign(cleanup, cleanup.enter_context(PostgreSQL())).results(runs, arguments.at_once):
            tally.update((line, result.verdict) for line in (result.run.fault, result.run.stage.value, "all"))
            if result.verdict is Verdict.BAD:
                print(f"{result.run}\n{result.complaint}\n", flush=True)
    print(f"{f'{time.monotonic() - started:.0f} s':20}" + "".join(f"{verdict.value:>15}" for verdict in Verdict))
    for line in [*FAULTS, *(stage.value for stage in Stage), "all"]:
        print(f"{line:20}" + "".join(f"{tally[line, verdict]:15}" for verdict in Verdict))
    return int(tally["all", Verdict.BAD] > 0)


if __name__ == "__main__":
    sys.exit(main())
