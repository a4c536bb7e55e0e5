"""Many clients that leave at random, over endpoints that fail at random. `python3 -m bench serve --soak` runs it."""

import contextlib
import dataclasses
import functools
import http.client
import json
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tests.end_to_end.relay import Reply, ask, relay_to
from tests.server.serving import ENDLESS_ANSWER, Served, serve
from tests.support import weft
from tests.support.terms import PROLOGUE

ITEMS = 600
SHELVES = 20
FAULT_SHARE = 0.15
Rows = list[list[int]]


@dataclass(frozen=True)
class Report:
    outcomes: Counter[str]
    resident_bytes: list[float]


def price(item: int) -> int:
    return item * 37 % 101


def stock(item: int) -> int:
    return item * 11 % 13


def question(rng: random.Random) -> tuple[str, Rows]:
    """A query over all members, and its answer."""
    shelf, cheap = rng.randrange(SHELVES), rng.randrange(10, 101)
    on_shelf = range(shelf, ITEMS, SHELVES)
    affordable = [[price(item), stock(item)] for item in range(ITEMS) if price(item) < cheap]
    return rng.choice([
        (f"SELECT ?p ?s {{ ?i :shelf {shelf} ; :price ?p ; :stock ?s }}", [[price(i), stock(i)] for i in on_shelf]),
        (f"SELECT (SUM(?p) AS ?n) {{ ?i :shelf {shelf} ; :price ?p }}", [[sum(map(price, on_shelf))]]),
        (f"SELECT ?p {{ ?i :shelf {shelf} ; :price ?p FILTER NOT EXISTS {{ ?i :stock 0 }} }}",
         [[price(i)] for i in on_shelf if stock(i) != 0]),
        (f"SELECT ?p ?s {{ ?i :price ?p ; :stock ?s FILTER(?p < {cheap}) }}", affordable),
        (f"SELECT ?p {{ {{ ?i :shelf ?p }} UNION {{ ?i :price ?p FILTER(?p < {cheap}) }} }}",
         [[i % SHELVES] for i in range(ITEMS)] + [row[:1] for row in affordable]),
    ])


def spoiled(rng: random.Random, reply: Reply) -> Reply:
    if rng.random() >= FAULT_SHARE:
        return reply
    cut = rng.randrange(len(reply.body))
    return rng.choice([Reply(b"broken", "text/plain", 500), Reply(b"refused", "text/plain", 400),
                       dataclasses.replace(reply, sent_bytes=cut),
                       dataclasses.replace(reply, body=reply.body[:cut // 2]),
                       dataclasses.replace(reply, sent_bytes=cut, resets=True)])


def visit(server: Served, rng: random.Random) -> str:
    query, expected = question(rng)
    if rng.random() < 0.2:
        with server.start(ENDLESS_ANSWER if rng.random() < 0.1 else query):
            time.sleep(rng.random() * 0.1)
        return "left"
    try:
        response = server.ask(query)
    except (http.client.IncompleteRead, ConnectionResetError):
        return "broken off"
    if response.status != 200:
        return f"status {response.status}"
    rows = [[int(term["value"]) for _, term in sorted(row.items())]
            for row in json.loads(response.body)["results"]["bindings"]]
    return "right" if sorted(rows) == sorted(expected) else "wrong"


def client(server: Served, end: float, seed: int) -> Counter[str]:
    rng = random.Random(seed)
    outcomes = Counter([visit(server, rng)])
    while time.monotonic() < end:
        outcomes[visit(server, rng)] += 1
    return outcomes


def failing_federation(stack: contextlib.ExitStack) -> Path:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    for name, value in {"shelf": lambda item: item % SHELVES, "price": price, "stock": stock}.items():
        (folder / f"{name}.ttl").write_text(PROLOGUE + "".join(f":i{i} :{name} {value(i)} .\n" for i in range(ITEMS)))
    sources: dict[str, object] = {"shelf": {"type": "file", "paths": ["shelf.ttl"]}}
    for name in ["price", "stock"]:
        upstream = functools.partial(ask, stack.enter_context(serve("-s", folder / f"{name}.ttl")).url)
        relay = stack.enter_context(relay_to(functools.lru_cache(upstream),
                                             functools.partial(spoiled, random.Random(name))))
        sources[name] = {"type": "sparql", "url": relay.url}
    return weft.write_catalog(folder / "catalog.toml", {"sources": sources})


def soak(clients: int, seconds: float) -> Report:
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(clients) as pool:
        server = stack.enter_context(serve("-c", failing_federation(stack)))
        visits = pool.map(functools.partial(client, server, time.monotonic() + seconds), range(clients))
        resident_bytes = []
        for _ in range(10):
            time.sleep(seconds / 10)
            resident_bytes.append(server.metrics()["process_resident_memory_bytes"])
        outcomes: Counter[str] = sum(visits, Counter())
        server.wait_for_load(running=0)
    return Report(outcomes, resident_bytes)
