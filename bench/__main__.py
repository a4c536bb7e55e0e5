"""Runs one of weft's benchmarks. WEFT_BIN names the folder of the programs to measure (default: build/bin)."""

import argparse
import signal
import sys

from bench import federation, growth, join, reasoning, serving
from bench.operators import at_scale, in_memory
from bench.tpch import exporting, on_trino, querying
from bench.wide import timing


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    benchmarks = parser.add_subparsers(required=True, metavar="NAME")
    modules = {"join": join, "federation": federation, "tpch": querying, "export": exporting, "serve": serving,
               "reasoning": reasoning, "trino": on_trino, "operators": in_memory, "scale": at_scale,
               "wide": timing, "growth": growth}
    for name, module in modules.items():
        assert module.__doc__
        options = benchmarks.add_parser(name, help=module.__doc__.splitlines()[0], description=module.__doc__,
                                        formatter_class=argparse.RawDescriptionHelpFormatter)
        module.add_options(options)
        options.set_defaults(run=module.run)
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped on the way out.
    try:
        return 0 if arguments.run(arguments) else 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
