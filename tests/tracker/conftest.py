import pytest

from tests.tracker.reader import Reader, launch_chromium
from tests.tracker.site import Site


# Playwright keeps an event loop running in this thread, which other packages' tests must not meet.
@pytest.fixture(scope="module")
def chromium():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def news():
    site = Site()
    yield site
    site.close()


@pytest.fixture
def new_reader(chromium):
    """Makes readers, and fails the test if a script error reached one of their pages."""
    readers = []

    def make(**options):
        readers.append(Reader(chromium, **options))
        return readers[-1]

    yield make
    for reader in readers:
        reader.close()
    assert [error for reader in readers for error in reader.errors] == []


@pytest.fixture
def reader(new_reader):
    return new_reader()
