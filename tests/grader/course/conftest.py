import pytest

from tests.courses import SmallCourse


@pytest.fixture
def draft(tmp_path, monkeypatch):
    """A course that has no quiz yet, and has not been issued."""
    course = SmallCourse(tmp_path, monkeypatch)
    with course.stack:
        yield course


@pytest.fixture
def course(draft):
    """A course whose one quiz is open. It has a question on each student's own data, and one that they share."""
    draft.add().issue()
    return draft
