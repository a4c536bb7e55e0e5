"""The examples for public endpoints, each against a stand-in on loopback with a little made-up data."""

import re
import tomllib
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pytest

from tests.end_to_end.commands import output_of, write
from tests.end_to_end.relay import Reply, ask, relay_to
from tests.support import oxigraph, weft
from tests.support.members import MEMBERS_ONLY
from tests.support.servers import Virtuoso

EXAMPLES = weft.ROOT / "examples"
WIKIDATA = """
wd:Q183 wdt:P31 wd:Q3624078 ; wdt:P36 wd:Q64 . wd:Q64 wdt:P1082 3700000 ; rdfs:label "Berlin"@en .
wd:Q142 wdt:P31 wd:Q3624078 ; wdt:P36 wd:Q90 . wd:Q90 wdt:P1082 2100000 ; rdfs:label "Paris"@en, "Parigi"@it .
wd:Q1055 wdt:P1082 1900000 ; rdfs:label "Hamburg"@en ."""
DBPEDIA = """
dbr:Ikiru dbo:director dbr:Akira_Kurosawa ; rdfs:label "Ikiru"@en, "Vivre"@fr ; dbo:runtime 8580e0 .
dbr:Seven_Samurai dbo:director dbr:Akira_Kurosawa ; rdfs:label "Seven Samurai"@en ; dbo:runtime 12420e0 .
dbr:Scandal dbo:director dbr:Akira_Kurosawa ; rdfs:label "Scandal"@en .
dbr:Tokyo_Story dbo:director dbr:Yasujiro_Ozu ; rdfs:label "Tokyo Story"@en ; dbo:runtime 8160e0 ."""
UNIPROT = """
uniprotkb:P01308 up:mnemonic "INS_HUMAN" ; up:annotation <urn:a1>, <urn:a2> . <urn:a1> up:disease <urn:d1> .
uniprotkb:P05067 up:mnemonic "A4_HUMAN" ; up:annotation <urn:a3> . <urn:a3> up:disease <urn:d2> .
uniprotkb:P04637 up:mnemonic "P53_HUMAN" ; up:annotation <urn:a4> . <urn:a4> up:disease <urn:d3> .
<urn:d1> skos:prefLabel "Hyperproinsulinemia" . <urn:d2> skos:prefLabel "Alzheimer disease 1" .
<urn:d3> skos:prefLabel "Li-Fraumeni syndrome" ."""
LABEL_SERVICE = r"SERVICE\s+(?:<http://wikiba.se/ontology#label>|wikibase:label)\s*\{([^{}]*)\}"


def example_catalog(example: str) -> dict[str, Any]:
    return tomllib.loads((EXAMPLES / example / "catalog.toml").read_text(encoding="utf-8"))


def with_prefixes(example: str, turtle: str) -> str:
    prefixes = example_catalog(example)["prefixes"]
    return "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in prefixes.items()) + turtle


def csv_rows(example: str, query: str, stand_in: str) -> list[str]:
    """Runs the example with the stand-in for its one source, whose URL keeps its parameters."""
    catalog = example_catalog(example)
    [source] = catalog["sources"].values()
    source["url"] = urlsplit(stand_in)._replace(query=urlsplit(source["url"]).query).geturl()
    catalog["settings"] = catalog.get("settings", {}) | MEMBERS_ONLY
    path = weft.write_catalog(Path("catalog.toml"), catalog)
    return output_of(weft.run("query", "-c", path, EXAMPLES / example / query, "-f", "csv")).splitlines()


def without_label_service(query: str) -> str:
    """Like Wikidata's, this one fills ?cityLabel only if its own body or the outermost SELECT names that."""
    def look_up(service: re.Match[str]) -> str:
        language = re.search(r'language>?\s+"(\w+)"', service[1])
        if not language or "?cityLabel" not in service[1] + query.partition("{")[0]:
            return ""
        return ("OPTIONAL { ?city <http://www.w3.org/2000/01/rdf-schema#label> ?cityLabel "
                f'FILTER (LANG(?cityLabel) = "{language[1]}") }}')

    return re.sub(LABEL_SERVICE, look_up, query)


@pytest.mark.parametrize("query, rows", [
    ("cities.rq", ["city,cityLabel,population", "http://www.wikidata.org/entity/Q64,Berlin,3700000",
                   "http://www.wikidata.org/entity/Q90,Paris,2100000"]),
    ("visits.rq", ["year,cityLabel,population", "2019,Berlin,3700000", "2023,Paris,2100000"]),
], ids=["cities", "visits"])
def test_wikidata(query: str, rows: list[str]) -> None:
    with oxigraph.store(oxigraph.parse(with_prefixes("wikidata", WIKIDATA), "ttl")) as store:
        url = store.url("json")

        def answer(text: str) -> Reply:
            return ask(url, without_label_service(text))

        with relay_to(answer) as stand_in:
            assert csv_rows("wikidata", query, stand_in.url) == rows


def test_dbpedia(virtuoso: Virtuoso) -> None:
    virtuoso.load(write("films.ttl", with_prefixes("dbpedia", DBPEDIA)), "http://dbpedia.org")
    assert csv_rows("dbpedia", "films.rq", virtuoso.url) == [
        "title,minutes", "Seven Samurai,207", "Ikiru,143", "Scandal,"]


def test_uniprot() -> None:
    with oxigraph.store(oxigraph.parse(with_prefixes("uniprot", UNIPROT), "ttl")) as store:
        assert csv_rows("uniprot", "diseases.rq", store.url("json")) == [
            "mnemonic,disease", "A4_HUMAN,Alzheimer disease 1", "INS_HUMAN,Hyperproinsulinemia"]
