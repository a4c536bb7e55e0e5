"""The W3C R2RML test cases, on PostgreSQL, SQLite and MariaDB."""

import functools
import re
from pathlib import Path

from tests.conformance.dump import assert_holds, dump
from tests.conformance.suites import SUITES, Resource, each, instances
from tests.support import databases, oxigraph, weft
from tests.support.answers import Answer, assert_same
from tests.support.databases import create_sqlite
from tests.support.servers import PostgreSQL

FOLDER = SUITES / "r2rml"
TEST = "http://purl.org/NET/rdb2rdf-test#"
BASE = "http://example.com/base/"  # The one that the expected outputs assume.


def name_of(test: Resource) -> str:
    return test.one("http://purl.org/dc/terms/identifier").text


@functools.cache
def r2rml_tests() -> dict[str, Resource]:
    tests = instances(oxigraph.parse_file(FOLDER / "manifest.ttl"), TEST + "R2RML")
    return {name_of(test): test for test in tests}


@each("r2rml-postgresql", r2rml_tests)
def test_on_postgresql(test: Resource, driver: weft.Driver, postgresql: PostgreSQL, tmp_path: Path) -> None:
    script = script_of(test)
    own_dialect = script.with_stem(script.stem + "-postgresql")
    check(test, driver, tmp_path, postgresql_database(postgresql, own_dialect if own_dialect.exists() else script))


@each("r2rml-sqlite", r2rml_tests)
def test_on_sqlite(test: Resource, driver: weft.Driver, tmp_path: Path) -> None:
    script = re.sub(r"DROP TABLE[^;]*;", "", script_of(test).read_text(encoding="utf-8"))  # SQLite has no CASCADE.
    check(test, driver, tmp_path, create_sqlite(tmp_path / "test.db", script))


@each("r2rml-mariadb", r2rml_tests)
def test_on_mariadb(test: Resource, driver: weft.Driver, tmp_path: Path) -> None:
    check(test, driver, tmp_path, mariadb_database(script_of(test)))


def script_of(test: Resource) -> Path:
    return FOLDER / "databases" / test.one(TEST + "database").one(TEST + "sqlScriptFile").text


@functools.cache
def postgresql_database(server: PostgreSQL, script: Path) -> str:
    return server.create_database(f"r2rml-{script.stem}", script.read_text(encoding="utf-8"))


@functools.cache
def mariadb_database(script: Path) -> str:
    return databases.mariadb().create_database(f"r2rml_{script.stem}", script.read_text(encoding="utf-8"))


def check(test: Resource, driver: weft.Driver, scratch: Path, url: str) -> None:
    folder = FOLDER / name_of(test)
    mapping = folder / test.one(TEST + "mappingDocument").text
    outcome = dump(driver, scratch, {"type": "sql", "url": url, "mapping": mapping, "base": BASE})
    exported = weft.run("export", "-c", scratch / "catalog.toml")
    if test.one(TEST + "hasExpectedOutput").text == "true":
        expected = folder / test.one(TEST + "output").text
        assert_holds(outcome, expected)
        assert exported.status == 0, exported.error
        assert_same(Answer.of_quads(set(oxigraph.parse_file(expected))),
                    Answer.of_quads(oxigraph.parse(exported.output, "nq")), context=f"the export of {mapping}")
    else:
        assert outcome.status in (1, 2), f"{mapping} was accepted"
        assert exported.status in (1, 2), f"{mapping} was exported"
        assert "tested" in outcome.error or mapping.name in outcome.error
