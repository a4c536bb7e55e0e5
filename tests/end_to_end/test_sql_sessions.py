"""A mediator that lives long sees each change of a database, and a reader that is slow costs no memory."""

import contextlib
import re
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest

from tests.end_to_end.commands import R2RML_PROLOGUE, assert_fails, catalog_of, output_of, write
from tests.support import databases, weft
from tests.support.databases import KINDS, create_sqlite

TABLES = """CREATE TABLE p (id INTEGER PRIMARY KEY); CREATE TABLE t (id INTEGER PRIMARY KEY, v INTEGER);
    CREATE INDEX by_v ON t (v); INSERT INTO p VALUES (1); INSERT INTO t VALUES (1, 1);"""
VALUES = "SELECT ?o { <x:t/id=1> ?p ?o FILTER(?o != <x:t>) } ORDER BY ?o"


def database_catalog(url: str, mapping: str = "") -> Path:
    keys = {"mapping": write("map.ttl", R2RML_PROLOGUE + mapping)} if mapping else {}
    return catalog_of(db={"type": "sql", "url": url, "base": "x:", **keys}).absolute()


def values(driver: weft.Driver, catalog: Path, query: str = VALUES) -> list[str]:
    return output_of(driver.query(catalog, query, format="tsv")).split()[1:]


@pytest.mark.parametrize("kind", KINDS)
def test_new_column_and_foreign_key_show_in_the_next_query(kind: str) -> None:
    with databases.create(kind, TABLES, Path.cwd()) as url, weft.Driver() as driver:
        catalog = database_catalog(url)
        assert values(driver, catalog) == ["1", "1"]
        databases.execute(kind, url, "ALTER TABLE t ADD COLUMN w INTEGER DEFAULT 7")
        assert values(driver, catalog) == ["1", "1", "7"]
        if kind != "sqlite":  # It cannot add one.
            databases.execute(kind, url, "ALTER TABLE t ADD FOREIGN KEY (v) REFERENCES p (id)")
            assert values(driver, catalog) == ["<x:p/id=1>", "1", "1", "7"]


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_row_added_with_null_in_its_key_fails_the_next_query(journal: str) -> None:
    count = "SELECT (COUNT(*) AS ?n) { ?s a <x:t> }"
    with contextlib.closing(sqlite3.connect("a.db", isolation_level=None)) as writer, weft.Driver() as driver:
        writer.executescript(f"PRAGMA journal_mode = {journal}; CREATE TABLE t (a TEXT, k TEXT, PRIMARY KEY (a, k));")
        catalog = database_catalog("sqlite:a.db")
        assert values(driver, catalog, count) == ["0"]
        writer.execute("INSERT INTO t VALUES ('a', NULL)")
        for _ in range(2):
            assert "a row of t has NULL in k" in driver.query(catalog, count).error
        writer.execute("UPDATE t SET k = 'b'")
        assert values(driver, catalog, count) == ["1"]


def test_copy_written_over_an_sqlite_file_is_read() -> None:
    catalog = database_catalog(create_sqlite(Path("a.db"), TABLES))
    create_sqlite(Path("b.db"), TABLES.replace("(1, 1)", "(1, 2)"))
    with weft.Driver() as driver:
        assert values(driver, catalog) == ["1", "1"]
        shutil.copyfile("b.db", "a.db")
        assert values(driver, catalog) == ["1", "2"]


def test_table_that_a_new_membership_makes_readable_shows() -> None:
    script = TABLES + "CREATE ROLE late LOGIN; CREATE ROLE readers; GRANT SELECT ON t TO readers;"
    with databases.create("postgresql", script, Path.cwd()) as url, weft.Driver() as driver:
        catalog = database_catalog(url.replace("weft@", "late@"))
        assert values(driver, catalog) == []
        databases.execute("postgresql", url, "GRANT readers TO late")
        assert values(driver, catalog) == ["1", "1"]


