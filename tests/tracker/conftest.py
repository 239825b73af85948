import pytest

from tests.tracker.measured import measured
from tests.tracker.pages import document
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


@pytest.fixture(scope="module")
def lasting_reader(chromium):
    return Reader(chromium)


@pytest.fixture
def reader(lasting_reader, news):
    """One tab serves a module, since a new one costs more than a test. Origins differ by test."""
    yield lasting_reader
    errors = lasting_reader.start_afresh()
    assert errors == []


@pytest.fixture
def visit(reader, news):
    """Opens a page made by `pages.document`."""
    return lambda *content, **parts: reader.open(news.add("/a", document(*content, **parts)))


@pytest.fixture
def finish(reader, news):
    """Leaves the page, and gives the measures of its only view, with its last beacon."""

    def leave():
        reader.leave()
        [beacon] = news.ended()
        view = measured(beacon)
        view.beacon = beacon
        return view

    return leave
