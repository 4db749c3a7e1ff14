import pytest

from grader.sandbox import runtime


@pytest.fixture
def sandbox():
    """The real one, from the user's cache. The first use fetches it."""
    if not runtime.installed():
        pytest.skip("needs kmquiz[code]")
    return runtime.ready()
