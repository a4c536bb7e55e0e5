"""Every block of the manual is run, as reader.py describes."""

import os
import subprocess
import textwrap
from pathlib import Path

import pytest

from tests.docs import pages
from tests.docs.reader import Reader
from tests.support import weft


@pytest.fixture(scope="module")
def installed_library(tmp_path_factory: pytest.TempPathFactory) -> Path:
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", weft.PROGRAMS.parent, "--prefix", prefix], check=True)
    return prefix


@pytest.mark.parametrize("page", pages.MANUAL, ids=[page.name for page in pages.MANUAL])
def test_page(page: Path, tmp_path: Path, request: pytest.FixtureRequest) -> None:
    markdown = page.read_text()
    env = {}
    if "$(pkg-config" in markdown:
        env["PKG_CONFIG_PATH"] = f"{request.getfixturevalue('installed_library')}/lib/pkgconfig"
    Reader(tmp_path, env).follow(markdown, from_root=page.name in ("README.md", "tutorial.md"))


def test_man_page(tmp_path: Path) -> None:
    page = subprocess.check_output(["man", "--local-file", weft.ROOT / "packaging/weft.1.in"], text=True,
                                   env={**os.environ, "LC_ALL": "C", "MANWIDTH": "200"})
    examples = textwrap.dedent(page.split("\nEXAMPLES\n")[1].split("\n\n")[0])
    assert examples.startswith("weft query")
    Reader(tmp_path, {}).follow(f"```sh\n{examples}\n```\n")


@pytest.mark.parametrize("block, complaint", [
    ("console\n$ weft query -c catalog.toml -e 'ASK {}'\nfalse", "the page shows"),
    ("console\n$ weft query -c catalog.toml recall.rq\ncustomer ...", "the page shows"),
    ("sh\nweft query -c catalog.toml missing.rq", "missing.rq"),
    ("sh\npython3 -m bench join --no-such-option", "no-such-option"),
    ("sh\ncmake --build elsewhere", "only the README's"),
    ("toml\n[settings]\ntimout = 1", "timout"),
    ("sparql\n# unused.rq\nASK {}", "no command reads"),
    ("sparql\n# recall.rq\nASK {}", "no part of recall.rq"),
    ("text\nanything", "no test runs"),
])
def test_a_wrong_or_unused_block_fails(block: str, complaint: str, tmp_path: Path) -> None:
    with pytest.raises(AssertionError, match=complaint):
        Reader(tmp_path, {}).follow(f"```{block}\n```\n")
