"""Trino's dialect and client protocol, against a server that replays pages. tests/trino has the real one."""

import json
import threading
from collections.abc import Callable
from pathlib import Path

import pytest

from tests.end_to_end.commands import R2RML_PROLOGUE, assert_fails, catalog_of, file_source, output_of, run_query, write
from tests.support import weft
from tests.support.loopback import LoopbackServer, QuietHandler

# A column, its type, a value as Trino sends it, and the term that it is.
COLUMNS = [
    ("id", "bigint", "9223372036854775807", "9223372036854775807"),
    ("price", "decimal(12, 2)", '"-1.50"', "-1.5"),
    ("weight", "double", "0.30000000000000004", "3.0000000000000004E-1"),
    ("far", "double", '"-Infinity"', '"-INF"^^<http://www.w3.org/2001/XMLSchema#double>'),
    ("name", "varchar(9)", r'"\"é\n"', r'"\"é\n"'),
    ("flag", "boolean", "true", "true"),
    ("seen", "timestamp(6) with time zone", '"2020-01-02 03:04:05.120000 UTC"',
     '"2020-01-02T03:04:05.12Z"^^<http://www.w3.org/2001/XMLSchema#dateTime>'),
]
MAPPING = R2RML_PROLOGUE + '[] rr:logicalTable [rr:tableName "t"]; rr:subjectMap [rr:template "x:{id}"]' + "".join(
    f'; rr:predicateObjectMap [rr:predicate :{name}; rr:objectMap [rr:column "{name}"]]' for name, *_ in COLUMNS) + "."
# The status, and the fields of the reply beside its id and its link.
Page = tuple[int, str]


class Replay(LoopbackServer):
    def __init__(self, pages: Callable[[int], Page | None]) -> None:
        super().__init__(Handler)
        self.pages = pages
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.statements: list[str] = []
        self.headers: dict[str, str] = {}
        self.lacks_statistics = False
        self.cancelled = threading.Event()

    def catalog(self, **others: dict[str, object]) -> Path:
        return catalog_of(lake={"type": "sql", "url": f"trino://ann@127.0.0.1:{self.server_port}/hive/shop",
                                "mapping": write("map.ttl", MAPPING), "keys": {"t": "id"}}, **others)


class Handler(QuietHandler):
    server: Replay

    def do_POST(self) -> None:
        statement = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.headers = dict(self.headers)
        if statement.startswith("SHOW STATS") and self.server.lacks_statistics:
            return self._reply(200, ', "error": {"message": "No metastore", "errorType": "EXTERNAL"}')
        if "checksum" in statement:
            return self._reply(200, data("null")[1])
        if statement.endswith("LIMIT 0") or statement.startswith("SHOW STATS"):
            columns = [{"name": name, "type": kind, "typeSignature": {"name": "?"}} for name, kind, *_ in COLUMNS]
            return self._reply(200, f', "columns": {json.dumps(columns)}')
        self.server.statements.append(statement)
        self._reply(200, f', "nextUri": "{self.server.origin}/0"')

    def do_GET(self) -> None:
        number = int(self.path[1:])
        page = self.server.pages(number)
        link = f', "nextUri": "{self.server.origin}/{number + 1}"'
        self._reply(*((page[0], page[1] + link) if page else (200, "")))

    def do_DELETE(self) -> None:
        self.server.cancelled.set()
        self._reply(200, "")

    def _reply(self, status: int, fields: str) -> None:
        self.send_whole(status, f'{{"id": "1", "stats": {{"state": "RUNNING"}}{fields}}}',
                        {"Retry-After": "1"} if status == 429 else {})


def in_turn(*pages: Page) -> Callable[[int], Page | None]:
    left = list(pages)
    return lambda _: left.pop(0) if left else None


def data(*rows: str) -> Page:
    return 200, f', "data": [{", ".join(f"[{row}]" for row in rows)}]'


@pytest.mark.parametrize("name, value, term", [(name, value, term) for name, _, value, term in COLUMNS])
def test_value_keeps_its_digits_through_empty_pages_and_a_busy_server(name: str, value: str, term: str) -> None:
    with Replay(in_turn((200, ""), (503, ""), data(value), (200, ""))) as server:
        answer = output_of(run_query(server.catalog(), f"SELECT ?v {{ [] :{name} ?v }}"))
    assert answer.splitlines()[1:] == [term]
    assert [server.headers[f"X-Trino-{key}"] for key in ("User", "Catalog", "Schema")] == ["ann", "hive", "shop"]


