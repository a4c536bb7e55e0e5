"""Compares what the manual says of a command's options with its --help."""

import functools
import re
import subprocess
import sys

from tests.support import weft

OPTION = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")
COMMAND = re.compile(r"weft [a-z]+|python3 -m bench [a-z]+|python3 -m [a-z.]+")


@functools.cache
def help_of(command: str) -> str:
    name, *words = command.split()
    program = str(weft.program(name)) if name == "weft" else sys.executable
    return subprocess.check_output([program, *words, "--help"], cwd=weft.ROOT, text=True)


def check_options(line: str) -> None:
    """For a command that takes minutes, or that prose only mentions: it exists, and has the options given."""
    command = COMMAND.match(line)
    assert command, line
    assert command[0] in help_of(command[0]), line
    assert set(OPTION.findall(line[command.end():])) <= set(OPTION.findall(help_of(command[0]))), line


def check_synopsis(synopsis: str) -> None:
    """It has every command, and exactly the options of each."""
    commands, sources = synopsis.split("\nSOURCES:")
    lines = {line.split()[1]: line.replace("SOURCES", sources) for line in commands.splitlines()}
    assert list(lines) == re.findall(r"^  ([a-z]+) ", help_of("weft"), re.MULTILINE)
    for name, line in lines.items():
        first_spellings = re.findall(r"^  (-[a-z-]+)", help_of(f"weft {name}"), re.MULTILINE)
        assert {"-h", *OPTION.findall(line)} == set(first_spellings), f"weft {name} has {first_spellings}"
