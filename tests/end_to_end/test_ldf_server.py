"""The real @ldf/server as a member."""

from tests.end_to_end.commands import answer_to, assert_fails, catalog_of, one_store_answer, output_of, run_query
from tests.end_to_end.test_fragments import ITEMS
from tests.support import fragments, oxigraph, weft
from tests.support.answers import assert_same
from tests.support.terms import PROLOGUE


def test_real_server_gives_the_answers_of_one_store() -> None:
    quads = ITEMS + oxigraph.parse(PROLOGUE + r"""
        :a :says "x"@en-gb, "", "a\"b\nc & d+e", [ :says [ :says "deep" ] ] . :g { :a :says :b . :item1 :number 0 }""",
                                   "trig")
    queries = ["SELECT * { ?s :number ?n }", "SELECT * { :item7 ?p ?o . ?other :kind ?o; :number 10 }",
               'SELECT ?s { ?s :says "x"@en-GB, "", "a\\"b\\nc & d+e" }', "SELECT ?end { :a :says/:says+ ?end }",
               "SELECT * { GRAPH ?g { ?s ?p ?o } OPTIONAL { ?s :kind ?kind } }", "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"]
    with fragments.LdfServer(quads) as server:
        catalog = catalog_of(data={"type": "tpf", "url": server.url})
        assert weft.run("check", "-c", catalog, "--connect").status == 0
        for query in queries:
            assert_same(one_store_answer(quads, query), answer_to(catalog, query), context=query)
        assert len(output_of(weft.run("export", "-c", catalog)).splitlines()) == len(quads)
        assert_fails(run_query(catalog_of(data={"type": "tpf", "url": server.url + "2"}), queries[0]), 1, "status 404")
