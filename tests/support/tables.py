"""Lays quads out as SQL tables, with the R2RML mapping that gives exactly those quads back."""

import itertools
import random
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.support import terms
from tests.support.terms import XSD, Quad, Term


class Dialect(NamedTuple):
    text: str
    case_blind_text: str
    # For a datatype, a column type and the spellings that it gives back unchanged.
    natural_types: dict[str, tuple[str, str]]
    prologue: tuple[str, ...] = ()
    doubles_backslashes: bool = False
    pads: bool = False  # Whether a CHAR comes back with its padding.

    def quoted(self, text: str) -> str:
        return "'" + text.replace("'", "''").replace("\\", "\\" * (1 + self.doubles_backslashes)) + "'"


_COMMON_TYPES = {
    XSD + "integer": ("BIGINT", r"0|-?[1-9]\d{0,17}"),
    XSD + "decimal": ("DECIMAL(9, 3)", r"-?[1-9]\d{0,5}(\.\d{0,2}[1-9])?"),
    XSD + "double": ("DOUBLE PRECISION", r"-?[1-9]\.(0|\d{0,5}[1-9])E-?\d"),
    XSD + "boolean": ("BOOLEAN", "true|false"),
    XSD + "date": ("DATE", r"\d{4}-\d\d-\d\d"),
}
DIALECTS = {
    "sqlite": Dialect("TEXT", "TEXT COLLATE NOCASE", _COMMON_TYPES),
    "postgresql": Dialect(
        "TEXT", "TEXT COLLATE blind", {**_COMMON_TYPES, XSD + "dateTime": ("TIMESTAMPTZ", r"[-\d]{10}T[:\d]{8}Z")},
        ("CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false);",),
        pads=True),
    "mariadb": Dialect("VARCHAR(99) COLLATE utf8mb4_nopad_bin", "VARCHAR(99)", _COMMON_TYPES, doubles_backslashes=True),
}
DIALECTS["odbc"] = DIALECTS["postgresql"]._replace(natural_types=_COMMON_TYPES)
# Its connector takes every collation for an exact one.
DIALECTS["trino"] = DIALECTS["postgresql"]._replace(case_blind_text="TEXT", prologue=())


class Shape(NamedTuple):
    """How a column stands for terms."""

    sql_type: str
    term_map: str  # With COLUMN for the column's name.
    second_type: str = ""  # Of a further column, COLUMN_2.

    def columns(self, name: str) -> dict[str, str]:
        return {name: self.sql_type, **({f"{name}_2": self.second_type} if self.second_type else {})}

    @property
    def null(self) -> str:
        return "NULL, '1'" if self.second_type else "NULL"


class Cell(NamedTuple):
    shape: Shape
    sql: str  # A value for each of its columns.


@dataclass
class Database:
    statements: list[str] = field(default_factory=list)
    mapping: str = "@prefix rr: <http://www.w3.org/ns/r2rml#> .\n"
    keys: dict[str, list[str]] = field(default_factory=dict)  # Of its views, for the catalog.


class _Property(NamedTuple):
    predicate: Term
    shape: Shape


def lay_out(quads: list[Quad], seed: int, dialect: str) -> Database:
    """The seed chooses among designs: templates or whole IRIs, wide or narrow tables, keys, kinds of text, views."""
    return _Designer(seed, DIALECTS[dialect]).lay_out(quads)


def _wide_rows(properties: dict[_Property, list[tuple[str, str]]]) -> list[tuple[str, ...]]:
    columns = {name: dict(pairs) for name, pairs in properties.items()}
    return [(subject, *(column.get(subject, name.shape.null) for name, column in columns.items()))
            for subject in dict.fromkeys(itertools.chain(*columns.values()))]


