"""RDF terms as N-Triples text, spelled in one way only, so that equal terms are equal strings."""

import functools
import re
from typing import NamedTuple

Term = str
DEFAULT_GRAPH = ""

XSD = "http://www.w3.org/2001/XMLSchema#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
EXAMPLE = "http://example.org/"
PREFIXES = {"": EXAMPLE, "xsd": XSD, "rdf": RDF}
PROLOGUE = "".join(f"PREFIX {name}: <{namespace}>\n" for name, namespace in PREFIXES.items())

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_UNESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_BARE_LITERALS = {XSD + "integer": r"-?\d+", XSD + "decimal": r"-?\d+\.\d+", XSD + "boolean": "true|false"}


class Quad(NamedTuple):
    subject: Term
    predicate: Term
    object: Term
    graph: Term = DEFAULT_GRAPH


class Literal(NamedTuple):
    text: str
    datatype: str
    language: str


def literal(text: str, datatype: str = XSD + "string", language: str = "") -> Term:
    quoted = f'"{text.translate(_ESCAPES)}"'
    if language:
        return f"{quoted}@{language.lower()}"
    return quoted if datatype == XSD + "string" else f"{quoted}^^<{datatype}>"


def is_iri(term: Term) -> bool:
    return term.startswith("<")


def is_blank(term: Term) -> bool:
    return term.startswith("_:")


def is_literal(term: Term) -> bool:
    return term.startswith('"')


@functools.lru_cache(maxsize=4096)
def split_literal(term: Term) -> Literal:
    escaped, _, suffix = term[1:].rpartition('"')
    text = re.sub(r"\\(.)", lambda match: _UNESCAPES.get(match[1], match[1]), escaped)
    if suffix.startswith("@"):
        return Literal(text, RDF + "langString", suffix[1:])
    return Literal(text, suffix[3:-1] or XSD + "string", "")


def text_of(term: Term) -> str:
    """An IRI without its brackets, a blank node's label or a literal's lexical form."""
    if is_literal(term):
        return split_literal(term).text
    return term[1:-1] if is_iri(term) else term[2:]


def from_json(term: dict[str, str]) -> Term:
    """Reads a term of the SPARQL JSON results format."""
    if term["type"] == "uri":
        return f"<{term['value']}>"
    if term["type"] == "bnode":
        return "_:" + term["value"]
    return literal(term["value"], term.get("datatype", XSD + "string"), term.get("xml:lang", ""))


@functools.lru_cache(maxsize=4096)
def abbreviate(term: Term) -> str:
    """The short form that means the same term in Turtle and SPARQL after PROLOGUE."""
    if is_literal(term):
        text, datatype, _ = split_literal(term)
        if datatype in _BARE_LITERALS and re.fullmatch(_BARE_LITERALS[datatype], text):
            return text
        return term if not term.endswith(">") else f"{literal(text)}^^{abbreviate(f'<{datatype}>')}"
    for name, namespace in PREFIXES.items():
        if match := re.fullmatch(rf"<{re.escape(namespace)}(\w+)>", term):
            return f"{name}:{match[1]}"
    return term


def scope_blank_nodes(quads: list[Quad], scope: str) -> list[Quad]:
    """Relabels blank nodes so that they differ from those of any other scope."""
    return [Quad(*(f"_:{scope}_{term[2:]}" if is_blank(term) else term for term in quad)) for quad in quads]


def to_nquads(quads: list[Quad]) -> str:
    return "".join(f"{' '.join(quad)} .\n" for quad in quads)
