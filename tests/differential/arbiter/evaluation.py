"""Evaluates the algebra bottom-up (SPARQL 1.1, 18.5 and 18.6)."""

import decimal
import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tests.differential import syntax
from tests.differential.arbiter import ordering
from tests.differential.arbiter.expressions import ExpressionEvaluator
from tests.differential.arbiter.paths import PathEvaluator, Triples
from tests.differential.arbiter.readings import Reading, Readings, Unspecified, under_every_reading
from tests.differential.syntax import (Bgp, Binary, Column, Extend, Filter, Graph, Pattern, Query, Select, Service,
                                       Triple, Values, is_variable)
from tests.support import terms
from tests.support.answers import UNBOUND, Answer, Solution
from tests.support.members import Member
from tests.support.terms import DEFAULT_GRAPH, Quad, Term

decimal.getcontext().prec = 60


def right_answers(query: Query, members: list[Member]) -> Iterator[Answer]:
    """One for each way to read the specification that bears on the query. Raises Unspecified or TooLarge."""
    return under_every_reading(lambda readings: _answer(query, members, readings))


def _answer(query: Query, members: list[Member], readings: Readings) -> Answer:
    quads = [quad for member in members for quad in member.quads]

    def merge(names: Sequence[Term], source: list[Quad] = quads) -> Triples:
        return frozenset(quad[:3] for quad in source if quad.graph in names)

    explicit = query.default_graphs or query.named_graphs
    names = query.named_graphs if explicit else {quad.graph for quad in quads} - {DEFAULT_GRAPH}
    named = {name: merge([name]) for name in names if merge([name]) or Reading.UNKNOWN_GRAPHS_ARE_EMPTY in readings}
    services = {member.name: merge([DEFAULT_GRAPH], member.quads) for member in members}
    default = merge(query.default_graphs if explicit else [DEFAULT_GRAPH])
    rows = _Evaluator(readings, default, named, services).select(query.select)
    if query.form == "ASK":
        return Answer.of_boolean(bool(rows))
    if query.form == "CONSTRUCT":
        return Answer.of_quads({quad for number, (_, row) in enumerate(rows)
                                for quad in _instantiate(query.template, row, number)})
    return Answer([name[1:] for name in syntax.in_scope(query.select)],
                  [{name[1:]: term for name, term in row.items()} for _, row in rows], [rank for rank, _ in rows])


def _instantiate(template: tuple[Triple, ...], solution: Solution, number: int) -> Iterator[Quad]:
    for triple in template:
        subject, predicate, value = (f"{term}{number}" if terms.is_blank(term) else solution.get(term, term)
                                     for term in (triple.subject, str(triple.path), triple.object))
        if subject[0] in "<_" and terms.is_iri(predicate) and not is_variable(value):
            yield Quad(subject, predicate, value)


def _compatible(left: Solution, right: Solution) -> bool:
    return all(left.get(name, term) == term for name, term in right.items())


class TooLarge(Exception):
    """The query makes so many intermediate solutions that it would only slow the test down."""


@dataclass
class _Budget:
    steps: int = 8000

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise TooLarge


