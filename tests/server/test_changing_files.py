"""Files that change while the server runs."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.end_to_end.relay import Reply, relay_to
from tests.server.serving import serve
from tests.support import oxigraph, weft

NORTH, SOUTH = (f"<http://{name}.example/a> <x:p> 1 .\n" for name in ("north", "south"))


def test_a_query_keeps_to_the_files_that_it_was_planned_for(tmp_path: Path) -> None:
    probing, changed = threading.Event(), threading.Event()

    def hold(reply: Reply) -> Reply:
        probing.set()
        assert changed.wait(weft.PATIENCE_SECONDS)
        return reply

    north, south = tmp_path / "north.ttl", tmp_path / "south.ttl"
    north.write_text(NORTH)
    south.write_text(SOUTH)
    in_north = "SELECT * { SERVICE <urn:source:north> { ?s ?p ?o } }"
    with oxigraph.store([]) as store, relay_to(store.url("json"), hold) as relay, ThreadPoolExecutor() as pool:
        sources = {"north": {"type": "file", "paths": [north]}, "south": {"type": "file", "paths": [south]},
                   "slow": {"type": "sparql", "url": relay.url}}
        with serve("-c", weft.write_catalog(tmp_path / "catalog.toml", {"sources": sources})) as server:
            waiting = pool.submit(server.ask, "SELECT ?s { ?s <x:p> ?o }")
            assert probing.wait(weft.PATIENCE_SECONDS)
            assert len(server.ask(in_north).rows) == 1
            north.write_text(NORTH + SOUTH)
            assert len(server.ask(in_north).rows) == 2
            changed.set()
            assert len(waiting.result().rows) == 2
