"""The W3C Turtle, TriG, N-Triples, N-Quads and RDF/XML tests, each read as a file source."""

from pathlib import Path

from tests.conformance.dump import assert_holds, dump
from tests.conformance.suites import MF, SUITES, Resource, each, listed_tests, read_manifest
from tests.support import weft


def rdf_tests() -> dict[str, tuple[Resource, str]]:
    """Each test with the address that its file is assumed to have."""
    tests = {}
    for manifest in sorted(SUITES.glob("rdf/*/manifest.ttl")):
        home = manifest.parent.as_uri() + "/"
        base = next((base.text for base in read_manifest(manifest).all(MF + "assumedTestBase")), home)
        for name, test in listed_tests(manifest).items():
            tests[name.removeprefix("rdf/")] = test, test.one(MF + "action").text.replace(home, base)
    return tests


@each("rdf", rdf_tests)
def test_file(test: tuple[Resource, str], driver: weft.Driver, tmp_path: Path) -> None:
    entry, base = test
    path = entry.one(MF + "action").path
    outcome = dump(driver, tmp_path, {"type": "file", "paths": [path], "base": base})
    if "Negative" in entry.type:
        assert outcome.status in (1, 2), f"{path} was accepted"
        assert path.name in outcome.error
        return
    assert outcome.status == 0, outcome.error
    if entry.type.endswith("Eval"):
        assert_holds(outcome, entry.one(MF + "result").path)
