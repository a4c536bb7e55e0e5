import re
from pathlib import Path

from tests.end_to_end.commands import output_of
from tests.server.demo import copy_demo
from tests.support import weft


def test_demo_finds_the_customers_to_call() -> None:
    demo = copy_demo(Path("demo")).parent
    table = output_of(weft.run("query", "-c", demo / "catalog.toml", demo / "recall.rq", "-f", "table"))
    header, _, *rows, _ = (re.split(" {2,}", line) for line in table.splitlines())
    assert header == ["customer", "phone", "product", "items", "reason"]
    assert rows == [
        ["Hillside School", "555-0102", "Seeded roll", "270", "salmonella in sesame"],
        ["Harbour Café", "555-0101", "Almond croissant", "60", "peanut in ground almonds"],
        ["Station Kiosk", "Pear tart", "12", "peanut in ground almonds"],
    ]
