"""Generates a small, densely linked data set, already split over members."""

import random
from collections.abc import Sequence

from tests.support import databases
from tests.support.members import Member
from tests.support.terms import DEFAULT_GRAPH, EXAMPLE, XSD, Quad, Term, literal


def _iris(*names: str) -> list[Term]:
    return [f"<{EXAMPLE}{name}>" for name in names]


def _typed(datatype: str, *texts: str) -> list[Term]:
    return [literal(text, XSD + datatype) for text in texts]


# Literals are spelled as Oxigraph's store spells them. Fractions are binary, so that sums do not depend on order.
INTEGERS = _typed("integer", "0", "1", "2", "3", "-4", "10")
DECIMALS = _typed("decimal", "1.5", "-2.5", "2")
# As a database spells them, which Oxigraph does not: the arbiter judges the answers that show them.
SQL_DOUBLES = _typed("double", "5.0E-1", "3.0E0", "-2.5E0", "1.0E1")
NUMBERS = (INTEGERS + DECIMALS + _typed("double", "0.5", "3") + _typed("float", "1.25")
           + _typed("integer", "4294967297"))
STRINGS = _typed("string", "", "a", "A", "ab", "a ", "b a", "2", "é😀", "it's \"x\"\\\n", "50%_<&>")
TEXTS = STRINGS + [literal("a", language="en"), literal("ab", language="en"), literal("a", language="de-ch")]
BOOLEANS = _typed("boolean", "true", "false")
TIMES = _typed("dateTime", "2020-02-29T12:00:00Z", "2020-02-29T14:00:00+02:00", "1999-12-31T23:59:59.5-05:00",
               "2021-06-01T08:30:00Z")
UTC_TIMES = [time for time in TIMES if 'Z"' in time]
DATES = _typed("date", "2020-02-29", "1999-12-31")
UNKNOWN = [literal("a", EXAMPLE + "unit"), literal("1", EXAMPLE + "unit")]
ILL_TYPED = literal("many", XSD + "integer")

GRAPHS = _iris("g1", "g2", "g3")
# :n01 would collide with :n1 if a key cut out of an IRI were read as a number.
NODES = _iris("n1", "n2", "n3", "n4", "n10", "n01", "a%20b/é")
LINKS = _iris("p", "q", "r")
RANGES = dict(zip(_iris("count", "amount", "name", "label", "flag", "time", "any"), [
    INTEGERS, NUMBERS, STRINGS, TEXTS, BOOLEANS, TIMES,
    NUMBERS + TEXTS + BOOLEANS + TIMES + DATES + UNKNOWN + NODES + GRAPHS + LINKS + [ILL_TYPED]]))
[ABSENT] = _iris("absent")

SQL_KINDS = databases.KINDS
RESPELLED_BY_VIRTUOSO = [ILL_TYPED, TIMES[2], *_typed("double", "3"), NUMBERS[-1]]
EQUAL_IN_VALUE = [[INTEGERS[0], BOOLEANS[1]], [INTEGERS[1], BOOLEANS[0]], [INTEGERS[2], *_typed("decimal", "2")],
                  TIMES[:2]]


def generate_members(rng: random.Random, kinds: Sequence[str]) -> list[Member]:
    analyzed_share = rng.choice([0, 0, 0.7, 1])
    members = [Member(name, rng.choice(kinds), [], rng.randrange(100),
                      {"changes": "never"} if rng.random() < analyzed_share else {})
               for name in "abcd"[:rng.choice([1, 2, 3, 3, 4])]]
    # Summaries and ranges tell most where members use IRIs of their own.
    shares = [0, 0.5, 1, 1, 1] if analyzed_share else rng.choice([[0], [0], [0.5, *[1] * 8]])
    local_share = {(predicate, end): rng.choice(shares)
                   for predicate in [*LINKS, *RANGES] for end in ("subject", "object")}
    # A predicate that one member holds alone lets patterns go there whole.
    holders = {predicate: rng.sample(members, rng.choice([1, rng.randint(1, len(members)), len(members)]))
               for predicate in [*LINKS, *RANGES]}
    nodes = rng.sample(NODES, rng.randint(4, len(NODES))) + GRAPHS[:1]
    blank_share, repeated_share = rng.choice([0, 0.1, 0.3]), rng.choice([0, 0.2, 0.5])

    def node(member: Member, graph: Term, local: float) -> Term:
        if rng.random() >= blank_share:
            return f"<http://{member.name}.example/n{rng.randrange(3)}>" if rng.random() < local else rng.choice(nodes)
        # A mapping's blank nodes are confined to one graph (R2RML, 9.1).
        confined = graph[-3:-1] if member.kind in (*SQL_KINDS, "trino", "virtuoso") else ""
        return f"_:{member.name}{confined}b{rng.randrange(2)}"

    for _ in range(rng.randint(40, 90)):
        predicate = rng.choice(LINKS if rng.random() < 0.45 else list(RANGES))
        graph = DEFAULT_GRAPH if rng.random() < 0.65 else rng.choice(GRAPHS)
        first, second = rng.choice(holders[predicate]), rng.choice(holders[predicate])
        value = (node(first, graph, local_share[predicate, "object"]) if predicate in LINKS
                 else rng.choice(RANGES[predicate]))
        quad = Quad(node(first, graph, local_share[predicate, "subject"]), predicate, value, graph)
        repeated = rng.random() < repeated_share and not any(term.startswith("_:") for term in quad)
        for member in [first, second] if repeated else [first]:
            if quad not in member.quads and _can_hold(member, quad):
                member.quads.append(quad)
    return members


def _can_hold(member: Member, quad: Quad) -> bool:
    if member.kind != "virtuoso":
        # A mapping that makes an ill-typed literal is in error (R2RML, 4.3).
        return quad.object != ILL_TYPED or member.kind not in (*SQL_KINDS, "trino")
    if quad.object in RESPELLED_BY_VIRTUOSO or (quad.graph != DEFAULT_GRAPH and member.name != "a"):
        return False
    # It stores literals of equal value as one.
    twins: list[Term] = next((equal for equal in EQUAL_IN_VALUE if quad.object in equal), [])
    return not any(other[:2] == quad[:2] and other.object in twins for other in member.quads)


def generate_database(rng: random.Random, kind: str) -> Member:
    """One member whose data is as regular as that of a real schema, so that it can evaluate whole queries."""
    nodes = _iris("n1", "n2", "n3", "n4", "n10")
    columns = [INTEGERS, rng.choice([DECIMALS, DECIMALS, SQL_DOUBLES]), STRINGS, rng.choice([STRINGS, TEXTS]),
               BOOLEANS, UTC_TIMES, rng.choice([DATES, INTEGERS + DECIMALS, INTEGERS + STRINGS + nodes])]
    quads = []
    for predicate, values in {**dict.fromkeys(LINKS, nodes), **dict(zip(RANGES, columns))}.items():
        counts = rng.choice([[1], [0, 1, 1], [0, 1, 1], [0, 1, 2, 3]])
        for graph in [DEFAULT_GRAPH, *rng.sample(GRAPHS, rng.choice([0, 0, 1]))]:
            quads += [Quad(node, predicate, value, graph)
                      for node in nodes for value in rng.sample(values, min(len(values), rng.choice(counts)))]
    return Member("a", kind, quads, rng.randrange(1000))
