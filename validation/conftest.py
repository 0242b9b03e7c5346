import pytest

from .evidence import Record


def pytest_configure(config):
    config.addinivalue_line("markers", "case: a documented validation case (see evidence.py)")


@pytest.fixture
def record():
    """The evidence of the running case."""
    return Record()
