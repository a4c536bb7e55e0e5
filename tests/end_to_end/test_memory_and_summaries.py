"""What weft remembers spares requests, and changes no answer unless a source's `changes` allows that."""

import json
import os
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from tests.end_to_end.commands import (assert_fails, catalog_of, endpoint_source, output_of, rows_of, run_query,
                                       turtle_file)
from tests.support import weft
from tests.support.answers import Answer
from tests.support.servers import Virtuoso
from tests.support.terms import PROLOGUE

SHOPS = ["north", "south", "east"]
OFFERS = 400
PRICES = "SELECT ?price { ?local :sameAs :product7 . ?offer :product ?local ; :price ?price ; :days ?days }"
NOTES = "SELECT ?note { ?local :sameAs :product7 OPTIONAL { ?local :note ?note } }"


class Shops:
    """Members with one vocabulary and IRIs of their own, as graphs of a real Virtuoso."""

    def __init__(self, server: Virtuoso) -> None:
        self._server = server
        self._graphs = {shop: f"urn:{uuid.uuid4().hex}" for shop in SHOPS}
        for place, shop in enumerate(SHOPS):
            self.add(shop, "".join(f"my:p{n} :sameAs :product{n} . my:o{n} :product my:p{n} ; "
                                   f":price {100 * n + place} ; :days 3 .\n" for n in range(OFFERS)))

    def add(self, shop: str, turtle: str) -> None:
        self._server.load(turtle_file("more.ttl", f"PREFIX my: <http://{shop}.example/> {turtle}"), self._graphs[shop])

    def catalog(self, **keys: object) -> Path:
        return catalog_of(**{shop: endpoint_source(self._server.endpoint(graph), **keys)
                             for shop, graph in self._graphs.items()})


@pytest.fixture
def shops(virtuoso: Virtuoso) -> Shops:
    return Shops(virtuoso)


@pytest.fixture
def driver() -> Iterator[weft.Driver]:
    with weft.Driver() as process:
        yield process


def ask(driver: weft.Driver, catalog: Path, query: str, **settings: object) -> tuple[list[str], int]:
    """The sorted rows, and the number of requests."""
    outcome = driver.query(catalog, PROLOGUE + query, settings=settings)
    rows = sorted(Answer.of_json(output_of(outcome)).lines()[1:])
    return rows, sum(source["requests"] for source in outcome.stats["sources"].values())


def requests_of(catalog: Path, query: str, expected: list[str]) -> int:
    assert rows_of(catalog, query, "--stats", "stats.json") == expected
    return sum(source["requests"] for source in json.loads(Path("stats.json").read_text())["sources"].values())


def summary_files(extension: str = "summary") -> list[Path]:
    return sorted((Path(os.environ["XDG_CACHE_HOME"]) / "weft").glob(f"*.{extension}"))


def test_a_star_is_one_request_and_a_warm_query_needs_no_probe(shops: Shops, driver: weft.Driver) -> None:
    catalog = shops.catalog()
    rounds = 3  # The local product, its offers, and both arms of their star.
    for probes in (1, 0):
        assert ask(driver, catalog, PRICES, rules_off="iri_ranges") == (
            ["700", "701", "702"], len(SHOPS) * (rounds + probes))


def test_a_probe_finds_that_members_use_their_own_iris_and_each_gets_the_whole_query(shops: Shops) -> None:
    assert requests_of(shops.catalog(), PRICES, ["700", "701", "702"]) == 2 * len(SHOPS)


@pytest.mark.parametrize("turtle, prices", [
    ("<http://north.example/o7> :price 1 .", ["1"]),
    (":elsewhere :product <http://north.example/p7> ; :price 2 ; :days 1 .", ["2"]),
], ids=["subject", "object"])
def test_a_new_link_between_members_shows_in_the_very_next_query(shops: Shops, driver: weft.Driver, turtle: str,
                                                                 prices: list[str]) -> None:
    catalog = shops.catalog()
    query = "SELECT ?price { ?local :sameAs ?product . ?offer :product ?local ; :price ?price ; :days ?days }"
    before = sorted(str(100 * n + place) for n in range(OFFERS) for place in range(len(SHOPS)))
    assert ask(driver, catalog, query)[0] == before
    shops.add("east", turtle)
    outcome = driver.query(catalog, PROLOGUE + query)
    assert sorted(Answer.of_json(outcome.output).lines()[1:]) == sorted(before + prices)
    assert outcome.stats["plans"] == 2


def test_data_added_where_none_matched_shows_in_the_very_next_query(shops: Shops, driver: weft.Driver) -> None:
    catalog = shops.catalog()
    output_of(weft.run("analyze", "-c", catalog))
    for _ in range(2):
        assert ask(driver, catalog, NOTES)[0] == ["UNDEF"] * 3
    shops.add("east", '<http://north.example/p7> :note "new" .')
    outcome = driver.query(catalog, PROLOGUE + NOTES)
    assert sorted(Answer.of_json(outcome.output).lines()[1:]) == ['"new"', "UNDEF", "UNDEF"]
    assert outcome.stats["plans"] == 2


