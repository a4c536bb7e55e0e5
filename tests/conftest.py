from collections.abc import Iterator

import pytest

from tests.support import databases
from tests.support.servers import PostgreSQL, Virtuoso


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Keeps what weft remembers during the tests apart from the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def virtuoso() -> Iterator[Virtuoso]:
    """Shared by all tests: load into a graph of your own, and query `endpoint(graph)`."""
    with Virtuoso() as server:
        yield server


@pytest.fixture(scope="session")
def postgresql() -> PostgreSQL:
    """Shared by all tests: create a database of your own."""
    return databases.postgresql()
