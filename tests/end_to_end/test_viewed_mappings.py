"""An ontology becomes part of a database's mapping. It gives what the rules of RDFS give, in few statements."""

from pathlib import Path

import pytest

from tests.end_to_end.commands import catalog_of, output_of, plan_of, quads_of, rows_of, turtle_file
from tests.end_to_end.test_export import assert_holds
from tests.end_to_end.test_views import SCHEMAS
from tests.support import oxigraph, views, weft
from tests.support.servers import PostgreSQL
from tests.support.terms import DEFAULT_GRAPH

TABLES = """
    CREATE TABLE team (id integer PRIMARY KEY, lead integer NOT NULL);
    CREATE TABLE person (id integer PRIMARY KEY, team integer REFERENCES team, boss integer REFERENCES person,
                         mentor integer, mail text, site text NOT NULL);
    CREATE TABLE twin (id integer PRIMARY KEY);
    CREATE TABLE other_twin (id integer PRIMARY KEY REFERENCES twin);
    INSERT INTO team VALUES (1, 1), (2, 8);
    INSERT INTO person VALUES (1, 1, NULL, 9, NULL, 'north'), (2, NULL, 1, NULL, 'b@x', 'south');
    INSERT INTO twin VALUES (5); INSERT INTO other_twin VALUES (5);
    ALTER TABLE twin ADD FOREIGN KEY (id) REFERENCES other_twin;
    ALTER TABLE person ADD FOREIGN KEY (mentor) REFERENCES person NOT VALID"""
MAPPING = """PREFIX rr: <http://www.w3.org/ns/r2rml#>
    :Teams rr:logicalTable [ rr:tableName "team" ] ; rr:subjectMap [ rr:template "x:t/{id}" ; rr:class :Team ] ;
      rr:predicateObjectMap [ rr:predicate :lead ; rr:objectMap
        [ rr:parentTriplesMap :People ; rr:joinCondition [ rr:child "lead" ; rr:parent "id" ] ] ] .
    :People rr:logicalTable [ rr:tableName "person" ] ;
      rr:subjectMap [ rr:template "x:p/{id}" ; rr:class :Person ; GRAPHS ] ;
      rr:predicateObjectMap [ rr:predicate :team ; rr:objectMap [ rr:template "x:t/{team}" ] ],
        [ rr:predicate :boss ; rr:objectMap [ rr:template "x:p/{boss}" ] ],
        [ rr:predicate :mentor ; rr:objectMap [ rr:template "x:p/{mentor}" ] ],
        [ rr:predicate :mail ; rr:objectMap [ rr:column "mail" ] ] .
    :Twins rr:logicalTable [ rr:tableName "twin" ] ; rr:subjectMap [ rr:template "x:w/{id}" ; rr:class :Twin ] .
    :Others rr:logicalTable [ rr:tableName "other_twin" ] ;
      rr:subjectMap [ rr:template "x:w/{id}" ; rr:class :Twin ] ."""
ONTOLOGY = """:team rdfs:domain :Person, :Member ; rdfs:range :Team .
    :lead rdfs:domain :Led ; rdfs:range :Person, :Lead .
    :boss rdfs:range :Person ; rdfs:subPropertyOf :knows . :mentor rdfs:range :Person ; rdfs:subPropertyOf :knows .
    :mail rdfs:domain :Reachable ; rdfs:range :Mail . :Team rdfs:subClassOf :Group ."""


def catalogs(url: str, graphs: str = "") -> tuple[Path, Path]:
    """Without reasoning, and with it."""
    source = {"type": "sql", "url": url, "mapping": turtle_file("mapping.ttl", MAPPING.replace("GRAPHS", graphs))}
    reasoning = {"ontology": [turtle_file("ontology.ttl", SCHEMAS + ONTOLOGY)]}
    with_ontology = {"sources": {"a": source}, "reasoning": reasoning}
    return catalog_of(a=source), weft.write_catalog(Path("rdfs.toml"), with_ontology)


@pytest.fixture(scope="module")
def url(postgresql: PostgreSQL) -> str:
    return postgresql.create_database("viewed_mappings", TABLES)


@pytest.mark.parametrize("graphs", ["", 'rr:graphMap [ rr:template "x:g/{site}" ]', "rr:graph :people"])
def test_exports_and_queries_have_the_closure(url: str, graphs: str) -> None:
    plain, reasoning = catalogs(url, graphs)
    schema = views.closed_ontology(quads_of(SCHEMAS + ONTOLOGY))
    closure = views.closure(oxigraph.parse(output_of(weft.run("export", "-c", plain)), "nq"), schema) | schema
    assert_holds(output_of(weft.run("export", "-c", reasoning)), "nq", closure)
    in_default_graph = sum(quad.graph == DEFAULT_GRAPH for quad in closure)
    assert rows_of(reasoning, "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }") == [str(in_default_graph)]
    assert rows_of(reasoning, "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } }") == [
        str(len(closure) - in_default_graph)]


@pytest.mark.parametrize("name, instances", [
    ("Person", ["p/1", "p/2", "p/9"]), ("Member", ["p/1"]), ("Reachable", ["p/2"]), ("Mail", []), ("Led", ["t/1"]),
    ("Lead", ["p/1"]), ("Group", ["t/1", "t/2"]), ("Twin", ["w/5"])])
def test_a_class_has_the_rows_that_give_its_premise(url: str, name: str, instances: list[str]) -> None:
    assert rows_of(catalogs(url)[1], f"SELECT * {{ ?s a :{name} }}") == [f"<x:{one}>" for one in instances]


def test_a_range_that_a_foreign_key_ensures_costs_nothing(url: str) -> None:
    plan = plan_of(catalogs(url)[1], "SELECT * { ?s a :Group }")
    assert plan.count("SELECT") == 1 and "person" not in plan


def test_a_class_from_a_column_has_its_superclasses(url: str) -> None:
    typed = "] ; rr:predicateObjectMap [ rr:predicate rdf:type ; rr:objectMap [ rr:template 'x:{site}' ]"
    reasoning = catalogs(url, typed)[1]
    turtle_file("ontology.ttl", SCHEMAS + "<x:north> rdfs:subClassOf :Cold .")
    assert rows_of(reasoning, "SELECT * { ?s a :Cold }") == ["<x:p/1>"]


def test_a_very_large_ontology_stays_out_of_the_mapping(url: str) -> None:
    reasoning = catalogs(url)[1]
    turtle_file("ontology.ttl", SCHEMAS + "".join(f":mail rdfs:domain :C{n} ." for n in range(10_001)))
    assert rows_of(reasoning, "SELECT (COUNT(*) AS ?n) { <x:p/2> a ?class }") == ["10002"]
    assert "weft translates" in plan_of(reasoning, "SELECT * { ?s a ?class }")
