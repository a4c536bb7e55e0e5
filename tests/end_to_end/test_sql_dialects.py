"""Where SQL and SPARQL differ, each database gives SPARQL's answer, and in one statement where it can."""

import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support import databases, weft
from tests.support.answers import Answer, assert_same
from tests.support.databases import KINDS
from tests.support.tables import DIALECTS

SCRIPT = """
CREATE TABLE team (id INTEGER PRIMARY KEY, name {blind});
CREATE TABLE item (id INTEGER PRIMARY KEY, team INTEGER, name {blind}, code CHAR(3), n BIGINT, price DECIMAL(9, 2),
                   day DATE, weight DOUBLE PRECISION, FOREIGN KEY (team) REFERENCES team (id));
INSERT INTO team VALUES (1, 'a'), (2, 'A'), (3, NULL);
INSERT INTO item VALUES (1, 1, 'a', 'x', 7, 1.50, '2020-02-29', 0.1), (2, 1, 'A', 'x', 2, 2.00, '1999-12-31', -1),
  (3, 2, 'a ', 'xyz', 9223372036854775807, -2.50, NULL, NULL),
  (4, NULL, '50%_!', NULL, 9223372036854775807, NULL, NULL, 2),
  (5, 2, 'é😀*[', 'X', NULL, 0.01, '2020-03-01', NULL), (6, 2, '500', 'x', 2, 2.00, '2020-03-01', 0.1);
"""
# Values that make ill-typed literals.
ODD_ROWS = {
    "postgresql": "INSERT INTO item VALUES (7, 3, 'z', 'z', 0, 'NaN', 'infinity', 'NaN'),"
                  " (8, 3, 'y', 'y', 0, 1, '0044-03-15 BC', 'Infinity'), (9, 3, 'x', 'x', 0, 1, NULL, '-0'),"
                  " (10, 3, 'x', 'x', 0, 1, NULL, 0);",
    "sqlite": "INSERT INTO item VALUES (7, 3, 'z', 'z', 'many', 'dear', 'soon', 'NaN'),"
              " (8, 3, 'y', 'y', 2.5, 9e999, 3, 1);",
    "mariadb": "SET sql_mode = ''; INSERT INTO item VALUES (7, 3, 'z', 'z', 0, 1, '0000-00-00', 0),"
               " (8, 3, 'y', 'y', 0, 1, '2020-00-00', 0);",
    "odbc": "",
}
PROLOGUE = "PREFIX i: <x:item#> PREFIX t: <x:team#> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> SELECT "

