"""Gives generated members vocabularies, an ontology, or both, over the terms that their data has anyway."""

import dataclasses
import random

from tests.differential.data import LINKS, NODES, RANGES
from tests.support.members import ONTOLOGY, Member
from tests.support.terms import EXAMPLE, Quad, Term
from tests.support.views import DOMAIN, RANGE, SAME_AS, SAME_CLASS, SAME_PROPERTY, SUBCLASS, SUBPROPERTY, TYPE

CLASSES = NODES[:5]
# More than weft asks for one by one.
MANY = 20


def with_views(rng: random.Random, members: list[Member]) -> list[Member]:
    maps, reasons = rng.choice([(True, False), (False, True), (True, True)])
    viewed = [dataclasses.replace(member, quads=[_typed(quad) for quad in member.quads],
                                  vocabulary=_vocabulary(rng) if maps and rng.random() < 0.8 else ())
              for member in members]
    return viewed + [Member(ONTOLOGY, "file", _ontology(rng))] * reasons


def _typed(quad: Quad) -> Quad:
    return quad._replace(predicate=TYPE) if quad.predicate == LINKS[-1] else quad


def _property(rng: random.Random) -> Term:
    return TYPE if rng.random() < 0.04 else rng.choice([*LINKS, *LINKS, *RANGES])


def _hierarchies(rng: random.Random, of_classes: list[Term], of_properties: list[Term]) -> list[Quad]:
    rules = [Quad(rng.choice(CLASSES), rng.choice(of_classes), rng.choice(CLASSES)) for _ in range(rng.randrange(4))]
    rules += [Quad(_property(rng), rng.choice(of_properties), _property(rng)) for _ in range(rng.randrange(4))]
    for relation, wider in [(SUBCLASS, rng.choice(CLASSES)), (SUBPROPERTY, rng.choice(LINKS))]:
        if rng.random() < 0.2:
            rules += [Quad(f"<{EXAMPLE}rare{number}>", relation, wider) for number in range(MANY)]
    return rules


def _vocabulary(rng: random.Random) -> tuple[Quad, ...]:
    entities = [Quad(rng.choice(NODES), SAME_AS, rng.choice(NODES)) for _ in range(rng.choice([0, 0, 0, 1, 4]))]
    return (*_hierarchies(rng, [SAME_CLASS, SUBCLASS], [SAME_PROPERTY, SUBPROPERTY]), *entities)


def _ontology(rng: random.Random) -> list[Quad]:
    ends = [Quad(_property(rng), rng.choice([DOMAIN, RANGE]), rng.choice(CLASSES)) for _ in range(rng.randint(1, 5))]
    return _hierarchies(rng, [SUBCLASS], [SUBPROPERTY]) + ends
