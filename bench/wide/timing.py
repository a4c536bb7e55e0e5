"""Every feature, over every kind of source, through the command line, the server and the library, beside a yardstick.

Files are measured against Oxigraph's store in memory, a database against hand-written SQL in its own client, an
endpoint against curl with the same query, and a fragment server against curl reading the predicates that the query
names. Each answer must have as many lines as Oxigraph's. The gap is weft's time over the yardstick's, with a
millisecond added to both, so that what nobody would notice does not count.
"""

import argparse
import json
import math
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from fnmatch import fnmatch
from pathlib import Path
from statistics import geometric_mean

from bench.wide import places as kinds
from bench.wide.cases import Case, cases
from bench.wide.clock import Failed, fastest
from bench.wide.interfaces import INTERFACES, Interface
from bench.wide.jobs import jobs
from bench.wide.places import Places

UNNOTICED_SECONDS = 0.001
LARGEST_GAP = 2
# Sorting, and tables that outgrow a cache, add a little to the time for each row.
LARGEST_GROWTH = 1.6


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--oxigraph", metavar="PYTHON", required=True, help="a Python that has pyoxigraph, from conda-forge or PyPI")
    add("--loans", nargs="+", metavar="N", type=int, default=[500, 20_000, 200_000], help="sizes; 8 triples a loan")
    add("--places", nargs="+", choices=kinds.NAMES, default=kinds.NAMES, help="default: all")
    add("--interfaces", nargs="+", choices=INTERFACES, default=list(INTERFACES), help="default: all")
    add("--features", nargs="+", metavar="PATTERN", default=["*"], help="such as 'path/*'")
    add("--json", metavar="FILE", type=Path, help="also write every figure there")


@dataclass(frozen=True)
class Figure:
    loans: int
    place: str
    feature: str
    interface: str
    # Infinite if weft gave no right answer.
    seconds: float
    yardstick: float

    @property
    def gap(self) -> float:
        return (self.seconds + UNNOTICED_SECONDS) / (self.yardstick + UNNOTICED_SECONDS)

    def __str__(self) -> str:
        return f"{self.interface:>8} {self.seconds * 1000:9,.1f} ms /{self.yardstick * 1000:9,.1f} ={self.gap:6.2f}"


def time_or_failure(action: Callable[[], float]) -> float:
    try:
        return action()
    except Failed as failure:
        print(f"  failed: {str(failure).strip()[:300]}")
        return math.inf


def time_case(interface: Interface, case: Case, output: Path, expected_lines: int | None) -> float:
    seconds = fastest(lambda: interface(case))
    lines = output.read_bytes().count(b"\n")
    if case.has_a_line_a_row and expected_lines not in (None, lines):
        raise Failed(f"{lines} lines, where Oxigraph has {expected_lines}")
    return seconds


def measure(name: str, places: Places, loans: int, options: argparse.Namespace) -> Iterator[list[Figure]]:
    """The figures of one feature at a time."""
    def is_wanted(feature: str) -> bool:
        return any(fnmatch(feature, pattern) for pattern in options.features)

    place, output = places.named(name), places.folder / "answer"
    by_name = {case.name: case for case in cases(loans)}
    with ExitStack() as stack:
        interfaces = {key: stack.enter_context(INTERFACES[key](place.catalog, output)) for key in options.interfaces}
        for case in by_name.values():
            # A format costs the same wherever the data lies.
            if not is_wanted(case.name) or (case.name.startswith("format/") and name != "file"):
                continue
            theirs = place.yardstick.times(case)
            # An ontology adds triples of its own.
            lines = None if name == "reasoning" and "?s ?p ?o" in case.sparql else places.oxigraph.lines(case)
            yield [Figure(loans, name, case.name, key, time_or_failure(lambda: time_case(ask, case, output, lines)),
                          theirs.cold if key == "command" else theirs.warm)
                   for key, ask in interfaces.items()]
    for job in jobs(name, place, places, by_name):
        if is_wanted(job.name) and "command" in options.interfaces:
            yield [Figure(loans, name, job.name, "command", time_or_failure(job.ours), job.theirs())]


def summarize(figures: list[Figure]) -> None:
    print(f"\n{'place':12}{'figures':>8}{'geometric mean':>16}{f'over {LARGEST_GAP}':>8}{'worst':>8}")
    for place in dict.fromkeys(figure.place for figure in figures):
        gaps = [figure.gap for figure in figures if figure.place == place]
        print(f"{place:12}{len(gaps):8}{geometric_mean(gaps):16.2f}{sum(gap > LARGEST_GAP for gap in gaps):8}"
              f"{max(gaps):8.1f}")

    print(f"\nGaps over {LARGEST_GAP}, the worst of each feature and place")
    worst = {(figure.place, figure.feature): figure for figure in sorted(figures, key=lambda figure: figure.gap)}
    for figure in sorted(worst.values(), key=lambda figure: -figure.gap):
        if figure.gap > LARGEST_GAP:
            print(f"{figure.place:12}{figure.feature:30}{figure.loans:9,}{figure}")

    print("\nGrowing faster than both the data and the yardstick")
    previous: dict[tuple[str, str, str], Figure] = {}
    for figure in sorted(figures, key=lambda figure: figure.loans):
        key = (figure.place, figure.feature, figure.interface)
        if (smaller := previous.get(key)) is not None:
            growth = (figure.seconds + UNNOTICED_SECONDS) / (smaller.seconds + UNNOTICED_SECONDS)
            if min(growth * smaller.loans / figure.loans, figure.gap / smaller.gap) > LARGEST_GROWTH:
                print(f"{figure.place:12}{figure.feature:30}{figure.interface:8} {growth:.0f} times the time for "
                      f"{figure.loans / smaller.loans:g} times the data")
        previous[key] = figure


def run(options: argparse.Namespace) -> bool:
    figures: list[Figure] = []
    for loans in options.loans:
        with (tempfile.TemporaryDirectory(prefix="weft-wide-") as folder,
              Places(loans, Path(folder), options.oxigraph) as places):
            os.environ["XDG_CACHE_HOME"] = folder
            for name in options.places:
                if loans > kinds.MOST_LOANS.get(name, loans):
                    continue
                print(f"\n{name}, {loans:,} loans")
                for found in measure(name, places, loans, options):
                    print(f"{found[0].feature:30}" + " |".join(map(str, found)), flush=True)
                    figures += found
    summarize(figures)
    if options.json:
        options.json.write_text(json.dumps(list(map(asdict, figures))))
    return all(math.isfinite(figure.seconds) for figure in figures)