# The initials of the databases that send nothing but the answer's rows, and the query.
QUERIES = [
    ("spm", "?name (COUNT(*) AS ?c) { ?i i:name ?name } GROUP BY ?name"),
    ("spm", "?code (COUNT(DISTINCT ?name) AS ?c) { ?i i:code ?code; i:name ?name } GROUP BY ?code"),
    ("spm", "?v (COUNT(*) AS ?c) { ?t a <x:team> OPTIONAL { ?t t:name ?s } BIND(CONTAINS(?s, 'a') AS ?v) } "
            "GROUP BY ?v"),
    ("spm", "DISTINCT ?name { { ?i i:name ?name } UNION { ?t t:name ?name } }"),
    ("spm", "?t (COUNT(?i) AS ?c) { ?t a <x:team> OPTIONAL { ?i i:ref-team ?t; i:name 'a' } } GROUP BY ?t"),
    ("spm", "?i ?t { ?i i:name ?name OPTIONAL { ?t t:name ?name } }"),
    ("spm", "?i { ?i a <x:item> OPTIONAL { ?i i:day ?day } FILTER(!BOUND(?day)) }"),
    ("spm", "?i { ?i i:name ?name MINUS { ?t t:name ?name } }"),
    ("spm", "?t { ?t a <x:team> FILTER NOT EXISTS { ?i i:ref-team ?t; i:price ?p FILTER(?p < 0) } }"),
    ("spm", "?name { ?i a <x:item> OPTIONAL { ?i i:name ?name FILTER(?name != 'A') } } ORDER BY ?name LIMIT 4"),
    ("spm", "?i ?p { ?i i:id ?k OPTIONAL { ?i i:price ?p } FILTER(?k < 6) } ORDER BY DESC(?p) ?i LIMIT 4"),
    ("spm", "(MIN(?name) AS ?a) (MAX(?name) AS ?z) { ?i i:name ?name }"),
    ("spm", "?i { ?i i:name ?s FILTER(CONTAINS(?s, '*[') || STRSTARTS(?s, 'A') || REGEX(?s, '^50%')) }"),
    ("pm", "?i { ?i i:name ?s FILTER(CONTAINS(?s, '0%_!') || STRENDS(?s, '*[') || STRSTARTS(?s, 'A')) }"),
    ("pm", "?i { ?i i:name ?s FILTER(REGEX(?s, '^5.*0$', 's') || STRLEN(?s) = 4 || SUBSTR(?s, 2, 1) = ' ') }"),
    ("spm", "?i { ?i i:name ?s FILTER(?s >= 'a' && CONCAT(?s, '.') != 'a.') }"),
    ("spm", "?i { ?i i:n ?n FILTER(?n > 1) }"),
    ("spm", "?i { ?i i:n ?n FILTER(!(?n <= 2)) }"),
    ("spm", "?i { ?i i:price ?p FILTER(?p != 2 && ?p >= 0.01) }"),
    ("spm", "?i { ?i i:price ?p FILTER(?p >= 0.01 && ?p <= 1.5) }"),
    ("spm", "?i { ?i i:price ?p; i:n ?n FILTER(?p = ?n) }"),
    ("spm", "?k (COUNT(*) AS ?c) { ?i a <x:item> OPTIONAL { ?i i:name ?s FILTER(?s < 'a') } }"
            " GROUP BY (COALESCE(?s, 'A') AS ?k)"),
    ("spm", "?i ?label { ?i i:ref-team ?t"
            " VALUES (?t ?label) { (<x:team/id=1> 1) (<x:team/id=2> 'two') (<x:other> 3) } }"),
    ("spm", "?x { <x:item/id=3> (i:ref-team/^i:ref-team)+ ?x }"),
    ("spm", "(COUNT(*) AS ?c) { ?x (i:ref-team/^i:ref-team)* <x:item/id=4>; i:name ?s }"),
    ("pm", "?i { ?i i:day ?d FILTER(?d >= '2020-02-29'^^xsd:date || ?d < '2000-01-01'^^xsd:date) }"),
    ("pm", "?y (COUNT(*) AS ?c) { ?i i:day ?d } GROUP BY (YEAR(?d) AS ?y)"),
    ("pm", "?i { ?i i:weight ?w FILTER(!(?w <= 0.1)) }"),
    ("spm", "(SUM(?n) AS ?s) { ?i i:n ?n }"),
    ("spm", "(SUM(?p) AS ?s) (MAX(?p) AS ?m) (COUNT(*) AS ?c) { ?i i:price ?p; i:name 'nobody' }"),
    ("spm", "?t (SUM(?p) AS ?s) (SUM(DISTINCT ?p) AS ?d) { ?i i:ref-team ?t; i:price ?p } GROUP BY ?t"),
    ("spm", "?t (SUM(?n) AS ?s) (MIN(?n) AS ?m) { ?i i:ref-team ?t OPTIONAL { ?i i:n ?n } } GROUP BY ?t"),
    ("spm", "?t (SUM(IF(?s = 'a', 0.5, 1)) AS ?sum) { ?i i:ref-team ?t; i:name ?s } GROUP BY ?t"),
    ("spm", "?t (AVG(?p) AS ?a) (AVG(?k) AS ?b) { ?i i:ref-team ?t; i:price ?p; i:id ?k } GROUP BY ?t"),
    ("spm", "(AVG(?p) AS ?a) { ?i i:price ?p; i:name 'nobody' }"),
    ("p", "?i { ?i i:n ?n FILTER(?n / 2 = 3.5 || ?n + 1 > 9223372036854775807 || ?n / 0 = 0) }"),
    ("pm", "?r (SUM(?p * ?n - 1) AS ?s) { ?i i:price ?p; i:n ?n } GROUP BY (ROUND(?p) AS ?r)"),
    ("pm", "?t { ?i i:ref-team ?t; i:price ?p } GROUP BY ?t HAVING(SUM(-?p) < 0)"),
    ("pm", "?i { ?i i:n ?n FILTER(?n - 3 < 0 || ?n * ?n > 9223372036854775807) }"),
    ("pm", "?t { ?i i:ref-team ?t; i:price ?p } GROUP BY ?t HAVING(AVG(?p) = 1.75 || -0.163333 > AVG(?p))"),
    ("pm", "?t { ?i i:ref-team ?t; i:price ?p } GROUP BY ?t HAVING(0.2 * AVG(?p) = 0.35 || MAX(?p) < AVG(?p) * 4)"),
    ("p", "?t { ?i i:ref-team ?t; i:id ?k } GROUP BY ?t HAVING(3 * AVG(?k) != 14)"),
    ("pm", "?w (COUNT(*) AS ?c) { ?i i:weight ?w } GROUP BY ?w"),
    ("spm", "(COUNT(DISTINCT ?w) AS ?c) { ?i i:weight ?w }"),
    ("pm", "?i ?j { ?i i:weight ?w OPTIONAL { ?j i:weight ?w; i:n ?n } }"),
    ("sp", "?t (STRLEN(GROUP_CONCAT(DISTINCT ?s; separator='é')) AS ?n) { ?i i:ref-team ?t; i:name ?s } GROUP BY ?t"),
    ("sp", "(GROUP_CONCAT(?s) AS ?all) { ?i i:name ?s; i:n 99 }"),
    ("p", "?a ?b (COUNT(*) AS ?c) { ?i i:name ?s } GROUP BY (STRBEFORE(?s, '0') AS ?a) (STRAFTER(?s, 'é') AS ?b)"),
    ("s", "?k ?u ?x { ?t t:id ?k OPTIONAL { SELECT ?k ?u (SUM(?w * 2) AS ?x) { ?i i:team ?k; i:name ?s; i:weight ?w }"
          " GROUP BY ?k (STRLANG(UCASE(?s), 'en') AS ?u) } }"),
    ("s", "?i ?n { ?i i:name ?s OPTIONAL { ?i i:n ?n FILTER(REGEX(?s, '^[a-z] ?$', 'i') && ?n / 2 > 1) } }"),
    ("s", "?i { ?i a <x:item> MINUS { SELECT ?i { ?i i:name ?s; i:id ?k }"
          " ORDER BY DESC(IF(?k > 3, ?k / 2, LCASE(?s))) ?k LIMIT 5 } }"),
    ("", "?w (SUM(?w) AS ?s) { ?i i:weight ?w } GROUP BY ?w"),
    ("", "?i { VALUES ?i { <x:item/id=01> <x:item/id=2> } ?i i:name ?s }"),
]


