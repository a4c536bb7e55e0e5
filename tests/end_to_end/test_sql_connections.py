"""weft shares a database with other clients, and reaches it through poolers, firewalls and limited accounts."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.end_to_end.commands import (R2RML_PROLOGUE, assert_fails, catalog_of, file_source, output_of, rows_of,
                                       run_query, write)
from tests.end_to_end.database_relays import Firewall, PgBouncer
from tests.support import databases, weft
from tests.support.servers import MariaDB, PostgreSQL, free_ports

TABLE = "CREATE TABLE t (id INTEGER PRIMARY KEY); INSERT INTO t VALUES (1);"
IDS = "SELECT ?id { ?s <x:t#id> ?id }"


def database(url: str, **keys: object) -> dict[str, object]:
    return {"type": "sql", "url": url, "base": "x:", **keys}


def view_of(query: str) -> Path:
    return write("map.ttl", f"""{R2RML_PROLOGUE} [] rr:logicalTable [rr:sqlQuery "{query}"]; rr:subject :s;
        rr:predicateObjectMap [rr:predicate <x:t#id>; rr:objectMap [rr:column "id"]].""")


def mariadb_over_odbc(url: str) -> str:
    return (f"odbc:Driver=MariaDB Unicode;Server=127.0.0.1;Port={databases.mariadb().port};UID=weft;"
            f"Database={url.rpartition('/')[2]}")


def test_settings_do_not_stay_with_the_other_clients_of_a_pooler(postgresql: PostgreSQL) -> None:
    script = TABLE + "CREATE SEQUENCE counter;"
    with databases.create("postgresql", script, Path.cwd()) as direct, PgBouncer(postgresql.port) as pooler:
        url = direct.replace(f":{postgresql.port}/", f":{pooler.port}/")
        assert rows_of(catalog_of(db=database(url)), IDS) == ["1"]
        assert postgresql.execute(url, "INSERT INTO t VALUES (2); SHOW IntervalStyle") == "postgres\n"
        assert rows_of(catalog_of(db=database(url, mapping=view_of("SELECT interval '1 day' AS id"))), IDS) == ['"P1D"']
        writing = catalog_of(db=database(url, mapping=view_of("SELECT nextval('counter') AS id")))
        assert_fails(run_query(writing, IDS), 1, "read-only")


def test_each_host_of_a_list_is_tried_and_named(postgresql: PostgreSQL) -> None:
    with databases.create("postgresql", TABLE, Path.cwd()) as url, Firewall(postgresql.port) as silent:
        silent.admits_new = False
        hosts = url.replace("@", f"@127.0.0.1:{silent.server_port},")
        assert rows_of(catalog_of(db=database(hosts + "?connect_timeout=2")), IDS) == ["1"]
    wrong = postgresql.url("absent").replace("@", f"@127.0.0.1:{free_ports(1)[0]},")
    assert_fails(run_query(catalog_of(db=database(wrong)), IDS), 1, wrong, 'database "absent" does not exist')


@pytest.mark.parametrize("kind", ["postgresql", "mariadb", "odbc"])
def test_silent_network_costs_a_time_out_or_a_new_connection(kind: str) -> None:
    port = databases.mariadb().port if kind == "mariadb" else databases.postgresql().port
    with databases.create(kind, TABLE, Path.cwd()) as url, Firewall(port) as firewall, weft.Driver() as driver:
        catalog = catalog_of(db=database(url.replace(str(port), str(firewall.server_port), 1))).absolute()

        def ask() -> weft.Outcome:
            return driver.query(catalog, IDS, format="tsv", settings={"request_timeout": "1s"}, timeout=30)

        assert output_of(ask()) == "?id\n1\n"
        firewall.known.clear()
        time.sleep(1)  # So long a connection may rest.
        assert output_of(ask()) == "?id\n1\n"
        firewall.known.clear()
        firewall.admits_new = False
        assert_fails(ask(), 1, "sent nothing")
        assert_fails(weft.run("query", "-c", catalog, "-e", IDS, "--set", "timeout=0.2s", timeout=30), 1, "timeout")


def test_lost_connection_is_replaced_whatever_state_the_odbc_driver_gives() -> None:
    server = databases.mariadb()
    with databases.create("mariadb", TABLE, Path.cwd()) as url, weft.Driver() as driver:
        catalog = catalog_of(db=database(mariadb_over_odbc(url))).absolute()
        sessions = f"SELECT id FROM information_schema.processlist WHERE db = '{url.rpartition('/')[2]}'"
        server.execute("SET GLOBAL wait_timeout = 1")
        try:
            assert output_of(driver.query(catalog, IDS, format="tsv")) == "?id\n1\n"
        finally:
            server.execute("SET GLOBAL wait_timeout = DEFAULT")
        while server.execute(sessions):
            time.sleep(0.1)
        assert output_of(driver.query(catalog, IDS, format="tsv")) == "?id\n1\n"


def test_export_over_odbc_keeps_no_writer_waiting() -> None:
    script = "CREATE TABLE t (id INTEGER PRIMARY KEY, v INTEGER); INSERT INTO t SELECT seq, 0 FROM seq_1_to_50000"
    with databases.create("mariadb", script, Path.cwd()) as url:
        catalog = catalog_of(db=database(mariadb_over_odbc(url)))
        with subprocess.Popen([weft.program("weft"), "export", "-c", catalog], stdout=subprocess.PIPE) as export:
            assert export.stdout and export.stdout.readline()
            databases.execute("mariadb", url, "SET innodb_lock_wait_timeout = 1; UPDATE t SET v = 1 WHERE id = 1")
            assert len(export.stdout.readlines()) == 149_999


def test_user_replaces_that_of_an_odbc_url_and_sees_what_it_may_read(postgresql: PostgreSQL) -> None:
    script = TABLE + 'CREATE TABLE hidden (id int); CREATE ROLE "ann.lee" LOGIN; GRANT SELECT ON t TO "ann.lee";'
    with databases.create("odbc", script, Path.cwd()) as url:
        catalog = catalog_of(db=database(url, user="ann.lee", mapping=view_of("SELECT current_user::text AS id")))
        assert rows_of(catalog, IDS) == ['"ann.lee"']
        assert rows_of(catalog_of(db=database(url, user="ann.lee")), IDS) == ["1"]
        denied = write("map.ttl", R2RML_PROLOGUE + '[] rr:logicalTable [rr:tableName "hidden"]; rr:subject :s.')
        catalog = catalog_of(db=database(url, user="ann.lee", mapping=denied))
        assert_fails(run_query(catalog, IDS), 2, "permission denied")


def test_direct_mapping_leaves_out_a_table_that_may_only_be_written() -> None:
    with MariaDB() as server:
        url = server.create_database("shop", TABLE + "CREATE TABLE log (id INT)")
        accounts = Path("/usr/share/mysql/mysql_system_tables.sql").read_text()
        server.execute(f"""CREATE DATABASE mysql; USE mysql; {accounts} FLUSH PRIVILEGES; CREATE USER weft;
            GRANT SELECT ON shop.t TO weft; GRANT INSERT ON shop.log TO weft;""")
        assert rows_of(catalog_of(db=database(url)), IDS) == ["1"]


def test_long_keys_are_cut_to_fit_a_packet() -> None:
    script = "CREATE TABLE t (k VARCHAR(700) PRIMARY KEY); INSERT INTO t VALUES (lpad('7', 600, '0'))"
    keys = file_source("keys.ttl", "".join(f':s :key "{number:0600}".\n' for number in range(4000)))
    with databases.create("mariadb", script, Path.cwd()) as url:
        databases.mariadb().execute("SET GLOBAL max_allowed_packet = 2000000")
        try:
            query = "SELECT (COUNT(?row) AS ?n) { :s :key ?k OPTIONAL { ?row <x:t#k> ?k } }"
            outcome = run_query(catalog_of(db=database(url), keys=keys), query, "--set", "join=bind")
        finally:
            databases.mariadb().execute("SET GLOBAL max_allowed_packet = DEFAULT")
    assert output_of(outcome) == "?n\n1\n"


def test_text_with_surrogates_is_refused() -> None:
    script = "CREATE TABLE t (id TEXT); INSERT INTO t VALUES (_utf8mb4 X'EDA0BDEDB880')"
    with databases.create("mariadb", script, Path.cwd()) as url:
        assert_fails(run_query(catalog_of(db=database(url)), IDS), 1, "not UTF-8", "column id")


@pytest.mark.parametrize("kind, script, query", [
    ("mariadb", "", "SELECT id FROM t # all of them"),
    ("sqlite", 'CREATE VIEW v AS SELECT id FROM t WHERE "open" = \'open\';', "")])
def test_view_in_a_databases_own_spelling_is_read(kind: str, script: str, query: str) -> None:
    mapping = view_of(query)
    write("map.ttl", mapping.read_text().replace('rr:sqlQuery ""', 'rr:tableName "v"'))
    with databases.create(kind, TABLE + script, Path.cwd()) as url:
        assert rows_of(catalog_of(db=database(url, mapping=mapping)), IDS) == ["1"]


def test_column_in_an_applications_own_collation_is_compared() -> None:
    with contextlib.closing(sqlite3.connect("a.db")) as connection:
        connection.create_collation("LOCALIZED", lambda a, b: (a < b) - (a > b))
        connection.executescript("""CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT COLLATE LOCALIZED);
            CREATE INDEX by_name ON t (name); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c');""")
    catalog = catalog_of(db=database("sqlite:a.db"))
    assert rows_of(catalog, "SELECT ?id { ?s <x:t#name> 'c'; <x:t#id> ?id }") == ["3"]
    assert rows_of(catalog, "SELECT (MAX(?n) AS ?last) { ?s <x:t#name> ?n }") == ['"c"']


def test_sqlite_file_that_needs_writing_says_why() -> None:
    with tempfile.TemporaryDirectory() as name, contextlib.closing(sqlite3.connect("a.db")) as writer:
        folder = Path(name)
        databases.create_sqlite(folder / "wal.db", "COMMIT; PRAGMA journal_mode = WAL; BEGIN; " + TABLE)
        writer.executescript(TABLE + "PRAGMA cache_size = 1; BEGIN; CREATE TABLE large AS SELECT zeroblob(1000000);")
        for file in ("a.db", "a.db-journal", weft.program("weft")):
            shutil.copy(file, folder)
        folder.chmod(0o555)
        for file, cause in [("wal.db", "is in WAL mode"), ("a.db", "a writer left unfinished")]:
            done = subprocess.run([folder / "weft", "map", f"sqlite:{folder / file}"], capture_output=True, text=True,
                                  user="nobody" if os.geteuid() == 0 else None)
            assert done.returncode == 1 and cause in done.stderr


def test_mariadb_joins_by_an_index_where_it_has_one() -> None:
    script = """CREATE TABLE t (id INTEGER PRIMARY KEY, boss INT, pay INT, FOREIGN KEY (boss) REFERENCES t (id));
        INSERT INTO t SELECT seq, nullif(seq DIV 3, 0), seq FROM seq_1_to_20000; ANALYZE TABLE t;"""
    rows_read = "SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'ROWS_READ'"
    query = "SELECT ?pay { ?a <x:t#ref-boss> <x:t/id=7> . ?b <x:t#ref-boss> ?a; <x:t#pay> ?pay }"
    with databases.create("mariadb", script, Path.cwd()) as url:
        before = int(databases.mariadb().execute(rows_read))
        assert rows_of(catalog_of(db=database(url)), query) == [str(pay) for pay in range(63, 72)]
        assert int(databases.mariadb().execute(rows_read)) - before < 1000