def test_a_small_table_is_fetched_whole_rather_than_in_rounds_of_keys() -> None:
    wanted = file_source("wanted.ttl", "".join(f"<x:{n}> a :Wanted ." for n in range(2000)))
    query = "SELECT * { ?s a :Wanted OPTIONAL { ?s :name ?name } FILTER(BOUND(?name)) } LIMIT 1"
    with Replay(in_turn()) as server:
        output_of(run_query(server.catalog(wanted=wanted), query))
    assert len(server.statements) == 2


def test_a_statement_waits_as_long_as_the_server_asks() -> None:
    busy = [(503, "")] * 3
    with Replay(in_turn(*busy, (429, ""), *busy, data('"a"'))) as server:
        assert output_of(run_query(server.catalog(), "SELECT ?v { [] :name ?v }")).split() == ["?v", '"a"']


@pytest.mark.parametrize("query, words", [
    ("?s { ?s :name \"it's\" }", "t.\"name\" = 'it''s'"),
    ("?s { ?s :seen ?t FILTER(?t > '2020-01-01T00:00:00Z'^^xsd:dateTime) }", "timestamp '2020-01-01 00:00:00+00:00'"),
    ("?s { ?s :price 2.5 }", "decimal '2.5'"),
    ("?p { ?s :price ?p } ORDER BY ?p LIMIT 5", "LIMIT 5"),
    ("(SUM(?i) AS ?n) { ?s :id ?i }", 'sum(CAST(t_."id" AS decimal(19)))'),
    ("(COUNT(*) AS ?n) { SELECT ?p { ?s :price ?p } ORDER BY ?p LIMIT 5 OFFSET 2 }", "OFFSET 2 LIMIT 5")])
def test_statement_is_in_trinos_dialect(query: str, words: str) -> None:
    with Replay(in_turn()) as server:
        output_of(run_query(server.catalog(), "SELECT " + query))
    [statement] = server.statements
    assert words in statement


@pytest.mark.parametrize("page, cause", [
    ((200, ', "error": {"message": "Out of memory", "failureInfo": {"message": "deeper"}}'), "reports: Out of memory"),
    ((200, ', "data": [[1'), "cut"), (data("1", "1, 2"), "cut"), (data("1, 2"), "other columns"),
    ((410, ""), "forgotten"), ((401, ""), "'user' and 'password'")])
def test_failure_after_some_rows_fails_the_query(page: Page, cause: str) -> None:
    with Replay(in_turn(data("1"), page)) as server:
        assert_fails(run_query(server.catalog(), "SELECT ?v { [] :id ?v }"), 1, "source 'lake'", cause)


def test_statistics_that_fail_do_not_fail_the_query() -> None:
    with Replay(in_turn(data("1"))) as server:
        server.lacks_statistics = True
        assert output_of(run_query(server.catalog(), "SELECT ?v { [] :id ?v }")).split() == ["?v", "1"]


def test_schema_that_does_not_exist_is_no_empty_source() -> None:
    with Replay(in_turn()) as server:
        assert_fails(weft.run("map", f"trino://127.0.0.1:{server.server_port}/hive/shpo"), 1, "no such schema")


def test_long_keys_are_cut_to_fit_a_statement() -> None:
    keys = file_source("keys.ttl", "".join(f':s :key "{number:0600}".\n' for number in range(4000)))
    with Replay(in_turn()) as server:
        query = "SELECT * { :s :key ?k OPTIONAL { ?s :name ?k } }"
        output_of(run_query(server.catalog(keys=keys), query, "--set", "join=bind"))
    assert 100_000 < max(map(len, server.statements)) < 1_000_000


def test_link_to_another_origin_is_not_followed() -> None:
    with Replay(in_turn(data("1"))) as server, Replay(in_turn()) as other:
        server.origin = other.origin
        assert_fails(run_query(server.catalog(), "SELECT ?v { [] :id ?v }"), 1, f"results from {other.origin}")


def test_statement_is_cancelled_when_the_query_stops() -> None:
    with Replay(lambda _: (200, "")) as server:
        assert_fails(run_query(server.catalog(), "SELECT ?v { [] :id ?v }", "--set", "timeout=1s"), 1)
        assert server.cancelled.is_set()


def test_password_needs_tls_and_is_never_shown() -> None:
    with Replay(in_turn()) as server:
        outcome = weft.run("query", "-s", f"trino://me:hunter2@127.0.0.1:{server.server_port}/c/s", "-e", "ASK {}")
    assert_fails(outcome, 2, "tls=true")
    assert "hunter2" not in outcome.error
