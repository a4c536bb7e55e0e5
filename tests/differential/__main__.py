"""Compares weft with Oxigraph on generated data and queries, and prints each difference as a small case."""

import argparse
import os
import sys
import tempfile
import time

from tests.differential.campaign import DATABASE_SHARE, KINDS, QUERIES_PER_ROUND, Campaign
from tests.differential.data import SQL_KINDS
from tests.support.members import FRAGMENT_KINDS


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tests.differential", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help=f"each {QUERIES_PER_ROUND} queries take the next seed")
    parser.add_argument("--queries", type=int, default=1000)
    parser.add_argument("--keep-going", action="store_true", help="do not stop at the first difference")
    parser.add_argument("--no-shrink", action="store_true", help="print differences as they were found")
    parser.add_argument("--kinds", nargs="+", default=KINDS,
                        choices=sorted({*KINDS, *SQL_KINDS, *FRAGMENT_KINDS, "sparql", "virtuoso", "trino"}),
                        help="the kinds of member to draw from; sparql is an endpoint backed by weft")
    parser.add_argument("--view-share", type=float, default=0, help="of the rounds, those with vocabularies or RDFS")
    parser.add_argument("--database-share", type=float, default=DATABASE_SHARE,
                        help="the share of rounds that have one member, a database with a regular schema")
    arguments = parser.parse_args()

    started = time.monotonic()
    found = False
    with tempfile.TemporaryDirectory(prefix="weft-cache-") as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        with Campaign(arguments.kinds, arguments.database_share, arguments.view_share) as campaign:
            try:
                for difference in campaign.run(arguments.seed, arguments.queries):
                    found = True
                    print(campaign.as_case(difference, shrunk=not arguments.no_shrink), flush=True)
                    if not arguments.keep_going:
                        break
            finally:
                print(f"{campaign.tally}; {time.monotonic() - started:.0f} s")
    return int(found)


if __name__ == "__main__":
    sys.exit(main())
