"""The functions and operators that need all their arguments (SPARQL 1.1, 17.3 to 17.5)."""

import hashlib
import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from urllib.parse import quote

from tests.differential.arbiter import values
from tests.differential.arbiter.readings import Reading, Readings, Unspecified
from tests.differential.arbiter.values import ExpressionError, boolean, integer, require, value_of
from tests.support import terms
from tests.support.terms import XSD, Literal, Term, literal

_COMPARISONS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
_ROUNDINGS: dict[str, Callable[[Fraction], int]] = {
    "CEIL": math.ceil, "FLOOR": math.floor, "ROUND": lambda number: math.floor(number + Fraction(1, 2))}
_TIME_FIELDS = {"YEAR": "year", "MONTH": "month", "DAY": "day", "HOURS": "hour", "MINUTES": "minute"}


def apply(name: str, arguments: list[Term], readings: Readings) -> Term:
    first = arguments[0]
    if name in ("=", "!="):
        return boolean(values.equal(first, arguments[1], readings) == (name == "="))
    if name in _COMPARISONS:
        return boolean(_COMPARISONS[name](*values.ordered_pair(first, arguments[1], readings)))
    if name in ("+", "-", "*", "/") and len(arguments) == 2:
        return _arithmetic(name, first, arguments[1], readings)
    if name in ("-", "ABS", *_ROUNDINGS):
        return _unary(name, first, readings)
    if name in ("TZ", *_TIME_FIELDS):
        return _time_field(name, first, readings)
    if name.startswith("xsd:"):
        return _cast(name.removeprefix("xsd:"), first, readings)
    if name in ("MD5", "SHA1", "SHA256"):
        return literal(hashlib.new(name.lower(), _simple(first).encode()).hexdigest())
    return _FUNCTIONS[name](*arguments)


def _arithmetic(symbol: str, left: Term, right: Term, readings: Readings) -> Term:
    one, other, name = values.promote(require(left, "number"), require(right, "number"))
    if symbol != "/":
        operation = {"+": operator.add, "-": operator.sub, "*": operator.mul}[symbol]
        return values.number(operation(one, other), name, readings)
    if other == 0 and not isinstance(other, float):
        raise ExpressionError
    return values.number(one / other if other else one * math.inf, "decimal" if name == "integer" else name, readings)


def _unary(name: str, term: Term, readings: Readings) -> Term:
    _, number, type_name = require(term, "number")
    if name not in _ROUNDINGS:
        number = abs(number) if name == "ABS" else -number
    elif math.isfinite(number):
        rounded = _ROUNDINGS[name](Fraction(number))
        number = math.copysign(rounded, number) if isinstance(number, float) else rounded
    return values.number(number, type_name, readings)


def _time_field(name: str, term: Term, readings: Readings) -> Term:
    family, moment, _ = value_of(term)
    if family != "date" or name in ("HOURS", "MINUTES") or Reading.DATES_HAVE_FIELDS not in readings:
        require(term, "dateTime")
    if name == "TZ":
        return literal("".join(re.findall(r"(?:Z|[+-]\d\d:\d\d)$", terms.text_of(term))))
    return integer(getattr(moment, _TIME_FIELDS[name]))


def _cast(target: str, term: Term, readings: Readings) -> Term:
    family, value, _ = value_of(term)
    if target == "string":
        if family in ("", "tagged"):
            raise Unspecified("a cast outside the table of 17.5")
        text = _lexical_form(term)
        return literal(values.plain_spelling(value) if family == "number" else text)
    if family == "string":
        family, value, _ = value_of(literal(value.strip(), XSD + target))
    if family not in ("number", "boolean"):
        raise ExpressionError
    if target == "boolean":
        return boolean(value and value == value)
    if target != "double" and not math.isfinite(value):
        raise ExpressionError
    return values.number(int(value) if target == "integer" else value, target, readings)


def _lexical_form(term: Term) -> str:
    if terms.is_blank(term):
        raise ExpressionError
    family, value, _ = value_of(term)
    if family == "number" and re.search(r"\.\d{6}", term) or isinstance(value, float) and 1e6 <= abs(value) < math.inf:
        raise Unspecified("the digits of an inexact number, or the exponent of a large one")
    return terms.text_of(term)


