"""What vocabularies and an ontology make of some quads, worked out in the plainest way."""

from collections.abc import Collection, Iterable, Iterator

from tests.support import terms
from tests.support.terms import RDF, Quad, Term

TYPE = f"<{RDF}type>"
SUBCLASS, SUBPROPERTY, DOMAIN, RANGE = (f"<http://www.w3.org/2000/01/rdf-schema#{name}>"
                                        for name in ("subClassOf", "subPropertyOf", "domain", "range"))
SAME_AS, SAME_CLASS, SAME_PROPERTY = (f"<http://www.w3.org/2002/07/owl#{name}>"
                                      for name in ("sameAs", "equivalentClass", "equivalentProperty"))
SCHEMA_PREDICATES = (SUBCLASS, SUBPROPERTY, DOMAIN, RANGE)


def renamed(quads: Iterable[Quad], vocabulary: Collection[Quad]) -> set[Quad]:
    def shared(term: Term, *relations: Term) -> list[Term]:
        return [rule.object for rule in vocabulary if rule.subject == term and rule.predicate in relations] or [term]

    return {Quad(subject, predicate, value, quad.graph) for quad in quads
            for subject in shared(quad.subject, SAME_AS)
            for predicate in shared(quad.predicate, SAME_PROPERTY, SUBPROPERTY)
            for value in shared(quad.object, SAME_AS, *([SAME_CLASS, SUBCLASS] if predicate == TYPE else []))}


def closed_ontology(ontology: Iterable[Quad]) -> set[Quad]:
    """Runs the rules until nothing is new, with each triple as data and as schema."""
    closed = set(ontology)
    while new := {*_consequences(closed, closed), *_chains(closed)} - closed:
        closed |= new
    return closed


def closure(quads: Iterable[Quad], closed_schema: Collection[Quad]) -> set[Quad]:
    closed = set(quads)
    while new := set(_consequences(closed, closed_schema)) - closed:
        closed |= new
    return closed


def _chains(schema: Collection[Quad]) -> Iterator[Quad]:
    """rdfs5 and rdfs11."""
    return (a._replace(object=b.object) for a in schema if a.predicate in (SUBCLASS, SUBPROPERTY)
            for b in schema if (b.subject, b.predicate) == (a.object, a.predicate))


def _consequences(quads: Collection[Quad], schema: Collection[Quad]) -> Iterator[Quad]:
    """rdfs2, rdfs3, rdfs7 and rdfs9."""
    for about, relation, other, _ in [rule for rule in schema if rule.predicate in SCHEMA_PREDICATES]:
        for subject, predicate, value, graph in quads if terms.is_iri(other) else []:
            if (relation, about) == (DOMAIN, predicate) or (relation, about, predicate) == (SUBCLASS, value, TYPE):
                yield Quad(subject, TYPE, other, graph)
            if (relation, about) == (RANGE, predicate) and not terms.is_literal(value):
                yield Quad(value, TYPE, other, graph)
            if (relation, about) == (SUBPROPERTY, predicate):
                yield Quad(subject, other, value, graph)
