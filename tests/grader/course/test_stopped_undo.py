"""An undo that is stopped after it is recorded, and is then run again."""

import pytest

from grader import undo
from grader.store.folder import Staging
from tests.support import rows_of


@pytest.mark.parametrize("place", ["folder", "week"])
def test_running_it_again_takes_back_nothing_more(course, monkeypatch, place):
    course.grade(course.notebook("ant"))
    course.grade(course.notebook("bee"))

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Staging, "commit", interrupt)
        undo(course.week)
    assert undo(getattr(course, place)).change.what == "grade bee.ipynb"
    assert [row["total"] for row in rows_of(course.week / "results/grades.csv")] == ["2", "", ""]
    assert undo(getattr(course, place)).change.what == "grade ant.ipynb"