@dataclass(frozen=True)
class _Evaluator:
    readings: Readings
    graph: Triples
    named_graphs: dict[Term, Triples]
    services: dict[str, Triples]
    # What an enclosing EXISTS substitutes. Every solution carries it, so that expressions see it.
    outer: Solution = field(default_factory=dict)
    budget: _Budget = field(default_factory=_Budget)

    def solutions(self, pattern: Pattern) -> list[Solution]:
        rows = [self.outer]
        match pattern:
            case Bgp():
                for triple in pattern.triples:
                    rows = self._join(rows, self._matches(triple))
                return rows
            case Values():
                return self._join(rows, [{name: term for name, term in zip(pattern.variables, row.split("\t"))
                                          if term != UNBOUND} for row in pattern.rows])
            case Binary():
                return self._binary(pattern, self.solutions(pattern.left), self.solutions(pattern.right))
            case Filter():
                return [row for row in self.solutions(pattern.pattern)
                        if self._expressions.holds(pattern.condition, row)]
            case Extend():
                if pattern.variable in self.outer:
                    raise Unspecified("substitution into the variable of a BIND")
                column = Column(pattern.variable, pattern.expression)
                return [self._expressions.extend(row, [column]) for row in self.solutions(pattern.pattern)]
            case Graph():
                return [row for name, graph in self.named_graphs.items()
                        for row in self._join(replace(self, graph=graph).solutions(pattern.pattern),
                                              _bind([pattern.name], [name]))]
            case Service():
                return self._service(pattern)
            case Select():
                return self._join(rows, [row for _, row in self._inside(pattern).select(pattern)])

    def _join(self, left: list[Solution], right: list[Solution]) -> list[Solution]:
        return list(itertools.chain(*self._merges(left, right)))

    def _merges(self, left: list[Solution], right: list[Solution]) -> list[list[Solution]]:
        """For each left solution, its merges with the compatible right ones."""
        key = [name for name in (left[0] if left else ()) if all(name in row for row in itertools.chain(right, left))]
        index = defaultdict(list)
        for other in right:
            index[tuple(other[name] for name in key)].append(other)
        partners = [index[tuple(one[name] for name in key)] for one in left]
        self.budget.spend(len(right) + sum(map(len, partners)))
        return [[one | other for other in others if _compatible(one, other)] for one, others in zip(left, partners)]

    def _matches(self, triple: Triple) -> list[Solution]:
        start, end = (self.outer.get(term, term) for term in (triple.subject, triple.object))
        if isinstance(triple.path, str):
            return _scan(self.graph, start, triple.path, end)
        pairs = PathEvaluator(self.graph, self.readings).pairs(
            triple.path, None if is_variable(start) else start, None if is_variable(end) else end)
        return [row for pair in pairs for row in _bind([start, end], pair)]

    def _binary(self, pattern: Binary, left: list[Solution], right: list[Solution]) -> list[Solution]:
        if pattern.keyword == "UNION":
            return left + right
        if pattern.keyword == "OPTIONAL":
            extended = [[both for both in merges if self._expressions.holds(pattern.condition, both)]
                        for merges in self._merges(left, right)]
            return [row for one, rows in zip(left, extended) for row in rows or [one]]
        if pattern.keyword == "MINUS":
            ignored = set(self.outer)
            shared = ignored & set(syntax.in_scope(pattern.left)) & set(syntax.in_scope(pattern.right))
            if shared and Reading.SUBSTITUTED_VARIABLES_COUNT_IN_MINUS in self.readings:
                ignored -= shared
            return [one for one in left
                    if not any((one.keys() & other.keys()) - ignored and _compatible(one, other) for other in right)]
        return self._join(left, right)

    def _service(self, service: Service) -> list[Solution]:
        inner = replace(self, graph=self.services[service.member], named_graphs={})
        if not any(terms.is_blank(term) for triple in inner.graph for term in triple):
            return inner.solutions(service.pattern)
        if Reading.SERVICES_RENAME_BLANK_NODES in self.readings:
            renamed = terms.scope_blank_nodes([Quad(*triple) for triple in inner.graph], str(id(service)))
            inner = replace(inner, graph=frozenset(quad[:3] for quad in renamed))
        return inner.solutions(service.pattern)

    def _inside(self, select: Select) -> "_Evaluator":
        substituted = self.outer.keys() & syntax.mentioned(select)
        hidden = substituted - set(syntax.in_scope(select))
        if substituted and Reading.SUBSTITUTION_STOPS_AT_SUBSELECTS in self.readings:
            substituted = set()
        elif hidden and Reading.SUBSTITUTION_REACHES_HIDDEN_VARIABLES not in self.readings:
            substituted -= hidden
        return replace(self, outer={name: self.outer[name] for name in substituted})

    def select(self, select: Select) -> ordering.Ranked:
        rows = self.solutions(select.pattern)
        groups = self._groups(select, rows) if syntax.is_grouped(select) else [(row, []) for row in rows]
        projected = syntax.in_scope(select)
        keyed = []
        for row, group in groups:
            if self._expressions.holds(select.having, row, group):
                row = self._expressions.extend(row, select.columns, group)
                keyed.append((tuple(self._expressions.value(key.expression, row, group) for key in select.order_by),
                              {name: row[name] for name in projected if name in row}))
        self.budget.spend(len({keys for keys, _ in keyed}) ** 2 // 4)
        ranked = ordering.rank(keyed, [key.descending for key in select.order_by])
        if select.distinct:
            first = {frozenset(row.items()): (rank, row) for rank, row in reversed(ranked)}
            ranked = sorted(first.values(), key=lambda ranked_row: ranked_row[0])
        return ordering.cut(ranked, select.offset, select.limit)

    def _groups(self, select: Select, rows: list[Solution]) -> list[tuple[Solution, list[Solution]]]:
        if not select.group_by:
            return [({}, rows)]
        groups = defaultdict(list)
        for row in rows:
            row = self._expressions.extend(row, select.group_by)
            names = [column.variable for column in select.group_by if column.variable in row]
            groups[tuple((name, row[name]) for name in names)].append(row)
        return [(dict(key), group) for key, group in groups.items()]

    def _exists(self, pattern: Pattern, row: Solution) -> bool:
        self.budget.spend(10)
        return bool(replace(self, outer=row).solutions(pattern))

    @property
    def _expressions(self) -> ExpressionEvaluator:
        return ExpressionEvaluator(self.readings, self._exists)


@functools.lru_cache(maxsize=1024)
def _scan(graph: Triples, subject: Term, predicate: Term, value: Term) -> list[Solution]:
    candidates = graph if is_variable(predicate) else [held for held in graph if held[1] == predicate]
    return [row for held in candidates for row in _bind([subject, predicate, value], held)]


def _bind(positions: Sequence[Term], held: Sequence[Term]) -> list[Solution]:
    """The one solution that makes the positions equal to the terms, or none."""
    row: Solution = {}
    for position, term in zip(positions, held):
        if (row.setdefault(position, term) if is_variable(position) else position) != term:
            return []
    return [row]
