"""Does what a page of the manual shows, from top to bottom, in a scratch checkout.

console    Each `$ command` is run, and must print what follows it. There, `...` stands for any part of a line or, by
           itself, for any lines. Times and numbers of bytes may differ.
sh         Each line is run, and must succeed.
a file     Its first line is a comment with its name. If that file exists, the block is a part of it, and otherwise it
           is saved. A later command must read it. A `toml` block without a name is loaded by `weft check`.
synopsis   It is compared with --help.

Any other block fails. `Reader._run` has the few commands that are too slow to run as they stand.
"""

import os
import re
import shutil
import socket
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from tests.docs import pages, usage
from tests.docs.terminal import Terminal
from tests.server.demo import copy_demo
from tests.server.serving import wait_until
from tests.support import weft
from tests.support.servers import free_ports

ADDRESS = re.compile(r"127\.0\.0\.1:(\d+)")
DEFAULT_ADDRESS = "127.0.0.1:7878"
FILE_NAME = re.compile(r"(?:#|//|--) ([\w./-]+\.\w+)\n")
FIGURE = re.compile(r"[\d.]+ (ms|bytes)\b")


def matches(shown: str, printed: str) -> bool:
    pattern = "".join(r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r" *\n"
                      for line in FIGURE.sub(r"... \1", shown).splitlines())
    return re.fullmatch(pattern, printed) is not None


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


class Reader:
    def __init__(self, scratch: Path, env: Mapping[str, str]) -> None:
        self._root = scratch / "weft"
        self._env = {**os.environ, "XDG_CACHE_HOME": str(scratch / "cache"), "LC_ALL": "C.UTF-8",
                     "no_proxy": "127.0.0.1", **env}
        self._ports: dict[str, int] = defaultdict(iter(free_ports(8)).__next__)
        self._unread: set[str] = set()
        self._copy_checkout()

    def follow(self, markdown: str, from_root: bool = False) -> None:
        """A reference page starts in examples/demo, with weft on the PATH."""
        with Terminal(self._root, self._env) as self._terminal:
            if not from_root:
                self._run("PATH=$PWD/build/bin:$PATH; cd examples/demo", "")
            for block in pages.blocks_of(self._on_free_ports(markdown)):
                print(f"The block at line {block.line}")  # Shown with a failure.
                self._follow_block(block)
        assert not self._unread, f"no command reads {self._unread}"

    def _copy_checkout(self) -> None:
        shutil.copytree(weft.ROOT / "scripts", self._root / "scripts")
        shutil.copytree(weft.ROOT / "examples", self._root / "examples", ignore=shutil.ignore_patterns("demo"))
        copy_demo(self._root / "examples/demo")
        for catalog in self._root.glob("examples/*/*.toml"):
            catalog.write_text(self._on_free_ports(catalog.read_text()))
        (self._root / "build").mkdir()
        (self._root / "build/bin").symlink_to(weft.PROGRAMS)

    def _on_free_ports(self, text: str) -> str:
        return ADDRESS.sub(lambda address: f"127.0.0.1:{self._ports[address[1]]}", text)

    def _follow_block(self, block: pages.Block) -> None:
        if block.language in ("console", "sh"):
            for command, shown in block.commands():
                self._run(command, shown)
        elif name := FILE_NAME.match(block.text):
            self._save_or_compare(self._terminal.folder / name[1], block.text[name.end():])
        elif block.language == "toml":
            (self._terminal.folder / "example.toml").write_text(block.text)
            variables = "".join(f"{name}=secret-{name} " for name in re.findall(r"\$\{(\w+)\}", block.text))
            self._run(f"{variables}weft check -c example.toml", None)
        else:
            assert block.language == "synopsis", "no test runs this block"
            usage.check_synopsis(block.text)

    def _save_or_compare(self, file: Path, text: str) -> None:
        if not file.exists():
            file.write_text(text)
        assert " ".join(text.split()) in " ".join(file.read_text().split()), f"this is no part of {file.name}"
        self._unread.add(file.name)

    def _run(self, command: str, shown: str | None) -> None:
        if command.startswith("python3 -m "):
            usage.check_options(command)
        elif command.startswith("scripts/test "):
            assert command.split("#")[0].strip() in (weft.ROOT / ".ci/run").read_text().splitlines()
        elif pages.installs(command):
            assert command in pages.install_commands(), "tests/packaging runs only the README's"
        elif command.startswith("scripts/demo "):
            self._run_as_it_stands(f"(cmake() {{ :; }}; export -f cmake; {command}\n)", shown)  # weft is built.
        elif re.match(r"\S*weft serve ", command):
            self._start_server(command, shown)
        else:
            self._run_as_it_stands(command, shown)

    def _start_server(self, command: str, shown: str | None) -> None:
        if not ADDRESS.search(command):
            command = command.replace(" serve ", f" serve --listen {self._on_free_ports(DEFAULT_ADDRESS)} ")
        self._run_as_it_stands(command if command.endswith("&") else f"{command} 2> /dev/null &", shown)
        wait_until(lambda: is_listening(int(ADDRESS.findall(command)[0])))

    def _run_as_it_stands(self, command: str, shown: str | None) -> None:
        outcome = self._terminal.run(command)
        printed = outcome.output
        assert outcome.status == 0, f"$ {command}\n{printed}"
        assert shown is None or matches(shown, printed), f"$ {command}\n{printed}\nBut the page shows:\n{shown}"
        catalogs = [(self._terminal.folder / name).read_text() for name in re.findall(r"-c (\S+)", command)
                    if name.endswith(".toml")]
        self._unread = {name for name in self._unread if not any(name in text for text in [command, *catalogs])}
