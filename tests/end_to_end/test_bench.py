"""The benchmarks' own instruments: their figures are only as good as these."""

import json
import urllib.request
from urllib.parse import urlencode

from bench import answers
from bench.proxy import Proxy, Traffic
from tests.end_to_end.commands import turtle_file
from tests.support.servers import Virtuoso


def ask(url: str, query: str, result_format: str) -> bytes:
    request = urllib.request.Request(url, urlencode({"query": query}).encode(),
                                     {"Accept": f"application/sparql-results+{result_format}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return bytes(response.read())


def row(text: str, datatype: str | None = None) -> answers.Row:
    return frozenset([("o", answers.term("literal", text, datatype))])


def test_wrong_answers_are_noticed() -> None:
    a, b = row("a"), row("b")
    assert answers.difference([b, a], [a, b]) is None
    assert answers.difference([b, a], [a, b], ordered=True) == "wrong answer: the rows are out of order"
    assert answers.difference([a, a], [a, b]) == "wrong answer: 1 of 2 rows are missing and 1 are extra"
    assert answers.difference([row("1")], [row("1", answers.XSD + "integer")]) is not None


def test_proxy_keeps_members_apart_and_counts_requests(virtuoso: Virtuoso) -> None:
    for name in "ab":
        virtuoso.load(turtle_file("member.ttl", f':s :p "{name}" .'), f"urn:proxy:{name}")
    with Proxy() as proxy:
        a = proxy.open_endpoint(virtuoso.port, "urn:proxy:a")
        b = proxy.open_endpoint(virtuoso.port, "urn:proxy:b", standard_ask=True)
        assert answers.read_xml(ask(a, "SELECT ?o { ?s ?p ?o }", "xml")) == [row("a")]
        assert answers.read_xml(ask(b, "SELECT ?o { GRAPH ?g { ?s ?p ?o } }", "xml")) == [row("b")]
        assert [json.loads(ask(b, f'ASK {{ ?s ?p "{name}" }}', "json"))["boolean"] for name in "ab"] == [False, True]
        assert proxy.take_traffic().requests == 4
        assert proxy.take_traffic() == Traffic(0, 0)
