"""Runs the built programs: `weft` once, or `weft-driver` as a warm process. WEFT_BIN names their folder."""

import json
import os
import select
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("WEFT_BIN", ROOT / "build/bin")).resolve()
# Only keeps a hung program from hanging the test run.
PATIENCE_SECONDS = 120


def program(name: str) -> Path:
    path = PROGRAMS / name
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
        env: Mapping[str, str] | None = None, timeout: float = PATIENCE_SECONDS) -> Outcome:
    """Runs `weft ARGUMENTS`, with `env` added to the environment. Line ends come back as they were written."""
    done = subprocess.run([program("weft"), *arguments], input=stdin.encode(), capture_output=True, cwd=cwd,
                          env={**os.environ, **(env or {})}, timeout=timeout)
    return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))


class DriverDied(Exception):
    """The process ended, or was ended for taking too long, without an answer. The next request starts a new one."""


class WarmProcess:
    """A program that answers each line of JSON on its stdin with one on its stdout."""

    def __init__(self, command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> None:
        self._command = command
        self._env = env or {}
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def ask(self, request: Mapping[str, object], timeout: float = PATIENCE_SECONDS) -> Any:
        if self._process is None:
            self._process = subprocess.Popen(self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                             env={**os.environ, **self._env}, start_new_session=True)
        process = self._process
        assert process.stdin and process.stdout
        line = json.dumps(request, default=os.fspath)
        process.stdin.write(line.encode() + b"\n")
        process.stdin.flush()
        in_time = select.select([process.stdout], [], [], timeout)[0]
        if in_time and (reply := process.stdout.readline()).endswith(b"\n"):
            return json.loads(reply)
        self.close()
        cause = f"ended with status {process.returncode}" if in_time else f"gave no answer in {timeout:g} s"
        raise DriverDied(f"{self._command[0]} {cause}\nThe request was {line[:2000]}")

    def close(self) -> None:
        if self._process is not None:
            os.killpg(self._process.pid, signal.SIGKILL)  # The command may be a wrapper with children.
            self._process.communicate()
            self._process = None


class Driver(WarmProcess):
    """weft-driver, which keeps its mediator while the catalog's path and the settings stay the same."""

    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        super().__init__([program("weft-driver")], env)

    def query(self, catalog: Path, query: str, *, format: str = "json", settings: Mapping[str, object] | None = None,
              base: str | None = None, output: Path | None = None, timeout: float = PATIENCE_SECONDS) -> Outcome:
        request = {"catalog": catalog, "query": query, "format": format, "base": base, "output": output,
                   "settings": {key: str(value) for key, value in (settings or {}).items()}}
        reply = self.ask({key: value for key, value in request.items() if value is not None}, timeout)
        return Outcome(reply["status"], reply.get("output", ""), reply.get("error", ""), reply.get("seconds", 0.0),
                       reply.get("stats") or {})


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
