"""Evaluates an expression for one solution, or for one group of them (SPARQL 1.1, 17.2)."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tests.differential.arbiter import aggregates, functions
from tests.differential.arbiter.readings import Readings, Unspecified
from tests.differential.arbiter.values import ExpressionError, boolean, effective_boolean
from tests.differential.syntax import Aggregate, Call, Column, Exists, Expression, Pattern, is_variable
from tests.support.answers import Solution
from tests.support.terms import Term


def value_without_data(expression: Expression, solution: Solution) -> Term | None:
    """A guess for the generator, which takes an EXISTS by itself to hold."""
    if isinstance(expression, Exists):
        return boolean(True)
    with contextlib.suppress(Unspecified):
        return ExpressionEvaluator(Readings(), lambda *_: True).value(expression, solution, [solution])
    return None


@dataclass(frozen=True)
class ExpressionEvaluator:
    readings: Readings
    exists: Callable[[Pattern, Solution], bool]

    def extend(self, row: Solution, columns: Sequence[Column], group: Sequence[Solution] = ()) -> Solution:
        for column in columns:
            if column.expression and (term := self.value(column.expression, row, group)):
                row = row | {column.variable: term}
        return row

    def holds(self, condition: Expression | None, row: Solution, group: Sequence[Solution] = ()) -> bool:
        return condition is None or self._truth(condition, row, group) is True

    def _truth(self, expression: Expression, row: Solution, group: Sequence[Solution]) -> bool | None:
        with contextlib.suppress(ExpressionError):
            return effective_boolean(self._term(expression, row, group))
        return None

    def value(self, expression: Expression, row: Solution, group: Sequence[Solution] = ()) -> Term | None:
        with contextlib.suppress(ExpressionError):
            return self._term(expression, row, group)
        return None

    def _term(self, expression: Expression, row: Solution, group: Sequence[Solution]) -> Term:
        match expression:
            case Exists():
                return boolean(self.exists(expression.pattern, row) != expression.negated)
            case Aggregate(name, argument, distinct):
                inputs = [str(sorted(one.items())) if argument == "*" else self.value(argument, one) for one in group]
                return aggregates.aggregate(name, list(dict.fromkeys(inputs)) if distinct else inputs, self.readings)
            case Call():
                return self._call(expression.name, expression.arguments, row, group)
        if is_variable(expression) and expression not in row:
            raise ExpressionError
        return row.get(expression, expression)

    def _call(self, name: str, arguments: Sequence[Expression], row: Solution, group: Sequence[Solution]) -> Term:
        """The functional forms, which may have a value although an argument has none (17.4.1)."""
        if name == "BOUND":
            return boolean(arguments[0] in row)
        if name == "IF":
            condition = effective_boolean(self._term(arguments[0], row, group))
            return self._term(arguments[1 if condition else 2], row, group)
        if name == "COALESCE":
            return self.value(arguments[0], row, group) or self._term(arguments[1], row, group)
        if name in ("IN", "NOT IN"):
            comparison, connective = ("=", "||") if name == "IN" else ("!=", "&&")
            return self._call(connective, [Call(comparison, (arguments[0], one)) for one in arguments[1:]], row, group)
        if name in ("||", "&&"):
            truths = [self._truth(argument, row, group) for argument in arguments]
            if (name == "||") not in truths and None in truths:
                raise ExpressionError
            return boolean(any(truths) if name == "||" else all(truths))
        return functions.apply(name, [self._term(argument, row, group) for argument in arguments], self.readings)
