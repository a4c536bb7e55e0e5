"""The queries of cases.toml, and one for each result format."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from bench.wide.lending import BASE, XSD

PROLOGUE = f"BASE <{BASE}> PREFIX : <{BASE}> PREFIX xsd: <{XSD}>\n"


@dataclass(frozen=True)
class Format:
    media_type: str
    # The extension of the nearest format that Oxigraph writes.
    nearest: str
    is_graph: bool = False


FORMATS = {
    "tsv": Format("text/tab-separated-values", "tsv"),
    "table": Format("text/plain", "tsv"),
    "json": Format("application/sparql-results+json", "srj"),
    "xml": Format("application/sparql-results+xml", "srx"),
    "csv": Format("text/csv", "csv"),
    "spreadsheet": Format("text/x-spreadsheet", "csv"),
    "nt": Format("application/n-triples", "nt", is_graph=True),
    "nq": Format("application/n-quads", "nq", is_graph=True),
    "ttl": Format("text/turtle", "ttl", is_graph=True),
    "trig": Format("application/trig", "trig", is_graph=True),
    "rdfxml": Format("application/rdf+xml", "rdf", is_graph=True),
}


@dataclass(frozen=True)
class Case:
    name: str
    sparql: str
    for_oxigraph: str
    sql: str
    format: str

    @property
    def has_a_line_a_row(self) -> bool:
        return self.format in ("tsv", "nt")


def cases(loans: int) -> list[Case]:
    some = [str(number) for number in range(0, loans, 20)]
    readers = range(loans // 500)
    in_sparql = {"LOANS": " ".join(f"<loan/{number}>" for number in some),
                 "BRANCHES": " UNION ".join(f"{{ ?loan :borrower <reader/{number * 50}> }}" for number in readers)}
    in_sql = {"LOANS": ",".join(some),
              "BRANCHES": ";".join(f"SELECT id FROM loan WHERE borrower = {number * 50}" for number in readers)}

    def filled(text: str, lists: dict[str, str]) -> str:
        for name, items in lists.items():
            text = text.replace(name, items)
        return text

    families = tomllib.loads(Path(__file__).with_name("cases.toml").read_text())
    families["format"] = {
        name: {"sparql": ("CONSTRUCT WHERE" if form.is_graph else "SELECT *") + " { ?l :note ?note ; :taken ?taken }",
               "sql": "SELECT id, note, taken FROM loan", "format": name} for name, form in FORMATS.items()}
    return [Case(f"{family}/{name}", PROLOGUE + filled(keys["sparql"], in_sparql),
                 PROLOGUE + filled(keys.get("for_oxigraph", keys["sparql"]), in_sparql), filled(keys["sql"], in_sql),
                 keys.get("format", "tsv"))
            for family, members in families.items() for name, keys in members.items()]
