"""Real Virtuoso, PostgreSQL and MariaDB servers on loopback, each living in a temporary folder for one `with` block."""

import atexit
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import urlencode

START_SECONDS = 120


class ServerError(Exception):
    """A server is missing, did not start, or refused a statement."""


def free_ports(count: int) -> list[int]:
    """Distinct loopback ports on which nothing listens just now."""
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        ports = [listener.getsockname()[1] for listener in listeners]
    return ports


def find_program(name: str, package: str, folders: Iterable[Path] = ()) -> str:
    path = shutil.which(name, path=os.pathsep.join([*map(str, folders), *os.get_exec_path()]))
    if path is None:
        raise ServerError(f"{name} is missing: install Debian's {package}, or run scripts/test")
    return path


class Server:
    """A child process and its folder. A subclass launches it in `_start`."""

    _stop_signal = signal.SIGKILL
    folder: Path

    def __enter__(self) -> Self:
        with ExitStack() as self._cleanup:
            self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="weft-server-")))
            self._start()
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _start(self) -> None:
        raise NotImplementedError

    def _launch(self, command: list[str], ready: str, log_name: str = "server.log", **options: Any) -> None:
        """Runs `command`, and returns once it has logged `ready`."""
        log = self.folder / log_name
        with log.open("w") as output:
            process = subprocess.Popen(command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=output,
                                       stderr=output, **options)
        self._cleanup.callback(process.wait)
        self._cleanup.callback(process.send_signal, self._stop_signal)
        deadline = time.monotonic() + START_SECONDS
        while ready not in (text := log.read_text(errors="replace")):
            if process.poll() is not None or time.monotonic() > deadline:
                raise ServerError(f"{command[0]} did not start:\n{text}")
            time.sleep(0.05)


AnyServer = TypeVar("AnyServer", bound=Server)


def started(server: AnyServer) -> AnyServer:
    """It is stopped with the process."""
    server.__enter__()
    atexit.register(server.__exit__)
    return server


