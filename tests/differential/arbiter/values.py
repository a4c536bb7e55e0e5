"""The values of literals, and how they compare (SPARQL 1.1, 17.2, 17.3 and 15.1)."""

import contextlib
import ctypes
import functools
import math
import re
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from tests.differential.arbiter.readings import Reading, Readings
from tests.support import terms
from tests.support.terms import XSD, Term

# In the order of type promotion.
NUMERIC_TYPES = ["integer", "decimal", "float", "double"]
_DECIMAL = r"[+-]?(\d+\.?\d*|\.\d+)"
_DOUBLE = _DECIMAL + r"([eE][+-]?\d+)?|-?INF|NaN"
_NUMERIC_SPELLINGS = {"integer": r"[+-]?\d+", "decimal": _DECIMAL, "float": _DOUBLE, "double": _DOUBLE}


class ExpressionError(Exception):
    """SPARQL's type error."""


class Value(NamedTuple):
    family: str  # Values of one family compare with each other. Empty for an unknown or ill-typed literal.
    value: Any
    type: str = ""


@functools.lru_cache(maxsize=4096)
def value_of(term: Term) -> Value:
    if not terms.is_literal(term):
        return Value("node", term)
    text, datatype, language = terms.split_literal(term)
    name = datatype.removeprefix(XSD)
    if language:
        return Value("tagged", (language, text))
    if name == "string":
        return Value(name, text)
    if name in NUMERIC_TYPES and re.fullmatch(_NUMERIC_SPELLINGS[name], text):
        return Value("number", as_type(Decimal(text), name), name)
    if name == "boolean" and text in ("true", "false", "1", "0"):
        return Value(name, text in ("true", "1"))
    if name in ("dateTime", "date"):
        with contextlib.suppress(ValueError):
            return Value(name, datetime.fromisoformat(text))
    return Value("", term, name)


def require(term: Term, family: str) -> Value:
    if value_of(term).family != family:
        raise ExpressionError
    return value_of(term)


def as_type(number: Any, name: str) -> Any:
    if name in ("integer", "decimal"):
        return Decimal(number)
    return ctypes.c_float(float(number)).value if name == "float" else float(number)


def promote(left: Value, right: Value) -> tuple[Any, Any, str]:
    name = max(left.type, right.type, key=NUMERIC_TYPES.index)
    return as_type(left.value, name), as_type(right.value, name), name


def boolean(value: object) -> Term:
    return terms.literal("true" if value else "false", XSD + "boolean")


def integer(value: int) -> Term:
    return terms.literal(str(value), XSD + "integer")


def plain_spelling(number: Any) -> str:
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "INF" if number > 0 else "-INF"
    return format(Decimal(str(number) if number or isinstance(number, float) else 0).normalize(), "f")


def number(value: Any, name: str, readings: Readings) -> Term:
    text = plain_spelling(as_type(value, name))
    if name == "decimal" and "." not in text and Reading.WHOLE_DECIMALS_HAVE_A_POINT in readings:
        text += ".0"
    if name in ("float", "double") and math.isfinite(value) and Reading.DOUBLES_HAVE_AN_EXPONENT in readings:
        mantissa, _, exponent = format(Decimal(text).normalize(), "E").partition("E")
        text = f"{mantissa}{'' if '.' in mantissa else '.0'}E{int(exponent)}"
    return terms.literal(text, XSD + name)


def effective_boolean(term: Term) -> bool:
    family, value, name = value_of(term)
    if family in ("boolean", "string", "number"):
        return bool(value) and value == value
    if family == "tagged":
        return bool(value[1])
    if name in NUMERIC_TYPES or name == "boolean":
        return False
    raise ExpressionError


def comparable(left: Term, right: Term) -> tuple[Any, Any] | None:
    """The two values, if the operator table has `<` for them. The W3C tests add dates."""
    one, other = value_of(left), value_of(right)
    if one.family != other.family or one.family in ("", "node", "tagged"):
        return None
    return promote(one, other)[:2] if one.family == "number" else (one.value, other.value)


def equal(left: Term, right: Term, readings: Readings) -> bool:
    if pair := comparable(left, right):
        return bool(pair[0] == pair[1])
    families = {value_of(left).family, value_of(right).family}
    if left == right or "node" in families:
        return left == right
    if "tagged" in families:
        if Reading.TAGGED_STRINGS_ARE_UNEQUAL in readings:
            return False
    elif "" not in families and Reading.DISJOINT_TYPES_ARE_UNEQUAL in readings:
        return False
    raise ExpressionError


def ordered_pair(left: Term, right: Term, readings: Readings) -> tuple[Any, Any]:
    if pair := comparable(left, right):
        return pair
    one, other = value_of(left), value_of(right)
    if one.family == other.family == "tagged" and one.value[0] == other.value[0]:
        if Reading.TAGGED_STRINGS_ARE_ORDERED in readings:
            return one.value, other.value
    raise ExpressionError


@functools.lru_cache(maxsize=65536)
def sort_order(left: Term | None, right: Term | None) -> int | None:
    """-1, 0 or 1 as ORDER BY must have it; None where it may have either."""
    if left == right:
        return 0
    tiers = ['_<"'.index(term[0]) if term else -1 for term in (left, right)]
    if left is None or right is None or tiers[0] != tiers[1]:
        return -1 if tiers[0] < tiers[1] else 1
    pair = (terms.text_of(left), terms.text_of(right)) if terms.is_iri(left) else comparable(left, right)
    return None if pair is None else -1 if pair[0] < pair[1] else 1 if pair[0] > pair[1] else None
