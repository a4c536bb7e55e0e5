"""Files as people save them give the same answer as clean ones."""

import codecs
import gzip
from collections.abc import Callable
from pathlib import Path

import pytest

from tests.end_to_end.commands import R2RML_PROLOGUE, assert_fails, catalog_of, output_of, rows_of, turtle_file, write
from tests.support import weft
from tests.support.databases import create_sqlite

TRIPLE = '<http://example.org/a> <http://example.org/p> "é" .\n'
RDF_XML = """<?xml version="1.0" encoding="UTF-8"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://example.org/">
  <rdf:Description rdf:about="http://example.org/a"><p>é</p></rdf:Description>
</rdf:RDF>
"""
DOCUMENTS = {
    "ttl": '# A comment.\n@prefix : <http://example.org/> .\n:a :p "é" .\n',
    "trig": "{\n" + TRIPLE + "}\n",
    "nt": "# A comment.\n" + TRIPLE,
    "nq": TRIPLE,
    "rdf": RDF_XML,
    "owl": RDF_XML,
}
QUERY = "# A comment.\nSELECT ?o {\n  ?s <http://example.org/p> ?o\n}\n"
ANSWER = '?o\n"é"\n'

Saver = Callable[[str, bytes], tuple[str, bytes]]
WAYS_TO_SAVE: dict[str, Saver] = {
    "clean": lambda name, text: (name, text),
    "byte order mark": lambda name, text: (name, codecs.BOM_UTF8 + text),
    "CRLF": lambda name, text: (name, text.replace(b"\n", b"\r\n")),
    "no last newline": lambda name, text: (name, text.rstrip()),
    "upper case": lambda name, text: (name.upper(), text),
    "odd name": lambda name, text: (f"my #1 100% blå {name}", text),
}
WAYS_TO_COMPRESS: dict[str, Saver] = {
    "gzip": lambda name, text: (name + ".gz", gzip.compress(text)),
    "gzip, upper case, byte order mark": lambda name, text: (f"{name}.gz".upper(),
                                                             gzip.compress(codecs.BOM_UTF8 + text)),
    "gzip in two parts": lambda name, text: (name + ".gz", gzip.compress(text[:20]) + gzip.compress(text[20:])),
}


def save(way: str, name: str, text: str) -> str:
    name, content = (WAYS_TO_SAVE | WAYS_TO_COMPRESS)[way](name, text.encode())
    Path(name).write_bytes(content)
    return name


@pytest.mark.parametrize("way", WAYS_TO_SAVE | WAYS_TO_COMPRESS)
@pytest.mark.parametrize("extension", DOCUMENTS)
def test_data(extension: str, way: str) -> None:
    name = save(way, f"data.{extension}", DOCUMENTS[extension])
    assert output_of(weft.run("query", "-s", name, "-e", QUERY)) == ANSWER


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_query_catalog_and_mapping(way: str) -> None:
    create_sqlite(Path("shop.db"), "CREATE TABLE item (name TEXT); INSERT INTO item VALUES ('é')")
    mapping = save(way, "mapping.ttl", R2RML_PROLOGUE + '''
        :map rr:logicalTable [ rr:sqlQuery """SELECT name
                                              FROM item""" ] ; rr:subject :a ;
          rr:predicateObjectMap [ rr:predicate :p ; rr:objectMap [ rr:column "name" ] ] .\n''')
    catalog = save(way, "catalog.toml",
                   f'[sources.shop]\ntype = "sql"\nurl = "sqlite:shop.db"\nmapping = "{mapping}"\n')
    assert output_of(weft.run("query", "-c", catalog, save(way, "query.rq", QUERY))) == ANSWER


def test_query_on_stdin_with_a_byte_order_mark() -> None:
    assert output_of(weft.run("query", "-s", write("data.nt", TRIPLE), "-", stdin="\ufeff" + QUERY)) == ANSWER


@pytest.mark.parametrize("way", ["byte order mark", "CRLF"])
def test_positions_in_errors_stay_right(way: str) -> None:
    assert_fails(weft.run("check", save(way, "first.rq", "ASK )\n"), save(way, "third.rq", "ASK\n{\n  )\n")), 2,
                 "first.rq:1:5", "third.rq:3:3")


@pytest.mark.parametrize("name, content", [
    ("cut.nt.gz", gzip.compress(TRIPLE.encode() * 100)[:-6]),
    ("latin1.nt", TRIPLE.encode("latin-1")),
    ("latin1.ttl", TRIPLE.encode("latin-1")),
    ("utf16.ttl", TRIPLE.encode("utf-16")),
    ("data.xlsx", TRIPLE.encode()),
], ids=lambda value: value if isinstance(value, str) else "")
def test_unreadable_file_is_named(name: str, content: bytes) -> None:
    Path(name).write_bytes(content)
    outcome = weft.run("query", "-s", name, "-e", QUERY)
    assert outcome.status in (1, 2) and name in outcome.error


def test_paths_and_wildcards_are_relative_to_the_catalog() -> None:
    Path("project/data").mkdir(parents=True)
    turtle_file("project/data/one.ttl", ":a :p 1 .")
    turtle_file("project/data/two.ttl", ":a :p 2 .")
    write("project/data/empty.ttl", "")
    catalog = catalog_of(local={"type": "file", "paths": ["data/*.ttl"]}).rename("project/catalog.toml")
    assert rows_of(catalog, "SELECT ?o { :a :p ?o }") == ["1", "2"]
