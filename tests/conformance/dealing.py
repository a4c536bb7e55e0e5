"""Deals a data set over several members, so that their union is that data set."""

import random

from tests.support import terms
from tests.support.terms import Quad, Term


def deal(quads: list[Quad], hands: int, rng: random.Random) -> list[list[Quad]]:
    """Quads that share a blank node stay together, in one hand. Some of the others go to two."""
    dealt: list[list[Quad]] = [[] for _ in range(hands)]
    for quad in quads:
        if not _blank_nodes(quad):
            for hand in rng.sample(dealt, 2 if rng.random() < 0.3 else 1):
                hand.append(quad)
    for component in _blank_components(quads):
        rng.choice(dealt).extend(component)
    return dealt


def _blank_nodes(quad: Quad) -> set[Term]:
    return set(filter(terms.is_blank, quad))


def _blank_components(quads: list[Quad]) -> list[list[Quad]]:
    components: list[tuple[set[Term], list[Quad]]] = []
    for quad in quads:
        if nodes := _blank_nodes(quad):
            joined = [component for component in components if component[0] & nodes]
            components = [component for component in components if component not in joined]
            components.append((nodes.union(*(labels for labels, _ in joined)),
                               [*(held for _, group in joined for held in group), quad]))
    return [group for _, group in components]