class Site(NamedTuple):
    kind: str
    driver: weft.Driver
    database: Path
    exported: Path


def catalog_of(folder: Path, url: str, **keys: object) -> Path:
    source: dict[str, object] = {"type": "sql", "url": url, "base": "x:", **keys}
    return weft.write_catalog(folder / "db.toml", {"sources": {"db": source}})


@pytest.fixture(scope="module", params=KINDS)
def site(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Site]:
    kind, folder = request.param, tmp_path_factory.mktemp("dialect")
    script = "".join(DIALECTS[kind].prologue) + SCRIPT.format(blind=DIALECTS[kind].case_blind_text) + ODD_ROWS[kind]
    with databases.create(kind, script, folder) as url, weft.Driver() as driver:
        catalog = catalog_of(folder, url)
        assert weft.run("export", "-c", catalog, "-o", folder / "all.nt").status == 0
        files = weft.write_catalog(folder / "file.toml", {"sources": {"db": {"type": "file", "paths": ["all.nt"]}}})
        yield Site(kind, driver, catalog, files)


def test_answers_are_those_over_the_exported_triples(site: Site) -> None:
    expected = [site.driver.query(site.exported, PROLOGUE + query) for _, query in QUERIES]
    split = []
    for (kinds, query), reference in zip(QUERIES, expected):
        outcome = site.driver.query(site.database, PROLOGUE + query)
        assert outcome.status == 0 and reference.status == 0, f"{query}: {outcome.error}{reference.error}"
        answer = Answer.of_json(outcome.output)
        assert answer.solutions, query
        assert_same(Answer.of_json(reference.output), answer, context=query)
        fetch = outcome.stats["operators"][0]
        while fetch["inputs"]:
            fetch = fetch["inputs"][0]
        is_whole = outcome.stats["sources"]["db"]["requests"] == 1 and fetch["rows_out"] == len(answer.solutions)
        if site.kind[0] in kinds and not is_whole:
            split.append(query)
    assert not split


