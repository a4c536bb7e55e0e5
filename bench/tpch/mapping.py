"""The R2RML mapping of the TPC-H tables: a class a table, and a property a column, named as the column is."""

from dataclasses import dataclass, field
from pathlib import Path

from tests.support import weft

VOCABULARY = "http://tpch.example/"


@dataclass(frozen=True)
class Table:
    prefix: str
    key: str
    values: str
    references: dict[str, str] = field(default_factory=dict)  # The parent table for each foreign key.


TABLES = {
    "region": Table("r", "regionkey", "regionkey name comment"),
    "nation": Table("n", "nationkey", "nationkey name comment", {"regionkey": "region"}),
    "supplier": Table("s", "suppkey", "suppkey name address phone acctbal comment", {"nationkey": "nation"}),
    "customer": Table("c", "custkey", "custkey name address phone acctbal mktsegment comment", {"nationkey": "nation"}),
    "part": Table("p", "partkey", "partkey name mfgr brand type size container retailprice comment"),
    "partsupp": Table("ps", "partkey suppkey", "availqty supplycost comment",
                      {"partkey": "part", "suppkey": "supplier"}),
    "orders": Table("o", "orderkey",
                    "orderkey orderstatus totalprice orderdate orderpriority clerk shippriority comment",
                    {"custkey": "customer"}),
    "lineitem": Table("l", "orderkey linenumber",
                      "linenumber quantity extendedprice discount tax returnflag linestatus shipdate commitdate "
                      "receiptdate shipinstruct shipmode comment",
                      {"orderkey": "orders", "partkey": "part", "suppkey": "supplier"}),
}

# With a graph a customer, lines are read from a view, whose key the catalog has to declare.
LINES_WITH_CUSTOMER = "SELECT l.*, o_custkey FROM lineitem l JOIN orders ON o_orderkey = l_orderkey"
KEYS_OF_VIEWS = {"#lineitem": ["l_orderkey", "l_linenumber"]}
CUSTOMER_COLUMN = {"customer": "c_custkey", "orders": "o_custkey", "lineitem": "o_custkey"}


def write_catalog(folder: Path, url: str, graph_a_customer: bool = False) -> Path:
    maps = [_triples_map(name, table, graph_a_customer) for name, table in TABLES.items()]
    return _write(folder, maps, {"url": url, "keys": KEYS_OF_VIEWS if graph_a_customer else {}})


def write_keyless_catalog(folder: Path, url: str, changes: str) -> Path:
    """For a database that reports no keys: the catalog declares them, and templates stand for the foreign ones."""
    maps = [_triples_map(name, table, has_foreign_keys=False) for name, table in TABLES.items()]
    keys = {name: [f"{table.prefix}_{column}" for column in table.key.split()] for name, table in TABLES.items()}
    return _write(folder, maps, {"url": url, "keys": keys, "changes": changes})


def _write(folder: Path, maps: list[str], keys: dict[str, object]) -> Path:
    prefixes = f"@prefix rr: <http://www.w3.org/ns/r2rml#> .\n@prefix : <{VOCABULARY}> .\n"
    (folder / "tpch.ttl").write_text(prefixes + "".join(maps))
    source: dict[str, object] = {"type": "sql", "mapping": "tpch.ttl", **keys}
    return weft.write_catalog(folder / "tpch.toml", {"sources": {"tpch": source}})


def _triples_map(name: str, table: Table, graph_a_customer: bool = False, has_foreign_keys: bool = True) -> str:
    is_view = graph_a_customer and name == "lineitem"
    rows = f'rr:sqlQuery "{LINES_WITH_CUSTOMER}"' if is_view else f'rr:tableName "{name}"'
    key = "/".join(f"{{{table.prefix}_{column}}}" for column in table.key.split())
    subject = f'rr:template "{VOCABULARY}{name}/{key}"; rr:class :{name.title()}'
    if graph_a_customer and name in CUSTOMER_COLUMN:
        subject += f'; rr:graphMap [ rr:template "{VOCABULARY}graph/{{{CUSTOMER_COLUMN[name]}}}" ]'
    objects = {column: f'rr:column "{table.prefix}_{column}"' for column in table.values.split()}
    for column, parent in table.references.items():
        child = f"{table.prefix}_{column}"
        objects[parent] = (f'rr:template "{VOCABULARY}{parent}/{{{child}}}"' if is_view or not has_foreign_keys else
                           f'rr:parentTriplesMap <#{parent}>; rr:joinCondition '
                           f'[ rr:child "{child}"; rr:parent "{TABLES[parent].prefix}_{column}" ]')
    properties = [f"rr:predicateObjectMap [ rr:predicate :{table.prefix}_{label}; rr:objectMap [ {term} ] ]"
                  for label, term in objects.items()]
    parts = [f"<#{name}> rr:logicalTable [ {rows} ]", f"rr:subjectMap [ {subject} ]", *properties]
    return ";\n  ".join(parts) + " .\n"
