"""`weft export` and `weft map`."""

import gzip
import os
import pty
import random
import re
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from tests.differential.data import generate_database, generate_members
from tests.differential.mappings import MappedTables
from tests.support import databases, oxigraph, weft
from tests.support.answers import Answer, assert_same
from tests.support.databases import KINDS, create_sqlite
from tests.support.members import Member, deploy
from tests.support.tables import DIALECTS
from tests.support.terms import DEFAULT_GRAPH, Quad

SHOP = """
CREATE TABLE "a {b}" (id INTEGER PRIMARY KEY, "First Name" VARCHAR(9), born DATE);
CREATE TABLE pair (x INTEGER, y VARCHAR(9), parent INTEGER, PRIMARY KEY (x, y),
                   FOREIGN KEY (parent) REFERENCES "a {b}" (id));
CREATE TABLE log (line VARCHAR(9));
INSERT INTO "a {b}" VALUES (1, 'Ann "A"', '2001-02-03'), (2, NULL, NULL);
INSERT INTO pair VALUES (1, 'a/é', 2), (1, 'b', NULL);
INSERT INTO log VALUES ('same'), ('same');
"""
NUMBERS = """
CREATE TABLE t (id INTEGER PRIMARY KEY, kind TEXT);
INSERT INTO t WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 20000)
SELECT n, 'k' || (n % 7000) FROM r
"""


def export(*arguments: str | Path) -> str:
    outcome = weft.run("export", *arguments)
    assert outcome.status == 0, outcome.error
    return outcome.output


