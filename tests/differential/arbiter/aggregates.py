"""The set functions (SPARQL 1.1, 18.5.1). None among their inputs is an error or an unbound variable."""

from tests.differential.arbiter import functions, values
from tests.differential.arbiter.readings import Reading, Readings, Unspecified
from tests.differential.arbiter.values import ExpressionError, integer
from tests.support import terms
from tests.support.terms import Term

_SKIPS_ERRORS = {"MIN": Reading.MIN_SKIPS_ERRORS, "MAX": Reading.MAX_SKIPS_ERRORS,
                 "SAMPLE": Reading.SAMPLE_SKIPS_ERRORS, "GROUP_CONCAT": Reading.CONCATENATION_SKIPS_ERRORS}


def aggregate(name: str, inputs: list[Term | None], readings: Readings) -> Term:
    bound = [term for term in inputs if term is not None]
    if name == "COUNT":
        return integer(len(bound))
    if len(bound) < len(inputs) and not (name in _SKIPS_ERRORS and _SKIPS_ERRORS[name] in readings):
        raise ExpressionError
    if name == "GROUP_CONCAT":  # In one of the possible orders: the generator asks only for the length.
        if any(values.value_of(term).family != "string" for term in bound):
            raise Unspecified("GROUP_CONCAT of other terms than simple literals")
        return terms.literal(" ".join(map(terms.text_of, bound)))
    if name in ("SUM", "AVG"):
        total = integer(0)
        for term in bound:
            total = functions.apply("+", [total, term], readings)
        _refuse_rounded_sum(total, bound)
        return functions.apply("/", [total, integer(len(bound))], readings) if name == "AVG" and bound else total
    if not bound:
        raise ExpressionError
    allowed = {"MIN": (-1, 0), "MAX": (0, 1), "SAMPLE": (0,)}[name]
    for candidate in set(bound):
        if all(values.sort_order(candidate, term) in allowed for term in bound):
            return candidate
    raise Unspecified(f"{name} has a choice")


def _refuse_rounded_sum(total: Term, addends: list[Term]) -> None:
    numbers = [values.value_of(term) for term in addends]
    if any(number.type == "float" for number in numbers) and any(abs(number.value) > 2**20 for number in numbers):
        raise Unspecified(f"rounding makes {total} depend on the order of addition")
