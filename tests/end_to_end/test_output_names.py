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


@pytest.mark.parametrize("command, name", [(["export"], "all.nt.bz2"), (["export"], "all.rdf"),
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