@pytest.mark.parametrize("kind", ["sqlite", "postgresql", "mariadb"])
def test_long_cycle_is_followed_in_one_statement(kind: str, tmp_path: Path) -> None:
    (tmp_path / "map.ttl").write_text("""@prefix rr: <http://www.w3.org/ns/r2rml#> .
        [] rr:logicalTable [rr:tableName "t"]; rr:subjectMap [rr:template "x:{id}"];
           rr:predicateObjectMap [rr:predicate <x:next>; rr:objectMap [rr:template "x:{later}"]].""")
    rows = ", ".join(f"({n}, {(n + 1) % 1500})" for n in range(1500))
    script = f"CREATE TABLE t (id INTEGER PRIMARY KEY, later INTEGER); INSERT INTO t VALUES {rows};"
    with databases.create(kind, script, tmp_path) as url, weft.Driver() as driver:
        outcome = driver.query(catalog_of(tmp_path, url, mapping="map.ttl"),
                               "SELECT (COUNT(*) AS ?n) { <x:7> <x:next>* ?x }", format="tsv")
    assert (outcome.output, outcome.stats["sources"]["db"]["requests"]) == ("?n\n1500\n", 1)


def test_keys_remove_joins(tmp_path: Path) -> None:
    (tmp_path / "map.ttl").write_text("""@prefix rr: <http://www.w3.org/ns/r2rml#> .
        <#Items> rr:logicalTable [rr:sqlQuery "SELECT * FROM item"]; rr:subjectMap [rr:template "x:{id}"];
          rr:predicateObjectMap [rr:predicate <x:n>; rr:objectMap [rr:column "n"]],
                                [rr:predicate <x:p>; rr:objectMap [rr:column "price"]].""")

    def plan(catalog: Path, pattern: str) -> str:
        outcome = weft.run("explain", "-c", catalog, "-e", f"{PROLOGUE} * {{ {pattern} }}")
        return outcome.output + outcome.error

    with databases.create("postgresql", SCRIPT.format(blind="text"), tmp_path) as url:
        along_key = plan(catalog_of(tmp_path, url), "?i i:ref-team ?t OPTIONAL { ?i i:n ?n }")
        assert "FROM item" in along_key and "JOIN" not in along_key
        star = "?i <x:n> ?n; <x:p> ?p"
        assert "JOIN" in plan(catalog_of(tmp_path, url, mapping="map.ttl"), star)
        declared = plan(catalog_of(tmp_path, url, mapping="map.ttl", keys={"#Items": ["id"]}), star)
        assert "FROM item" in declared and "JOIN" not in declared and "DISTINCT" not in declared
        assert "has no column di" in plan(catalog_of(tmp_path, url, mapping="map.ttl", keys={"#Items": "di"}), star)
        assert "did you mean 'item'" in plan(catalog_of(tmp_path, url, keys={"itme": "id"}), star)


