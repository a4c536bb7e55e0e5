"""A real Trino, coordinator and worker, on loopback. WEFT_TRINO names the conda environment that holds it."""

import json
import os
import time
import urllib.request
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tests.support.servers import START_SECONDS, Server, ServerError, free_ports

QUICK_TO_START = ("-Xmx2G", "-XX:TieredStopAtLevel=1")


def postgresql_catalog(url: str) -> dict[str, str]:
    parts = urlsplit(url)
    return {"connector.name": "postgresql", "connection-user": str(parts.username),
            "connection-url": f"jdbc:postgresql://{parts.hostname}:{parts.port}{parts.path}"}


class Trino(Server):
    def __init__(self, catalogs: Mapping[str, Mapping[str, str]], java_options: Sequence[str] = QUICK_TO_START) -> None:
        self._catalogs = catalogs
        self._java_options = java_options

    def url(self, catalog: str, schema: str) -> str:
        return f"trino://weft@127.0.0.1:{self.port}/{catalog}/{schema}"

    def execute(self, sql: str, catalog: str = "system", schema: str = "runtime") -> list[list[Any]]:
        headers = {"X-Trino-User": "weft", "X-Trino-Catalog": catalog, "X-Trino-Schema": schema}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        page: dict[str, Any] = {"nextUri": f"http://127.0.0.1:{self.port}/v1/statement"}
        rows = []
        while "nextUri" in page:
            body = None if "id" in page else sql.encode()
            with opener.open(urllib.request.Request(page["nextUri"], body, headers)) as reply:
                page = json.load(reply)
            if "error" in page:
                raise ServerError(page["error"]["message"])
            rows += page.get("data", [])
        return rows

    def _start(self) -> None:
        if "WEFT_TRINO" not in os.environ:
            raise ServerError("WEFT_TRINO does not name an installation of Trino: run scripts/test-trino")
        self.port, worker_port = free_ports(2)
        self._start_node("coordinator", self.port)
        self._start_node("worker", worker_port)
        deadline = time.monotonic() + START_SECONDS
        while len(self.execute("SELECT node_id FROM nodes WHERE state = 'active'")) < 2:
            if time.monotonic() > deadline:
                raise ServerError("Trino's worker did not join its coordinator")
            time.sleep(0.5)

    def _start_node(self, name: str, port: int) -> None:
        environment = Path(os.environ["WEFT_TRINO"]).resolve()
        [home] = (folder.parent for folder in environment.glob("opt/trino*/plugin"))
        node = self.folder / name
        (node / "etc/catalog").mkdir(parents=True)
        (node / "plugin").mkdir()
        for connector in {catalog["connector.name"] for catalog in self._catalogs.values()}:
            (node / "plugin" / connector).symlink_to(home / "plugin" / connector)
        for catalog, properties in self._catalogs.items():
            _write_properties(node / f"etc/catalog/{catalog}.properties", properties)
        _write_properties(node / "etc/config.properties", {
            "coordinator": str(name == "coordinator").lower(), "http-server.http.port": str(port),
            "discovery.uri": f"http://127.0.0.1:{self.port}", "node.environment": "test", "node.id": name,
            "node.bind-ip": "127.0.0.1", "node.internal-address": "127.0.0.1", "plugin.dir": str(node / "plugin"),
            "catalog.config-dir": str(node / "etc/catalog"), "http-server.log.enabled": "false"})
        self._launch([str(environment / "bin/java"), *self._java_options, "-cp", f"{home}/lib/*",
                      f"-Dconfig={node}/etc/config.properties", "io.trino.server.TrinoServer"],
                     ready="SERVER STARTED", log_name=f"{name}.log")


def _write_properties(path: Path, properties: Mapping[str, str]) -> None:
    path.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))
