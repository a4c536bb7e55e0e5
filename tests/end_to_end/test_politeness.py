"""weft asks no more of an endpoint than it may. Times are only ever lower bounds, which a busy machine keeps."""

import itertools
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pytest

from tests.end_to_end.commands import (assert_fails, catalog_of, endpoint_source, file_source, quads_of, rows_of,
                                       run_query)
from tests.end_to_end.relay import SILENCE, Relay, Reply, relay_to
from tests.support import oxigraph

ITEMS = 1500
BLOCKS = 6  # Of the size that Blazegraph gets.
QUERY = "SELECT (SUM(?price) AS ?sum) { ?item a :Wanted ; :price ?price }"
ANSWER = [str(sum(range(ITEMS)))]
WANTED = "".join(f":item{number} a :Wanted .\n" for number in range(ITEMS))
PRICES = "".join(f":item{number} :price {number} .\n" for number in range(ITEMS))
BY_KEYS = ["--set", "join=bind"]


@pytest.fixture(scope="module")
def upstream() -> Iterator[str]:
    with oxigraph.store(quads_of(PRICES)) as store:
        yield store.url("json")


def beside_wanted(*relays: Relay, **keys: object) -> Path:
    shops = {f"shop{i}": endpoint_source(relay.url, engine="blazegraph", **keys) for i, relay in enumerate(relays)}
    return catalog_of(wanted=file_source("wanted.ttl", WANTED), **shops)


def has_keys(reply: Reply) -> bool:
    return "/item" in reply.query


class Turnstile:
    """Holds the replies to keys until `awaited` requests are open at once, and then long enough to see any more."""

    def __init__(self, awaited: int) -> None:
        self._awaited = awaited
        self._changed = threading.Condition()
        self._open = 0
        self.most_open = 0

    def __call__(self, reply: Reply) -> Reply:
        with self._changed:
            self._open += 1
            self.most_open = max(self.most_open, self._open)
            self._changed.notify_all()
            self._changed.wait_for(lambda: self.most_open >= self._awaited or not has_keys(reply), timeout=20)
        time.sleep(0.05)
        with self._changed:
            self._open -= 1
        return reply


@pytest.mark.parametrize("keys, options, at_once", [
    ({}, [], 4), ({}, ["--set", "parallel_requests=2"], 2), ({"parallel_requests": 3}, [], 3),
], ids=["default", "setting", "source"])
def test_parallel_requests(upstream: str, keys: dict[str, int], options: list[str], at_once: int) -> None:
    with relay_to(upstream, turnstile := Turnstile(at_once)) as relay:
        assert rows_of(beside_wanted(relay, **keys), QUERY, *BY_KEYS, *options) == ANSWER
    assert len(relay.exchanges) > BLOCKS and turnstile.most_open == at_once


@pytest.mark.parametrize("host, keys, at_once", [
    ("shop.example", {}, 4), ("shop.internal", {}, 6), ("shop.example", {"requests_per_second": 1000}, 6),
], ids=["public", "local", "own pace"])
def test_sources_share_the_limit_of_a_public_host(upstream: str, host: str, keys: dict[str, int], at_once: int) -> None:
    with relay_to(upstream, turnstile := Turnstile(at_once)) as proxy:
        shops = {name: endpoint_source(f"http://{host}/{name}", engine="blazegraph", parallel_requests=3, **keys,
                                       proxy=f"http://127.0.0.1:{proxy.server_port}") for name in ("north", "south")}
        assert rows_of(catalog_of(wanted=file_source("wanted.ttl", WANTED), **shops), QUERY, *BY_KEYS) == ANSWER
    assert turnstile.most_open == at_once


def test_no_parallel_requests_means_one_over_all_endpoints(upstream: str) -> None:
    turnstile = Turnstile(1)
    with relay_to(upstream, turnstile) as first, relay_to(upstream, turnstile) as second:
        assert rows_of(beside_wanted(first, second), QUERY, *BY_KEYS, "--set", "parallel_requests=0") == ANSWER
    assert first.exchanges and second.exchanges and turnstile.most_open == 1