def test_dropped_foreign_key_is_no_longer_trusted(tmp_path: Path) -> None:
    (tmp_path / "map.ttl").write_text("""@prefix rr: <http://www.w3.org/ns/r2rml#> .
        <#T> rr:logicalTable [rr:tableName "team"]; rr:subjectMap [rr:template "x:t{id}"].
        [] rr:logicalTable [rr:tableName "item"]; rr:subjectMap [rr:template "x:i{id}"]; rr:predicateObjectMap [
          rr:predicate <x:in>; rr:objectMap [rr:parentTriplesMap <#T>;
                                             rr:joinCondition [rr:child "team"; rr:parent "id"]]].""")
    with databases.create("postgresql", SCRIPT.format(blind="text"), tmp_path) as url, weft.Driver() as driver:
        catalog = catalog_of(tmp_path, url, mapping="map.ttl")
        assert driver.query(catalog, "SELECT (COUNT(*) AS ?n) { ?i <x:in> ?t }", format="tsv").output == "?n\n5\n"
        databases.postgresql().execute(
            url, "ALTER TABLE item DROP CONSTRAINT item_team_fkey; DELETE FROM team WHERE id = 2")
        assert driver.query(catalog, "SELECT (COUNT(*) AS ?n) { ?i <x:in> ?t }", format="tsv").output == "?n\n2\n"


def test_mariadb_spells_and_finds_its_own_types(tmp_path: Path) -> None:
    columns = [("BIGINT UNSIGNED", "18446744073709551615", '"18446744073709551615"^^xsd:integer'),
               ("INT(5) ZEROFILL", "7", "7"), ("YEAR", "1999", "1999"), ("BOOLEAN", "1", "true"),
               ("FLOAT", "1234567.9", "1.2345679E6"), ("BIT(8)", "5", '"05"^^xsd:hexBinary'),
               ("ENUM('b', 'a')", "'a'", '"a"'), ("TEXT CHARSET latin1", "'é\\\\'''", '"é\\\\\'"'),
               ("DATETIME(3)", "'2020-01-02 03:04:05.100'", '"2020-01-02T03:04:05.1"^^xsd:dateTime')]
    script = (f"CREATE TABLE t ({', '.join(f'c{i} {kind}' for i, (kind, _, _) in enumerate(columns))});"
              f"INSERT INTO t VALUES ({', '.join(value for _, value, _ in columns)});")
    with databases.create("mariadb", script, tmp_path) as url, weft.Driver() as driver:
        for i, (_, _, term) in enumerate(columns):
            query = f"{PROLOGUE} (sameTerm(?v, {term}) AS ?same) {{ ?s <x:t#c{i}> ?v, {term} }}"
            outcome = driver.query(catalog_of(tmp_path, url), query, format="tsv")
            assert outcome.output == "?same\ntrue\n", f"{term} {outcome.error}"


def test_mariadb_is_reconnected_and_cancelled(tmp_path: Path) -> None:
    server = databases.mariadb()
    (tmp_path / "map.ttl").write_text("""@prefix rr: <http://www.w3.org/ns/r2rml#> .
        [] rr:logicalTable [rr:tableName "t"]; rr:subjectMap [rr:template "x:{id}"; rr:class <x:Quick>].
        [] rr:logicalTable [rr:sqlQuery "SELECT id FROM t WHERE benchmark(1e12, md5(id)) = 0"];
           rr:subjectMap [rr:template "x:{id}"; rr:class <x:Slow>].""")
    script = "CREATE TABLE t (id INT); INSERT INTO t VALUES (1), (2)"
    with databases.create("mariadb", script, tmp_path) as url, weft.Driver() as driver:
        catalog = catalog_of(tmp_path, url, mapping="map.ttl")
        sessions = f"SELECT id FROM information_schema.processlist WHERE db = '{url.rpartition('/')[2]}'"
        for _ in range(2):
            assert driver.query(catalog, "ASK { ?s a <x:Quick> }", format="tsv").output == "true\n"
            server.execute("".join(f"KILL {session};" for session in server.execute(sessions).split()))
        assert driver.query(catalog, "ASK { ?s a <x:Slow> }", settings={"timeout": "1s"}).status == 1
        deadline = time.monotonic() + weft.PATIENCE_SECONDS
        while server.execute(sessions + " AND info LIKE '%benchmark%'"):
            assert time.monotonic() < deadline, "the statement is still running"


