"""A bad query, catalog, mapping or command line gives exit 2, with the file and line where there are any."""

from pathlib import Path

import pytest

from tests.end_to_end.commands import R2RML_PROLOGUE, assert_fails, catalog_of, turtle_file, write
from tests.support import weft
from tests.support.databases import create_sqlite

EVERYTHING = "SELECT * { ?s ?p ?o }"
FILE_SOURCE = '[sources.local]\ntype = "file"\npaths = ["data.ttl"]\n'


@pytest.fixture(autouse=True)
def data(empty_folder: None) -> None:
    turtle_file("data.ttl", ":a :p 1 .")


@pytest.mark.parametrize("command", ["query", "explain", "check"])
def test_syntax_error_shows_the_line_with_a_caret(command: str) -> None:
    outcome = weft.run(command, "-s", "data.ttl", write("bad.rq", "SELECT * {\n  ?s ?p ?o .\n  ?s ?p ) \n}"))
    assert_fails(outcome, 2, "bad.rq:3:9")
    assert outcome.output == ""
    lines = outcome.error.splitlines()
    shown = next(number for number, line in enumerate(lines) if "?s ?p )" in line)
    assert lines[shown + 1].index("^") == lines[shown].index("?s ?p )") + len("?s ?p ")


@pytest.mark.parametrize("query, mentions", [
    ("SELECT * {\n  ?s foaf:name ?o }", ["bad.rq:2:6", "foaf"]),
    ('SELECT * {\n  ?s ?p "open }', ["bad.rq:2:"]),
    ("SELECT * {\n  ?s ?p ?o", ["bad.rq:2:"]),
    ("SELECT ?s\n  ?o { ?s ?p ?o } GROUP BY ?s", ["bad.rq:", "?o"]),
    ("", ["bad.rq:1:"]),
    ("INSERT DATA { <urn:a> <urn:b> <urn:c> }", ["bad.rq:1:", "Update"]),
])
def test_bad_query(query: str, mentions: list[str]) -> None:
    assert_fails(weft.run("query", "-s", "data.ttl", write("bad.rq", query)), 2, *mentions)


@pytest.mark.parametrize("command", [["query", "-e", EVERYTHING], ["check"]], ids=["query", "check"])
@pytest.mark.parametrize("catalog, mentions", [
    ('[sources.local]\ntype = "file\n', ["bad.toml:2"]),
    ('[sources.local]\ntype = "file"\npahts = ["data.ttl"]\n', ["bad.toml:3", "pahts", "paths"]),
    ('[sources.local]\ntype = "file"\npaths = 7\n', ["bad.toml:3", "paths"]),
    ('\n[sources.local]\ntype = "spraql"\n', ["bad.toml:", "spraql", "sparql"]),
    ('\n[sources.remote]\ntype = "sparql"\n', ["bad.toml:2", "url"]),
    ('[sources.remote]\ntype = "sparql"\nurl = "${WEFT_TEST_UNSET}"\n', ["bad.toml:3", "WEFT_TEST_UNSET"]),
    (FILE_SOURCE + '[setings]\ntimeout = "5m"\n', ["bad.toml:4", "settings"]),
    (FILE_SOURCE + '[settings]\ntimeout = "soon"\n', ["bad.toml:5", "timeout"]),
    (FILE_SOURCE + "[settings]\nbatch_rows = 0\n", ["bad.toml:5", "batch_rows"]),
    (FILE_SOURCE + "[settings]\nbatch_row = 10\n", ["bad.toml:5", "batch_rows"]),
    (FILE_SOURCE + '[server.users.a]\ntoken = "$A_TOKEN"\n', ["bad.toml:5", "${NAME}"]),
    ('[prefixes]\ns = "<https://schema.org/>"\n', ["bad.toml:2", "without < and >"]),
    (FILE_SOURCE + 'base = "http://example.org/my data/"\n', ["bad.toml:4", "base", "%20"]),
    (FILE_SOURCE + 'graph = "orders"\n', ["bad.toml:4", "graph", "absolute IRI"]),
    ('[prefixes]\n"s:" = "https://schema.org/"\n', ["bad.toml:2", "without its colon"]),
    ("[sources.local]\ntype = sql\n", ["bad.toml:2", "double quotes"]),
    ("[sources.local]\ntype = file\n", ["bad.toml:2", "double quotes"]),
    ("[sources.local]\ntype = “file”\n", ["bad.toml:2", "typographic"]),
    ('[sources.local]\ntype\u00a0= "file"\n', ["bad.toml:2", "no-break space"]),
    ('[sources.local]\n\ufefftype = "file"\n', ["bad.toml:2", "byte order mark"]),
    ('[sources.local]\ntype = "file"\u200b\n', ["bad.toml:2", "invisible"]),
    *((FILE_SOURCE.replace("data", path), ["bad.toml:3", "paths with /"]) for path in (r"C:\Users", r"a\m", r"a\new")),
    ('[sources.db]\ntype = "sql"\nurl = "sqlite:a.db"\nmapping = "absent.ttl"\n', ["bad.toml:4", "absent.ttl"]),
    (FILE_SOURCE + FILE_SOURCE, ["bad.toml:4"]),
])
def test_bad_catalog(command: list[str], catalog: str, mentions: list[str]) -> None:
    assert_fails(weft.run(*command, "-c", write("bad.toml", catalog)), 2, *mentions)