def started_export(*arguments: str | Path) -> subprocess.Popen[bytes]:
    command: list[str | Path] = [weft.program("weft"), "export", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def assert_holds(text: str, syntax: str, quads: set[Quad]) -> None:
    found = oxigraph.parse(text, syntax)
    assert len(found) == len(quads), "a triple is missing, or comes twice"
    assert_same(Answer.of_quads(quads), Answer.of_quads(set(found)))


def mapped(folder: Path, url: str, mapping: str, **keys: object) -> Path:
    (folder / "map.ttl").write_text("@prefix rr: <http://www.w3.org/ns/r2rml#> .\n" + mapping)
    source: dict[str, object] = {"type": "sql", "url": url, "mapping": "map.ttl", **keys}
    return weft.write_catalog(folder / "c.toml", {"sources": {"db": source}})


@pytest.mark.parametrize("kind", KINDS)
def test_shards_of_generated_members_are_their_union(kind: str) -> None:
    for seed in range(2):
        rng = random.Random(seed)
        members = generate_members(rng, [kind, kind, "file"]) if seed % 2 else [generate_database(rng, kind)]
        quads = {quad for member in members for quad in member.quads}
        with deploy(members) as catalog:
            assert_holds(export("-c", catalog), "nq", quads)
            shards = [export("-c", catalog, "--shard", f"{index + seed % 2}/3") for index in range(3)]
        assert all(shards)
        assert_holds("".join(shards), "nq", quads)


@pytest.mark.parametrize("kind", KINDS)
def test_export_and_query_agree_with_a_row_by_row_reading(kind: str, tmp_path: Path) -> None:
    everything = "SELECT * { { ?subject ?predicate ?object } UNION { GRAPH ?graph { ?subject ?predicate ?object } } }"
    for seed in range(4):
        tables = MappedTables(seed, DIALECTS[kind])
        with databases.create(kind, tables.script(), tmp_path) as url:
            catalog = mapped(tmp_path, url, tables.mapping())
            assert_holds(export("-c", catalog), "nq", tables.quads())
            assert_holds("".join(export("-c", catalog, "--shard", f"{i}/2") for i in range(2)), "nq", tables.quads())
            answer = weft.run("query", "-c", catalog, "-f", "json", "-e", everything, "--set", "memory_limit=1MB")
            assert_same(Answer.of_quads(tables.quads()), Answer.of_json(answer.output))


@pytest.mark.parametrize("name", ["x.nt", "x.nq.gz", "x.ttl.zst", "x.trig"])
def test_name_of_the_file_chooses_format_and_compression(name: str, tmp_path: Path) -> None:
    members = generate_members(random.Random(3), ["sqlite"]) + [Member("e", "oxigraph", [Quad("_:e", "<x:p>", "_:e")])]
    with deploy(members) as catalog:
        outcome = weft.run("export", "-c", catalog, "-o", tmp_path / name)
    data = (tmp_path / name).read_bytes()
    if name.endswith((".gz", ".zst")):
        data = gzip.decompress(data) if name.endswith(".gz") else subprocess.check_output(["zstd", "-d"], input=data)
    syntax = name.split(".")[1]
    holds_graphs = syntax in ("nq", "trig")
    assert ("named graphs" in outcome.error) != holds_graphs
    assert_holds(data.decode(), syntax,
                 {quad for member in members for quad in member.quads if holds_graphs or quad.graph == DEFAULT_GRAPH})


def test_repeats_are_dropped_beyond_the_memory_limit(tmp_path: Path) -> None:
    catalog = mapped(tmp_path, create_sqlite(tmp_path / "n.db", NUMBERS), """
        [] rr:logicalTable [rr:tableName "t"]; rr:subjectMap [rr:template "x:{kind}"]; rr:predicateObjectMap
          [rr:predicate <x:p>; rr:objectMap [rr:column "kind"; rr:language "EN"],
                                            [rr:column "kind"; rr:language "en"]].""")
    lines = Counter(export("-c", catalog, "--set", "memory_limit=20kB").lower().splitlines())
    assert lines == Counter(f'<x:k{n}> <x:p> "k{n}"@en .' for n in range(7000))


@pytest.mark.parametrize("kind", ["file", "sqlite", "oxigraph"])
def test_a_user_exports_just_the_granted_graphs(kind: str) -> None:
    own, shared, secret = (Quad("<x:s>", "<x:p>", f'"{name}"', f"<x:{name}>") for name in ("own", "shared/1", "secret"))
    unnamed = Quad("<x:s>", "<x:p>", '"unnamed"')
    member = Member("a", kind, [own, shared, secret, unnamed], keys={"union_default_graph": True})
    with deploy([member]) as catalog:
        with catalog.open("a") as file:
            file.write('[server.users.ann]\ntoken = "t"\ngraphs = ["x:own", "x:shared/*"]\n')
        merged = {quad._replace(graph=DEFAULT_GRAPH) for quad in (own, shared)}
        assert_holds(export("-c", catalog, "--user=ann"), "nq", {own, shared} | merged)
        shards = [export("-c", catalog, "--user=ann", "-fnt", f"--shard={index}/2") for index in (1, 2)]
        assert_holds("".join(shards), "nt", merged)
        assert "source" not in weft.run("export", "-c", catalog, "--user=ann", "-fnt").error


def test_graph_maps_name_graphs(tmp_path: Path) -> None:
    url = create_sqlite(tmp_path / "g.db", "CREATE TABLE t (g TEXT); INSERT INTO t VALUES ('a'), ('b'), (NULL)")
    mapping = """[] rr:logicalTable [rr:tableName "t"]; rr:predicateObjectMap [rr:predicate <x:p>; rr:object <x:o>];
                    rr:subjectMap [rr:constant <x:s>; rr:graphMap [rr:template "x:{g}"]]."""
    named = ["<x:s> <x:p> <x:o> <x:a> .", "<x:s> <x:p> <x:o> <x:b> ."]
    assert sorted(export("-c", mapped(tmp_path, url, mapping)).splitlines()) == named
    merged = mapped(tmp_path, url, mapping, union_default_graph=True)
    assert sorted(export("-c", merged).splitlines()) == ["<x:s> <x:p> <x:o> .", *named]
    assert export("-c", merged, "-f", "nt") == "<x:s> <x:p> <x:o> .\n"


def test_a_row_with_no_graph_is_not_in_the_union_of_graphs(tmp_path: Path) -> None:
    url = create_sqlite(tmp_path / "g.db", "CREATE TABLE t (id INT, g TEXT); INSERT INTO t VALUES (1, 'a'), (2, NULL)")
    mapping = """[] rr:logicalTable [rr:tableName "t"]; rr:predicateObjectMap [rr:predicate <x:p>; rr:object <x:o>];
                    rr:subjectMap [rr:template "x:{id}"; rr:graphMap [rr:template "x:{g}"]]."""
    assert export("-c", mapped(tmp_path, url, mapping, union_default_graph=True), "-fnt") == "<x:1> <x:p> <x:o> .\n"


def test_one_database_is_read_in_one_snapshot() -> None:
    server = databases.postgresql()
    url = server.create_database("snapshot", "".join(
        f"CREATE TABLE {name} (id int PRIMARY KEY); INSERT INTO {name} SELECT generate_series(1, {rows}); ANALYZE;"
        for name, rows in {"a": 20000, "b": 20000, "c": 1}.items()))
    with started_export("-s", url, "--set", "threads=2") as process:
        assert process.stdout
        first = process.stdout.readline()  # The pipe now holds it up in the large tables.
        server.execute(url, "INSERT INTO c VALUES (2)")
        assert (first + process.stdout.read()).count(b"\n") == 2 * 40001


@pytest.mark.parametrize("interrupt", [False, True])
def test_failed_export_leaves_the_old_file(interrupt: bool, tmp_path: Path) -> None:
    rows = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT 'x:' || n || " + (
        "'' AS iri FROM r WHERE n < 9" if interrupt else "iif(n < 9000, '', ' ') AS iri FROM r")
    catalog = mapped(tmp_path, create_sqlite(tmp_path / "f.db", "SELECT 1"),
                     f'[] rr:logicalTable [rr:sqlQuery "{rows}"]; rr:subjectMap [rr:column "iri"; rr:class <x:C>].')
    (target := tmp_path / "out.nt").write_text("old")
    with started_export("-c", catalog, "-o", target) as process:
        while interrupt and process.poll() is None and not any(tmp_path.glob(".weft-*")):
            continue
        if interrupt:
            process.send_signal(signal.SIGINT)
        error = process.communicate(timeout=weft.PATIENCE_SECONDS)[1].decode()
    assert process.returncode == 1 and (interrupt or "source 'db'" in error and "is no IRI" in error), error
    assert target.read_text() == "old" and not any(tmp_path.glob(".weft-*"))


