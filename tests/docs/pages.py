"""Takes the pages of the manual apart."""

import re
from dataclasses import dataclass
from pathlib import Path

from tests.support.weft import ROOT

README = ROOT / "README.md"
MANUAL = [README, *sorted(ROOT.glob("docs/*.md"))]

FENCED = re.compile(r"^ *(```|~~~)(.*)\n((?:.*\n)*?) *\1$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    line: int

    def commands(self) -> list[tuple[str, str | None]]:
        """Each command of a `sh` or `console` block, with the output that is shown for it, if any."""
        if self.language == "sh":
            return [(command, None) for command in self.text.replace("\\\n", "").splitlines()]
        before, *parts = re.split(r"^\$ ", self.text.replace("\\\n", ""), flags=re.MULTILINE)
        assert not before, "a console block begins with '$ '"
        return [(command, output) for command, _, output in (part.partition("\n") for part in parts)]


def blocks_of(markdown: str) -> list[Block]:
    return [Block(found[2], found[3], markdown.count("\n", 0, found.start()) + 1)
            for found in FENCED.finditer(markdown)]


def prose_of(page: Path) -> str:
    return FENCED.sub("", page.read_text())


def installs(command: str) -> bool:
    return command.startswith("cmake ")


def install_commands() -> list[str]:
    """The README's, which need a clone that can be built."""
    return [command for block in blocks_of(README.read_text()) if block.language == "sh"
            for command, _ in block.commands() if installs(command)]
