"""Servers of Triple Pattern Fragments: the real @ldf/server, and a small one that also speaks brTPF and can fail."""

import re
from collections.abc import Callable
from email.message import Message
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support import terms
from tests.support.loopback import LoopbackServer, QuietHandler
from tests.support.servers import Server, free_ports
from tests.support.terms import RDF, XSD, Quad, Term

HYDRA = "http://www.w3.org/ns/hydra/core#"
PARAMETERS = {"subject": RDF + "subject", "predicate": RDF + "predicate", "object": RDF + "object",
              "graph": "http://www.w3.org/ns/sparql-service-description#graph"}
# From the parameters and the right body of a reply, its status and body.
Fault = Callable[[dict[str, str], str], tuple[int, str]]


class LdfServer(Server):
    def __init__(self, quads: list[Quad]) -> None:
        self._quads = quads

    def _start(self) -> None:
        [port] = free_ports(1)
        self.url = f"http://127.0.0.1:{port}/data"
        (self.folder / "data.nq").write_bytes(terms.to_nquads(self._quads).encode())
        script = Path(__file__).with_name("ldf_server.mjs")
        self._launch(["node", str(script), str(port), str(self.folder / "data.nq")], ready="running on")


class FragmentServer(LoopbackServer):
    """Without named graphs it sends Turtle, in which the controls lie among the data."""

    def __init__(self, quads: list[Quad], page_size: int = 100) -> None:
        super().__init__(_Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/data"
        genid = f"<http://127.0.0.1:{self.server_port}/.well-known/genid/"
        self.quads = [Quad(*(f"{genid}{term[2:]}>" if terms.is_blank(term) else term for term in quad))
                      for quad in quads]
        self.has_graphs = any(quad.graph for quad in quads)
        self.page_size = page_size
        self.fault: Fault = lambda _, body: (200, body)
        self.requests: list[tuple[dict[str, str], Message]] = []

    def page(self, asked: dict[str, str]) -> str:
        keys = re.findall(r'\((<[^>]*>|"(?:[^"\\]|\\.)*"[^)]*)\)', asked.get("values", ""))
        wanted = [keys if value == "?key" else [_term(value)] if value else [] for value in map(asked.get, PARAMETERS)]
        matches = [quad for quad in self.quads if all(term in choice for term, choice in zip(quad, wanted) if choice)]
        end = int(asked.get("page", 1)) * self.page_size
        here = f"<{self.url}?{urlencode(asked)}>"
        controls = [(f"<{self.url}#dataset>", f"<{HYDRA}search>", "_:form"),
                    ("_:form", f"<{HYDRA}template>", f'"{self.url}{{?subject,predicate,object,graph}}"'),
                    (here, f"<{HYDRA}totalItems>", terms.literal(str(len(matches)), XSD + "integer"))]
        for name, position in list(PARAMETERS.items())[:3 + self.has_graphs]:
            controls += [("_:form", f"<{HYDRA}mapping>", f"_:{name}"), (f"_:{name}", f"<{HYDRA}variable>", f'"{name}"'),
                         (f"_:{name}", f"<{HYDRA}property>", f"<{position}>")]
        if end < len(matches):
            later = urlencode({**asked, "page": end // self.page_size + 1})
            controls.append((here, f"<{HYDRA}next>", f"<{self.url}?{later}>"))
        graph = f"<{self.url}#metadata>" if self.has_graphs else ""
        controls += [(graph, "<http://xmlns.com/foaf/0.1/primaryTopic>", here)] * self.has_graphs
        return terms.to_nquads([*(Quad(*triple, graph) for triple in controls), *matches[end - self.page_size:end]])


def _term(explicit: str) -> Term:
    if not explicit.startswith('"'):
        return f"<{explicit}>"
    text, _, suffix = explicit[1:].rpartition('"')
    if suffix.startswith("@"):
        return terms.literal(text, language=suffix[1:])
    return terms.literal(text, suffix.removeprefix("^^") or XSD + "string")


class _Handler(QuietHandler):
    server: FragmentServer

    def do_GET(self) -> None:
        asked = dict(parse_qsl(urlsplit(self.path).query))
        self.server.requests.append((asked, self.headers))
        status, body = self.server.fault(asked, self.server.page(asked))
        media_type = "application/n-quads" if self.server.has_graphs else "text/turtle"
        self.send_whole(status, body, {"Content-Type": media_type})
