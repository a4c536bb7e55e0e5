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
    left_out: Sequence[str] = ()

    def queries(self) -> dict[str, str]:
        return {path.stem: path.read_text() for path in sorted(self.query_folder.glob("*.rq"))
                if path.stem not in self.left_out}

    def write(self, member: str, folder: Path) -> Path:
        path = folder / f"{member}.ttl"
        path.write_text("\n".join(self.turtle_of(member)) + "\n")
        return path


WORKLOADS = {
    "shop20": Workload(shop.members(20), shop.turtle_of, Path(shop.__file__).parent),
    # At this size the one store does not finish similar-products in ten minutes, so no answer could be checked.
    "shop200": Workload(shop.members(200), shop.turtle_of, Path(shop.__file__).parent, left_out=["similar-products"]),
    "research": Workload(list(research.MEMBERS), research.turtle_of, Path(research.__file__).parent),
}
