"""An invented lending library, as tables, as triples, and as the mapping from the one to the other."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from bench.invent import Inventor

BASE = "http://lending.example/"
XSD = "http://www.w3.org/2001/XMLSchema#"
DATATYPES = {"INTEGER": "integer", "DECIMAL(8,2)": "decimal", "DATE": "date", "TIMESTAMP": "dateTime"}
Row = tuple[int | str | None, ...]
Tables = Mapping[str, list[Row]]


@dataclass(frozen=True)
class Column:
    """Its name is also that of its predicate. A link has the name of a table in place of a type."""

    name: str
    type: str = "VARCHAR(200)"
    optional: bool = False

    @property
    def is_link(self) -> bool:
        return self.type in SCHEMA

    def term(self, value: int | str) -> str:
        if self.is_link:
            return f"<{BASE}{self.type}/{value}>"
        return f'"{value}"^^<{XSD}{DATATYPES[self.type]}>' if self.type in DATATYPES else f'"{value}"'


# Each table has the key `id` before these.
SCHEMA = {
    "branch": [Column("city")],
    "reader": [Column("name"), Column("email", optional=True), Column("joined", "DATE"), Column("home", "branch"),
               Column("sponsor", "reader", optional=True)],
    "book": [Column("title"), Column("pages", "INTEGER"), Column("price", "DECIMAL(8,2)")],
    "loan": [Column("borrower", "reader"), Column("item", "book"), Column("taken", "TIMESTAMP"),
             Column("days", "INTEGER"), Column("fine", "DECIMAL(8,2)", optional=True), Column("note")],
}


def invent_tables(loans: int) -> Tables:
    invent = Inventor("lending")
    branches, readers, books = 40, loans // 8, loans // 4

    def money() -> str:
        return f"{invent.randrange(90)}.{invent.randrange(10)}5"

    def reader(number: int) -> Row:
        name = invent.words(2)
        email = name.replace(" ", ".") + "@mail.example" if invent.random() < 0.6 else None
        return (number, name.title(), email, str(invent.day()), invent.skewed(branches),
                invent.randrange(number // 2, number) if number else None)

    def loan(number: int) -> Row:
        return (number, invent.skewed(readers), invent.skewed(books),
                f"{invent.day()}T{invent.randrange(24):02}:{invent.randrange(60):02}:00", invent.randint(1, 60),
                money() if invent.random() < 0.2 else None, invent.words(4))

    return {"branch": [(number, invent.words(1)) for number in range(branches)],
            "reader": [reader(number) for number in range(readers)],
            "book": [(number, invent.words(3), invent.randint(20, 900), money()) for number in range(books)],
            "loan": [loan(number) for number in range(loans)]}


def sql_script(tables: Tables, timestamp: str = "TIMESTAMP") -> str:
    """Links have indexes, and are foreign keys where their table is among `tables`."""
    statements = []
    for table, rows in tables.items():
        columns = [f"{each.name} {'INTEGER' if each.is_link else each.type.replace('TIMESTAMP', timestamp)}"
                   + ("" if each.optional else " NOT NULL")
                   + (f" REFERENCES {each.type} (id)" if each.type in tables else "") for each in SCHEMA[table]]
        statements.append(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {', '.join(columns)})")
        for first in range(0, len(rows), 5000):  # Invented words hold no quotes, so Python spells rows as SQL does.
            values = ",".join(map(str, rows[first:first + 5000])).replace("None", "NULL")
            statements.append(f"INSERT INTO {table} VALUES {values}")
        statements += [f"CREATE INDEX {table}_{each.name} ON {table} ({each.name})"
                       for each in SCHEMA[table] if each.is_link]
    return ";\n".join(statements) + ";\n"


def triples(tables: Tables) -> Iterator[str]:
    for table, rows in tables.items():
        for number, *values in rows:
            subject = f"<{BASE}{table}/{number}>"
            yield f"{subject} <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <{BASE}{table.title()}> .\n"
            for column, value in zip(SCHEMA[table], values):
                if value is not None:
                    yield f"{subject} <{BASE}{column.name}> {column.term(value)} .\n"


def write_triples(path: Path, tables: Tables) -> Path:
    with path.open("w") as file:
        file.writelines(triples(tables))
    return path


def write_mapping(path: Path, tables: Iterable[str], terms: str) -> Path:
    """Classes and properties begin with `terms`."""
    def triples_map(table: str) -> Iterator[str]:
        yield f'<#{table}> rr:logicalTable [ rr:tableName "{table}" ] ;'
        for each in SCHEMA[table]:
            how = f'rr:template "{BASE}{each.type}/{{{each.name}}}"' if each.is_link else f'rr:column "{each.name}"'
            yield f"  rr:predicateObjectMap [ rr:predicate <{terms}{each.name}> ; rr:objectMap [ {how} ] ] ;"
        yield f'  rr:subjectMap [ rr:template "{BASE}{table}/{{id}}" ; rr:class <{terms}{table.title()}> ] .'

    path.write_text("\n".join(itertools.chain(["@prefix rr: <http://www.w3.org/ns/r2rml#> ."],
                                              *map(triples_map, tables))))
    return path


def write_vocabulary(path: Path, terms: str) -> Path:
    same = [("Class", table.title()) for table in SCHEMA]
    same += [("Property", column.name) for columns in SCHEMA.values() for column in columns]
    path.write_text("".join(f"<{terms}{name}> <http://www.w3.org/2002/07/owl#equivalent{kind}> <{BASE}{name}> .\n"
                            for kind, name in same))
    return path


def write_ontology(path: Path) -> Path:
    axioms = [(column.name, end, kind.title()) for table, columns in SCHEMA.items() for column in columns
              for end, kind in [("domain", table), ("range", column.type)] if kind in SCHEMA]
    path.write_text("".join(f"<{BASE}{name}> <http://www.w3.org/2000/01/rdf-schema#{end}> <{BASE}{kind}> .\n"
                            for name, end, kind in axioms))
    return path
