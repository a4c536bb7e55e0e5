import re
import shutil
from pathlib import Path

from tests.end_to_end.commands import output_of
from tests.support import weft
from tests.support.databases import create_sqlite


def test_demo_finds_the_customers_to_call() -> None:
    demo = shutil.copytree(weft.ROOT / "examples/demo", Path("demo"), ignore=shutil.ignore_patterns("*.db"))
    create_sqlite(demo / "shop.db", (demo / "shop.sql").read_text(encoding="utf-8"))
    table = output_of(weft.run("query", "-c", demo / "catalog.toml", demo / "recall.rq", "-f", "table"))
    header, _, *rows, _ = (re.split(" {2,}", line) for line in table.splitlines())
    assert header == ["customer", "phone", "product", "items", "reason"]
    assert rows == [
        ["Hillside School", "555-0102", "Seeded roll", "270", "salmonella in sesame"],
        ["Harbour Café", "555-0101", "Almond croissant", "60", "peanut in ground almonds"],
        ["Station Kiosk", "Pear tart", "12", "peanut in ground almonds"],
    ]
