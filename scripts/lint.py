#!/usr/bin/python3
"""Checks the formatting and lints the code. With FILES, checks only those, one at a time.

C++ needs a configured build/ folder. Clean clang-tidy runs are remembered under $XDG_CACHE_HOME/weft-lint.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weft-lint"
CLANG_FORMAT = "clang-format-16"
CLANG_TIDY = "clang-tidy-16"
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)

# What the files of a folder may include beside that folder and weft/error.h. The first folder that fits counts.
BELOW_PLANS = ("async", "rdf", "sparql", "federation")
LAYERS = {
    "async": (),
    "rdf": (),
    "sparql": ("async", "rdf"),
    "federation": ("async", "rdf", "sparql", "include/weft/server_settings.h"),
    "planner": BELOW_PLANS,
    "execops": BELOW_PLANS,
    "include": (),
    "mediator/cli": ("include", "mediator/server"),
    "mediator/server": ("include",),
    "mediator": (*BELOW_PLANS, "planner", "execops", "include"),
}


def tracked() -> list[Path]:
    names = subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0")
    return [path for path in map(Path, names) if path.is_file()]


def passes(*command: str | Path) -> bool:
    """Runs a check, and shows its output only if it fails."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        print(f"{done.stdout}lint: {command[0]} failed", flush=True)
    return done.returncode == 0


@functools.cache
def project_includes(path: Path) -> list[Path]:
    """The project's files that `path` includes directly."""
    candidates = (Path(os.path.normpath(folder / name))
                  for name in INCLUDE.findall(path.read_text()) for folder in (path.parent, Path(), Path("include")))
    return [candidate for candidate in candidates if candidate.is_file()]


def with_includes(path: Path) -> list[Path]:
    found = [path]
    for each in found:
        found.extend(header for header in project_includes(each) if header not in found)
    return found


def layering_faults(path: Path) -> Iterator[str]:
    layer = next((folder for folder in LAYERS if path.is_relative_to(folder)), None)
    if layer is None:
        return
    allowed = (layer, "include/weft/error.h", *LAYERS[layer])
    for header in project_includes(path):
        if not any(header.is_relative_to(folder) for folder in allowed):
            yield f"{path}: {layer}/ must not include {header}"


def includes_go_one_way(files: Sequence[Path]) -> bool:
    faults = [fault for path in files for fault in layering_faults(path)]
    for fault in faults:
        print(fault)
    return not faults


class Tidy:
    """clang-tidy, skipping a file when nothing that it reads from the project has changed since it passed."""

    def __init__(self) -> None:
        database = Path("build/compile_commands.json")
        if not database.exists():
            sys.exit(f"lint: {database} is missing: run `cmake -S . -B build` first")
        self._flags = {entry["file"]: entry["command"].replace(str(ROOT), "")
                       for entry in json.loads(database.read_text())}
        # The rest of the output names the host's CPU.
        self._version = subprocess.check_output([CLANG_TIDY, "--version"], text=True).strip().splitlines()[0]
        CACHE.mkdir(parents=True, exist_ok=True)

    def passes(self, path: Path) -> bool:
        stamp = CACHE / self._key(path)
        if stamp.exists():
            return True
        print(f"{CLANG_TIDY} {path}", flush=True)
        # The flags were chosen for g++. A file outside the build borrows those of its nearest neighbour.
        if not passes(CLANG_TIDY, "-p", "build", "--quiet", "--extra-arg=-Wno-unknown-warning-option", path):
            return False
        stamp.touch()
        return True

    def _key(self, path: Path) -> str:
        configurations = [folder / ".clang-tidy" for folder in path.parents if (folder / ".clang-tidy").exists()]
        contents = {str(each): each.read_text() for each in configurations + with_includes(path)}
        inputs = [self._version, self._flags.get(str(ROOT / path)), contents]
        return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def lint_cpp(files: Sequence[Path], jobs: int) -> list[bool]:
    """clang-tidy sees a header through the sources that include it, and alone only if none of them does."""
    results = [passes(CLANG_FORMAT, "--dry-run", "--Werror", *files), includes_go_one_way(files)]
    sources = [path for path in files if path.suffix == ".cpp"]
    seen = {each for path in sources for each in with_includes(path)}
    with ThreadPoolExecutor(jobs) as pool:
        return results + list(pool.map(Tidy().passes, sources + [path for path in files if path not in seen]))


def lint(files: Sequence[Path], jobs: int) -> list[bool]:
    def ending_in(*suffixes: str) -> list[Path]:
        return [path for path in files if path.suffix in suffixes]

    python, cpp = ending_in(".py"), ending_in(".cpp", ".h")
    shell = ending_in(".sh") + [path for path in ending_in("") if path.parts[0] in ("scripts", ".ci")]
    checks = {
        (sys.executable, "-m", "flake8"): python,
        (sys.executable, "-m", "mypy"): [path for path in python if not path.is_relative_to("tests")],
        ("shellcheck", "--external-sources"): shell,
        ("node_modules/.bin/eslint",): ending_in(".js", ".mjs"),
    }
    results = [passes(*command, *paths) for command, paths in checks.items() if paths]
    return results + (lint_cpp(cpp, jobs) if cpp else [])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", metavar="FILES", nargs="*", type=Path)
    files = [Path(os.path.relpath(path.resolve(), ROOT)) for path in parser.parse_args().files]
    os.chdir(ROOT)
    for path in files:
        if not path.is_file():
            parser.error(f"{path} is not a file")
    results = lint(files, jobs=1) if files else lint(tracked(), jobs=len(os.sched_getaffinity(0)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
