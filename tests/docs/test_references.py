"""The links, files and commands that the manual's prose names all exist."""

import re
from pathlib import Path

import pytest

from tests.docs import pages, usage
from tests.support.weft import ROOT

ALL_PAGES = [*pages.MANUAL, *sorted(ROOT.glob("tests/*/README.md"))]
each_page = pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors_of(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.*)", pages.prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@each_page
def test_links_lead_somewhere(page: Path) -> None:
    for name, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", pages.prose_of(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"


@each_page
def test_commands_and_paths_in_prose_exist(page: Path) -> None:
    for code in re.findall(r"`([^`]+)`", pages.prose_of(page)):
        if usage.COMMAND.match(code):
            usage.check_options(code)
        elif (path := re.fullmatch(r"(?!build/)(\.?[a-z]+)/[\w./-]*", code)) and (ROOT / path[1]).is_dir():
            assert (ROOT / code).exists(), code


def test_the_readme_lists_every_page() -> None:
    listed = re.findall(r"^\| \[[^]]*\]\((docs/[\w-]+\.md)\)", pages.README.read_text(), re.MULTILINE)
    assert sorted(ROOT / name for name in listed) == pages.MANUAL[1:]
