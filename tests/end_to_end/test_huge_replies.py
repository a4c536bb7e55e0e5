"""A reply without end is stopped by a stated limit, and costs little memory until then."""

import os
import subprocess
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pytest

from tests.end_to_end.commands import assert_fails, catalog_of, endpoint_source, quads_of, rows_of
from tests.end_to_end.relay import Fault, Reply, relay_to
from tests.support import oxigraph, weft
from tests.support.servers import find_program
from tests.support.terms import PROLOGUE

QUERY = "SELECT ?text { ?item :text ?text }"
MB = 1 << 20
MEMORY_CAP = 512 * MB
JSON, XML = "application/sparql-results+json", "application/sparql-results+xml"
JSON_START = b'{"head": {"vars": ["item", "text"]}, "results": {"bindings": ['
XML_START = (b'<sparql xmlns="http://www.w3.org/2005/sparql-results#">'
             b'<head><variable name="item"/><variable name="text"/></head><results>')
JSON_ROW = b'{"item": {"type": "uri", "value": "urn:item"}, "text": {"type": "literal", "value": "%s"}},' % (b"a" * 900)
XML_ROW = (b'<result><binding name="item"><uri>urn:item</uri></binding>'
           b'<binding name="text"><literal>%s</literal></binding></result>' % (b"a" * 900))

ENDLESS = {
    "JSON rows": Reply(JSON_START, JSON, endless=JSON_ROW * 100),
    "XML rows": Reply(XML_START, XML, endless=XML_ROW * 100),
    "white space": Reply(JSON_START, JSON, endless=b" " * MB),
    "compressed": Reply(zlib.compress(JSON_START + b" " * 20 * MB, 1), JSON, headers={"Content-Encoding": "deflate"}),
}
GIANT_TERMS = {
    "JSON literal": Reply(JSON_START + b'{"text": {"type": "literal", "value": "', JSON, endless=b"a" * MB),
    "XML literal": Reply(XML_START + b'<result><binding name="text"><literal>', XML, endless=b"a" * MB),
}


@pytest.fixture(scope="module")
def upstream() -> Iterator[str]:
    with oxigraph.store(quads_of(':item :text "short" .')) as store:
        yield store.url("json")


def after_the_probe(huge: Reply) -> Fault:
    return lambda reply: reply if "COUNT(" in reply.query else huge


def run_under_cap(url: str, reply_limit: str) -> weft.Outcome:
    """Sanitizers reserve terabytes at the start, so a build with them runs without the cap."""
    program = weft.program("weft")
    is_sanitized = any(name in program.read_bytes() for name in (b"__asan_init", b"__tsan_init"))
    cap = [] if is_sanitized else [find_program("prlimit", "util-linux"), f"--data={MEMORY_CAP}"]
    command: list[str | Path] = [*cap, program, "query", "-c", catalog_of(shop=endpoint_source(url)), "-e",
                                 PROLOGUE + QUERY, "--set", f"reply_limit={reply_limit}", "--set", "threads=2"]
    with open(os.devnull, "wb") as nowhere:
        done = subprocess.run(command, stdout=nowhere, stderr=subprocess.PIPE, timeout=weft.PATIENCE_SECONDS)
    return weft.Outcome(done.returncode, error=done.stderr.decode())


@pytest.mark.parametrize("huge", ENDLESS.values(), ids=ENDLESS)
def test_reply_limit_stops_an_endless_reply(upstream: str, huge: Reply) -> None:
    with relay_to(upstream, after_the_probe(huge)) as relay:
        assert_fails(run_under_cap(relay.url, "16MB"), 1, "shop", "reply_limit")
    assert len(relay.exchanges) == 2


def test_an_endless_reply_to_a_probe_is_not_gathered(upstream: str) -> None:
    with relay_to(upstream, lambda _: ENDLESS["JSON rows"]) as relay:
        assert_fails(run_under_cap(relay.url, "8GB"), 1, "shop", "far more rows")


def test_an_endless_error_page_is_not_read_to_its_end(upstream: str) -> None:
    with relay_to(upstream, after_the_probe(Reply(b"", "text/plain", 400, endless=b"sorry " * 1000))) as relay:
        outcome = run_under_cap(relay.url, "256MB")
    assert_fails(outcome, 1, "shop", "400")
    assert len(outcome.error) < 1000


@pytest.mark.parametrize("huge", GIANT_TERMS.values(), ids=GIANT_TERMS)
def test_a_giant_term_is_refused(upstream: str, huge: Reply) -> None:
    with relay_to(upstream, after_the_probe(huge)) as relay:
        assert_fails(run_under_cap(relay.url, "8GB"), 1, "shop", "64 MB")


def test_a_large_term_below_the_limit_comes_through(upstream: str) -> None:
    with relay_to(upstream, lambda reply: replace(reply, body=reply.body.replace(b"short", b"a" * 5 * MB))) as relay:
        assert rows_of(catalog_of(shop=endpoint_source(relay.url)), QUERY) == [f'"{"a" * 5 * MB}"']