class _Designer:
    def __init__(self, seed: int, dialect: Dialect) -> None:
        self._rng = random.Random(seed)
        self._dialect = dialect
        self._has_wide_tables = seed % 3 != 0
        self._templates = self._rng.choice(["numbers", "numbers", "numbers", "names", "none", "pairs", "run-on"])
        self._text = self._rng.choice([dialect.text, dialect.text, dialect.case_blind_text])
        self._has_fixed_widths = self._rng.random() < 0.2
        self._quoted = dialect.quoted
        self._database = Database(list(dialect.prologue))

    def lay_out(self, quads: list[Quad]) -> Database:
        groups: dict[tuple[Term, Shape], dict[_Property, list[tuple[str, str]]]] = defaultdict(
            lambda: defaultdict(list))
        for quad in dict.fromkeys(quads):
            subject, value = self._cell(quad.subject), self._cell(quad.object)
            groups[quad.graph, subject.shape][_Property(quad.predicate, value.shape)].append((subject.sql, value.sql))
        for (graph, subject_shape), properties in groups.items():
            wide = {name: pairs for name, pairs in properties.items()
                    if len(dict(pairs)) == len(pairs) and self._has_wide_tables}
            if wide:
                self._add_table(graph, subject_shape, list(wide), _wide_rows(wide), self._rng.choice(["s", "s", ""]))
            for name, pairs in properties.items():
                if name not in wide:
                    self._add_table(graph, subject_shape, [name], list(pairs), self._rng.choice(["s, o0", ""]))
        if not groups:  # A mapping needs a triples map.
            nothing = f"<{terms.EXAMPLE}nothing>"
            self._add_table("", self._cell(nothing).shape, [_Property(nothing, self._cell(nothing).shape)], [], "")
        return self._database

    def _cell(self, term: Term) -> Cell:
        text, plain = terms.text_of(term), self._dialect.text
        if terms.is_literal(term):
            return self._literal_cell(term)
        if terms.is_blank(term):
            return Cell(Shape(plain, 'rr:column "COLUMN"; rr:termType rr:BlankNode'), self._quoted(text))
        if self._templates == "numbers" and (match := re.fullmatch(r"(.*\D)([1-9]\d{0,8})", text)):
            return Cell(Shape("INTEGER", f'rr:template "{match[1]}{{COLUMN}}"'), match[2])
        if self._templates == "pairs" and (match := re.fullmatch(r"http://([\w.]+)/n([1-9]\d{0,8})", text)):
            return Cell(Shape("VARCHAR(20)", 'rr:template "http://{COLUMN}/n{COLUMN_2}"', "INTEGER"),
                        f"'{match[1]}', {match[2]}")
        if self._templates == "run-on" and (match := re.fullmatch(r"(.*/)(\w+)(\w)", text, re.ASCII)):
            return Cell(Shape("VARCHAR(20)", f'rr:template "{match[1]}{{COLUMN}}{{COLUMN_2}}"', "CHAR(1)"),
                        f"'{match[2]}', '{match[3]}'")
        if self._templates != "none" and (match := re.fullmatch(r"(.*/)(\w+)", text, re.ASCII)):
            return Cell(Shape(self._text, f'rr:template "{match[1]}{{COLUMN}}"'), self._quoted(match[2]))
        return Cell(Shape(plain, 'rr:column "COLUMN"; rr:termType rr:IRI'), self._quoted(text))

    def _literal_cell(self, term: Term) -> Cell:
        text, datatype, language = terms.split_literal(term)
        column = 'rr:column "COLUMN"'
        sql_type, spellings = self._dialect.natural_types.get(datatype, ("", ""))
        if sql_type and re.fullmatch(spellings, text):
            return Cell(Shape(sql_type, column), self._quoted(text) if "date" in datatype else text)
        if language:
            column += f'; rr:language "{language}"'
        elif datatype != XSD + "string":
            column += f"; rr:datatype <{datatype}>"
        elif self._has_fixed_widths and len(text) in (1, 2) and (self._dialect.pads or not text.endswith(" ")):
            return Cell(Shape(f"CHAR({len(text)})", column), self._quoted(text.rstrip(" ")))
        return Cell(Shape(self._text, column), self._quoted(text))

    def _create(self, definitions: list[str], rows: list[tuple[str, ...]]) -> str:
        statements = self._database.statements
        table = f"t{len(statements)}"
        statements.append(f"CREATE TABLE {table} ({', '.join(definitions)});")
        if rows:
            values = ", ".join(f"({', '.join(row)})" for row in rows)
            statements.append(f"INSERT INTO {table} VALUES {values};")
        return table

    def _add_parent(self, shape: Shape, values: list[str]) -> str:
        """A table that a foreign key can refer to. Its triples map gives no triples."""
        table = self._create(["id INTEGER PRIMARY KEY"], [(value,) for value in sorted({*values, "99"} - {"NULL"})])
        self._database.mapping += (f'<#{table}> rr:logicalTable [ rr:tableName "{table}" ];'
                                   f" rr:subjectMap [ {shape.term_map.replace('COLUMN', 'id')} ] .\n")
        return table

    def _add_table(self, graph: Term, subject: Shape, properties: list[_Property], rows: list[tuple[str, ...]],
                   key: str) -> None:
        shapes = {"s": subject, **{f"o{i}": shape for i, (_, shape) in enumerate(properties)}}
        definitions = [f"{column} {sql_type}"
                       for name, shape in shapes.items() for column, sql_type in shape.columns(name).items()]
        term_maps = {name: shape.term_map.replace("COLUMN", name) for name, shape in shapes.items()}
        for i, (name, shape) in enumerate(shapes.items()):
            if name != "s" and shape.sql_type == "INTEGER" and self._rng.random() < 0.4:
                parent = self._add_parent(shape, [row[i] for row in rows])
                definitions.append(f"FOREIGN KEY ({name}) REFERENCES {parent} (id)")
                term_maps[name] = (f"rr:parentTriplesMap <#{parent}>;"
                                   f' rr:joinCondition [ rr:child "{name}"; rr:parent "id" ]')
        if key == "s, o0" and shapes["o0"].sql_type.startswith((self._dialect.case_blind_text, "CHAR")):
            key = ""  # It may hold "a" and "A" to be the same.
        if key:
            key = ", ".join(column for name in key.split(", ") for column in shapes[name].columns(name))
            definitions.append(f"PRIMARY KEY ({key})")
        elif rows:  # Neither a repeated row nor one with a NULL adds a triple.
            rows = [*rows, rows[0], (subject.null, *rows[0][1:]), (rows[-1][0], *(one.null for _, one in properties))]
        table = self._create(definitions, rows)
        logical_table = f'rr:tableName "{table}"'
        if self._rng.random() < 0.15:
            logical_table = f'rr:sqlQuery "SELECT * FROM {table}"'
            if key:
                self._database.keys[f"#{table}"] = key.split(", ")
        graph_map = f"; rr:graph {graph}" if graph else ""
        parts = [f"<#{table}> rr:logicalTable [ {logical_table} ]", f"rr:subjectMap [ {term_maps['s']}{graph_map} ]"]
        parts += [f"rr:predicateObjectMap [ rr:predicate {predicate}; rr:objectMap [ {term_maps[f'o{i}']} ] ]"
                  for i, (predicate, _) in enumerate(properties)]
        self._database.mapping += ";\n  ".join(parts) + " .\n"
