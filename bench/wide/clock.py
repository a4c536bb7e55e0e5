"""How the wide benchmark times an action."""

import math
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

# Past this, weft has failed, and a yardstick counts as taking this long.
TIMEOUT_SECONDS = 20
MOST_RUNS = 5
# No further run starts once the runs have taken this long together.
BUDGET_SECONDS = 0.4


class Failed(Exception):
    pass


def fastest(action: Callable[[], float]) -> float:
    """`action` returns its own time. It runs at least twice, unless it is slow."""
    times = [action()]
    while len(times) < MOST_RUNS and sum(times[1:]) < BUDGET_SECONDS and times[0] < 5 * BUDGET_SECONDS:
        times.append(action())
    return min(times)


def process_seconds(command: Sequence[str | Path], stdin: str = "", output: Path = Path("/dev/null")) -> float:
    """From start to exit. Infinite if it is stopped for taking too long."""
    with output.open("wb") as stdout:
        start = time.perf_counter()
        done = subprocess.run(["timeout", str(TIMEOUT_SECONDS), *command], input=stdin.encode(), stdout=stdout,
                              stderr=subprocess.PIPE)
        seconds = time.perf_counter() - start
    if seconds >= TIMEOUT_SECONDS:
        return math.inf
    if done.returncode != 0:
        raise Failed(done.stderr.decode(errors="replace"))
    return seconds