def test_odbc_data_source_is_reconnected_and_cancelled(tmp_path: Path) -> None:
    server = databases.postgresql()
    url = server.create_database("behind_odbc", "CREATE TABLE t (id int); INSERT INTO t VALUES (1)")
    (tmp_path / "odbc.ini").write_text("[shop]\n" + server.odbc_url("behind_odbc").removeprefix("odbc:")
                                       .replace("Server=", "Servername=").replace(";", "\n") + "\n")
    (tmp_path / "map.ttl").write_text("""@prefix rr: <http://www.w3.org/ns/r2rml#> .
        [] rr:logicalTable [rr:tableName "t"]; rr:subjectMap [rr:template "x:{id}"; rr:class <x:Quick>].
        [] rr:logicalTable [rr:sqlQuery "SELECT id FROM t WHERE pg_sleep(600 * id) IS NULL"];
           rr:subjectMap [rr:template "x:{id}"; rr:class <x:Slow>].""")
    catalog = catalog_of(tmp_path, "odbc:shop", mapping="map.ttl", user="weft")
    others = "FROM pg_stat_activity WHERE datname = 'behind_odbc' AND pid <> pg_backend_pid()"
    with weft.Driver({"ODBCINI": str(tmp_path / "odbc.ini")}) as driver:
        for _ in range(2):
            outcome = driver.query(catalog, "ASK { ?s a <x:Quick> }", format="tsv")
            assert outcome.output == "true\n", outcome.error
            server.execute(url, f"SELECT pg_terminate_backend(pid, 10000) {others}")
        assert driver.query(catalog, "ASK { ?s a <x:Slow> }", settings={"timeout": "1s"}).status == 1
        assert not server.execute(url, f"SELECT pid {others} AND wait_event = 'PgSleep'")


@pytest.mark.parametrize("url", [
    "mariadb://me:hunter2@127.0.0.1:1/db", "mysql://me:x@hunter2@127.0.0.1:1/db", "mysql://me:1/hunter2@127.0.0.1:1/db",
    "mariadb://127.0.0.1:1/db?password=hunter2", "odbc:Driver=PostgreSQL Unicode;Server=127.0.0.1;Port=1;PWD=hunter2",
    "odbc:Driver=Absent;PWD={x;Server=hunter2}"])
def test_no_message_shows_a_password(url: str) -> None:
    for command in [["query", "-s", url, "-e", "ASK { ?s ?p ?o }"], ["map", url]]:
        done = subprocess.run([weft.program("weft"), *command], capture_output=True, text=True)
        assert done.returncode in (1, 2) and done.stderr and "hunter2" not in done.stdout + done.stderr


MOMENT = '"2020-01-01T00:00:00Z"^^<http://www.w3.org/2001/XMLSchema#dateTime>'
WITH_NUL = "CREATE TABLE t (v TEXT); INSERT INTO t VALUES ('a' || char(0) || 'b'), ('a'), ('c');"
COLLATED_KEYS = """CREATE TABLE blind (n TEXT COLLATE NOCASE PRIMARY KEY); CREATE TABLE exact (n TEXT PRIMARY KEY);
    CREATE TABLE t (b TEXT REFERENCES blind (n), e TEXT COLLATE NOCASE REFERENCES exact (n));
    INSERT INTO blind VALUES ('Ann'); INSERT INTO exact VALUES ('Ann'), ('ann'); INSERT INTO t VALUES ('ann', 'ann');"""
