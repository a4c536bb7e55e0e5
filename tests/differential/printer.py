"""Writes a tree as the SPARQL text that translates back to it (SPARQL 1.1, 18.2.2)."""

from tests.differential import syntax
from tests.differential.syntax import (Aggregate, Bgp, Binary, Call, Column, Exists, Expression, Extend, Filter, Graph,
                                       Path, Pattern, Query, Select, Service, Triple, Values)
from tests.support.terms import PROLOGUE, Term, abbreviate

_INFIX = {"||", "&&", "=", "!=", "<", ">", "<=", ">=", "+", "-", "*", "/"}


def service_graph(member: str) -> Term:
    return f"<urn:source:{member}>"


class Printer:
    def query(self, query: Query) -> str:
        dataset = "".join(f" FROM {abbreviate(name)}" for name in query.default_graphs)
        dataset += "".join(f" FROM NAMED {abbreviate(name)}" for name in self._named_graphs(query))
        head = {"SELECT": self._projection(query.select), "ASK": "ASK",
                "CONSTRUCT": f"CONSTRUCT {{ {_triples(query.template)} }}"}[query.form]
        return f"{PROLOGUE}{head}{dataset} WHERE {self._body(query.select)}"

    def _named_graphs(self, query: Query) -> tuple[Term, ...]:
        return query.named_graphs

    def _projection(self, select: Select) -> str:
        return f"SELECT {'DISTINCT ' * select.distinct}{' '.join(map(self._column, select.columns)) or '*'}"

    def _column(self, column: Column) -> str:
        if column.expression is None:
            return column.variable
        return f"({self._expression(column.expression)} AS {column.variable})"

    def _body(self, select: Select) -> str:
        parts = [self._group(select.pattern)]
        if select.group_by:
            parts += ["GROUP BY", *map(self._column, select.group_by)]
        if select.having:
            parts.append(f"HAVING ({self._expression(select.having)})")
        if select.order_by:
            parts.append("ORDER BY")
            parts += [f"{'DESC' if key.descending else 'ASC'}({self._expression(key.expression)})"
                      for key in select.order_by]
        parts += [f"{word} {count}" for word, count in [("OFFSET", select.offset), ("LIMIT", select.limit)]
                  if count is not None]
        return " ".join(parts)

    def _group(self, pattern: Pattern) -> str:
        if isinstance(pattern, Select):
            return f"{{ {self._projection(pattern)} {self._body(pattern)} }}"
        return f"{{ {self._elements(pattern)} }}"

    def _opening(self, pattern: Pattern) -> str:
        """Elements that more will follow. A FILTER needs braces, or it would apply to those too."""
        return self._group(pattern) if isinstance(pattern, Filter) else self._elements(pattern)

    def _elements(self, pattern: Pattern) -> str:
        match pattern:
            case Bgp():
                return _triples(pattern.triples)
            case Binary():
                return self._binary(pattern)
            case Filter():
                return f"{self._elements(pattern.pattern)} FILTER({self._expression(pattern.condition)})"
            case Extend():
                column = Column(pattern.variable, pattern.expression)
                return f"{self._opening(pattern.pattern)} BIND{self._column(column)}"
            case Values():
                rows = ["(" + " ".join(map(abbreviate, row.split("\t"))) + ")" for row in pattern.rows]
                return f"VALUES ({' '.join(pattern.variables)}) {{ {' '.join(rows)} }}"
            case Graph():
                return self._graph(pattern)
            case Service():
                return self._service(pattern)
            case Select():
                return self._group(pattern)

    def _binary(self, pattern: Binary) -> str:
        right = pattern.right
        if pattern.keyword == "UNION":
            return f"{self._group(pattern.left)} UNION {self._group(right)}"
        left = self._opening(pattern.left)
        if pattern.keyword == "MINUS":
            return f"{left} MINUS {self._group(right)}"
        if pattern.keyword == "OPTIONAL":
            condition = f" FILTER({self._expression(pattern.condition)})" if pattern.condition else ""
            return f"{left} OPTIONAL {{ {self._opening(right)}{condition} }}"
        return f"{left} {self._group(right) if isinstance(right, Binary | Filter | Extend) else self._elements(right)}"

    def _graph(self, graph: Graph) -> str:
        return f"GRAPH {abbreviate(graph.name)} {self._group(graph.pattern)}"

    def _service(self, service: Service) -> str:
        return f"SERVICE {'SILENT ' * service.silent}{service_graph(service.member)} {self._group(service.pattern)}"

    def _expression(self, expression: Expression) -> str:
        match expression:
            case Exists():
                return f"{'NOT ' * expression.negated}EXISTS {self._group(expression.pattern)}"
            case Aggregate():
                return f"{expression.name}({'DISTINCT ' * expression.distinct}{self._expression(expression.argument)})"
            case Call():
                return _call(expression.name, [self._expression(argument) for argument in expression.arguments])
        return abbreviate(expression)


class OneStorePrinter(Printer):
    """For a store without SERVICE, which holds each member's default graph once more under `service_graph`."""

    def _named_graphs(self, query: Query) -> tuple[Term, ...]:
        if not query.default_graphs and not query.named_graphs:
            return ()
        members = {node.member for node in syntax.walk(query) if isinstance(node, Service)}
        return query.named_graphs + tuple(map(service_graph, sorted(members)))

    def _graph(self, graph: Graph) -> str:
        if not syntax.is_variable(graph.name):
            return super()._graph(graph)
        return f'{{ {super()._graph(graph)} FILTER(!STRSTARTS(STR({graph.name}), "urn:source:")) }}'

    def _service(self, service: Service) -> str:
        return super()._graph(Graph(service_graph(service.member), service.pattern))


def _call(name: str, arguments: list[str]) -> str:
    if name in _INFIX and len(arguments) == 2:
        return f"({arguments[0]} {name} {arguments[1]})"
    if name in ("IN", "NOT IN"):
        return f"({arguments[0]} {name} ({', '.join(arguments[1:])}))"
    call = f"{name}({', '.join(arguments)})"
    return f"({call})" if name in ("!", "-") else call


def _triples(triples: tuple[Triple, ...]) -> str:
    return " ".join(f"{abbreviate(t.subject)} {_path(t.path)} {abbreviate(t.object)} ." for t in triples)


def _path(path: Path) -> str:
    if isinstance(path, str):
        return abbreviate(path)
    if path.symbol == "!":
        names = [_path(name) if isinstance(name, str) else "^" + _path(name.operands[0]) for name in path.operands]
        return f"!({'|'.join(names)})"
    operands = [_path(operand) if isinstance(operand, str) else f"({_path(operand)})" for operand in path.operands]
    if path.symbol in "/|":
        return path.symbol.join(operands)
    return "^" + operands[0] if path.symbol == "^" else operands[0] + path.symbol
