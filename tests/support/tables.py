"""Lays quads out as SQL tables, with the R2RML mapping that gives exactly those quads back."""

import itertools
import random
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.support import terms
from tests.support.terms import XSD, Quad, Term

# Spellings that a column of the type gives back unchanged.
_NATURAL_TYPES = {
    XSD + "integer": ("BIGINT", r"0|-?[1-9]\d{0,17}"),
    XSD + "boolean": ("BOOLEAN", "true|false"),
    XSD + "date": ("DATE", r"\d{4}-\d\d-\d\d"),
}


class Shape(NamedTuple):
    """How a column stands for terms."""

    sql_type: str
    term_map: str  # With COLUMN for the column's name.


class Cell(NamedTuple):
    shape: Shape
    sql: str


@dataclass
class Database:
    statements: list[str] = field(default_factory=list)
    mapping: str = "@prefix rr: <http://www.w3.org/ns/r2rml#> .\n"


class _Property(NamedTuple):
    predicate: Term
    shape: Shape


def lay_out(quads: list[Quad], seed: int) -> Database:
    """The seed chooses among designs: templates or whole IRIs, wide or narrow tables, with keys or without."""
    rng = random.Random(seed)
    templates = rng.choice(["numbers", "numbers", "names", "none"])
    groups: dict[tuple[Term, Shape], dict[_Property, list[tuple[str, str]]]] = defaultdict(lambda: defaultdict(list))
    for quad in dict.fromkeys(quads):
        subject, value = _cell(quad.subject, templates), _cell(quad.object, templates)
        groups[quad.graph, subject.shape][_Property(quad.predicate, value.shape)].append((subject.sql, value.sql))
    database = Database()
    for (graph, subject_shape), properties in groups.items():
        wide = {name: pairs for name, pairs in properties.items() if len(dict(pairs)) == len(pairs) and seed % 3}
        if wide:
            _add_table(database, graph, subject_shape, list(wide), _wide_rows(wide), rng.choice(["s", "s", ""]))
        for name, pairs in properties.items():
            if name not in wide:
                _add_table(database, graph, subject_shape, [name], list(pairs), rng.choice(["s, o0", ""]))
    if not groups:  # A mapping needs a triples map.
        cell = _cell(f"<{terms.EXAMPLE}nothing>", templates)
        _add_table(database, "", cell.shape, [_Property(f"<{terms.EXAMPLE}nothing>", cell.shape)], [], "")
    return database


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _cell(term: Term, templates: str) -> Cell:
    text = terms.text_of(term)
    if terms.is_literal(term):
        return _literal_cell(term)
    if terms.is_blank(term):
        return Cell(Shape("TEXT", 'rr:column "COLUMN"; rr:termType rr:BlankNode'), _quoted(text))
    if templates == "numbers" and (match := re.fullmatch(r"(.*\D)([1-9]\d{0,8})", text)):
        return Cell(Shape("INTEGER", f'rr:template "{match[1]}{{COLUMN}}"'), match[2])
    if templates != "none" and (match := re.fullmatch(r"(.*/)(\w+)", text, re.ASCII)):
        return Cell(Shape("TEXT", f'rr:template "{match[1]}{{COLUMN}}"'), _quoted(match[2]))
    return Cell(Shape("TEXT", 'rr:column "COLUMN"; rr:termType rr:IRI'), _quoted(text))


def _literal_cell(term: Term) -> Cell:
    text, datatype, language = terms.split_literal(term)
    column = 'rr:column "COLUMN"'
    if datatype in _NATURAL_TYPES and re.fullmatch(_NATURAL_TYPES[datatype][1], text):
        sql_type = _NATURAL_TYPES[datatype][0]
        return Cell(Shape(sql_type, column), _quoted(text) if sql_type == "DATE" else text)
    if language:
        column += f'; rr:language "{language}"'
    elif datatype != XSD + "string":
        column += f"; rr:datatype <{datatype}>"
    return Cell(Shape("TEXT", column), _quoted(text))


def _wide_rows(properties: dict[_Property, list[tuple[str, str]]]) -> list[tuple[str, ...]]:
    columns = [dict(pairs) for pairs in properties.values()]
    return [(subject, *(column.get(subject, "NULL") for column in columns))
            for subject in dict.fromkeys(itertools.chain(*columns))]


def _add_table(database: Database, graph: Term, subject: Shape, properties: list[_Property],
               rows: list[tuple[str, ...]], key: str) -> None:
    table = f"t{len(database.statements)}"
    columns = [f"s {subject.sql_type}", *(f"o{i} {shape.sql_type}" for i, (_, shape) in enumerate(properties))]
    if key:
        columns.append(f"PRIMARY KEY ({key})")
    elif rows:  # Neither a repeated row nor one with a NULL adds a triple.
        rows = [*rows, rows[0], ("NULL", *rows[0][1:]), (rows[-1][0], *["NULL"] * len(properties))]
    database.statements.append(f"CREATE TABLE {table} ({', '.join(columns)});")
    if rows:
        values = ", ".join(f"({', '.join(row)})" for row in rows)
        database.statements.append(f"INSERT INTO {table} VALUES {values};")
    graph_map = f"; rr:graph {graph}" if graph else ""
    parts = [f'<#{table}> rr:logicalTable [ rr:tableName "{table}" ]',
             f"rr:subjectMap [ {subject.term_map.replace('COLUMN', 's')}{graph_map} ]"]
    for i, (predicate, shape) in enumerate(properties):
        object_map = shape.term_map.replace("COLUMN", f"o{i}")
        parts.append(f"rr:predicateObjectMap [ rr:predicate {predicate}; rr:objectMap [ {object_map} ] ]")
    database.mapping += ";\n  ".join(parts) + " .\n"