# A database, a query of one variable, and its one value.
CORNERS = {
    **{f"nul-{test}": ("sqlite", WITH_NUL, f"(COUNT(*) AS ?n) {{ ?s t:v ?v FILTER({test} || ?v = 'c') }}", "2")
       for test in ["CONTAINS(?v, 'b')", r"STRSTARTS(?v, 'a\u0000')", "STRENDS(?v, 'b')", "STRLEN(?v) = 3",
                    "SUBSTR(?v, 3) = 'b'", "REGEX(?v, 'b')", "REGEX(?v, '^a$')"]},
    "parent-blind-to-case": ("sqlite", COLLATED_KEYS, "?p { ?s t:ref-b ?p }", "<x:blind/n=Ann>"),
    "child-blind-to-case": ("sqlite", COLLATED_KEYS, "?p { ?s t:ref-e ?p }", "<x:exact/n=ann>"),
    "widest-sum": ("mariadb", "CREATE TABLE t (id INT PRIMARY KEY, v DECIMAL(65, 0));"
                   f"INSERT INTO t VALUES (1, 9{'0' * 64}), (2, 9{'0' * 64});",
                   f"(SUM(?v) = 18{'0' * 64} AS ?right) {{ ?s t:v ?v }}", "true"),
    "long-constant": ("mariadb", "CREATE TABLE t (id INT PRIMARY KEY, v DECIMAL(9, 2)); INSERT INTO t VALUES (1, 1);",
                      f"?s {{ ?s t:v ?v FILTER(?v < 1.{'0' * 72}1) }}", "<x:t/id=1>"),
    "long-term": ("mariadb", "CREATE TABLE t (id INT PRIMARY KEY, v DECIMAL(9, 2)); INSERT INTO t VALUES (1, 1);",
                  f"(COUNT(*) AS ?n) {{ ?s t:v 1.{'0' * 72}1 }}", "0"),
    "invisible": ("mariadb", "CREATE TABLE t (a INT, v INT INVISIBLE); INSERT INTO t (a, v) VALUES (1, 7);",
                  "?v { ?s t:v ?v }", "7"),
    "inherited": ("postgresql", "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE heir () INHERITS (t);"
                  "INSERT INTO t VALUES (1); INSERT INTO heir VALUES (1);", "?s { ?s t:id 1 }", "<x:t/id=1>"),
    "nested-domain": ("postgresql", "CREATE DOMAIN a AS int; CREATE DOMAIN b AS a; CREATE TABLE t (v b);"
                      "INSERT INTO t VALUES (7);", "?v { ?s t:v ?v }", "7"),
    "json-without-key": ("odbc", "CREATE TABLE t (j json, v int); INSERT INTO t VALUES ('[1]', 1), ('[2]', 7);",
                         "?v { ?s t:j '[2]'; t:v ?v }", "7"),
    "money": ("odbc", "CREATE TABLE t (v money); INSERT INTO t VALUES (1234.5);", "?v { ?s t:v ?v }", '"$1,234.50"'),
    "before-christ": ("odbc", "CREATE TABLE t (v date); INSERT INTO t VALUES ('0044-03-15 BC');",
                      "(STR(?v) AS ?day) { ?s t:v ?v }", '"-0043-03-15"'),
    "parent-in-another-schema": ("odbc", "CREATE SCHEMA o; CREATE TABLE o.p (id int PRIMARY KEY);"
                                 "CREATE TABLE p (id int PRIMARY KEY); CREATE TABLE t (p int REFERENCES o.p);"
                                 "INSERT INTO o.p VALUES (1); INSERT INTO p VALUES (1); INSERT INTO t VALUES (1);",
                                 "(COUNT(*) AS ?n) { ?s t:ref-p ?p }", "0"),
    "widest-product": ("mariadb", f"CREATE TABLE t (v DECIMAL(40, 0)); INSERT INTO t VALUES (1{'0' * 39});",
                       "(COUNT(*) AS ?n) { ?s t:v ?v FILTER(?v * ?v - ?v * ?v * 0.5 > ?v) }", "1"),
    "unsigned": ("mariadb", "CREATE TABLE t (v BIGINT UNSIGNED, w DECIMAL(4, 1) UNSIGNED);"
                 "INSERT INTO t VALUES (1, 3);",
                 "(SUM(FLOOR(?w) - ?v - ?w - 0.5) AS ?n) { ?s t:v ?v; t:w ?w }", "-1.5"),
    "zone": ("odbc", "CREATE TABLE t (id int PRIMARY KEY, v timestamptz); INSERT INTO t VALUES (1, '2020-01-01 0:0Z');"
             "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET timezone = ''Asia/Tokyo''', current_database()); END$$",
             "?v { ?s t:v ?v }", MOMENT),
}


