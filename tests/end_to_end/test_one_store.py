"""Two Virtuoso servers, PostgreSQL, SQLite and a Turtle file answer as one store with all their data does."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.end_to_end.commands import (R2RML_PROLOGUE, answer_to, catalog_of, endpoint_source, file_source,
                                       one_store_answer, quads_of, rows_of, turtle_file)
from tests.support import weft
from tests.support.answers import assert_same
from tests.support.databases import create_sqlite
from tests.support.servers import PostgreSQL, Virtuoso
from tests.support.terms import PROLOGUE

# To Virtuoso, "x" and "x"^^xsd:string are different terms, and 1 and true are the same.
AUTHORS = """
:author1 :name "Ann" ; :homeTown "Oslo" ; :active true ; :height 1234567.891e0 .
:author2 :name "Bob"^^xsd:string ; :homeTown "Tromsø"^^xsd:string ; :active 1 ; :height 1234567.892e0 .
:author3 :name "Cy \\"the Pen\\" O'Neil" ; :homeTown "Oslo"^^xsd:string ; :active false ; :height 0.5e0 .
"""
AUTHORS_SECOND_GRAPH = ':author1 :name "Ann" . :author4 :name "Di" ; :homeTown "Bergen" .'
BOOKS = """
:book1 :title "Fjords" ; :author :author1 ; :isbn "111" .
:book2 :title "Ferries" ; :author :author1, :author2 ; :isbn "222"^^xsd:string .
:book3 :title "Fog"@en ; :author :author3 ; :isbn "333" .
:book4 :title "Floes" ; :author :author4 ; :isbn "444" .
:author2 :name "Bob" .
"""
TOWNS = """
:oslo :townName "Oslo" ; :region "East" .
:tromso :townName "Tromsø" ; :region "North" .
:book1 :author :author1 .
:yes :code true . :one :code 1 .
:tall :metres 1234567.891e0 .
"""
SALES_SQL = """
CREATE TABLE sale (id integer PRIMARY KEY, isbn text NOT NULL, shop integer NOT NULL, copies integer);
INSERT INTO sale VALUES (1, '111', 1, 3), (2, '222', 1, 5), (3, '222', 2, NULL), (4, '333', 2, 7), (5, '999', 3, 1);
"""
SALES_MAPPING = """
:sales rr:logicalTable [ rr:tableName "sale" ] ; rr:subjectMap [ rr:template "http://example.org/sale{id}" ] ;
  rr:predicateObjectMap [ rr:predicate :soldIsbn ; rr:objectMap [ rr:column "isbn" ] ],
    [ rr:predicate :shop ; rr:objectMap [ rr:template "http://example.org/shop{shop}" ] ],
    [ rr:predicate :copies ; rr:objectMap [ rr:column "copies" ] ] .
"""
SHOPS_SQL = """
CREATE TABLE shop (id INTEGER PRIMARY KEY, name TEXT NOT NULL, town TEXT);
INSERT INTO shop VALUES (1, 'Quay Books', 'Oslo'), (2, 'Polar Pages', 'Tromsø'), (3, 'By Post', NULL)
"""
SHOPS_MAPPING = """
:shops rr:logicalTable [ rr:tableName "shop" ] ; rr:subjectMap [ rr:template "http://example.org/shop{id}" ] ;
  rr:predicateObjectMap [ rr:predicate :name ; rr:objectMap [ rr:column "name" ] ],
    [ rr:predicate :town ; rr:objectMap [ rr:column "town" ] ] .
