"""Generates queries over the whole algebra.

Each variable gets a sample value from the data, and each triple pattern is cut from a triple that touches the samples
of the variables near it. So the samples tend to form a solution, and few answers are empty.
"""

import random
from dataclasses import dataclass, replace

from tests.differential import data
from tests.differential.arbiter.expressions import value_without_data
from tests.differential.expressions import ExpressionGenerator
from tests.differential.syntax import (Bgp, Binary, Call, Column, Exists, Expression, Extend, Filter, Graph, OrderKey,
                                       Path, PathOperator, Pattern, Query, Select, Service, Triple, Values, in_scope,
                                       is_grouped, is_variable)
from tests.support.answers import UNBOUND
from tests.support.members import Member
from tests.support.terms import DEFAULT_GRAPH, Quad, Term, is_blank

TRUE = data.BOOLEANS[0]


@dataclass(frozen=True)
class Place:
    """Where in a query a pattern is to stand."""

    quads: list[Quad]  # The active graph.
    size: int  # About how many operators it may have.
    near: tuple[Term, ...] = ()  # Variables of the patterns around it.
    in_service: bool = False

    def beside(self, pattern: Pattern, size: int) -> "Place":
        return replace(self, near=(*in_scope(pattern), *self.near[:2]), size=size)


class QueryGenerator:
    def __init__(self, rng: random.Random, members: list[Member]) -> None:
        self._rng = rng
        self._members = members
        self._graphs: dict[Term, list[Quad]] = {name: [] for name in [DEFAULT_GRAPH, *data.GRAPHS]}
        for member in members:
            for quad in member.quads:
                self._graphs[quad.graph].append(quad)
        self._samples: dict[Term, Term] = {}
        self._named_graphs = data.GRAPHS

    def query(self) -> Query:
        rng = self._rng
        self._samples = {}
        default: list[Term] = []
        named: list[Term] = []
        if self._chance(0.08):
            default, named = rng.sample(data.GRAPHS, rng.randint(1, 3)), rng.sample(data.GRAPHS, rng.randint(0, 2))
        self._named_graphs = named or data.GRAPHS
        quads = [quad for name in default or [DEFAULT_GRAPH] for quad in self._graphs[name]]
        place = Place(quads, size=rng.choice([0, 1, 1, 2, 2, 3, 3, 4, 5, 6]))
        form = rng.choices(["SELECT", "ASK", "CONSTRUCT"], [90, 4, 6])[0]
        select = self._select(place) if form == "SELECT" else Select(self._pattern(place))
        template = self._template(in_scope(select)) if form == "CONSTRUCT" else ()
        return Query(form, select, template, tuple(default), tuple(named))

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def _new_variable(self, sample: Term) -> Term:
        variable = f"?v{len(self._samples)}"
        self._samples[variable] = sample
        return variable

    def _pattern(self, place: Place) -> Pattern:
        if place.size <= 0:
            return self._values(place) if place.near and self._chance(0.1) else self._bgp(place)
        makers = [self._binary, self._filter, self._extend, self._select, self._graph, self._service]
        [make] = self._rng.choices(makers, [50, 20, 8, 10, 0 if place.in_service else 7, 5])
        return make(replace(place, size=place.size - 1))

    def _bgp(self, place: Place) -> Bgp:
        triples: list[Triple] = []
        for _ in range(self._rng.choices([0, 1, 2, 3], [1, 65 if place.near else 40, 25, 9])[0]):
            triples.append(self._triple(place.quads, [*place.near, *in_scope(Bgp(tuple(triples)))]))
        return Bgp(tuple(triples))

    def _triple(self, quads: list[Quad], near: list[Term]) -> Triple:
        anchors = {self._samples[variable] for variable in near}
        touching = [quad for quad in quads if quad.subject in anchors or quad.object in anchors]
        subject, predicate, value, _ = self._rng.choice(touching or quads or [Quad(*[data.ABSENT] * 3)])
        start, end = self._position(subject, near, 0.1), self._position(value, near, 0.15)
        if self._chance(0.15):
            return Triple(start, self._path(predicate, 2), end)
        return Triple(start, self._position(predicate, near, 0.92), end)

    def _position(self, term: Term, near: list[Term], constant_share: float) -> Term:
        if self._chance(0.02):  # Repeats variables, and reuses them across scopes that should not see each other.
            return self._rng.choice([*self._samples, data.ABSENT])
        holders = [variable for variable in near if self._samples[variable] == term]
        if holders and self._chance(0.9):
            return self._rng.choice(holders)
        return term if self._chance(constant_share) and not is_blank(term) else self._new_variable(term)

    def _path(self, predicate: Term, depth: int) -> Path:
        """Most often a path that matches where `predicate` does."""
        rng = self._rng
        inner = self._path(predicate, depth - 1) if depth > 1 and self._chance(0.4) else predicate
        link = rng.choice(data.LINKS)
        other: Path = link if self._chance(0.5) else PathOperator(rng.choice("^^*?"), (link,))
        symbol = rng.choice("**++?//||^!")
        if symbol == "!":
            return PathOperator(symbol, (link, PathOperator("^", (rng.choice(data.LINKS),)))[:rng.randint(1, 2)])
        return PathOperator(symbol, (other, inner) if symbol in "/|" else (inner,))

    def _values(self, place: Place) -> Values:
        rng = self._rng
        near = list(dict.fromkeys(place.near))
        variables = rng.sample(near, min(len(near), rng.randint(1, 2)))
        if self._chance(0.3):
            variables.append(self._new_variable(rng.choice(data.NUMBERS + data.TEXTS)))

        def cell(variable: Term) -> Term:
            sample = self._samples[variable]
            term = rng.choice([sample, sample, sample, UNBOUND, rng.choice([*data.NODES, *data.INTEGERS, data.ABSENT])])
            return UNBOUND if is_blank(term) else term

        return Values(tuple(variables), tuple("\t".join(map(cell, variables)) for _ in range(rng.randrange(1, 5))))

    def _binary(self, place: Place) -> Pattern:
        [keyword] = self._rng.choices(["", "OPTIONAL", "UNION", "MINUS"], [38, 32, 17, 13])
        left_size = self._rng.randint(0, place.size)
        left = self._pattern(replace(place, size=left_size))
        right = self._pattern(place.beside(left, place.size - left_size))
        if self._chance(0.3 if keyword == "" else 0.05):
            left, right = right, left
        pattern = Binary(keyword, left, right)
        if keyword == "OPTIONAL" and self._chance(0.35):
            return replace(pattern, condition=self._condition(place, pattern))
        return pattern

    def _expressions(self, place: Place, pattern: Pattern, exists_allowed: bool = True) -> ExpressionGenerator:
        variables = [*in_scope(pattern), *(place.near if self._chance(0.3) else ())]
        inner = place.beside(pattern, self._rng.randint(0, min(place.size + 1, 2)))
        return ExpressionGenerator(self._rng, {variable: self._samples[variable] for variable in variables},
                                   lambda: Exists(self._pattern(inner), self._chance(0.4)) if exists_allowed else None)

    def _condition(self, place: Place, pattern: Pattern) -> Expression:
        expressions = self._expressions(place, pattern)
        for _ in range(3):
            condition = expressions.condition()
            if value_without_data(condition, self._samples) == TRUE:
                break
        return condition

    def _filter(self, place: Place) -> Pattern:
        pattern = self._pattern(place)
        return Filter(pattern, self._condition(place, pattern))

    def _computed(self, expression: Expression) -> Column:
        return Column(self._new_variable(value_without_data(expression, self._samples) or data.INTEGERS[1]), expression)

    def _extend(self, place: Place) -> Pattern:
        pattern = self._pattern(place)
        expression = self._expressions(place, pattern).value()
        unused = [variable for variable in place.near if variable not in in_scope(pattern)
                  and self._samples[variable] == value_without_data(expression, self._samples)]
        return Extend(pattern, unused[0] if unused else self._computed(expression).variable, expression)

    def _graph(self, place: Place) -> Pattern:
        name = self._rng.choice(self._named_graphs)
        term = self._position(name, list(place.near), 0.3)
        return Graph(term, self._pattern(replace(place, quads=self._graphs[name])))

    def _service(self, place: Place) -> Pattern:
        member = self._rng.choice(self._members)
        quads = [quad for quad in member.quads if quad.graph == DEFAULT_GRAPH]
        return Service(member.name, self._pattern(replace(place, quads=quads, in_service=True)), self._chance(0.2))

    def _select(self, place: Place) -> Select:
        pattern = self._pattern(place)
        variables = in_scope(pattern)
        if not variables:
            return Select(pattern)
        if self._chance(0.25):
            return self._modified(self._grouped(place, pattern))
        kept = [variable for variable in variables if self._chance(0.9 if variable in place.near else 0.65)]
        columns = [Column(variable) for variable in kept or variables]
        if self._chance(0.15):
            columns.append(self._computed(self._expressions(place, pattern).value()))
        return self._modified(Select(pattern, () if self._chance(0.25) else tuple(columns), self._chance(0.25)))

    def _grouped(self, place: Place, pattern: Pattern) -> Select:
        rng = self._rng
        variables = in_scope(pattern)
        expressions = self._expressions(replace(place, near=()), pattern, exists_allowed=False)
        keys = [Column(variable) for variable in rng.sample(variables, min(len(variables), rng.choice([0, 1, 1, 2])))]
        if self._chance(0.1) and not is_variable(key := expressions.value(1)):  # Oxigraph refuses (?a AS ?b) here.
            keys.append(self._computed(key))
        columns = [Column(column.variable) for column in keys if self._chance(0.85)]
        columns += [self._computed(expressions.aggregate()) for _ in range(rng.randint(1, 2))]
        having = Call(rng.choice([">=", "!=", "<"]), (expressions.aggregate(), rng.choice(data.INTEGERS)))
        return Select(pattern, tuple(columns), self._chance(0.1), tuple(keys), having if self._chance(0.2) else None)

    def _modified(self, select: Select) -> Select:
        """Orders by every column, which leaves few ties for OFFSET and LIMIT to cut through."""
        rng = self._rng
        if not self._chance(0.25):
            return select
        keys: list[Expression] = list(in_scope(select))
        rng.shuffle(keys)
        if self._chance(0.25):
            visible = select if is_grouped(select) or select.distinct or self._chance(0.5) else select.pattern
            keys.insert(0, self._expressions(Place([], 0), visible, exists_allowed=False).value(1))
        return replace(select, order_by=tuple(OrderKey(key, self._chance(0.4)) for key in keys),
                       offset=rng.choice([None, None, None, 1, 2]), limit=rng.choice([None, None, 1, 2, 3, 5]))

    def _template(self, variables: list[Term]) -> tuple[Triple, ...]:
        rng = self._rng
        nodes = [*variables, *variables, "_:made", data.NODES[0]]
        return tuple(Triple(rng.choice(nodes), rng.choice([*data.LINKS, *variables[:1]]), rng.choice(nodes))
                     for _ in range(rng.randint(1, 3)))
