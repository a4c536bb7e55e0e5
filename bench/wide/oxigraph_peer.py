"""Oxigraph's store in memory, behind one JSON request a line. It runs in a Python that has pyoxigraph."""

import importlib
import json
import sys
import time

oxigraph = importlib.import_module("pyoxigraph")


def main() -> None:
    store = oxigraph.Store()
    for request in map(json.loads, sys.stdin):
        if "load" in request:
            store = oxigraph.Store()
        start = time.perf_counter()
        if "load" in request:
            store.bulk_load(path=request["load"])
        elif "query" in request:
            answer = store.query(request["query"])
            formats = oxigraph.RdfFormat if isinstance(answer, oxigraph.QueryTriples) else oxigraph.QueryResultsFormat
            answer.serialize(request["output"], formats.from_extension(request["format"]))
        else:
            store.dump(request["output"], from_graph=oxigraph.DefaultGraph())
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
