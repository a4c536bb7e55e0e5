"""Queries as trees of the SPARQL algebra. A variable is a string such as "?v1", beside the terms."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

from tests.support.terms import Term


@dataclass(frozen=True)
class Call:
    name: str  # A function or an operator.
    arguments: tuple[Expression, ...]


@dataclass(frozen=True)
class Exists:
    pattern: Pattern
    negated: bool


@dataclass(frozen=True)
class Aggregate:
    name: str
    argument: Expression  # "*" in COUNT(*).
    distinct: bool


@dataclass(frozen=True)
class PathOperator:
    symbol: str  # One of ^ / | * + ? !
    operands: tuple[Path, ...]


@dataclass(frozen=True)
class Triple:
    subject: Term
    path: Path
    object: Term


@dataclass(frozen=True)
class Bgp:
    triples: tuple[Triple, ...]


@dataclass(frozen=True)
class Binary:
    keyword: str  # OPTIONAL, UNION, MINUS, or empty for a join.
    left: Pattern
    right: Pattern
    condition: Expression | None = None  # Of an OPTIONAL.


@dataclass(frozen=True)
class Filter:
    pattern: Pattern
    condition: Expression


@dataclass(frozen=True)
class Extend:
    pattern: Pattern
    variable: Term
    expression: Expression


@dataclass(frozen=True)
class Values:
    variables: tuple[Term, ...]
    rows: tuple[str, ...]  # Terms or UNDEF, separated by tabs.


@dataclass(frozen=True)
class Graph:
    name: Term
    pattern: Pattern


@dataclass(frozen=True)
class Service:
    member: str
    pattern: Pattern
    silent: bool


@dataclass(frozen=True)
class Column:
    variable: Term
    expression: Expression | None = None


@dataclass(frozen=True)
class OrderKey:
    expression: Expression
    descending: bool


@dataclass(frozen=True)
class Select:
    pattern: Pattern
    columns: tuple[Column, ...] = ()  # No columns stand for SELECT *.
    distinct: bool = False
    group_by: tuple[Column, ...] = ()
    having: Expression | None = None
    order_by: tuple[OrderKey, ...] = ()
    offset: int | None = None
    limit: int | None = None


@dataclass(frozen=True)
class Query:
    form: str  # SELECT, ASK or CONSTRUCT.
    select: Select
    template: tuple[Triple, ...] = ()
    default_graphs: tuple[Term, ...] = ()
    named_graphs: tuple[Term, ...] = ()


Expression = Term | Call | Exists | Aggregate
Path = Term | PathOperator
Pattern = Bgp | Binary | Filter | Extend | Values | Graph | Service | Select


def is_variable(node: object) -> bool:
    return isinstance(node, str) and node.startswith("?") and node != "?"


def walk(node: object) -> Iterator[object]:
    yield node
    if isinstance(node, tuple):
        for item in node:
            yield from walk(item)
    elif dataclasses.is_dataclass(node):
        yield from walk(tuple(vars(node).values()))


def mentioned(node: object) -> set[Term]:
    return {str(part) for part in walk(node) if is_variable(part)}


def in_scope(pattern: Pattern) -> list[Term]:
    """SPARQL 1.1, 18.2.1."""
    match pattern:
        case Bgp():
            names = [term for triple in pattern.triples for term in vars(triple).values() if is_variable(term)]
        case Values():
            names = list(pattern.variables)
        case Binary():
            names = in_scope(pattern.left) + ([] if pattern.keyword == "MINUS" else in_scope(pattern.right))
        case Extend():
            names = [*in_scope(pattern.pattern), pattern.variable]
        case Graph():
            names = [*in_scope(pattern.pattern), *mentioned(pattern.name)]
        case Select() if pattern.columns:
            names = [column.variable for column in pattern.columns]
        case _:
            names = in_scope(pattern.pattern)
    return sorted(set(names))


def is_grouped(select: Select) -> bool:
    def aggregates(expression: Expression | None) -> bool:
        return isinstance(expression, Aggregate) or (
            isinstance(expression, Call) and any(map(aggregates, expression.arguments)))

    return bool(select.group_by) or any(map(aggregates, [select.having, *(c.expression for c in select.columns)]))