@pytest.mark.parametrize("changes", ["always", "never"])
def test_the_next_process_counts_nothing_again_and_believes_nothing(shops: Shops, changes: str) -> None:
    catalog = shops.catalog(changes=changes)
    received = []
    for _ in range(2):
        assert rows_of(catalog, NOTES, "--stats", "stats.json") == ["UNDEF"] * 3
        received.append(json.loads(Path("stats.json").read_text())["sources"]["north"]["bytes"])
    assert received[1] < received[0]
    assert len(summary_files("counts")) == len(SHOPS) and "product7" not in summary_files("counts")[0].read_text()
    shops.add("east", '<http://north.example/p7> :note "new" .')
    assert rows_of(catalog, NOTES) == ['"new"', "UNDEF", "UNDEF"]
    for file in summary_files("counts"):
        file.write_text(file.read_text()[:-20])
    assert rows_of(catalog, NOTES) == ['"new"', "UNDEF", "UNDEF"]


def test_with_summaries_each_member_gets_the_whole_query_once(shops: Shops) -> None:
    catalog = shops.catalog(changes="never")
    analysis = weft.run("analyze", "-c", catalog)
    assert analysis.status == 0 and "[3/3]" in analysis.error and f"{4 * OFFERS} triples" in analysis.error
    assert sum(file.stat().st_size for file in summary_files()) < 0.02 * len(SHOPS) * 4 * OFFERS * 80
    assert requests_of(catalog, PRICES, ["700", "701", "702"]) == len(SHOPS)
    with_days = "SELECT ?days { ?local :sameAs :product7 . ?offer :product ?local OPTIONAL { ?offer :days ?days } }"
    assert requests_of(catalog, with_days, ["3"] * 3) == len(SHOPS)
    look_up = "SELECT ?price { <http://south.example/o2> :price ?price }"
    assert requests_of(catalog, look_up, ["201"]) == 1
    plan = output_of(weft.run("explain", "-c", catalog, "-e", PROLOGUE + look_up))
    assert "not to north, east: by its summary" in plan


def test_a_summary_older_than_the_source_allows_is_not_believed(shops: Shops) -> None:
    catalog = shops.catalog(changes="50ms")
    output_of(weft.run("analyze", "-c", catalog))
    shops.add("east", '<http://north.example/p7> :note "new" .')
    time.sleep(0.05)
    assert rows_of(catalog, NOTES) == ['"new"', "UNDEF", "UNDEF"]


@pytest.mark.parametrize("damage", [lambda text: "", lambda text: text[:-40],
                                    lambda text: text.replace("north", "nooth")], ids=["empty", "cut", "changed"])
def test_a_damaged_summary_costs_only_speed(shops: Shops, damage: Callable[[str], str]) -> None:
    catalog = shops.catalog(changes="never")
    output_of(weft.run("analyze", "-c", catalog))
    for file in summary_files():
        file.write_text(damage(file.read_text()))
    assert requests_of(catalog, PRICES, ["700", "701", "702"]) > len(SHOPS)


def test_without_a_cache_folder_queries_run_and_analyze_says_why_not(shops: Shops,
                                                                     monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("XDG_CACHE_HOME", "/dev/null/cache")
    catalog = shops.catalog(changes="never")
    assert rows_of(catalog, PRICES) == ["700", "701", "702"]
    assert_fails(weft.run("analyze", "-c", catalog), 1, "XDG_CACHE_HOME")


@pytest.mark.parametrize("changes, cache_size, is_kept", [("never", "1MB", True), ("never", "0", False),
                                                          ("never", "100B", False), ("always", "1MB", False)])
def test_replies_are_kept_only_where_allowed_and_while_they_fit(shops: Shops, driver: weft.Driver, changes: str,
                                                                cache_size: str, is_kept: bool) -> None:
    catalog = shops.catalog(changes=changes)
    ask(driver, catalog, PRICES, cache_size=cache_size)
    rows, requests = ask(driver, catalog, PRICES, cache_size=cache_size)
    assert rows == ["700", "701", "702"] and (requests == 0) == is_kept


def test_an_identical_request_is_sent_once(shops: Shops) -> None:
    query = "SELECT (COUNT(?x) AS ?n) { { ?a :sameAs :product7 BIND(?a AS ?x) } UNION { ?x :sameAs :product7 } }"
    assert requests_of(shops.catalog(), query, ["6"]) == 2 * len(SHOPS)


@pytest.mark.parametrize("query", ["SELECT ?offer { ?offer :price ?price } LIMIT 2", "ASK { ?offer :price ?price }",
                                   "SELECT (COUNT(*) AS ?n) { ?offer :product ?local . ?local ?is :product7 }"])
def test_little_is_fetched_for_a_small_answer(shops: Shops, query: str) -> None:
    output_of(run_query(shops.catalog(), query, "--stats", "stats.json"))
    assert all(source["bytes"] < 5000 for source in json.loads(Path("stats.json").read_text())["sources"].values())


def test_a_reply_that_depends_on_the_time_is_not_kept(shops: Shops, driver: weft.Driver) -> None:
    catalog = shops.catalog(changes="never", engine="generic")
    query = "SELECT ?now { SERVICE <urn:source:north> { BIND(NOW() AS ?now) } }"
    assert [ask(driver, catalog, query)[1] for _ in range(2)] == [1, 1]
