"""Property paths (SPARQL 1.1, 18.4)."""

from tests.differential.arbiter.readings import Reading, Readings
from tests.differential.syntax import Path, PathOperator
from tests.support.terms import Term

Triples = frozenset[tuple[Term, Term, Term]]
Pairs = list[tuple[Term, Term]]


class PathEvaluator:
    def __init__(self, graph: Triples, readings: Readings) -> None:
        self._graph = graph
        self._readings = readings
        self._known: dict[tuple[Path, Term | None, Term | None], Pairs] = {}

    def pairs(self, path: Path, start: Term | None, end: Term | None) -> Pairs:
        """An end is None where the pattern has a variable."""
        if (path, start, end) not in self._known:
            self._known[path, start, end] = [(one, other) for one, other in self._candidates(path, start, end)
                                             if start in (None, one) and end in (None, other)]
        return self._known[path, start, end]

    def _candidates(self, path: Path, start: Term | None, end: Term | None) -> Pairs:
        if isinstance(path, str):
            return [(subject, value) for subject, predicate, value in self._graph if predicate == path]
        first, last = path.operands[0], path.operands[-1]
        match path.symbol:
            case "^":
                return [(other, one) for one, other in self.pairs(first, end, start)]
            case "|":
                return self.pairs(first, start, end) + self.pairs(last, start, end)
            case "/":
                return [(one, other) for one, middle in self.pairs(first, start, None)
                        for onward, other in self.pairs(last, None, end) if middle == onward]
            case "!":
                return self._negated_set(path.operands)
        if start is None and end is not None:
            backwards = PathOperator(path.symbol, (PathOperator("^", (first,)),))
            return [(other, one) for one, other in self.pairs(backwards, end, None)]
        origins = {start} if start else {node for subject, _, value in self._graph for node in (subject, value)}
        return [(origin, node) for origin in origins for node in self._reachable(origin, first, path.symbol)]

    def _reachable(self, origin: Term, step: Path, symbol: str) -> set[Term]:
        reached: set[Term] = set()
        frontier = {origin}
        while frontier:
            found = {other for node in frontier for _, other in self.pairs(step, node, None)}
            frontier = set() if symbol == "?" else found - reached
            reached |= found
        return reached if symbol == "+" else reached | {origin}

    def _negated_set(self, names: tuple[Path, ...]) -> Pairs:
        forward = [name for name in names if isinstance(name, str)]
        backward = [name.operands[0] for name in names if not isinstance(name, str)]
        halves = [[(one, other) for one, predicate, other in self._graph if forward and predicate not in forward],
                  [(other, one) for one, predicate, other in self._graph if backward and predicate not in backward]]
        distinct = Reading.NEGATED_SETS_ARE_DISTINCT in self._readings
        return [pair for half in halves for pair in (set(half) if distinct else half)]
