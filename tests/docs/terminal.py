"""One bash on a terminal, so that commands behave as they do for a reader."""

import os
import pty
import re
import select
import signal
import subprocess
import tty
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from tests.support import weft

PROMPT = re.compile(rb"\x1e(\d+) (.*)\x1e$")
PROGRESS = re.compile(r"^.*\r\x1b\[K", re.MULTILINE)


class Terminal:
    def __init__(self, folder: Path, env: Mapping[str, str]) -> None:
        self.folder = folder
        self._screen, output = pty.openpty()
        tty.setraw(output)
        self._bash = subprocess.Popen(["bash"], cwd=folder, env=env, stdin=subprocess.PIPE, stdout=output,
                                      stderr=output, start_new_session=True, encoding="utf-8")
        os.close(output)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.killpg(self._bash.pid, signal.SIGKILL)  # With its background jobs.
        self._bash.communicate()
        os.close(self._screen)

    def run(self, command: str) -> weft.Outcome:
        """The output has both streams, as they stay on the screen."""
        print(f"{{ {command}\n}} < /dev/null; printf '\\36%s %s\\36' $? \"$PWD\"", file=self._bash.stdin, flush=True)
        shown = b""
        while not (prompt := PROMPT.search(shown)):
            assert select.select([self._screen], [], [], weft.PATIENCE_SECONDS)[0], f"{command} does not end"
            shown += os.read(self._screen, 1 << 16)
        self.folder = Path(os.fsdecode(prompt[2]))
        return weft.Outcome(int(prompt[1]), PROGRESS.sub("", shown[:prompt.start()].decode().replace("\r\n", "\n")))
