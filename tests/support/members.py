"""Puts the same quads behind any kind of source, and asks weft about them."""

import contextlib
import dataclasses
import functools
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from tests.support import databases, fragments, oxigraph, tables, terms, views, weft
from tests.support.answers import Answer, makes_graph
from tests.support.servers import Virtuoso, started
from tests.support.terms import Quad

# A privileged port, so no test's server can be given it.
CLOSED_ORIGIN = "http://127.0.0.1:1"
# Whatever address a query names, weft may contact nothing but its members.
MEMBERS_ONLY = {"allow_services": [CLOSED_ORIGIN]}
HANG_SECONDS = 30
# The name of the member that holds the ontology, in weft too.
ONTOLOGY = "reasoning.ontology"
FRAGMENT_KINDS = ("tpf", "brtpf", "ldf")


@dataclass(frozen=True)
class Member:
    """`kind` is file, sparql (an endpoint backed by weft), oxigraph, virtuoso, unreachable, or a kind of database or of
    fragment server."""

    name: str
    kind: str
    quads: list[Quad]
    variant: int = 0  # Chooses an endpoint's result format, or a database's design.
    keys: Mapping[str, object] = field(default_factory=dict)  # Further keys of its catalog entry.
    vocabulary: tuple[Quad, ...] = ()


def as_seen(members: list[Member]) -> list[Member]:
    """With the quads that a query should see: in the shared vocabulary, and with all that they entail."""
    schema = views.closed_ontology(quad for member in members if member.name == ONTOLOGY for quad in member.quads)

    def seen(member: Member) -> list[Quad]:
        if member.name == ONTOLOGY:
            return sorted(schema)
        if not schema and not member.vocabulary:
            return member.quads
        return sorted(views.closure(views.renamed(member.quads, member.vocabulary), schema))

    return [dataclasses.replace(member, quads=seen(member), vocabulary=()) for member in members]


@contextlib.contextmanager
def deploy(members: list[Member]) -> Iterator[Path]:
    """Gives a catalog of the members, which exist until the block ends."""
    with contextlib.ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="weft-members-")))
        site = _Site(folder, cleanup)
        sources = {member.name: {**site.source(member), **site.vocabulary(member), **member.keys}
                   for member in members if member.name != ONTOLOGY}
        sections: dict[str, Any] = {"sources": sources, "settings": MEMBERS_ONLY}
        for ontology in [member for member in members if member.name == ONTOLOGY]:
            sections["reasoning"] = {"ontology": site.source(ontology)["paths"]}
        catalog = weft.write_catalog(folder / "catalog.toml", sections)
        if any("changes" in member.keys for member in members):
            analysis = weft.run("analyze", "-c", catalog)
            assert analysis.status == 0, analysis.error
        yield catalog


@functools.cache
def _virtuoso_server() -> Virtuoso:
    return started(Virtuoso())


@dataclass(frozen=True)
class _Site:
    folder: Path
    cleanup: contextlib.ExitStack

    def source(self, member: Member) -> dict[str, Any]:
        return {"file": self._file, "sparql": self._weft_endpoint, "oxigraph": self._oxigraph_endpoint,
                **dict.fromkeys([*databases.KINDS, "trino"], self._database),
                **dict.fromkeys(FRAGMENT_KINDS, self._fragments),
                "virtuoso": self._virtuoso, "unreachable": self._unreachable}[member.kind](member)

    def vocabulary(self, member: Member) -> dict[str, Any]:
        text = terms.to_nquads(list(member.vocabulary))
        return {"vocabulary": self._write(f"{member.name}-terms.nt", text)} if text else {}

    def _fragments(self, member: Member) -> dict[str, Any]:
        if member.kind == "ldf":
            return {"type": "tpf", "url": self.cleanup.enter_context(fragments.LdfServer(member.quads)).url}
        server = self.cleanup.enter_context(fragments.FragmentServer(member.quads, [2, 7, 100][member.variant % 3]))
        return {"type": member.kind, "url": server.url}

    def _write(self, name: str, text: str) -> Path:
        (self.folder / name).write_bytes(text.encode())
        return self.folder / name

    def _file(self, member: Member) -> dict[str, Any]:
        return {"type": "file", "paths": [self._write(f"{member.name}.nq", terms.to_nquads(member.quads))]}

    def _weft_endpoint(self, member: Member) -> dict[str, Any]:
        catalog = weft.write_catalog(self.folder / f"{member.name}-backend.toml",
                                     {"sources": {"backend": self._file(member)}, "settings": MEMBERS_ONLY})
        return self._endpoint(member, oxigraph.store_backed_by_weft(weft.program("weft-driver"), catalog))

    def _oxigraph_endpoint(self, member: Member) -> dict[str, Any]:
        return self._endpoint(member, oxigraph.store(member.quads))

    def _endpoint(self, member: Member, store: contextlib.AbstractContextManager[oxigraph.Store]) -> dict[str, Any]:
        return {"type": "sparql", "url": self.cleanup.enter_context(store).url(["json", "xml"][member.variant % 2])}

    def _virtuoso(self, member: Member) -> dict[str, Any]:
        """All such members share one server, so only one of them may have named graphs."""
        server, default = _virtuoso_server(), f"urn:default:{uuid.uuid4().hex}"
        named = sorted({quad.graph[1:-1] for quad in member.quads if quad.graph != terms.DEFAULT_GRAPH})
        file = server.folder / f"{member.name}.nq"
        file.write_bytes(terms.to_nquads(member.quads).encode())
        clearing = "".join(f"SPARQL CLEAR GRAPH <{graph}>; " for graph in named)
        server.execute(f"{clearing}DB.DBA.TTLP(file_to_string('{file.name}'), '', '{default}', 512)")
        dataset = [("default-graph-uri", default), *(("named-graph-uri", graph) for graph in named or ["urn:none"])]
        return {"type": "sparql", "url": f"{server.url}?{urlencode(dataset)}"}

    def _unreachable(self, member: Member) -> dict[str, Any]:
        return {"type": "sparql", "url": f"{CLOSED_ORIGIN}/{member.name}", "service_only": True}

    def _database(self, member: Member) -> dict[str, Any]:
        database = tables.lay_out(member.quads, member.variant, member.kind)
        url = self.cleanup.enter_context(databases.create(member.kind, "\n".join(database.statements), self.folder))
        mapping = self._write(f"{member.name}.ttl", database.mapping)
        return {"type": "sql", "url": url, "mapping": mapping, "keys": database.keys}


class QueryFailed(AssertionError):
    def __init__(self, status: int | str, message: str) -> None:
        super().__init__(f"weft failed ({status}): {message}")
        self.status = status


def ask(driver: weft.Driver, catalog: Path, query: str, settings: Mapping[str, object] | None = None,
        base: str | None = None) -> Answer:
    """Raises QueryFailed unless weft claims a whole answer."""
    graph = makes_graph(query)
    try:
        outcome = driver.query(catalog, query, format="nt" if graph else "json", settings=settings, base=base,
                               timeout=HANG_SECONDS)
    except weft.DriverDied as error:
        raise QueryFailed("hang" if "gave no answer" in str(error) else "crash", str(error)) from None
    if outcome.status != 0:
        raise QueryFailed(outcome.status, outcome.error)
    return Answer.of_quads(set(oxigraph.parse(outcome.output, "nt"))) if graph else Answer.of_json(outcome.output)


def planner_rules() -> list[str]:
    outcome = weft.run("check", "--list-rules")
    assert outcome.status == 0, outcome.error
    return outcome.output.split()
