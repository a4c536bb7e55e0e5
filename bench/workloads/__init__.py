"""The federations of the benchmark. Each folder holds a generator of members and the queries.

No two members share a triple, since the one store would count it twice. Every ORDER BY leaves no ties, so that the
order of an answer can be checked.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.workloads import research, shop


@dataclass(frozen=True)
class Workload:
    members: Sequence[str]
    turtle_of: Callable[[str], Iterator[str]]
    query_folder: Path

    def write(self, member: str, folder: Path) -> Path:
        path = folder / f"{member}.ttl"
        path.write_text("\n".join(self.turtle_of(member)) + "\n")
        return path


WORKLOADS = {
    "shop20": Workload(shop.members(20), shop.turtle_of, Path(shop.__file__).parent),
    "shop200": Workload(shop.members(200), shop.turtle_of, Path(shop.__file__).parent),
    "research": Workload(list(research.MEMBERS), research.turtle_of, Path(research.__file__).parent),
}
