"""Runs the built programs: `weft` once, or `weft-driver` as a warm process. WEFT_BIN names their folder."""

import json
import os
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).resolve().parents[2]
# Only keeps a hung program from hanging the test run.
PATIENCE_SECONDS = 120


def program(name: str) -> Path:
    path = Path(os.environ.get("WEFT_BIN", ROOT / "build/bin")).resolve() / name
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing: build it, or set WEFT_BIN to the folder that holds it")
    return path


@dataclass(frozen=True)
class Outcome:
    """What one run gave. Only the driver fills in `seconds` and `stats`."""

    status: int
    output: str = ""
    error: str = ""
    seconds: float = 0.0
    stats: dict[str, Any] = field(default_factory=dict)


def run(*arguments: str | Path, stdin: str = "", cwd: Path | None = None,
        env: Mapping[str, str] | None = None) -> Outcome:
    """Runs `weft ARGUMENTS`, with `env` added to the environment. Line ends come back as they were written."""
    done = subprocess.run([program("weft"), *arguments], input=stdin.encode(), capture_output=True, cwd=cwd,
                          env={**os.environ, **(env or {})}, timeout=PATIENCE_SECONDS)
    return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))


class DriverDied(Exception):
    """weft-driver ended without an answer. The next query starts a new one."""


class Driver:
    """A weft-driver process, which keeps its mediator while the catalog's path and the settings stay the same."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def query(self, catalog: Path, query: str, *, format: str = "json", settings: Mapping[str, object] | None = None,
              base: str | None = None, output: Path | None = None) -> Outcome:
        request = {"catalog": str(catalog), "query": query, "format": format,
                   "settings": {key: str(value) for key, value in (settings or {}).items()}}
        if base is not None:
            request["base"] = base
        if output is not None:
            request["output"] = str(output)
        reply = json.loads(self._exchange(json.dumps(request).encode()))
        return Outcome(reply["status"], reply.get("output", ""), reply.get("error", ""), reply.get("seconds", 0.0),
                       reply.get("stats") or {})

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def _exchange(self, request: bytes) -> bytes:
        if self._process is None:
            self._process = subprocess.Popen([program("weft-driver")], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(request + b"\n")
        self._process.stdin.flush()
        reply = self._process.stdout.readline()
        if not reply.endswith(b"\n"):
            status = self._process.wait()
            self.close()
            raise DriverDied(f"weft-driver ended with status {status} on {request[:2000].decode()}")
        return reply


def write_catalog(path: Path, catalog: Mapping[str, Any]) -> Path:
    """Writes nested dicts, such as {"sources": {"a": {"type": "file", "paths": [Path("a.ttl")]}}}, as TOML."""
    path.write_text("".join(line + "\n" for line in _toml_lines(catalog, [])), encoding="utf-8")
    return path


def _toml_lines(table: Mapping[str, Any], names: list[str]) -> Iterator[str]:
    if names:
        yield "[" + ".".join(map(_toml_value, names)) + "]"
    for key, value in table.items():
        if not isinstance(value, Mapping):
            yield f"{_toml_value(key)} = {_toml_value(value)}"
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _toml_lines(value, [*names, key])


def _toml_value(value: object) -> str:
    """TOML spells strings, numbers, booleans and arrays as JSON does."""
    return json.dumps(value, ensure_ascii=False, default=os.fspath)