"""
BOTH_DATABASES_AS_TRIPLES = """
:sale1 :soldIsbn "111" ; :shop :shop1 ; :copies 3 .
:sale2 :soldIsbn "222" ; :shop :shop1 ; :copies 5 .
:sale3 :soldIsbn "222" ; :shop :shop2 .
:sale4 :soldIsbn "333" ; :shop :shop2 ; :copies 7 .
:sale5 :soldIsbn "999" ; :shop :shop3 ; :copies 1 .
:shop1 :name "Quay Books" ; :town "Oslo" .
:shop2 :name "Polar Pages" ; :town "Tromsø" .
:shop3 :name "By Post" .
"""

QUERIES = {
    "all five members": """SELECT ?name ?region ?title ?shopName ?copies {
        ?author :name ?name ; :homeTown ?town . ?place :townName ?town ; :region ?region .
        ?book :author ?author ; :title ?title ; :isbn ?isbn .
        ?sale :soldIsbn ?isbn ; :shop ?shop . ?shop :name ?shopName OPTIONAL { ?sale :copies ?copies } }""",
    "strings from SQLite into Virtuoso": "SELECT * { ?shop :town ?town . ?author :homeTown ?town }",
    "strings from Virtuoso into PostgreSQL": "SELECT * { :book2 :isbn ?isbn . ?sale :soldIsbn ?isbn }",
    "a plain string finds both spellings": 'SELECT * { ?author :homeTown "Oslo" }',
    "a typed string finds both spellings": 'SELECT * { ?author :homeTown "Oslo"^^xsd:string }',
    "a filter finds both spellings": 'SELECT * { ?author :homeTown ?town FILTER (?town = "Oslo") }',
    "both spellings join inside Virtuoso": "SELECT * { ?a :homeTown ?town . ?b :homeTown ?town }",
    "both spellings are one group": "SELECT ?town (COUNT(*) AS ?n) { ?author :homeTown ?town } GROUP BY ?town",
    "quotes in a key": """SELECT * { VALUES ?name { 'Cy "the Pen" O\\'Neil' 'Ann' } ?author :name ?name }""",
    "a triple in two members": "SELECT ?author { :book1 :author ?author }",
    "a triple in two members, counted": "SELECT (COUNT(*) AS ?n) { ?book :author ?author }",
    "a triple in two members, in two spellings": "SELECT ?name { :author2 :name ?name }",
    "a triple in two graphs": "SELECT ?name { :author1 :name ?name }",
    "a triple in two graphs, counted": "SELECT (COUNT(*) AS ?n) { ?author :name ?name ; :homeTown ?town }",
    "doubles keep their digits": "SELECT * { ?author :height ?height }",
    "doubles stay distinct": "SELECT (COUNT(DISTINCT ?height) AS ?n) { ?author :height ?height }",
    "doubles compare across members": "SELECT ?author { ?author :height ?a . :tall :metres ?b FILTER (?a = ?b) }",
    "1 is not true": "SELECT * { ?author :active 1 }",
    "true is not 1": "SELECT * { ?author :active true }",
    "1 and true as keys": "SELECT ?author ?word { ?word :code ?code . ?author :active ?code }",
    "unsold books": "SELECT ?book { ?book :isbn ?isbn FILTER NOT EXISTS { ?sale :soldIsbn ?isbn } }",
    "best sellers": """SELECT ?name (SUM(?copies) AS ?n) {
        ?book :author/:name ?name ; :isbn ?isbn . ?sale :soldIsbn ?isbn ; :copies ?copies }
        GROUP BY ?name ORDER BY DESC(?n) LIMIT 2""",
    "ask": 'ASK { ?author :homeTown "Tromsø" }',
    "ask in vain": 'ASK { ?author :homeTown "Paris" }',
}


@pytest.fixture(scope="module")
def catalog(virtuoso: Virtuoso, postgresql: PostgreSQL, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    folder = tmp_path_factory.mktemp("bookshops")

    def saved(name: str, text: str) -> Path:
        (folder / name).write_bytes(text.encode())
        return folder / name

    with Virtuoso() as authors:
        authors.load(saved("authors.ttl", PROLOGUE + AUTHORS), "urn:first")
        authors.load(saved("more-authors.ttl", PROLOGUE + AUTHORS_SECOND_GRAPH), "urn:second")
        virtuoso.load(saved("books.ttl", PROLOGUE + BOOKS), "urn:bookshops:books")
        yield weft.write_catalog(folder / "catalog.toml", {"sources": {
            "authors": {"type": "sparql", "url": authors.url},
            "books": {"type": "sparql", "url": virtuoso.endpoint("urn:bookshops:books")},
            "sales": {"type": "sql", "url": postgresql.create_database("bookshops", SALES_SQL),
                      "mapping": saved("sales.r2rml.ttl", R2RML_PROLOGUE + SALES_MAPPING)},
            "shops": {"type": "sql", "url": create_sqlite(folder / "shops.db", SHOPS_SQL),
                      "mapping": saved("shops.r2rml.ttl", R2RML_PROLOGUE + SHOPS_MAPPING)},
            "towns": {"type": "file", "paths": [saved("towns.ttl", PROLOGUE + TOWNS)]},
        }})


@pytest.mark.parametrize("join", ["auto", "hash", "bind", "nested"])
@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_answer_is_that_of_one_store(catalog: Path, query: str, join: str) -> None:
    everything = quads_of(AUTHORS + AUTHORS_SECOND_GRAPH + BOOKS + TOWNS + BOTH_DATABASES_AS_TRIPLES)
    actual = answer_to(catalog, query, "--set", f"join={join}")
    assert_same(one_store_answer(everything, query), actual, computed=["height"])  # Both engines respell doubles.


@pytest.mark.parametrize("member, names", [
    ("books", ['"Bob"']),
    ("shops", ['"By Post"', '"Polar Pages"', '"Quay Books"']),
    ("sales", []),
])
def test_service_reaches_one_member(catalog: Path, member: str, names: list[str]) -> None:
    assert rows_of(catalog, f"SELECT ?name {{ SERVICE <urn:source:{member}> {{ ?s :name ?name }} }}") == names


def test_added_data_shows_in_the_next_query(virtuoso: Virtuoso) -> None:
    catalog = catalog_of(early=file_source("early.ttl", ":a :p 1 ."),
                         late=endpoint_source(virtuoso.endpoint("urn:late")))
    assert rows_of(catalog, "SELECT ?o { ?s :p ?o }") == ["1"]
    virtuoso.load(turtle_file("late.ttl", ":b :p 2 ."), "urn:late")
    assert rows_of(catalog, "SELECT ?o { ?s :p ?o }") == ["1", "2"]