def test_requests_per_second(upstream: str) -> None:
    with relay_to(upstream) as relay:
        catalog = beside_wanted(relay, requests_per_second=5)
        started = time.monotonic()
        assert rows_of(catalog, QUERY, *BY_KEYS) == ANSWER
    times = sorted(exchange.time - started for exchange in relay.exchanges)
    assert len(times) > BLOCKS and all(seconds >= earlier / 5 for earlier, seconds in enumerate(times))


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_holds_for_the_whole_source(upstream: str, status: int) -> None:
    """Of two open requests one is refused. The other is answered halfway through the pause."""
    refusal = Reply(b"slow down", "text/plain", status, {"Retry-After": "2"})
    blocks, both_open = itertools.count(), threading.Barrier(2, timeout=20)

    def refuse_one_of_two(reply: Reply) -> Reply:
        if not has_keys(reply) or next(blocks) >= 2:
            return reply
        if both_open.wait() == 0:
            return refusal
        time.sleep(1)
        return reply

    with relay_to(upstream, refuse_one_of_two) as relay:
        assert rows_of(beside_wanted(relay, parallel_requests=2), QUERY, *BY_KEYS) == ANSWER
    refused, _, *later = itertools.dropwhile(lambda exchange: exchange.reply is not refusal, relay.exchanges)
    assert len(later) >= BLOCKS - 1 and all(exchange.time >= refused.time + 2 for exchange in later)


def test_a_pause_that_is_too_long_fails_without_another_request(upstream: str) -> None:
    with relay_to(upstream, lambda _: Reply(b"banned", "text/plain", 429, {"Retry-After": "86400"})) as relay:
        assert_fails(run_query(beside_wanted(relay), QUERY), 1, "shop", "pause")
    assert len(relay.exchanges) == 1


@pytest.mark.parametrize("query, join, answered", [
    (QUERY, "bind", 0), (QUERY, "hash", 1), (QUERY, "bind", 1), (QUERY, "bind", 3), (QUERY, "nested", 1),
    ("SELECT * { %s }" % " UNION ".join(f"{{ ?item a :Wanted ; :price {n} }}" for n in range(12)), "hash", 1),
], ids=["probe", "scan", "first block", "later block", "single keys", "many branches"])
def test_a_silent_source_costs_at_most_five_timeouts(upstream: str, query: str, join: str, answered: int) -> None:
    """With one request at a time, each that goes unanswered costs one."""
    with relay_to(upstream, lambda reply: reply if len(relay.exchanges) < answered else SILENCE) as relay:
        outcome = run_query(beside_wanted(relay, parallel_requests=1), query, "--set", f"join={join}",
                            "--set", "request_timeout=300ms")
    assert_fails(outcome, 1, "shop", "request_timeout")
    assert sum(exchange.reply is SILENCE for exchange in relay.exchanges) <= 5


def test_retry_after_holds_for_requests_that_wait_their_turn(upstream: str) -> None:
    refusal = Reply(b"slow down", "text/plain", 429, {"Retry-After": "1"})
    query = "SELECT * { %s }" % " UNION ".join(f"{{ ?item a :Wanted ; :price {n} }}" for n in range(12))
    with relay_to(upstream, lambda reply: refusal if len(relay.exchanges) == 3 else reply) as relay:
        assert len(rows_of(beside_wanted(relay, parallel_requests=1), query, "--set", "join=hash")) == 12
    refused, following = relay.exchanges[3:5]
    assert following.time >= refused.time + 1


def test_retry_after_on_a_success_holds_nothing_back() -> None:
    """The first reply is read only as fast as the requests for its keys go out."""
    data = quads_of("".join(f":item{number} :price {number}; :stock 1 ." for number in range(20_000)))
    with (oxigraph.store(data) as store,
          relay_to(store.url("json"), lambda reply: replace(reply, headers={"Retry-After": "60"})) as relay):
        catalog = catalog_of(shop=endpoint_source(relay.url, parallel_requests=1))
        rows = rows_of(catalog, "SELECT * { ?item :price ?price; :stock ?stock }", *BY_KEYS, "--set", "batch_rows=100",
                       "--set", "rules_off=exclusive_groups,whole_subqueries", "--set", "timeout=20s")
    assert len(rows) == 20_000
