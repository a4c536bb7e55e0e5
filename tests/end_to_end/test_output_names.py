"""-o neither destroys an input nor writes a file whose name says something else."""

import gzip
from pathlib import Path

import pytest

from tests.end_to_end.commands import assert_fails, output_of, turtle_file
from tests.support import weft
from tests.support.databases import create_sqlite

EVERYTHING = ["query", "-e", "CONSTRUCT WHERE { ?s ?p ?o }"]


@pytest.mark.parametrize("command", [["export", "-s"], ["map"], [*EVERYTHING, "-s"]], ids=["export", "map", "query"])
def test_the_database_is_not_replaced(command: list[str]) -> None:
    url = create_sqlite(Path("shop.db"), "CREATE TABLE item (id INTEGER PRIMARY KEY)")
    before = Path("shop.db").read_bytes()
    assert_fails(weft.run(*command, url, "-o", "shop.db"), 2, "shop.db")
    assert Path("shop.db").read_bytes() == before


def test_a_source_file_is_not_replaced() -> None:
    data = turtle_file("data.ttl", ":a :b :c .")
    assert_fails(weft.run(*EVERYTHING, "-s", data, "-o", "./data.ttl"), 2, "data.ttl")
    assert data.read_text().endswith(":a :b :c .")


@pytest.mark.parametrize("target", ["shop/catalog.toml", "shop/data/a.ttl", "shop/mapping.ttl", "shop/empty.db"])
@pytest.mark.parametrize("option", ["-o", "--stats"])
def test_no_file_that_the_catalog_reads_is_replaced(option: str, target: str) -> None:
    Path("shop/data").mkdir(parents=True)
    for name in ["data/a.ttl", "mapping.ttl", "empty.db"]:
        Path("shop", name).touch()
    catalog = weft.write_catalog(Path("shop/catalog.toml"), {"sources": {
        "files": {"type": "file", "paths": ["data/*.ttl"]},
        "database": {"type": "sql", "url": "sqlite:empty.db", "mapping": "mapping.ttl"}}})
    assert_fails(weft.run(*EVERYTHING, "-c", catalog, option, target), 2, f"{target} is a database or an input")


@pytest.mark.parametrize("command, name", [(["export"], "all.nt.bz2"), (["export"], "all.owl"),
                                           (EVERYTHING, "a.nt.gz")])
def test_a_name_that_would_mislead_is_refused(command: list[str], name: str) -> None:
    assert_fails(weft.run(*command, "-s", turtle_file("data.ttl", ":a :b :c ."), "-o", name), 2, Path(name).suffix)
    assert not Path(name).exists()


def test_the_case_of_an_extension_does_not_matter() -> None:
    output_of(weft.run("export", "-s", turtle_file("data.ttl", "<x:a> <x:b> <x:c> ."), "-o", "ALL.NT.GZ"))
    assert gzip.decompress(Path("ALL.NT.GZ").read_bytes()) == b"<x:a> <x:b> <x:c> .\n"


def test_a_connection_string_taken_for_a_file_is_not_quoted() -> None:
    outcome = weft.run("export", "-s", "host=127.0.0.1 password=opensesame")
    assert_fails(outcome, 2, "postgresql://")
    assert "opensesame" not in outcome.error


def test_map_keeps_a_copy_of_the_mapping_that_it_replaces() -> None:
    url = create_sqlite(Path("shop.db"), "CREATE TABLE item (id INTEGER PRIMARY KEY)")
    for number in (1, 2):
        Path("map.ttl").write_text(f"# edit {number}")
        assert f"map.ttl.~{number}~" in weft.run("map", url, "-o", "map.ttl").error
    assert [Path(f"map.ttl.~{number}~").read_text() for number in (1, 2)] == ["# edit 1", "# edit 2"]
    assert "rr:tableName" in Path("map.ttl").read_text()


def test_rdf_xml_carries_names_in_other_scripts_and_refuses_its_own_syntax() -> None:
    triples = "".join(f"<x:s> <x:p/{name}> <x:o> .\n" for name in ("название", "データ", "名前"))
    output_of(weft.run(*EVERYTHING, "-s", turtle_file("data.ttl", triples), "-o", "a.rdf"))
    assert sorted(output_of(weft.run("export", "-s", "a.rdf")).splitlines(keepends=True)) == triples.splitlines(True)
    item = "CONSTRUCT { <x:s> <http://www.w3.org/1999/02/22-rdf-syntax-ns#li> 1 } {}"
    assert_fails(weft.run("query", "-e", item, "-f", "rdfxml"), 1, "RDF/XML cannot carry")
