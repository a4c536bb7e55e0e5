"""Answers to queries, and when two of them are the same."""

import json
import re
import struct
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from tests.support import terms
from tests.support.isomorphism import Row, isomorphic
from tests.support.terms import XSD, Quad, Term

Solution = dict[str, Term]
UNBOUND = "UNDEF"

# The significant digits that count. XPath leaves the precision of a decimal quotient to the implementation.
_DIGITS = {XSD + "decimal": 15, XSD + "double": 15, XSD + "float": 7}


@dataclass(frozen=True)
class Answer:
    """A table; a boolean is a table of one cell, and a graph has the columns of a quad."""

    variables: list[str]
    solutions: list[Solution]
    # For an ordered answer, a number for each solution. Solutions of one rank may come in any order.
    ranks: list[int] | None = None

    @staticmethod
    def of_boolean(value: bool) -> "Answer":
        return Answer(["boolean"], [{"boolean": terms.literal(str(value).lower(), XSD + "boolean")}])

    @staticmethod
    def of_quads(quads: Collection[Quad]) -> "Answer":
        return Answer(list(Quad._fields), [dict(zip(Quad._fields, filter(None, quad))) for quad in quads])

    @staticmethod
    def of_json(text: str) -> "Answer":
        document = json.loads(text)
        if "boolean" in document:
            return Answer.of_boolean(document["boolean"])
        return Answer(document["head"]["vars"], [{name: terms.from_json(term) for name, term in binding.items()}
                                                 for binding in document["results"]["bindings"]])

    def in_this_order(self) -> "Answer":
        return Answer(self.variables, self.solutions, list(range(len(self.solutions))))

    def lines(self) -> list[str]:
        return [" ".join(f"?{name}" for name in self.variables)] + [
            " ".join(terms.abbreviate(solution.get(name, UNBOUND)) for name in self.variables)
            for solution in self.solutions]


def computed_variables(query: str) -> set[str]:
    """The columns whose values the query may compute, and which the engine may therefore spell as it likes."""
    names = set(re.findall(r"\bAS\s+[?$](\w+)", query, re.IGNORECASE))
    return names | {"object"} if names and makes_graph(query) else names


def makes_graph(query: str) -> bool:
    return re.search(r"^[^#\n]*?(?<![\w:/?$])(CONSTRUCT|DESCRIBE)\b", query, re.IGNORECASE | re.MULTILINE) is not None


def same(expected: Answer, actual: Answer, computed: Collection[str] = ()) -> bool:
    if sorted(expected.variables) != sorted(actual.variables) or len(expected.solutions) != len(actual.solutions):
        return False
    return isomorphic(_rows(expected, expected, computed), _rows(actual, expected, computed))


def assert_same(expected: Answer, actual: Answer, computed: Collection[str] = (), context: str = "") -> None:
    if not same(expected, actual, computed):
        raise AssertionError(f"{context}\n{describe_difference(expected, actual, computed)}")


def describe_difference(expected: Answer, actual: Answer, computed: Collection[str] = ()) -> str:
    if sorted(expected.variables) != sorted(actual.variables):
        return f"expected the variables {expected.variables}, got {actual.variables}"
    header, columns = expected.lines()[0], Answer(expected.variables, [])
    wanted, got = ([" ".join(map(terms.abbreviate, row)) for row in _rows(answer, columns, computed)]
                   for answer in (expected, actual))
    missing, extra = Counter(wanted) - Counter(got), Counter(got) - Counter(wanted)
    if not missing and not extra:
        return "\n".join([f"wrong order of {header}", *got])
    return "\n".join([f"expected {len(wanted)} rows of {header}, got {len(got)}",
                      *(f"missing {line}" for line in list(missing.elements())[:20]),
                      *(f"extra   {line}" for line in list(extra.elements())[:20])])


def _rows(answer: Answer, model: Answer, computed: Collection[str]) -> list[Row]:
    rows = [tuple(_by_value(solution.get(name, UNBOUND)) if name in computed else solution.get(name, UNBOUND)
                  for name in model.variables) for solution in answer.solutions]
    return rows if model.ranks is None else [(str(rank), *row) for rank, row in zip(model.ranks, rows)]


def _by_value(term: Term) -> Term:
    if not terms.is_literal(term):
        return term
    text, datatype, _ = terms.split_literal(term)
    if datatype == XSD + "boolean":
        return terms.literal({"0": "false", "1": "true"}.get(text, text), datatype)
    if datatype == XSD + "integer" and re.fullmatch(r"[+-]?\d+", text):
        return terms.literal(str(int(text)), datatype)
    if datatype not in _DIGITS:
        return term
    try:
        if datatype == XSD + "float" and abs(Decimal(text)) < 1e38:  # One float has many spellings.
            text = repr(struct.unpack("f", struct.pack("f", float(text)))[0])
        return terms.literal(format(Decimal(text), f".{_DIGITS[datatype] - 1}e") if Decimal(text) else "0", datatype)
    except InvalidOperation:
        return term
