"""Vocabulary mappings and RDFS reasoning."""

import dataclasses
import json
import random
from pathlib import Path

import pytest

from tests.differential.data import generate_members
from tests.differential.views import with_views
from tests.end_to_end.commands import (assert_fails, catalog_of, file_source, output_of, plan_of, quads_of, rows_of,
                                       run_query, turtle_file, write)
from tests.end_to_end.test_export import assert_holds
from tests.server.serving import serve
from tests.support import oxigraph, weft
from tests.support.answers import Answer
from tests.support.databases import create_sqlite
from tests.support.members import ONTOLOGY, Member, as_seen, deploy
from tests.support.terms import PROLOGUE

SCHEMAS = "PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX owl: <http://www.w3.org/2002/07/owl#>\n"
KINDS = ["file", "oxigraph", "sqlite", "brtpf"]


def ontology(turtle: str) -> Member:
    return Member(ONTOLOGY, "file", quads_of(SCHEMAS + turtle))


def member(kind: str, turtle: str, vocabulary: str = "") -> Member:
    return Member("a", kind, oxigraph.parse(PROLOGUE + turtle, "trig"), 1, {}, tuple(quads_of(SCHEMAS + vocabulary)))


def requests_for(catalog: Path, query: str, rows: list[str]) -> int:
    assert rows_of(catalog, query, "--stats", "stats.json") == rows
    return int(json.loads(Path("stats.json").read_text())["sources"].get("a", {}).get("requests", 0))


@pytest.mark.parametrize("kind", KINDS)
def test_vocabulary_is_applied_both_ways(kind: str) -> None:
    places = member(kind, """:n17 a :Town, :Port; :called "Oslo"; :near :n18 . :n18 a :Farm . :oslo :name "Oslo" .""",
                    """:n17 owl:sameAs :oslo, :christiania . :Town owl:equivalentClass :City .
                       :Port rdfs:subClassOf :City . :Place owl:unionOf (:Town :Farm) .
                       :called owl:equivalentProperty :name . :near rdfs:subPropertyOf :link .""")
    with deploy([places]) as catalog:
        assert rows_of(catalog, "SELECT * { ?s a :City }") == [":christiania", ":oslo"]
        assert rows_of(catalog, "SELECT ?c { :oslo a ?c }") == [":City", ":Place"]
        assert rows_of(catalog, "SELECT ?n { ?s :name ?n FILTER(STRENDS(STR(?s), 'oslo') && ?n > 'A') }") == ['"Oslo"']
        assert rows_of(catalog, "SELECT ?o { SERVICE <urn:source:a> { :oslo :link ?o . ?o a :Place } }") == [":n18"]
        assert rows_of(catalog, "SELECT * { { ?s a :Town } UNION { :n17 ?p ?o } }") == []


def test_mapped_join_and_count_go_to_a_database_as_one_plain_statement() -> None:
    towns = member("sqlite", ':n1 a :Town; :called "x"; :size 5 . :n2 a :Town; :called "y"; :size 7 .',
                   ":Town owl:equivalentClass :City . :called owl:equivalentProperty :name .")
    query = "SELECT (COUNT(*) AS ?n) { ?s :name ?name; :size ?size FILTER(?size > 6) }"
    with deploy([towns]) as catalog:
        assert requests_for(catalog, query, ["1"]) == 1
        plan = output_of(weft.run("explain", "-c", catalog, "-e", PROLOGUE + query))
    assert "count(*)" in plan and "UNION" not in plan and "JOIN" not in plan


def test_vocabulary_becomes_part_of_a_mapping_whose_constants_it_renames() -> None:
    url = create_sqlite(Path("a.db"), "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'x')")
    terms = turtle_file("terms.ttl", SCHEMAS + """<x:t> owl:equivalentClass :A, :B .
        <x:t#v> owl:equivalentProperty :p . <x:t#id> rdfs:subPropertyOf :p, :q .""")
    catalog = catalog_of(a={"type": "sql", "url": url, "base": "x:", "vocabulary": terms})
    assert rows_of(catalog, "SELECT ?o { ?s ?p ?o FILTER(?p != :q) }") == ['"x"', "1", ":A", ":B"]
    assert "weft translates" not in plan_of(catalog, "SELECT * { ?s ?p ?o }")


@pytest.mark.parametrize("kind", KINDS)
def test_list_of_classes_has_those_that_follow(kind: str) -> None:
    schema = ontology(":Cat rdfs:subClassOf :Pet . :owns rdfs:domain :Owner; rdfs:range :Owned . :age rdfs:range :No .")
    query = "SELECT DISTINCT ?class { ?s a ?class }"
    with deploy([member(kind, ":tom a :Cat; :age 3 . :ann :owns :tom ."), schema]) as catalog:
        assert rows_of(catalog, query) == [":Cat", ":Owned", ":Owner", ":Pet"]
        assert kind != "oxigraph" or "SELECT DISTINCT ?o WHERE { ?s <http://www.w3" in plan_of(catalog, query)


@pytest.mark.parametrize("kind, requests", [("oxigraph", 3), ("sqlite", 1), ("brtpf", 60)])
def test_class_with_a_thousand_subclasses_takes_few_requests(kind: str, requests: int) -> None:
    schema = ontology("".join(f":c{n} rdfs:subClassOf :c{n // 2} ." for n in range(2, 1002)))
    things = member(kind, "".join(f":thing{n} a :c{n}, :c{n + 1} ." for n in range(900, 1100)))
    with deploy([things, schema]) as catalog:
        assert requests_for(catalog, "SELECT (COUNT(*) AS ?n) { ?s a :c1 }", ["102"]) <= requests


