"""weft serve: the rate of a small query, alone and beside a heavy one, or many clients under failing sources.

The rate is measured by wrk (Debian's package), which shares the machine's cores with the server. With --soak, clients
ask at random and leave at random while the endpoints fail, and every answer that arrives whole must be right.
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlencode

from tests.server.serving import ENDLESS_WORK, Served, serve
from tests.server.soak import soak
from tests.support.servers import find_program

PEOPLE = 50_000
SMALL_QUERY = "SELECT ?name { <urn:person:7> <urn:knows> ?friend . ?friend <urn:name> ?name }"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--soak", action="store_true", help="run the soak in place of measuring the rate")
    parser.add_argument("--clients", metavar="N", type=int, default=64, help="connections (default: 64)")
    parser.add_argument("--seconds", metavar="N", type=int, help="for each run (default: 10, or 300 with --soak)")


def measure(title: str, server: Served, clients: int, seconds: int) -> bool:
    output = subprocess.check_output([find_program("wrk", "wrk"), "--latency", "-t1", f"-c{clients}", f"-d{seconds}s",
                                      f"{server.url}?{urlencode({'query': SMALL_QUERY})}"], text=True)
    figures = dict(re.findall(r"(Requests/sec|50%|99%):?\s+(\S+)$", output, re.MULTILINE))
    faults = re.findall(r"Non-2xx.*|Socket errors.*", output)
    print(f"{title:22}{float(figures['Requests/sec']):8,.0f} requests a second, median {figures['50%']}, "
          f"p99 {figures['99%']}", *faults)
    return not faults


def measure_rates(clients: int, seconds: int) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "people.nt")
        data.write_text("".join(f'<urn:person:{i}> <urn:name> "Person {i}" .\n'
                                f"<urn:person:{i}> <urn:knows> <urn:person:{i * 31 % PEOPLE}> .\n"
                                for i in range(PEOPLE)))
        with serve("-s", data) as server:
            is_right = server.ask(SMALL_QUERY).rows == ['"Person 217"']
            is_right &= measure("alone", server, clients, seconds)
            with server.start(ENDLESS_WORK):
                server.wait_for_load(running=1)
                return is_right & measure("beside a heavy query", server, clients, seconds)


def run(options: argparse.Namespace) -> bool:
    if not options.soak:
        return measure_rates(options.clients, options.seconds or 10)
    report = soak(options.clients, options.seconds or 300)
    for outcome, count in report.outcomes.most_common():
        print(f"{count:8,} {outcome}")
    print("resident MB after each tenth of the time:", *(f"{size / 2**20:.0f}" for size in report.resident_bytes))
    return "wrong" not in report.outcomes
