"""`-c` with the files of HeFQUIN and FedX."""

from pathlib import Path

import pytest

from tests.end_to_end.commands import assert_fails, quads_of, rows_of, run_query, turtle_file
from tests.end_to_end.relay import relay_to
from tests.support import fragments, oxigraph

PREFIXES = """PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX old: <http://www.example.org/se/liu/ida/hefquin/fd#>
    PREFIX fedx: <http://rdf4j.org/config/federation#> PREFIX sd: <http://www.w3.org/ns/sparql-service-description#>
"""


def test_hefquin_description_gives_names_vocabularies_and_credentials(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SHOP_TOKEN", "hunter2")
    Path("federation").mkdir()
    turtle_file("federation/terms.ttl", ":costs <http://www.w3.org/2002/07/owl#equivalentProperty> :price .")
    with (oxigraph.store(quads_of(":book :costs 5 .")) as store, relay_to(store.url("json")) as shop,
          fragments.FragmentServer(quads_of(':book :title "T" .')) as books,
          fragments.FragmentServer(quads_of(":book :by :ann .")) as authors):
        description = turtle_file("federation/members.ttl", PREFIXES + f"""
            :m1 fd:serviceURI "urn:source:shop"^^xsd:anyURI; fd:vocabularyMappingsFile "terms.ttl"; fd:interface [
              fd:supportedProtocol fd:SPARQLProtocol; fd:endpointAddress "{shop.url}"^^xsd:anyURI;
              :security [ fd:tokenEnv "SHOP_TOKEN" ] ] .
            :books fd:serviceURI <urn:books>;
              fd:interface [ fd:supportedProtocol fd:TPFProtocol; fd:exampleFragmentAddress <{books.url}> ] .
            :authors old:interface [ a old:brTPFInterface; old:exampleFragmentAddress <{authors.url}> ] .""")
        for query in ["SELECT ?p ?t ?a { ?b :price ?p; :title ?t; :by ?a }",
                      "SELECT ?p ?t ?a { SERVICE <urn:source:shop> { ?b :price ?p }"
                      f" SERVICE <urn:books> {{ ?b :title ?t }} SERVICE <{authors.url}> {{ ?b :by ?a }} }}"]:
            assert rows_of(description, query) == ['5 "T" :ann']
        assert {exchange.request_headers["Authorization"] for exchange in shop.exchanges} == {"Bearer hunter2"}


def test_an_address_reaches_the_member_that_shows_the_endpoint_as_it_is() -> None:
    turtle_file("terms.ttl", """PREFIX owl: <http://www.w3.org/2002/07/owl#>
        :Place owl:equivalentClass [ owl:unionOf (:Town :Farm) ] . :near :domain [ owl:unionOf (:Town :Farm) ] .""")
    with oxigraph.store(quads_of(":oslo a :Town .")) as store:
        url = store.url("json")
        interface = f"fd:interface [ a fd:Interface, fd:SPARQLEndpointInterface; fd:endpointAddress <{url}> ]"
        members = turtle_file("members.ttl", PREFIXES + f"""
            :renamed fd:serviceURI <urn:renamed>; fd:vocabularyMappingsFile "terms.ttl"; {interface} .
            :plain fd:serviceURI <urn:plain>; {interface} .""")
        assert rows_of(members, f"SELECT ?class {{ SERVICE <{url}> {{ ?s a ?class }} }}") == [":Town"]
        assert rows_of(members, "SELECT ?class { SERVICE <urn:renamed> { ?s a ?class } }") == [":Place"]


def test_fedx_members_are_endpoints_and_repositories() -> None:
    with (oxigraph.store(quads_of(":book :price 5 .")) as shop, oxigraph.store(quads_of(":book :stock 7 .")) as store,
          relay_to(store.url("json")) as depot):
        members = turtle_file("members.ttl", PREFIXES + f"""
            PREFIX fluid: <http://fluidops.org/config#>
            <urn:source:shop> a sd:Service; fluid:store "SPARQLEndpoint"; sd:endpoint "{shop.url('json')}" .
            [] fedx:member [ fedx:store "RemoteRepository"; fedx:repositoryServer "{depot.url}";
                             fedx:repositoryName "stock" ] .""")
        assert rows_of(members, "SELECT ?p ?n { ?b :price ?p; :stock ?n }") == ["5 7"]
        assert {exchange.target for exchange in depot.exchanges} == {"/sparql/repositories/stock"}


@pytest.mark.parametrize("turtle, cause", [
    (":tides fd:serviceURI :t; fd:interface [ fd:supportedProtocol fd:BoltProtocol ] .", "'tides' is a <http"),
    (":tides fd:serviceURI :t; fd:interface [ fd:supportedProtocol fd:TPFProtocol ] .", "no fd:exampleFragmentAddress"),
    (":tides fd:serviceURI :t .", "members.ttl:6: member 'tides' has no fd:interface"),
    (':tides fd:interface [ a fd:TPFInterface; fd:exampleFragmentAddress :a ]; fd:vocabularyMappingsFile "no.ttl" .',
     "members.ttl:6: member 'tides' has the vocabulary no.ttl"),
    (':local fedx:store "NativeStore"; fedx:repositoryLocation "data" .', "'local' is a NativeStore"),
    (":a :b :c .", "give a file of data with -s")])
def test_member_that_weft_cannot_read_is_refused_by_name(turtle: str, cause: str) -> None:
    assert_fails(run_query(turtle_file("members.ttl", PREFIXES + turtle), "ASK {}"), 2, cause)
