"""The kinds of source in which the lending library's data can lie."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from bench.wide import lending
from bench.wide.clock import TIMEOUT_SECONDS
from bench.wide.yardsticks import Client, Endpoint, Fragments, Oxigraph, Yardstick
from tests.server.serving import serve
from tests.support import oxigraph, weft
from tests.support.databases import create_sqlite
from tests.support.fragments import LdfServer
from tests.support.servers import MariaDB, PostgreSQL, Virtuoso

NAMES = ("file", "sqlite", "postgresql", "mariadb", "odbc", "virtuoso", "endpoint", "tpf", "mixed", "vocabulary",
         "reasoning")
# With more loans than this, the source itself takes too long.
MOST_LOANS = {"tpf": 1000, "virtuoso": 50_000}


@dataclass(frozen=True)
class Place:
    catalog: Path
    yardstick: Yardstick
    # Of a database.
    url: str | None = None
    schema_dump: Sequence[str | Path] = ()


class Places(ExitStack):
    """Each is loaded when it is first used. It has a method for each of NAMES."""

    def __init__(self, loans: int, folder: Path, oxigraph_python: str) -> None:
        super().__init__()
        self.folder = folder
        self._tables = lending.invent_tables(loans)
        self.triples = lending.write_triples(folder / "lending.nt", self._tables)
        self.oxigraph = self.enter_context(Oxigraph(oxigraph_python, self.triples))

    def named(self, name: str) -> Place:
        place: Place = getattr(self, name)()
        return place

    def file(self) -> Place:
        return Place(self._catalog("file", {"lending": {"type": "file", "paths": [self.triples]}}), self.oxigraph)

    def sqlite(self) -> Place:
        path = self.folder / "lending.db"
        url = create_sqlite(path, lending.sql_script(self._tables) + "ANALYZE")
        return self._database("sqlite", url, ["sqlite3", "-bail", path], ["sqlite3", path, ".schema"])

    def postgresql(self) -> Place:
        url = self._postgresql.url("lending")
        return self._database("postgresql", url, self._psql(), ["pg_dump", "--schema-only", url])

    def odbc(self) -> Place:
        return self._database("odbc", self._postgresql.odbc_url("lending"), self._psql(),
                              ["pg_dump", "--schema-only", self._postgresql.url("lending")])

    def mariadb(self) -> Place:
        server = self.enter_context(MariaDB())
        server.execute("SET GLOBAL innodb_buffer_pool_size = 512 * 1024 * 1024")
        url = server.create_database("lending", lending.sql_script(self._tables, timestamp="DATETIME")
                                     + f"ANALYZE TABLE {', '.join(self._tables)};")
        server.execute(f"SET GLOBAL max_statement_time = {TIMEOUT_SECONDS + 1}")
        address = ["--no-defaults", "--host=127.0.0.1", f"--port={server.port}"]
        return self._database("mariadb", url, ["mariadb", *address, "--quick", "lending"],
                              ["mariadb-dump", *address, "--no-data", "lending"])

    def virtuoso(self) -> Place:
        server = self.enter_context(Virtuoso(buffers=200_000))
        server.load(self.triples, "urn:lending")
        server.execute("checkpoint")
        url = server.endpoint("urn:lending")
        return Place(self._catalog("virtuoso", {"lending": {"type": "sparql", "url": url}}),
                     Endpoint(url, self.oxigraph, "xml"))

    def endpoint(self) -> Place:
        """A standard engine, played by `weft serve` over the file."""
        url = self.enter_context(serve("-s", self.triples)).url
        source = {"type": "sparql", "url": url, "engine": "generic"}
        return Place(self._catalog("endpoint", {"lending": source}), Endpoint(url, self.oxigraph, "json"))

    def tpf(self) -> Place:
        quads = oxigraph.parse(self.triples.read_text(), "nt")
        url = self.enter_context(LdfServer(quads)).url
        return Place(self._catalog("tpf", {"lending": {"type": "tpf", "url": url}}),
                     Fragments(url, Counter(quad.predicate[1:-1] for quad in quads)))

    def mixed(self) -> Place:
        """Loans in PostgreSQL, readers in SQLite, and the rest in a file, beside Oxigraph with everything."""
        loans, readers, rest = ({name: self._tables[name] for name in names}
                                for names in (["loan"], ["reader"], ["branch", "book"]))
        in_postgresql = self._postgresql.create_database("loans", lending.sql_script(loans) + "VACUUM ANALYZE")
        in_sqlite = create_sqlite(self.folder / "readers.db", lending.sql_script(readers) + "ANALYZE")
        return Place(self._catalog("mixed", {
            "loans": self._mapped("loans", in_postgresql, loans),
            "readers": self._mapped("readers", in_sqlite, readers),
            "books": {"type": "file", "paths": [lending.write_triples(self.folder / "books.nt", rest)]}}),
            self.oxigraph)

    def vocabulary(self) -> Place:
        """PostgreSQL, with a mapping whose classes and properties all have other names."""
        source = self._mapped("own", self._postgresql.url("lending"), self._tables, terms="http://own.example/")
        source["vocabulary"] = lending.write_vocabulary(self.folder / "vocabulary.ttl", "http://own.example/")
        return Place(self._catalog("vocabulary", {"lending": source}), Client(self._psql()))

    def reasoning(self) -> Place:
        """PostgreSQL, under an ontology whose domains and ranges the data already obeys."""
        source = self._mapped("reasoning", self._postgresql.url("lending"), self._tables)
        reasoning = {"ontology": [lending.write_ontology(self.folder / "ontology.ttl")]}
        return Place(self._catalog("reasoning", {"lending": source}, reasoning=reasoning), Client(self._psql()))

    @functools.cached_property
    def _postgresql(self) -> PostgreSQL:
        server = self.enter_context(PostgreSQL())
        server.create_database("lending", lending.sql_script(self._tables) + "VACUUM ANALYZE; "
                               f"ALTER USER weft SET statement_timeout = '{TIMEOUT_SECONDS + 1}s'")
        return server

    def _psql(self) -> list[str]:
        return ["psql", "--no-psqlrc", "--no-align", "--set=ON_ERROR_STOP=1", self._postgresql.url("lending")]

    def _mapped(self, name: str, url: str, tables: lending.Tables, terms: str = lending.BASE) -> dict[str, object]:
        return {"type": "sql", "url": url, "mapping": lending.write_mapping(self.folder / f"{name}.ttl", tables, terms)}

    def _database(self, name: str, url: str, client: Sequence[str | Path], schema_dump: Sequence[str | Path]) -> Place:
        return Place(self._catalog(name, {"lending": self._mapped(name, url, self._tables)}), Client(client), url,
                     schema_dump)

    def _catalog(self, name: str, sources: Mapping[str, object], **sections: object) -> Path:
        return weft.write_catalog(self.folder / f"{name}.toml",
                                  {"sources": sources, "settings": {"timeout": f"{TIMEOUT_SECONDS}s"}, **sections})
