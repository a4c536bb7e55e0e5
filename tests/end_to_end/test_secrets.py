"""Passwords and tokens reach their source, and appear in no output."""

import base64
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.end_to_end.commands import (R2RML_PROLOGUE, assert_fails, catalog_of, endpoint_source, quads_of, rows_of,
                                       write)
from tests.end_to_end.relay import Reply, relay_to
from tests.support import oxigraph, weft
from tests.support.servers import PostgreSQL
from tests.support.terms import PROLOGUE

SECRET = "made-up-secret-4711"
BASIC = base64.b64encode(f"ann:{SECRET}".encode()).decode()
QUERY = "SELECT ?o { ?s :p ?o }"
MAPPING = R2RML_PROLOGUE + """:map rr:logicalTable [ rr:tableName "item" ] ;
  rr:subjectMap [ rr:template "http://example.org/item{id}" ] ;
  rr:predicateObjectMap [ rr:predicate :p ; rr:objectMap [ rr:column "id" ] ] ."""

# The part of the URL before the host, further keys of the source, and the header that the endpoint must then get.
CREDENTIALS = pytest.mark.parametrize("userinfo, keys, authorization", [
    ("", {"headers": {"Authorization": "Bearer ${TEST_SECRET}"}}, f"Bearer {SECRET}"),
    ("", {"user": "ann", "password": SECRET}, f"Basic {BASIC}"),
    (f"ann:{SECRET}@", {}, f"Basic {BASIC}"),
], ids=["header", "password", "url"])


@pytest.fixture(autouse=True)
def secret_in_environment(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TEST_SECRET", SECRET)


@pytest.fixture(scope="module")
def upstream() -> Iterator[str]:
    with oxigraph.store(quads_of(":a :p 1 .")) as store:
        yield store.url("json")


def assert_hidden(text: str) -> None:
    assert SECRET not in text and BASIC not in text


def assert_no_command_tells(sources: list[str | Path], status: int) -> None:
    """`status` is that of the query; the other commands may or may not meet the fault."""
    query = ["-e", PROLOGUE + QUERY]
    outcomes = [weft.run(*command, *sources) for command in [
        ["query", *query, "--stats", "stats.json"], ["check"], ["check", "--connect"], ["explain", *query, "--analyze"],
        *(["explain", *query, "-f", name] for name in ("text", "json", "dot"))]]
    assert outcomes[0].status == status, outcomes[0].error
    for outcome in outcomes:
        assert_hidden(outcome.output + outcome.error)
    for path in [*Path().glob("stats.json"), *Path("../cache").rglob("*")]:
        assert_hidden(path.name + (path.read_text(errors="replace") if path.is_file() else ""))


@CREDENTIALS
def test_working_endpoint(upstream: str, userinfo: str, keys: dict[str, object], authorization: str) -> None:
    with relay_to(upstream) as relay:
        catalog = catalog_of(vault=endpoint_source(relay.url.replace("//", "//" + userinfo), **keys))
        assert rows_of(catalog, QUERY) == ["1"]
        assert {exchange.request_headers["Authorization"] for exchange in relay.exchanges} == {authorization}
        assert_no_command_tells(["-c", catalog], 0)


@CREDENTIALS
def test_endpoint_that_quotes_them_back(upstream: str, userinfo: str, keys: dict[str, object],
                                        authorization: str) -> None:
    with relay_to(upstream, lambda _: Reply(f"rejected: {authorization}".encode(), "text/plain", 401)) as relay:
        catalog = catalog_of(vault=endpoint_source(relay.url.replace("//", "//" + userinfo), **keys))
        assert_no_command_tells(["-c", catalog], 1)


def test_url_on_the_command_line(upstream: str) -> None:
    with relay_to(upstream, lambda _: Reply(b"no", "text/plain", 403)) as relay:
        assert_no_command_tells(["-s", relay.url.replace("//", f"//ann:{SECRET}@")], 1)


def test_other_endpoints_do_not_get_them(upstream: str) -> None:
    with relay_to(upstream) as own, relay_to(upstream) as other:
        catalog = catalog_of(vault=endpoint_source(own.url, user="ann", password=SECRET))
        assert rows_of(catalog, f"SELECT ?o {{ ?s :p ?o SERVICE <{other.url}> {{ ?s :p ?o }} }}") == ["1"]
    assert {exchange.request_headers["Authorization"] for exchange in other.exchanges} == {None}


@pytest.fixture(scope="module")
def database(postgresql: PostgreSQL) -> str:
    return postgresql.create_database("vault", "CREATE TABLE item (id integer PRIMARY KEY)")


@pytest.mark.parametrize("old, new, status", [
    ("weft@", f"weft:{SECRET}@", 0),
    ("weft@", f"no_such_user:{SECRET}@", 1),
    ("/vault", f"/no_such_database?password={SECRET}", 1),
])
def test_database(database: str, old: str, new: str, status: int) -> None:
    catalog = catalog_of(vault={"type": "sql", "url": database.replace(old, new), "mapping": write("map.ttl", MAPPING)})
    assert_no_command_tells(["-c", catalog], status)


@pytest.mark.parametrize("lines", [
    f'type = "sparql"\npassword = "{SECRET}',
    f'type = "sparql"\npassword = {SECRET}',
    f'type = "sparql"\npasword = "{SECRET}"',
    f'type = "sparql"\nurl = "htp://ann:{SECRET}@127.0.0.1/"',
    f'type = "sql"\nmapping = "map.ttl"\nurl = "postgre://ann:{SECRET}@127.0.0.1/shop"',
])
def test_mistake_on_the_line_of_a_secret(lines: str) -> None:
    write("map.ttl", MAPPING)
    outcome = weft.run("query", "-c", write("bad.toml", f"[sources.vault]\n{lines}\n"), "-e", PROLOGUE + QUERY)
    assert_fails(outcome, 2, "bad.toml:")
    assert_hidden(outcome.error)
