from collections.abc import Iterator

import pytest

from tests.support import weft


@pytest.fixture(scope="package")
def driver() -> Iterator[weft.Driver]:
    with weft.Driver() as process:
        yield process
