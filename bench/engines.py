"""The engines that the federation benchmark compares. Each is warm, and is timed from the query to the last row."""

import http.client
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
from urllib.parse import urlencode, urlsplit

from bench import answers
from tests.support.weft import ROOT, Driver, WarmProcess


class QueryFailed(Exception):
    pass


@dataclass(frozen=True)
class Run:
    seconds: float
    rows: list[answers.Row]
    planning_seconds: float | None = None


class Engine(Protocol):
    def run(self, query: str, output: Path, timeout: float) -> Run:
        """May use `output` as a scratch file. Raises QueryFailed or DriverDied."""

    def close(self) -> None: ...


class OneStore:
    """The Virtuoso that holds all the data, asked for XML: the fastest of its formats that keep terms."""

    def __init__(self, url: str) -> None:
        self._url = urlsplit(url)
        self._connection = http.client.HTTPConnection(self._url.netloc)

    def run(self, query: str, output: Path, timeout: float) -> Run:
        headers = {"Accept": "application/sparql-results+xml", "Content-Type": "application/x-www-form-urlencoded"}
        form = urlencode({"query": query, "timeout": round(timeout * 1000)}).encode()
        start = time.perf_counter()
        self._connection.request("POST", self._url.path, form, headers)
        response = self._connection.getresponse()
        body = response.read()
        seconds = time.perf_counter() - start
        if response.status != 200 or response.headers["X-SQL-State"]:  # A time-out comes with status 200.
            raise QueryFailed(response.headers["X-SQL-Message"] or body.decode())
        return Run(seconds, answers.read_xml(body))

    def close(self) -> None:
        self._connection.close()


class Weft:
    def __init__(self, catalog: Path, settings: Mapping[str, str], env: Mapping[str, str]) -> None:
        self._catalog = catalog
        self._settings = settings
        self._driver = Driver(env)

    def run(self, query: str, output: Path, timeout: float) -> Run:
        outcome = self._driver.query(self._catalog, query, settings=self._settings, output=output, timeout=timeout)
        if outcome.status != 0:
            raise QueryFailed(outcome.error)
        return Run(outcome.seconds, answers.read_json(output), outcome.stats["planning_seconds"])

    def close(self) -> None:
        self._driver.close()


class Peer:
    """Another engine, behind the line protocol that `python3 -m bench federation --help` describes."""

    def __init__(self, command: Sequence[str], member_urls: Sequence[str]) -> None:
        self._process = WarmProcess([*command, *member_urls])

    def run(self, query: str, output: Path, timeout: float) -> Run:
        reply = self._process.ask({"query": query, "output": output}, timeout)
        if reply["status"] != 0:
            raise QueryFailed(reply["error"])
        return Run(reply["seconds"], answers.read_json(output))

    def close(self) -> None:
        self._process.close()


def install_comunica() -> list[str]:
    """Installs Comunica under build/, unless it is there, and returns the command that runs it as a peer."""
    folder = ROOT / "build/comunica"
    shutil.copytree(Path(__file__).parent / "comunica", folder, dirs_exist_ok=True)
    if not (folder / "node_modules/.package-lock.json").exists():
        subprocess.run(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder, check=True)
    return ["node", str(folder / "peer.mjs")]