@pytest.mark.parametrize("command", [["query", "-e", EVERYTHING], ["check"]], ids=["query", "check"])
@pytest.mark.parametrize("mapping, mentions", [
    (':items rr:logicalTable [ rr:tableName "item" ] ;\n  rr:subjectMap rr:template "x" ] .', ["bad.ttl:3"]),
    ('\n:items rr:logicalTable [ rr:tableName "item" ] .', ["bad.ttl:3", "items", "subjectMap"]),
    ('\n:items rr:subjectMap [ rr:template "urn:{id}" ] .', ["bad.ttl:3", "items", "logicalTable"]),
    ('\n:items rr:logicalTable [ rr:tableName "item" ] ; rr:subjectMap [ rr:template "urn:{id" ] .',
     ["bad.ttl:3", "items"]),
    (":items <http://w3id.org/rml/logicalSource> [] .", ["bad.ttl:2", "not RML"]),
])
def test_bad_mapping(command: list[str], mapping: str, mentions: list[str], tmp_path: Path) -> None:
    url = create_sqlite(tmp_path / "shop.db", "CREATE TABLE item (id INTEGER PRIMARY KEY)")
    catalog = catalog_of(shop={"type": "sql", "url": url, "mapping": write("bad.ttl", R2RML_PROLOGUE + mapping)})
    assert_fails(weft.run(*command, "-c", catalog), 2, *mentions)


@pytest.mark.parametrize("name, text", [
    ("bad.ttl", "<urn:a> <urn:p> 1 .\n<urn:a> <urn:p> .\n"),
    ("bad.nt", '<urn:a> <urn:p> "1" .\n<urn:a> <urn:p> 1 .\n'),
    ("bad.rdf", '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">\n<rdf:Description></rdf:RDF>'),
])
def test_bad_data_file(name: str, text: str) -> None:
    outcome = weft.run("query", "-s", write(name, text), "-e", EVERYTHING)
    assert outcome.status in (1, 2) and f"{name}:2" in outcome.error
    assert "urn:a" not in outcome.output


@pytest.mark.parametrize("arguments, mention", [
    (["qeury"], "weft: 'qeury' is no command; begin with one of query, "),
    (["-s", "data.ttl", "query"], "'-s' is no command"),
    (["query", "--base", "http://example.org/a b/", "-e", "SELECT (<c> AS ?c) {}"], "%20 for a space"),
    (["serve", "--port", "8080"], "'--port' is not expected here; see `weft serve --help`"),
    (["check", "-s", "shop.db"], "sqlite:shop.db"),
    (["check", "-s", "catalog.toml"], "-c catalog.toml"),
    (["check", "-s", "file:///data.ttl"], "by its path"),
    (["query", "-s", "data.ttl"], "query"),
    (["query", "-s", "data.ttl", "absent.rq"], "absent.rq"),
    (["query", "-c", "absent.toml", "-e", EVERYTHING], "absent.toml"),
    (["query", "-s", "absent.ttl", "-e", EVERYTHING], "absent.ttl"),
    (["query", "-s", "data.ttl", "-e", EVERYTHING, "--frobnicate"], "--frobnicate"),
    (["query", "-s", "data.ttl", "-e", EVERYTHING, "-f", "yaml"], "yaml"),
    (["query", "-s", "data.ttl", "-e", EVERYTHING, "-f", "ttl"], "ttl"),
    (["query", "-s", "data.ttl", "-e", EVERYTHING, "--set", "treads=2"], "threads"),
    (["query", "-s", "data.ttl", "-e", EVERYTHING, "--set", "join=merge"], "merge"),
    (["query", "-s", "data.ttl", "-e", EVERYTHING, "--set", "rules_off=no_such_rule"], "no_such_rule"),
])
def test_bad_usage(arguments: list[str], mention: str) -> None:
    assert_fails(weft.run(*arguments), 2, mention)
