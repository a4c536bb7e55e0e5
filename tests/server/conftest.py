from tests.end_to_end.conftest import empty_folder

__all__ = ["empty_folder"]
