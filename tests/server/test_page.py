"""The web page, in headless Chromium. Its screenshots are left in the test's folder, which --basetemp chooses."""

import subprocess
from pathlib import Path

from tests.server.demo import copy_demo
from tests.server.serving import serve
from tests.support import weft
from tests.support.members import CLOSED_ORIGIN
from tests.support.servers import find_program


def test_the_page_runs_explains_and_downloads_a_query() -> None:
    catalog = copy_demo(Path("demo"))
    with catalog.open("a") as file:
        file.write(f'[sources.gone]\ntype = "sparql"\nurl = "{CLOSED_ORIGIN}"\nservice_only = true\n'
                   '[server.users.baker]\ntoken = "sesame"\n')
    with serve("-c", catalog) as server:
        subprocess.run(["node", Path(__file__).with_name("page.mjs"), find_program("chromium", "chromium"),
                        f"http://127.0.0.1:{server.port}/", "demo"], check=True, timeout=weft.PATIENCE_SECONDS)
        server.wait_for_load(running=0, token="sesame")
