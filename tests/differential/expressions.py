"""Generates expressions whose arguments mostly have the right types."""

import random
from collections.abc import Callable, Mapping

from tests.differential import data
from tests.differential.syntax import Aggregate, Call, Expression
from tests.support import terms
from tests.support.terms import XSD, Term, literal

_CONSTANTS = {
    "number": data.NUMBERS, "text": data.TEXTS, "time": data.TIMES, "node": data.NODES, "boolean": data.BOOLEANS,
    "any": data.NUMBERS + data.TEXTS + data.NODES + data.DATES + data.UNKNOWN,
}
# Argument kinds that are always constants. Quotients by these divisors are exact.
_FIXED = {
    "divisor": [literal(text, XSD + "integer") for text in ["2", "2", "4", "0"]],
    "position": [literal(text, XSD + "integer") for text in "123"],
    "regex": list(map(literal, ["a", "^a", "b$", "[a-c]+", "a|2", "^.$"])),
    "flags": list(map(literal, ["i", "s"])),
    "replacement": list(map(literal, ["", "x"])),
    "range": list(map(literal, ["en", "de", "*"])),
    "tag": [literal("en")],
    "datatype": [f"<{terms.EXAMPLE}unit>", f"<{XSD}string>"],
}
# For each kind of result: names, then the kinds of their arguments.
_SIGNATURES = {
    "number": [("+ - *", "number number"), ("/", "number divisor"), ("- ABS CEIL FLOOR ROUND", "number"),
               ("STRLEN", "text"), ("YEAR MONTH DAY HOURS MINUTES", "time"),
               ("xsd:integer xsd:decimal xsd:double", "any"), ("COALESCE", "number number"),
               ("IF", "boolean number number")],
    "text": [("STR STR LANG xsd:string", "any"), ("UCASE LCASE ENCODE_FOR_URI MD5 SHA1 SHA256", "text"),
             ("CONCAT STRBEFORE STRAFTER COALESCE", "text text"), ("SUBSTR", "text position"),
             ("SUBSTR", "text position position"), ("REPLACE", "text regex replacement"), ("STRLANG", "text tag"),
             ("TZ", "time"), ("IF", "boolean text text")],
    "boolean": [("&& ||", "boolean boolean"), ("&& ||", "boolean boolean"), ("!", "boolean"),
                ("isIRI isBlank isLiteral isNumeric xsd:boolean", "any"), ("= != sameTerm", "any any"),
                ("STRSTARTS STRENDS CONTAINS", "text text"), ("REGEX", "text regex"), ("REGEX", "text regex flags")],
    "node": [("DATATYPE", "any"), ("COALESCE", "node node"), ("IF", "boolean node node")],
    "time": [("COALESCE", "time time")],
    "any": [("COALESCE", "any any"), ("STRDT", "text datatype"), ("IF", "boolean any any")],
}
_KIND_OF_DATATYPE = {"integer": "number", "decimal": "number", "double": "number", "float": "number", "string": "text",
                     "langString": "text", "dateTime": "time", "boolean": "boolean"}


def kind_of(term: Term) -> str:
    if not terms.is_literal(term):
        return "node"
    return _KIND_OF_DATATYPE.get(terms.split_literal(term).datatype.rpartition("#")[2], "any")


class ExpressionGenerator:
    def __init__(self, rng: random.Random, samples: Mapping[Term, Term], exists: Callable[[], Expression | None]):
        """`samples` has a likely value for each variable that may be used."""
        self._rng = rng
        self._samples = samples
        self._exists = exists

    def value(self, depth: int = 2) -> Expression:
        kinds = [*map(kind_of, self._samples.values()), "number", "text", "boolean"]
        return self._of_kind(self._rng.choice(kinds), depth)

    def condition(self, depth: int = 2) -> Expression:
        rng = self._rng
        roll = rng.random()
        if roll < 0.25 and (exists := self._exists()):
            return exists
        if roll > 0.7 and depth > 0 or not self._samples:
            return self._call("boolean", depth)
        variable, sample = rng.choice(list(self._samples.items()))
        kind = kind_of(sample)
        if roll > 0.6:
            tests: list[Expression] = [Call("BOUND", (variable,)), Call("!", (Call("BOUND", (variable,)),)), variable,
                                       Call("LANGMATCHES", (Call("LANG", (variable,)), rng.choice(_FIXED["range"])))]
            return rng.choice(tests)
        other = sample if rng.random() < 0.4 and not terms.is_blank(sample) else self._of_kind(kind, depth - 1)
        operator = rng.choice(["=", "!=", "IN", "NOT IN", *(["sameTerm"] if kind == "node" else "< > <= >=".split())])
        more = [self._of_kind(kind, 0) for _ in range(rng.randrange(3) if "IN" in operator else 0)]
        return Call(operator, (variable, other, *more))

    def aggregate(self) -> Expression:
        rng = self._rng
        name = rng.choice("COUNT COUNT COUNT SUM SUM AVG MIN MAX SAMPLE GROUP_CONCAT".split())
        argument = self._of_kind("number" if name in ("SUM", "AVG") else "any", rng.choice([0, 0, 0, 1]))
        distinct = rng.random() < 0.25
        # Which value is sampled, and in which order values are concatenated, is open; these uses hide that.
        if name == "GROUP_CONCAT":
            return Call("STRLEN", (Aggregate(name, Call("STR", (argument,)), distinct),))
        if name == "SAMPLE":
            return Aggregate(name, Call("isLiteral", (argument,)), distinct)
        return Aggregate(name, "*" if name == "COUNT" and rng.random() < 0.5 else argument, distinct)

    def _of_kind(self, kind: str, depth: int) -> Expression:
        rng = self._rng
        if kind in _FIXED:
            return rng.choice(_FIXED[kind])
        if depth > 0 and rng.random() < 0.7:
            return self.condition(depth - 1) if kind == "boolean" else self._call(kind, depth)
        careless = kind == "any" or rng.random() < 0.05
        variables = [name for name, sample in self._samples.items() if careless or kind_of(sample) == kind]
        return rng.choice(variables if variables and rng.random() < 0.8 else _CONSTANTS[kind])

    def _call(self, kind: str, depth: int) -> Call:
        names, arguments = self._rng.choice(_SIGNATURES[kind])
        return Call(self._rng.choice(names.split()), tuple(self._of_kind(one, depth - 1) for one in arguments.split()))
