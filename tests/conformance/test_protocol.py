"""The W3C tests of the SPARQL 1.1 Protocol, but for those in which an update must succeed."""

from pathlib import Path

from tests.conformance import suites
from tests.conformance.suites import MF, Resource
from tests.server.serving import JSON, Response, Served, serve
from tests.support import weft

HTTP = "http://www.w3.org/2011/http#"
CONTENT = "http://www.w3.org/2011/content#"
UPDATE = "http://www.w3.org/2009/sparql/tests/test-update#"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"


def protocol_tests() -> dict[str, Resource]:
    tests = suites.listed_tests(suites.SUITES / "sparql/sparql11/protocol/manifest.ttl")
    return {name: test for name, test in tests.items() if "/update_" not in name}


def send(server: Served, request: Resource) -> Response:
    headers = {header.one(HTTP + "fieldName").text: header.one(HTTP + "fieldValue").text
               for fields in request.all(HTTP + "headers") for header in fields.items()}
    body = b"".join(content.one(CONTENT + "chars").text.encode(content.one(CONTENT + "characterEncoding").text)
                    for content in request.all(HTTP + "body"))
    return server.request(request.one(HTTP + "methodName").text, request.one(HTTP + "absolutePath").text, body, headers)


@suites.each("protocol", protocol_tests)
def test_protocol(test: Resource, tmp_path: Path) -> None:
    sources = {f"g{i}": {"type": "file", "paths": [data.one(UPDATE + "graph").path], "graph": data.one(LABEL).text}
               for i, data in enumerate(test.all(UPDATE + "graphData"))}
    with serve("-c", weft.write_catalog(tmp_path / "catalog.toml", {"sources": sources})) as server:
        for request in test.one(MF + "action").one(HTTP + "requests").items():
            response, expected = send(server, request), request.one(HTTP + "resp")
            assert f"{response.status // 100}xx" in [status.text[-3:] for status in expected.all(MF + "expectedStatus")]
            for kind in expected.all(MF + "expectedFormat"):
                assert response.headers.get_content_type() == ("text/turtle" if kind.text == "RDF" else JSON)
                assert (response.answer.variables == ["boolean"]) == (kind.text == "boolean")
            for value in expected.all(MF + "expectedBoolean"):
                assert response.rows == [value.text]
