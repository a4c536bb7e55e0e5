"""Generates tables and an R2RML mapping over them, and reads the mapping row by row, as its specification does."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tests.support import terms
from tests.support.tables import Dialect
from tests.support.terms import DEFAULT_GRAPH, RDF, XSD, Quad, Term

# The spelling of each column's value, or None for NULL.
Row = dict[str, str | None]
CHAR_WIDTH = 3


class ColumnType(NamedTuple):
    sql: str
    datatype: str
    spellings: list[str]


def column_types(dialect: Dialect) -> dict[str, ColumnType]:
    texts = ["", "a", "A", "a ", "1", "a-1", "1-a", "a/b c", "é%41", "it's \"\\\n"]
    codes = [code.ljust(CHAR_WIDTH * dialect.pads) for code in ["x", "X", "xyz", "1"]]
    return {
        "n": ColumnType("INTEGER", "integer", ["0", "1", "2", "11", "-1"]),
        "m": ColumnType("BIGINT", "integer", ["1", "2", "12", "-9223372036854775807"]),
        "word": ColumnType(dialect.text, "string", texts),
        "blind": ColumnType(dialect.case_blind_text, "string", texts),
        "code": ColumnType(f"CHAR({CHAR_WIDTH})", "string", codes),
        "price": ColumnType("DECIMAL(9, 3)", "decimal", ["1", "2.5", "-0.125", "100"]),
        "weight": ColumnType("DOUBLE PRECISION", "double", ["1.0E0", "1.0E-1", "3.0000000000000004E-1", "-1.5E300"]),
        "share": ColumnType("FLOAT4", "double", ["1.0E0", "1.0E-1", "1.2345679E6"]),
        "flag": ColumnType("BOOLEAN", "boolean", ["true", "false"]),
        "born": ColumnType("DATE", "date", ["2020-02-29", "1999-12-31"]),
    }


@dataclass(frozen=True)
class TermMap:
    """A template, such as "x:{n}-{word}", or with `datatype`, a column."""

    text: str
    kind: str = "IRI"
    datatype: str = ""
    language: str = ""

    def turtle(self) -> str:
        language = f'; rr:language "{self.language}"' if self.language else ""
        return f'rr:{"column" if self.datatype else "template"} "{self.text}"; rr:termType rr:{self.kind}{language}'

    def term(self, row: Row) -> Term | None:
        values = {name: _iri_safe(value) if self.kind == "IRI" else value
                  for name, value in row.items() if value is not None}
        try:
            text = values[self.text] if self.datatype else self.text.format_map(values)
        except KeyError:
            return None
        if self.kind == "IRI":
            return f"<{text}>"
        return terms.literal(text, XSD + (self.datatype or "string"), self.language)


def _iri_safe(text: str) -> str:
    return "".join(c if c.isalnum() or c in "-._~" else f"%{ord(c):02X}" for c in text)


@dataclass(frozen=True)
class Reference:
    parent: int
    child_column: str
    parent_column: str


@dataclass(frozen=True)
class TriplesMap:
    table: str
    subject: TermMap
    graphs: list[TermMap]
    properties: list[tuple[TermMap, TermMap | Reference]]


class MappedTables:
    def __init__(self, seed: int, dialect: Dialect) -> None:
        self._rng = random.Random(seed)
        self._dialect = dialect
        self._types = column_types(dialect)
        self._rows = {table: self._generate_rows() for table in ("keyed", "paired", "heap")}
        self._maps = [self._generate_map(self._rng.choice(list(self._rows)), count=5) for _ in range(5)]

    def script(self) -> str:
        keys = {"keyed": ", PRIMARY KEY (id)", "paired": ", UNIQUE (id, n)", "heap": ""}
        columns = ", ".join(f"{name} {kind.sql}" for name, kind in self._types.items())
        statements = list(self._dialect.prologue)
        for table, rows in self._rows.items():
            values = ", ".join(f"({', '.join(itertools.starmap(self._sql, row.items()))})"
                               for row in rows + (rows[:2] if table == "heap" else []))
            statements += [f"CREATE TABLE {table} (id INTEGER, {columns}{keys[table]});",
                           f"INSERT INTO {table} VALUES {values};"]
        return "\n".join(statements)

    def mapping(self) -> str:
        text = "@prefix rr: <http://www.w3.org/ns/r2rml#> .\n"
        for number, one in enumerate(self._maps):
            graphs = "".join(f"; rr:graphMap [ {graph.turtle()} ]" for graph in one.graphs)
            text += (f'<#m{number}> rr:logicalTable [ rr:tableName "{one.table}" ];\n'
                     f"  rr:subjectMap [ {one.subject.turtle()}; rr:class <x:Thing>{graphs} ]")
            for predicate, value in one.properties:
                objects = value.turtle() if isinstance(value, TermMap) else (
                    f"rr:parentTriplesMap <#m{value.parent}>; "
                    f'rr:joinCondition [ rr:child "{value.child_column}"; rr:parent "{value.parent_column}" ]')
                text += (f";\n  rr:predicateObjectMap [ rr:predicateMap [ {predicate.turtle()} ];"
                         f" rr:objectMap [ {objects} ] ]")
            text += " .\n"
        return text

    def quads(self) -> set[Quad]:
        found = set()
        for one in self._maps:
            for row in self._rows[one.table]:
                pairs = [(predicate.term(row), term) for predicate, value in one.properties
                         for term in self._objects(value, row)]
                graphs = [graph.term(row) for graph in one.graphs] or [DEFAULT_GRAPH]
                subject = one.subject.term(row)
                found |= {Quad(subject, predicate, term, graph) for graph in graphs
                          for predicate, term in [(f"<{RDF}type>", "<x:Thing>"), *pairs]
                          if subject and predicate and term and graph is not None}
        return found

    def _objects(self, value: TermMap | Reference, row: Row) -> Iterator[Term | None]:
        if isinstance(value, TermMap):
            yield value.term(row)
        elif row[value.child_column] is not None:
            parent = self._maps[value.parent]
            yield from (parent.subject.term(other) for other in self._rows[parent.table]
                        if other[value.parent_column] == row[value.child_column])

    def _sql(self, column: str, spelling: str | None) -> str:
        if spelling is None:
            return "NULL"
        is_quoted = column != "id" and self._types[column].datatype in ("string", "date")
        return self._dialect.quoted(spelling.rstrip() if column == "code" else spelling) if is_quoted else spelling

    def _generate_rows(self) -> list[Row]:
        return [{"id": str(number), **{name: self._rng.choice([*kind.spellings, None])
                                       for name, kind in self._types.items()}} for number in range(12)]

    def _template(self, start: str) -> str:
        columns = self._rng.sample(["id", "id", "n", *self._types], self._rng.choice([1, 1, 2, 3]))
        return start + self._rng.choice(["/", "-", ""]).join(f"{{{column}}}" for column in columns)

    def _generate_map(self, table: str, count: int) -> TriplesMap:
        rng = self._rng

        def value() -> TermMap | Reference:
            column = rng.choice(list(self._types))
            plain = TermMap(column, "Literal", self._types[column].datatype)
            if rng.random() < 0.15:
                return Reference(rng.randrange(count), rng.choice("nm"), rng.choice(["id", "n"]))
            return rng.choice([plain, plain, plain, TermMap(column, "Literal", "string", "en"),
                               TermMap(self._template("x:")), TermMap(self._template(""), "Literal")])

        predicates = ["x:p{n}", *(f"x:p{number}" for number in range(8))]
        return TriplesMap(table, TermMap(rng.choice(["x:{id}", self._template("x:")])),
                          [TermMap(self._template("x:g")) for _ in range(rng.choice([0, 0, 0, 1, 2]))],
                          [(TermMap(rng.choice(predicates)), value()) for _ in range(6)])