@pytest.mark.parametrize("kind", KINDS)
def test_export_is_the_fixpoint_of_the_rules(kind: str) -> None:
    for seed in range(6):
        rng = random.Random(seed)
        members = with_views(rng, generate_members(rng, [kind, "file"]))
        # The labels of an endpoint's blank nodes would differ between the shards.
        members = [dataclasses.replace(one, quads=[quad for quad in one.quads if "_:" not in "".join(quad)], keys={})
                   for one in members]
        quads = {quad for one in as_seen(members) for quad in one.quads}
        with deploy(members) as catalog:
            assert_holds(output_of(weft.run("export", "-c", catalog)), "nq", quads)
            shards = [output_of(weft.run("export", "-c", catalog, "--shard", f"{index}/2")) for index in range(2)]
        assert_holds("".join(shards), "nq", quads)


def test_ontology_may_name_the_schema_properties_itself() -> None:
    schema = ontology(""":isA rdfs:subPropertyOf rdfs:subClassOf . :Cat :isA [ rdfs:subClassOf :Animal ] .
                         :Animal rdfs:subClassOf :Being . :Being rdfs:subClassOf :Animal .""")
    with deploy([member("oxigraph", ":tom a :Cat ."), schema]) as catalog:
        assert rows_of(catalog, "SELECT ?c { :tom a ?c }") == [":Animal", ":Being", ":Cat"]


@pytest.mark.parametrize("kind", KINDS)
def test_user_sees_nothing_that_follows_from_other_graphs(kind: str) -> None:
    data = member(kind, ":ann :buys :x . :mine { :bob :buys :y . :bob :knows :eve } :theirs { :eve :buys :z }",
                  ":buys rdfs:subPropertyOf :orders .")
    with deploy([data, ontology(":orders rdfs:domain :Customer .")]) as catalog:
        catalog.write_text(catalog.read_text() + '[server.users.bob]\ntoken = "bobs-own-token"\n'
                           'graphs = ["http://example.org/mine"]\n')
        with serve("-c", catalog) as server:
            for pattern in ["{ ?s a :Customer } UNION { GRAPH ?g { ?s a :Customer } }",
                            "SERVICE <urn:source:a> { { ?s :orders ?o } UNION { GRAPH ?g { ?s :orders ?o } } }"]:
                answer = server.ask(f"SELECT DISTINCT ?s {{ {pattern} }}", "bobs-own-token")
                assert Answer.of_json(answer.text).lines()[1:] == [":bob"]


def test_export_translates_iris_that_need_escapes() -> None:
    terms = turtle_file("terms.ttl", SCHEMAS + r"<x:a\u007Cb> owl:sameAs <x:c\u005Ed> .")
    with serve("-s", write("a.nt", r"<x:a\u007Cb> <x:p> <x:e\u007Cf> .")) as server:
        catalog = catalog_of(a={"type": "sparql", "url": server.url, "vocabulary": terms})
        assert output_of(weft.run("export", "-c", catalog)) == "<x:c\\u005Ed> <x:p> <x:e\\u007Cf> .\n"


def test_summary_is_not_used_after_its_vocabulary_changes() -> None:
    with oxigraph.store(quads_of(":a :own :b .")) as store:
        terms = turtle_file("terms.ttl", SCHEMAS + ":own rdfs:subPropertyOf :old .")
        catalog = catalog_of(a={"type": "sparql", "url": store.url("json"), "changes": "never", "vocabulary": terms})
        assert weft.run("analyze", "-c", catalog).status == 0
        assert requests_for(catalog, "SELECT ?s { ?s :old :b }", [":a"]) <= 2
        assert requests_for(catalog, "SELECT ?s { ?s :new :b }", []) == 0
        turtle_file("terms.ttl", SCHEMAS + ":own rdfs:subPropertyOf :new .")
        assert rows_of(catalog, "SELECT ?s { ?s :new :b }") == [":a"]


@pytest.mark.parametrize("kind, has_union", [("virtuoso", False), ("oxigraph", True)])
def test_with_a_summary_an_endpoint_is_sent_what_its_engine_gets_right(kind: str, has_union: bool) -> None:
    data = member(kind, ":a :own :b . :b :next :c .", ":own rdfs:subPropertyOf :link .")
    with deploy([dataclasses.replace(data, keys={"changes": "never"})]) as catalog:
        plan = output_of(weft.run("explain", "-c", catalog, "-e", PROLOGUE + "SELECT ?c { :a :link/:next ?c }"))
        assert ("UNION" in plan) == has_union
        assert rows_of(catalog, "SELECT ?c { :a :link/:next ?c }") == [":c"]


@pytest.mark.parametrize("kind", KINDS)
def test_union_of_graphs_holds_what_follows_in_each_once(kind: str) -> None:
    data = member(kind, ":ann :buys :x . :g { :ann :buys :x . :bob :buys :y }")
    with deploy([dataclasses.replace(data, keys={"union_default_graph": True}),
                 ontology(":buys rdfs:domain :Customer .")]) as catalog:
        assert rows_of(catalog, "SELECT ?s { ?s a :Customer }") == [":ann", ":bob"]


@pytest.mark.parametrize("text, cause", [
    (None, "terms.ttl does not exist"), ("<a> <b>", "terms.ttl:1"),
    (SCHEMAS + "<x:a> owl:unionOf (<x:b> 1) .", "terms.ttl:2: write a union"),
    (SCHEMAS + PROLOGUE + ":a owl:unionOf _:l . _:l rdf:first :b; rdf:rest _:l .", "write a union")])
def test_bad_vocabulary_is_refused(text: str | None, cause: str) -> None:
    if text is not None:
        write("terms.ttl", text)
    catalog = catalog_of(a={**file_source("a.ttl", ":a :b :c ."), "vocabulary": "terms.ttl"})
    assert_fails(run_query(catalog, "ASK {}"), 2, cause)
