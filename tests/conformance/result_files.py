"""Reads answers in the formats that the W3C suites use for expected results."""

import csv
import io
import re
from pathlib import Path
from xml.etree import ElementTree

from tests.conformance.suites import Resource, instances
from tests.support import oxigraph, terms
from tests.support.answers import Answer

SRX = "{http://www.w3.org/2005/sparql-results#}"
RS = "http://www.w3.org/2001/sw/DataAccess/tests/result-set#"


def read(path: Path) -> Answer:
    if path.suffix[1:] in READERS:
        return READERS[path.suffix[1:]](path.read_bytes().decode())
    quads = oxigraph.parse_file(path)
    result_sets = instances(quads, RS + "ResultSet")
    return _result_set(result_sets[0]) if result_sets else Answer.of_quads(set(quads))


def _xml(text: str) -> Answer:
    root = ElementTree.fromstring(text)
    if boolean := root.findtext(SRX + "boolean"):
        return Answer.of_boolean(boolean.strip() == "true")
    return Answer([variable.attrib["name"] for variable in root.iter(SRX + "variable")],
                  [{binding.attrib["name"]: _xml_term(binding[0]) for binding in result}
                   for result in root.iter(SRX + "result")])


def _xml_term(element: ElementTree.Element) -> terms.Term:
    return terms.from_json({"type": element.tag.removeprefix(SRX), "value": element.text or "", **element.attrib,
                            "xml:lang": element.get("{http://www.w3.org/XML/1998/namespace}lang", "")})


def _csv(text: str) -> Answer:
    """CSV keeps only the text of a term, and the mark of a blank node."""
    header, *rows = csv.reader(io.StringIO(text, newline=""))
    return Answer(header, [{name: cell if terms.is_blank(cell) else terms.literal(cell)
                            for name, cell in zip(header, row, strict=True)} for row in rows])


def _tsv(text: str) -> Answer:
    header, *rows = [line.split("\t") for line in re.findall(r"(.*?)\r?\n", text)]
    assert all(name.startswith("?") for name in header), header
    return oxigraph.parse_table([name[1:] for name in header], rows)


def _result_set(result_set: Resource) -> Answer:
    if booleans := result_set.all(RS + "boolean"):
        return Answer.of_boolean(booleans[0].text == "true")
    solutions = sorted(result_set.all(RS + "solution"), key=lambda row: [int(i.text) for i in row.all(RS + "index")])
    return Answer([variable.text for variable in result_set.all(RS + "resultVariable")],
                  [{binding.one(RS + "variable").text: binding.one(RS + "value").term
                    for binding in solution.all(RS + "binding")} for solution in solutions])


READERS = {"srx": _xml, "srj": Answer.of_json, "csv": _csv, "tsv": _tsv}