class Virtuoso(Server):
    """`url` sees every graph, Virtuoso's own system triples included; `endpoint(graph)` sees one."""

    def __init__(self, max_rows: int = 10_000_000, threads: int = 20, buffers: int = 40_000) -> None:
        self._max_rows = max_rows
        self._threads = threads
        self._buffers = buffers

    def _start(self) -> None:
        self._sql_port, self.port = free_ports(2)
        self.url = f"http://127.0.0.1:{self.port}/sparql"
        (self.folder / "virtuoso.ini").write_text(f"""\
[Database]
DatabaseFile = virtuoso.db
ErrorLogFile = virtuoso.log
TransactionFile = virtuoso.trx
xa_persistent_file = virtuoso.pxa
[Parameters]
ServerPort = 127.0.0.1:{self._sql_port}
DisableUnixSocket = 1
DirsAllowed = .
NumberOfBuffers = {self._buffers}
MaxDirtyBuffers = {self._buffers * 3 // 4}
CheckpointInterval = 0
[HTTPServer]
ServerPort = 127.0.0.1:{self.port}
ServerThreads = {self._threads}
MaxKeepAlives = 1000
KeepAliveTimeout = 600
[SPARQL]
ResultSetMaxRows = {self._max_rows}
""")
        program = find_program("virtuoso-t", "virtuoso-opensource-7-bin")
        self._launch([program, "+configfile", "virtuoso.ini", "+foreground"], ready="Server online at")

    def endpoint(self, *graphs: str) -> str:
        """The URL of an endpoint whose default graph is made of `graphs` alone. GRAPH still sees every graph."""
        return self.url + "?" + urlencode([("default-graph-uri", graph) for graph in graphs])

    def load(self, path: Path, graph: str) -> None:
        """Adds a Turtle or N-Triples file to `graph`."""
        with tempfile.NamedTemporaryFile(dir=self.folder) as copy:
            shutil.copyfile(path, copy.name)
            quoted_graph = graph.replace("'", "''")
            self.execute(f"DB.DBA.TTLP_MT(file_to_string_output('{Path(copy.name).name}'), '', '{quoted_graph}')")

    def execute(self, sql: str) -> None:
        program = find_program("isql-vt", "virtuoso-opensource-7-bin")
        done = subprocess.run([program, f"127.0.0.1:{self._sql_port}", "dba", "dba", f"exec={sql};"],
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode != 0 or "*** Error" in done.stdout:  # isql exits 0 after an SQL error.
            raise ServerError(done.stdout)


class PostgreSQL(Server):
    """Its superuser is `weft`, who needs no password."""

    _stop_signal = signal.SIGQUIT  # Immediate shutdown, which also ends the backends.

    def _start(self) -> None:
        [self.port] = free_ports(1)
        account: dict[str, Any] = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self._run("initdb", "--pgdata=data", "--username=weft", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8",
                  "--no-sync", **account)
        settings = ["listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories=", "fsync=off"]
        self._launch([self._program("postgres"), "-D", "data", *(f"--{setting}" for setting in settings)],
                     ready="ready to accept connections", **account)

    def url(self, database: str) -> str:
        return f"postgresql://weft@127.0.0.1:{self.port}/{database}"

    def odbc_url(self, database: str) -> str:
        return (f"odbc:Driver=PostgreSQL Unicode;Server=127.0.0.1;Port={self.port};Database={database};UID=weft;"
                "BoolsAsChar=0;CommLog=0")

    def create_database(self, name: str, sql: str = "") -> str:
        """Creates a database, runs `sql` in it and returns its URL."""
        self.execute(self.url("postgres"), f'CREATE DATABASE "{name}"')
        self.execute(self.url(name), sql)
        return self.url(name)

    def execute(self, url: str, sql: str) -> str:
        """Runs a psql script and returns its rows, one a line, with `|` between fields."""
        return self._run("psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1", url,
                         input=sql, env={**os.environ, "PGCLIENTENCODING": "UTF8"})

    def log(self) -> str:
        return (self.folder / "server.log").read_text(errors="replace")

    @staticmethod
    def _program(name: str) -> str:
        return find_program(name, "postgresql", sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))

    def _run(self, name: str, *arguments: str, **options: Any) -> str:
        done = subprocess.run([self._program(name), *arguments], cwd=self.folder, capture_output=True,
                              encoding="utf-8", **options)
        if done.returncode != 0:
            raise ServerError(f"{name} failed:\n{done.stderr}")
        return str(done.stdout)


class MariaDB(Server):
    """It has no accounts, and lets anyone on loopback in."""

    def _start(self) -> None:
        [self.port] = free_ports(1)
        (self.folder / "data").mkdir()
        options = [f"datadir={self.folder}/data", f"socket={self.folder}/socket", "bind-address=127.0.0.1",
                   f"port={self.port}", f"user={pwd.getpwuid(os.geteuid()).pw_name}", "skip-grant-tables",
                   "character-set-server=utf8mb4", "innodb-log-file-size=8M", "innodb-flush-log-at-trx-commit=0",
                   "debug-no-sync"]
        program = find_program("mariadbd", "mariadb-server", [Path("/usr/sbin")])
        self._launch([program, "--no-defaults", *(f"--{option}" for option in options)], ready="ready for connections")

    def create_database(self, name: str, sql: str = "") -> str:
        """Creates a database, runs `sql` in it with standard quotes, and returns its URL."""
        self.execute(f'SET sql_mode = ANSI_QUOTES; CREATE DATABASE "{name}"; USE {name};\n{sql}')
        return f"mariadb://weft@127.0.0.1:{self.port}/{name}"

    def execute(self, sql: str) -> str:
        """Runs a script and returns its rows, one a line."""
        done = subprocess.run([find_program("mariadb", "mariadb-server"), "--no-defaults", "--host=127.0.0.1",
                               f"--port={self.port}", "--default-character-set=utf8mb4", "--skip-column-names"],
                              input=sql, capture_output=True, encoding="utf-8")
        if done.returncode != 0:
            raise ServerError(done.stderr)
        return done.stdout
