"""The commands other than a query, and the loading of each RDF syntax."""

import gzip
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.wide.cases import Case
from bench.wide.clock import fastest, process_seconds
from bench.wide.places import Place, Places
from tests.support import weft


@dataclass(frozen=True)
class Job:
    name: str
    ours: Callable[[], float]
    theirs: Callable[[], float]


def run_weft(*arguments: str | Path) -> float:
    return fastest(lambda: process_seconds([weft.program("weft"), *arguments]))


def load(places: Places, extension: str) -> Job:
    path = places.folder / f"copy.{extension}"

    def ours() -> float:
        if path.suffix == ".gz":
            path.write_bytes(gzip.compress(places.triples.read_bytes(), compresslevel=1))
        else:
            places.oxigraph.dump(path)
        return run_weft("query", "-s", path, "-e", "ASK { ?s ?p ?o }")

    def theirs() -> float:
        if path.suffix == ".gz":
            return process_seconds(["zcat", path]) + places.oxigraph.load_seconds()
        return places.oxigraph.load(path)

    return Job(f"load/{extension}", ours, theirs)


def jobs(name: str, place: Place, places: Places, cases: dict[str, Case]) -> Iterator[Job]:
    def cold(case: str) -> Callable[[], float]:
        return lambda: place.yardstick.times(cases[case]).cold

    def command(*arguments: str) -> Callable[[], float]:
        return partial(run_weft, *arguments, "-c", place.catalog)

    # A plan should cost no more than the cheapest query, and a summary no more than reading everything.
    yield Job("command/check", command("check", "--connect"), cold("form/look-up"))
    yield Job("command/explain", command("explain", "-e", cases["operator/chain"].sparql), cold("form/look-up"))
    yield Job("command/analyze", command("analyze"), cold("form/all-triples"))
    yield Job("command/export-nt", command("export", "-f", "nt"), cold("form/all-triples"))
    yield Job("command/export-ttl", command("export", "-f", "ttl"), cold("form/all-triples"))
    if place.url:
        yield Job("command/map", partial(run_weft, "map", place.url),
                  lambda: fastest(lambda: process_seconds(place.schema_dump)))
    if name == "file":
        yield Job("command/start-up", partial(run_weft, "query", "-e", "ASK {}"),
                  lambda: fastest(lambda: process_seconds(["curl", "--version"])))
        for extension in ("nt", "nq", "ttl", "trig", "rdf", "nt.gz"):
            yield load(places, extension)
