"""What may stand between weft and a database: a pooler, and a network that falls silent."""

import contextlib
import os
import select
import socket
import socketserver
from pathlib import Path

from tests.support.loopback import LoopbackServer
from tests.support.servers import Server, find_program, free_ports


class PgBouncer(Server):
    """Shares one connection to the server among its clients, a transaction at a time."""

    def __init__(self, server_port: int) -> None:
        self._server_port = server_port

    def _start(self) -> None:
        [self.port] = free_ports(1)
        (self.folder / "pool.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._server_port} user=weft\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 1\n")
        self.folder.chmod(0o755)
        account = ["--user=nobody"] if os.geteuid() == 0 else []  # It refuses to run as root.
        self._launch([find_program("pgbouncer", "pgbouncer", [Path("/usr/sbin")]), *account, "pool.ini"], "process up")


class Firewall(LoopbackServer):
    """Passes on the bytes of each connection until it forgets that, and from then on drops them."""

    def __init__(self, target_port: int) -> None:
        super().__init__(_Passage)
        self.target_port = target_port
        self.admits_new = True
        self.known: set[socket.socket] = set()


class _Passage(socketserver.BaseRequestHandler):
    server: Firewall

    def handle(self) -> None:
        if self.server.admits_new:
            self.server.known.add(self.request)
        with socket.create_connection(("127.0.0.1", self.server.target_port)) as far, contextlib.suppress(OSError):
            while data := (sender := select.select([self.request, far], [], [])[0][0]).recv(1 << 16):
                if self.request in self.server.known:
                    (self.request if sender is far else far).sendall(data)
