"""Compares multisets of rows up to a renaming of blank nodes."""

from collections import Counter, defaultdict

from tests.support.terms import Term, is_blank

Row = tuple[Term, ...]
Colours = dict[Term, int]


def isomorphic(left: list[Row], right: list[Row]) -> bool:
    if Counter(left) == Counter(right):
        return True
    return len(left) == len(right) and _search(left, _one_colour(left), right, _one_colour(right))


def _one_colour(rows: list[Row]) -> Colours:
    return {term: 0 for row in rows for term in row if is_blank(term)}


def _refine(rows: list[Row], colours: Colours) -> Colours:
    """Tells nodes apart by the rows they stand in, until no further ones can be told apart."""
    while True:
        places = defaultdict(list)
        for row in rows:
            shape = hash(tuple(colours.get(term, term) for term in row))
            for column, term in enumerate(row):
                if term in colours:
                    places[term].append((shape, column))
        refined = {node: hash((colour, *sorted(places[node]))) for node, colour in colours.items()}
        if len(set(refined.values())) == len(set(colours.values())):
            return refined
        colours = refined


def _search(left: list[Row], left_colours: Colours, right: list[Row], right_colours: Colours) -> bool:
    left_colours, right_colours = _refine(left, left_colours), _refine(right, right_colours)
    sizes = Counter(left_colours.values())
    if sizes != Counter(right_colours.values()):
        return False
    renaming = dict(zip(sorted(left_colours, key=left_colours.__getitem__),
                        sorted(right_colours, key=right_colours.__getitem__)))
    if Counter(tuple(renaming.get(term, term) for term in row) for row in left) == Counter(right):
        return True
    node = next((node for node, colour in left_colours.items() if sizes[colour] > 1), None)
    if node is None:
        return False
    marked = left_colours[node] + 1
    return any(_search(left, left_colours | {node: marked}, right, right_colours | {partner: marked})
               for partner, colour in right_colours.items() if colour == left_colours[node])
