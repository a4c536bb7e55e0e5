"""Prints the figures of the federation benchmark."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import geometric_mean, median

from bench.proxy import Traffic


@dataclass(frozen=True)
class Measurement:
    """The fastest run of one query on one engine."""

    seconds: float
    traffic: Traffic
    planning_seconds: float | None


class Report:
    """One table: a line a query, printed as soon as it is measured, and then a summary for each engine."""

    def __init__(self, title: str, engines: Sequence[str], members: int) -> None:
        self._members = members
        self._measurements: dict[str, dict[str, Measurement]] = {engine: {} for engine in engines}
        self._failures: list[str] = []
        self._queries = 0
        print(f"\n{title}")
        self._print_line("", "", engines)
        self._print_line("query", "rows", [f"{'ms':>10}{'requests':>10}{'kB':>8}"] * len(engines))

    def add(self, query: str, rows: int, results: Mapping[str, Measurement | str]) -> None:
        """A string in `results` says why that engine has no time."""
        self._queries += 1
        cells = []
        for engine, result in results.items():
            if isinstance(result, str):
                self._failures.append(f"{engine} on {query}: {result.strip().splitlines()[0][:300]}")
                cells.append("no right answer")
            else:
                self._measurements[engine][query] = result
                traffic = result.traffic
                cells.append(f"{result.seconds * 1000:10,.1f}{traffic.requests:10,}{traffic.bytes / 1000:8,.0f}")
        self._print_line(query, f"{rows:,}", cells)

    def summarize(self, compared: Sequence[str]) -> None:
        """Ends with how each engine in `compared` fares against every other one."""
        print()
        for engine, measurements in self._measurements.items():
            print(f"{engine}: {len(measurements)} of {self._queries} right{self._summary(list(measurements.values()))}")
        for engine in compared:
            for other in self._measurements:
                if other not in compared:
                    self._print_ratio(engine, other)
        for failure in self._failures:
            print(failure)

    def _summary(self, measurements: Sequence[Measurement]) -> str:
        if not measurements:
            return ""
        requests = median(each.traffic.requests for each in measurements)
        text = (f"; geometric mean {geometric_mean(each.seconds for each in measurements) * 1000:,.1f} ms"
                f"; median requests {requests:,g} ({requests / self._members:.2f} a member)")
        planning = [each.planning_seconds for each in measurements if each.planning_seconds is not None]
        return text + (f"; median planning {median(planning) * 1000:.1f} ms" if planning else "")

    def _print_ratio(self, engine: str, other: str) -> None:
        ours, theirs = self._measurements[engine], self._measurements[other]
        ratios = [theirs[query].seconds / ours[query].seconds for query in ours if query in theirs]
        if ratios:
            ratio = geometric_mean(ratios)
            verdict = f"is {ratio:.1f} times as fast" if ratio >= 1 else f"takes {1 / ratio:.1f} times as long"
            print(f"{engine} {verdict} as {other} (geometric mean of the {len(ratios)} queries that both get right)")

    @staticmethod
    def _print_line(query: str, rows: str, cells: Sequence[str]) -> None:
        print(f"{query:22}{rows:>8}" + "".join(f" |{cell:>28}" for cell in cells), flush=True)
