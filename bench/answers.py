"""Reads SELECT results into rows that are equal exactly when the answers are."""

import json
from collections import Counter
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

XSD = "http://www.w3.org/2001/XMLSchema#"
RESULTS = "{http://www.w3.org/2005/sparql-results#}"
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

# The value, and "uri", a language tag or a datatype.
Term = tuple[str | Decimal, str]
Row = frozenset[tuple[str, Term]]


def term(kind: str, text: str, datatype: str | None = None, language: str | None = None) -> Term:
    if kind in ("uri", "bnode"):
        return text, kind
    if language:
        return text, "@" + language.lower()
    if datatype == XSD + "decimal":  # Engines spell a computed 2.5 as they like.
        return Decimal(text), datatype
    return text, datatype or XSD + "string"


def read_json(path: Path) -> list[Row]:
    return [frozenset((name, term(cell["type"], cell["value"], cell.get("datatype"), cell.get("xml:lang")))
                      for name, cell in row.items())
            for row in json.loads(path.read_bytes())["results"]["bindings"]]


def read_xml(document: bytes) -> list[Row]:
    return [frozenset((binding.attrib["name"],
                       term(cell.tag.removeprefix(RESULTS), cell.text or "", cell.get("datatype"), cell.get(XML_LANG)))
                      for binding in result for cell in binding)
            for result in ElementTree.fromstring(document).iter(RESULTS + "result")]


def difference(actual: list[Row], expected: list[Row], ordered: bool = False) -> str | None:
    """How `actual` is wrong, if it is."""
    if actual == expected:
        return None
    missing, extra = Counter(expected) - Counter(actual), Counter(actual) - Counter(expected)
    if missing or extra:
        return f"wrong answer: {missing.total()} of {len(expected)} rows are missing and {extra.total()} are extra"
    return "wrong answer: the rows are out of order" if ordered else None
