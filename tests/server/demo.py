import shutil
from pathlib import Path

from tests.support import weft
from tests.support.databases import create_sqlite


def copy_demo(folder: Path) -> Path:
    """Returns the catalog of a copy of examples/demo that is ready to be queried."""
    shutil.copytree(weft.ROOT / "examples/demo", folder, ignore=shutil.ignore_patterns("*.db"))
    create_sqlite(folder / "shop.db", (folder / "shop.sql").read_text(encoding="utf-8"))
    return folder / "catalog.toml"
