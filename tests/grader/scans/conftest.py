import shutil

import pytest

from grader import generate
from tests.courses import SmallCourse
from tests.grader.scans.exams import EXAM, print_exam
from tests.support import Week


@pytest.fixture(scope="session")
def printed_exam(tmp_path_factory):
    """An exam of two pages for three students, with bubbles for everything."""
    week = Week(tmp_path_factory.mktemp("exam"))
    (week.root / "quiz.toml").write_text(EXAM)
    generate(week.root / "quiz.toml", week.folder, count=3)
    return week, print_exam(week.folder, week.root / "paper", bubbles=True)


@pytest.fixture(scope="session")
def sheets(printed_exam):
    return printed_exam[1]


@pytest.fixture(scope="session")
def right_pages(sheets):
    """Each student's two pages, with every answer right."""
    return {student: sheet.all_scanned() for student, sheet in sheets.items()}


@pytest.fixture
def exam(printed_exam, tmp_path):
    """A copy of the printed exam's folder, in which nothing has been scanned."""
    week = Week(tmp_path)
    shutil.copytree(printed_exam[0].folder, week.folder)
    shutil.copy(printed_exam[0].root / "quiz.toml", tmp_path)
    return week


@pytest.fixture
def draft(tmp_path, monkeypatch):
    """A course that has no quiz yet."""
    course = SmallCourse(tmp_path, monkeypatch)
    with course.stack:
        yield course