def _literal(term: Term) -> Literal:
    if not terms.is_literal(term):
        raise ExpressionError
    return terms.split_literal(term)


def _simple(term: Term) -> str:
    return str(require(term, "string").value)


def _text(term: Term) -> str:
    return terms.text_of(term) if value_of(term).family == "tagged" else _simple(term)


def _like(model: Term, text: str) -> Term:
    return literal(text, language=_literal(model).language)


def _compatible(left: Term, right: Term) -> tuple[str, str]:
    if _literal(right).language not in ("", _literal(left).language):
        raise ExpressionError
    return _text(left), _text(right)


def _beside(haystack: Term, needle: Term, before: bool) -> Term:
    text, wanted = _compatible(haystack, needle)
    index = text.find(wanted)
    return literal("") if index < 0 else _like(haystack, text[:index] if before else text[index + len(wanted):])


def _substring(term: Term, *bounds: Term) -> Term:
    if any(require(bound, "number").type != "integer" for bound in bounds):
        raise Unspecified("a position that is not an integer")
    start, length = [*(int(value_of(bound).value) for bound in bounds), math.inf][:2]
    return _like(term, "".join(letter for i, letter in enumerate(_text(term), 1) if start <= i < start + length))


def _concatenate(left: Term, right: Term) -> Term:
    text = _text(left) + _text(right)
    return _like(left, text) if _literal(left).language == _literal(right).language else literal(text)


def _regex(pattern: Term, flags: Term = '""') -> "re.Pattern[str]":
    """Enough for the generator's patterns. Python's `$` would also match before a final line break."""
    options = _simple(flags)
    return re.compile((f"(?{options})" if options else "") + _simple(pattern).replace("$", r"\Z"))


def _language_matches(tag: Term, wanted: Term) -> Term:
    return boolean(_simple(tag) if _simple(wanted) == "*" else f"{_simple(tag)}-".startswith(f"{_simple(wanted)}-"))


_FUNCTIONS: dict[str, Callable[..., Term]] = {
    "!": lambda term: boolean(not values.effective_boolean(term)),
    "sameTerm": lambda left, right: boolean(left == right),
    "isIRI": lambda term: boolean(terms.is_iri(term)),
    "isBlank": lambda term: boolean(terms.is_blank(term)),
    "isLiteral": lambda term: boolean(terms.is_literal(term)),
    "isNumeric": lambda term: boolean(value_of(term).family == "number"),
    "STR": lambda term: literal(_lexical_form(term)),
    "LANG": lambda term: literal(_literal(term).language),
    "DATATYPE": lambda term: f"<{_literal(term).datatype}>",
    "STRLANG": lambda term, tag: literal(_simple(term), language=_simple(tag)),
    "STRDT": lambda term, datatype: literal(_simple(term), terms.text_of(datatype)),
    "STRLEN": lambda term: integer(len(_text(term))),
    "SUBSTR": _substring,
    "UCASE": lambda term: _like(term, _text(term).upper()),
    "LCASE": lambda term: _like(term, _text(term).lower()),
    "STRSTARTS": lambda left, right: boolean(str.startswith(*_compatible(left, right))),
    "STRENDS": lambda left, right: boolean(str.endswith(*_compatible(left, right))),
    "CONTAINS": lambda left, right: boolean(operator.contains(*_compatible(left, right))),
    "STRBEFORE": lambda left, right: _beside(left, right, before=True),
    "STRAFTER": lambda left, right: _beside(left, right, before=False),
    "CONCAT": _concatenate,
    "ENCODE_FOR_URI": lambda term: literal(quote(_text(term), safe="")),
    "LANGMATCHES": _language_matches,
    "REGEX": lambda term, *pattern: boolean(_regex(*pattern).search(_text(term))),
    "REPLACE": lambda term, pattern, replacement: _like(term, _regex(pattern).sub(_simple(replacement), _text(term))),
}