@pytest.mark.parametrize("name", CORNERS)
def test_corner_of_a_database_gives_the_right_value(name: str, tmp_path: Path) -> None:
    kind, script, query, value = CORNERS[name]
    with databases.create(kind, script, tmp_path) as url, weft.Driver() as driver:
        outcome = driver.query(catalog_of(tmp_path, url), f"PREFIX t: <x:t#> SELECT {query}", format="tsv")
    assert outcome.output.splitlines()[1:] == [value], outcome.error


def test_export_follows_a_foreign_key_in_its_parents_collation(tmp_path: Path) -> None:
    with databases.create("sqlite", COLLATED_KEYS, tmp_path) as url:
        lines = weft.run("export", "-c", catalog_of(tmp_path, url)).output.splitlines()
    assert sorted(line.split()[2] for line in lines if "#ref-" in line) == ["<x:blind/n=Ann>", "<x:exact/n=ann>"]


@pytest.mark.parametrize("key, base, cause", [("NULL", "x:", "a row of t has NULL in k"), ("'a'", "x:a#", "no '#'"),
                                              ("'a'", "http://shop.example", "end it with '/'")])
def test_direct_mapping_refuses_rows_that_it_cannot_name(key: str, base: str, cause: str, tmp_path: Path) -> None:
    script = f"CREATE TABLE t (k TEXT PRIMARY KEY); INSERT INTO t VALUES ({key});"
    with databases.create("sqlite", script, tmp_path) as url:
        for outcome in [weft.run("query", "-c", catalog_of(tmp_path, url, base=base), "-e", "ASK { ?s ?p ?o }"),
                        weft.run("map", url, "--base", base)]:
            assert outcome.status != 0 and cause in outcome.error


@pytest.mark.parametrize("kind", KINDS)
def test_start_of_an_iri_is_tested_on_the_digits_of_its_key(kind: str, tmp_path: Path) -> None:
    """The text in the template keeps the database from building the whole IRI."""
    script = """CREATE TABLE t (id INTEGER, kind VARCHAR(9));
        INSERT INTO t VALUES (1, 'a'), (17, 'a'), (-17, 'a'), (170, 'a'), (217, 'a');"""
    query = "SELECT ?id { GRAPH ?g { ?s ?p ?id } } ORDER BY ?id"
    (tmp_path / "map.ttl").write_text("""@prefix rr: <http://www.w3.org/ns/r2rml#> .
        [] rr:logicalTable [rr:tableName "t"];
           rr:subjectMap [rr:constant <x:s>; rr:graphMap [rr:template "x:g/{id}/{kind}"]];
           rr:predicateObjectMap [rr:predicate <x:p>; rr:objectMap [rr:column "id"]].""")
    with databases.create(kind, script, tmp_path) as url:
        catalog = catalog_of(tmp_path, url, mapping="map.ttl")
        catalog.write_text(catalog.read_text() + '[server.users.ann]\ntoken = "t"\ngraphs = ["x:g/17*"]\n')
        answer, plan = (weft.run(command, "-c", catalog, "--user", "ann", "-e", query)
                        for command in ("query", "explain"))
    assert answer.output.split() == ["?id", "17", "170"], answer.error
    assert ("'17') = 1" in plan.output) == (kind != "odbc")