def test_meter_shows_on_a_terminal(tmp_path: Path) -> None:
    terminal, its_other_end = pty.openpty()
    command: list[str | Path] = [weft.program("weft"), "export", "-s", create_sqlite(tmp_path / "n.db", NUMBERS)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=its_other_end) as process:
        os.close(its_other_end)
        shown = b""
        while b"s left" not in shown:  # The pipe holds the export up until then.
            shown += os.read(terminal, 100)
        assert process.communicate()[0].count(b"\n") == 60000
    os.close(terminal)
    assert re.search(rb"\d+ triples, \d+ a second, about \d+ s left", shown)


@pytest.mark.parametrize("option, cause", [("--shard=5/4", "no shard 5/4"), ("--shard=0/0", "no shard"),
                                           ("--shard=1", "takes I/N"), ("-fcsv", "nt, nq, ttl or trig"),
                                           ("--user=ann", "no [server.users.ann]")])
def test_bad_options_are_refused(option: str, cause: str) -> None:
    outcome = weft.run("export", "-s", weft.ROOT / "examples/demo/recipes.ttl", option)
    assert outcome.status == 2 and cause in outcome.error


@pytest.mark.parametrize("kind", KINDS)
def test_map_writes_the_direct_mapping(kind: str, tmp_path: Path) -> None:
    with databases.create(kind, SHOP, tmp_path) as url:
        written = weft.run("map", url, "--base", "x:")
        assert written.status == 0, written.error
        unmapped = {"sources": {"db": {"type": "sql", "url": url, "base": "x:"}}}
        direct = export("-c", weft.write_catalog(tmp_path / "direct.toml", unmapped))
        assert_holds(export("-c", mapped(tmp_path, url, written.output)), "nq", set(oxigraph.parse(direct, "nq")))
    assert len(direct.splitlines()) == 18
    assert "<x:pair/x=1;y=a%2Fé> <x:pair#ref-parent> <x:a%20%7Bb%7D/id=2> ." in direct
    assert '<x:a%20%7Bb%7D/id=1> <x:a%20%7Bb%7D#First%20Name> "Ann \\"A\\"" .' in direct
