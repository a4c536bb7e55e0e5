"""Makes a database of any kind from one script."""

import contextlib
import functools
import re
import sqlite3
import uuid
from collections.abc import Iterator
from pathlib import Path

from tests.support.servers import MariaDB, PostgreSQL, started
from tests.support.trino import Trino, postgresql_catalog

# Behind "odbc" is PostgreSQL, and behind "trino" too, which only scripts/test-trino starts.
KINDS = ("sqlite", "postgresql", "mariadb", "odbc")


@functools.cache
def postgresql() -> PostgreSQL:
    return started(PostgreSQL())


@functools.cache
def mariadb() -> MariaDB:
    return started(MariaDB())


@functools.cache
def trino() -> Trino:
    return started(Trino({"pg": postgresql_catalog(postgresql().create_database("behind_trino")),
                          "memory": {"connector.name": "memory"}}))


def create_sqlite(path: Path, script: str) -> str:
    """Returns the database's URL."""
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"PRAGMA synchronous = OFF; BEGIN; {script}; COMMIT;")
    return f"sqlite:{path}"


def execute(kind: str, url: str, script: str) -> None:
    """Changes a database that `create` has made."""
    if kind == "sqlite":
        create_sqlite(Path(url.removeprefix("sqlite:")), script)
        return
    name = re.findall(r"db_\w+", url)[0]
    if kind == "mariadb":
        mariadb().execute(f"USE {name}; {script}")
    else:
        postgresql().execute(postgresql().url(name), script)


@contextlib.contextmanager
def create(kind: str, script: str, folder: Path) -> Iterator[str]:
    """Gives the URL of a database that exists until the block ends."""
    name = f"db_{uuid.uuid4().hex}"
    if kind == "sqlite":
        yield create_sqlite(folder / f"{name}.db", script)
    elif kind == "trino":
        url = trino().url("pg", name)
        script = f"CREATE SCHEMA {name}; SET search_path = {name}; {script}"
        postgresql().execute(postgresql().url("behind_trino"), script)
        yield url
    elif kind == "mariadb":
        yield mariadb().create_database(name, script)
        mariadb().execute(f"DROP DATABASE {name}")
    else:
        url = postgresql().create_database(name, script)
        yield url if kind == "postgresql" else postgresql().odbc_url(name)
        postgresql().execute(postgresql().url("postgres"), f"DROP DATABASE {name} WITH (FORCE)")