def test_change_in_another_schema_of_mariadb_shows() -> None:
    with (databases.create("mariadb", "", Path.cwd()) as url, databases.create("mariadb", TABLES, Path.cwd()) as other,
          weft.Driver() as driver):
        catalog = database_catalog(url, f"""[] rr:logicalTable [rr:tableName "{other.rpartition('/')[2]}.t"];
            rr:subjectMap [rr:template "t/id={{id}}"];
            rr:predicateObjectMap [rr:predicate :v; rr:objectMap [rr:column "v"]].""")
        assert values(driver, catalog) == ["1"]
        databases.execute("mariadb", other, "ALTER TABLE t MODIFY v TEXT")
        assert values(driver, catalog) == ['"1"']


@pytest.mark.parametrize("kind, columns", [
    ("postgresql", "a integer, b text"), ("odbc", "a integer, b text"),
    ("postgresql", 'a text COLLATE "C", b text COLLATE "POSIX"'),
    ("mariadb", "a text COLLATE utf8mb4_general_ci, b text COLLATE utf8mb4_unicode_ci")])
def test_check_finds_a_join_that_the_database_refuses(kind: str, columns: str) -> None:
    with databases.create(kind, f"CREATE TABLE t ({columns})", Path.cwd()) as url:
        for parent in "ab":
            catalog = database_catalog(url, f"""<#T> rr:logicalTable [rr:tableName "t"];
                rr:subjectMap [rr:template "{{a}}"]; rr:predicateObjectMap [rr:predicate :p; rr:objectMap [
                  rr:parentTriplesMap <#T>; rr:joinCondition [rr:child "a"; rr:parent "{parent}"]]].""")
            outcome = weft.run("check", "-c", catalog, "--connect")
            assert (outcome.status == 0) == (parent == "a"), outcome.error
    assert_fails(outcome, 2, "map.ttl:3", "<#T>", "cannot join")


def peak_megabytes_of_slow_reading(catalog: Path, rows: int) -> int:
    """The peak when all but the last rows have been read through a pipe."""
    command: list[str | Path] = [weft.program("weft"), "query", "-c", catalog, "--set", "memory_limit=32MB", "-e",
                                 "SELECT * { ?s ?p ?o }"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        assert all(process.stdout.readline() for _ in range(rows - 2000))
        status = Path(f"/proc/{process.pid}/status").read_text()
        assert len(process.stdout.readlines()) == 2001
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) // 1024


@pytest.mark.parametrize("kind, template", [*((kind, "{id}") for kind in KINDS), ("sqlite", "{id}{digit}")])
def test_large_result_streams_in_flat_memory(kind: str, template: str) -> None:
    """The second template may give an IRI in two ways, so weft has to drop repeats."""
    digits = "CREATE TABLE d (n INTEGER); INSERT INTO d VALUES " + ", ".join(f"({n})" for n in range(10))
    script = f"""{digits}; CREATE TABLE t (id INTEGER PRIMARY KEY, digit INTEGER); INSERT INTO t
        SELECT a.n + 10 * b.n + 100 * c.n + 1000 * e.n + 10000 * f.n, 0 FROM d a, d b, d c, d e, d f"""
    peaks = []
    with databases.create(kind, script, Path.cwd()) as url:
        for rows in (25_000, 100_000):
            view = f"SELECT id, digit, '{'x' * 800}' AS text FROM t WHERE id < {rows}"
            mapping = write("map.ttl", f"""{R2RML_PROLOGUE} <#T> rr:logicalTable [rr:sqlQuery "{view}"];
                rr:subjectMap [rr:template "x:{template}"];
                rr:predicateObjectMap [rr:predicate :p; rr:objectMap [rr:column "text"]].""")
            catalog = catalog_of(db={"type": "sql", "url": url, "mapping": mapping, "keys": {"#T": "id"}})
            peaks.append(peak_megabytes_of_slow_reading(catalog, rows))
    is_sanitized = any(name in weft.program("weft").read_bytes() for name in (b"__asan_init", b"__tsan_init"))
    assert is_sanitized or peaks[1] - peaks[0] < 30, "the further rows hold 60 MB"
