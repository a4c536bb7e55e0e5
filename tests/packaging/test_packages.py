"""Outside the checkout: a build from a git URL, its Debian package, and programs that use the library.

Each build lies directly in the clone and has the flags of scripts/test, so that ccache has all its objects.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.docs.pages import install_commands
from tests.server.demo import copy_demo
from tests.server.serving import serve
from tests.support import weft

EXAMPLES = weft.ROOT / "examples/library"
DEMO_QUERY = weft.ROOT / "examples/demo/recall.rq"

# Read before the tests are given a cache folder of their own, in which ccache would find nothing.
USERS_CACHE = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")


def run(*command: str | Path, cwd: Path | None = None, stdin: str = "", **env: str) -> str:
    done = subprocess.run(command, cwd=cwd, input=stdin, env={**os.environ, **env}, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def build(source: Path, folder: Path, *options: str, target: str = "all") -> None:
    run("cmake", "-S", source, "-B", folder, "-G", "Ninja", *options)
    run("cmake", "--build", folder, "--target", target, XDG_CACHE_HOME=USERS_CACHE)


@pytest.fixture(scope="module")
def catalog(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return copy_demo(tmp_path_factory.mktemp("data") / "demo")


@pytest.fixture(scope="module")
def git_url(tmp_path_factory: pytest.TempPathFactory) -> str:
    """A repository of the checkout's tracked files as they are now."""
    origin = tmp_path_factory.mktemp("origin")
    for name in run("git", "ls-files", cwd=weft.ROOT).splitlines():
        (origin / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(weft.ROOT / name, origin / name)
    for command in [["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "All"]]:
        run("git", *command, cwd=origin)
    return origin.as_uri()


@pytest.fixture(scope="module")
def clone(git_url: str, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Built as on a machine that has no Node."""
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", git_url, folder)
    build(folder, folder / "build", "-DWEFT_WERROR=ON", "-DBUILD_TESTING=OFF", "-DWEFT_NPM=")
    return folder


@pytest.fixture(scope="module")
def package(clone: Path) -> Path:
    run("cpack", cwd=clone / "build")
    [file] = (clone / "build").glob("*.deb")
    return file


@pytest.fixture(scope="module")
def prefix(package: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    root = tmp_path_factory.mktemp("root")
    run("dpkg-deb", "--extract", package, root)
    return root / "usr"


def check_example(program: Path, catalog: Path) -> None:
    lines = run(program, catalog, stdin=DEMO_QUERY.read_text()).splitlines()
    assert len(lines) == 3 and lines[0].startswith("customer=Hillside School; phone=555-0102; product=Seeded roll;")


def test_the_examples_run(catalog: Path) -> None:
    check_example(weft.program("run_query"), catalog)
    assert run(weft.program("extend"), catalog.parent / "recipes.ttl") == "Croissant: €2.10\nAlmond croissant: €3.20\n"


def test_a_build_without_node_and_its_package_serve_the_demo(clone: Path, prefix: Path, catalog: Path) -> None:
    for program in [clone / "build/bin/weft", prefix / "bin/weft"]:
        assert "Hillside School" in run(program, "query", "-c", catalog, DEMO_QUERY)
        with serve("-c", catalog, program=program) as server:
            assert len(server.ask(DEMO_QUERY.read_text()).rows) == 3
            assert "<textarea" in server.request("GET", "/").text
            assert server.request("GET", "/codemirror.js").body == b""


def test_the_readme_installs_weft(clone: Path, catalog: Path, tmp_path: Path) -> None:
    for command in install_commands():
        run("bash", "-c", command, cwd=clone, HOME=str(tmp_path), XDG_CACHE_HOME=USERS_CACHE)
    assert "Hillside School" in run(tmp_path / ".local/bin/weft", "query", "-c", catalog, DEMO_QUERY)


def test_the_package_depends_on_each_library_that_it_needs(package: Path, prefix: Path) -> None:
    depends = {item.split()[0] for item in re.split("[,|]", run("dpkg-deb", "--field", package, "Depends"))}
    libraries = re.findall(r"NEEDED\s+(\S+)", run("objdump", "-p", prefix / "bin/weft"))
    owners = run("dpkg-query", "--search", *(f"*-gnu/{library}" for library in libraries))
    assert len(libraries) > 10 and {line.split(":")[0] for line in owners.splitlines()} <= depends


def test_a_program_finds_the_installed_library(prefix: Path, catalog: Path, tmp_path: Path) -> None:
    build(EXAMPLES, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", target="run_query")
    check_example(tmp_path / "run_query", catalog)

    flags = run("pkg-config", "--cflags", "--libs", "weft", PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig")).split()
    run("c++", "-std=c++20", "-Wall", "-Wextra", "-Werror", "-MD", EXAMPLES / "run_query.cpp", "-o", "plain", *flags,
        cwd=tmp_path)
    check_example(tmp_path / "plain", catalog)
    [headers] = tmp_path.glob("plain*.d")
    assert "weft/mediator.h" in headers.read_text() and not re.search("/(boost|tbb|curl|fmt)/", headers.read_text())


def test_a_program_builds_the_library_through_fetchcontent(git_url: str, clone: Path, catalog: Path) -> None:
    folder = clone / "build-example"
    run("cmake", "-S", EXAMPLES, "-B", folder, "-G", "Ninja", f"-DWEFT_GIT_URL={git_url}")
    assert (folder / "_deps/weft-src/include/weft/weft.h").exists()
    build(EXAMPLES, folder, f"-DFETCHCONTENT_SOURCE_DIR_WEFT={clone}", "-DWEFT_WERROR=ON", "-DCMAKE_BUILD_TYPE=Release",
          "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG", f"-DCMAKE_CXX_COMPILER_LAUNCHER=env;CCACHE_BASEDIR={clone};ccache",
          target="run_query")
    check_example(folder / "run_query", catalog)


def completions(prefix: Path, *words: str) -> list[str]:
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _weft; echo "${COMPREPLY[@]}"'
    return run("bash", "-c", script, prefix / "share/bash-completion/completions/weft", prefix / "bin/weft",
               *words).split()


def test_completion_and_the_man_page_know_every_command_and_option(prefix: Path) -> None:
    assert completions(prefix, "exp") == ["explain", "export"]
    assert completions(prefix, "serve", "--l") == ["--listen"]
    assert completions(prefix, "explain", "-f", "") == ["text", "json", "dot"]
    page = run("man", "--local-file", prefix / "share/man/man1/weft.1", LC_ALL="C", MANWIDTH="200")
    for command in completions(prefix, "")[2:]:
        for words in [f"weft {command}", *completions(prefix, command, "--")]:
            assert words in page
