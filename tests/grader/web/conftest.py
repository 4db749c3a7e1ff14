import shutil

import pytest

from grader import generate
from tests.serving import Server
from tests.support import ROSTER, Week, quiz

CHOICE = 'kind = "choice"; text = "Which is even?"; options = ["one", "two"]; right = 2'
RUBRIC = '[{marks = 1, text = "The objective falls"}, {marks = 1, text = "Labellings are finite"}]'
WRITTEN = f'kind = "written"; text = "Why must it stop?"; rubric = {RUBRIC}'
QUIZZES = {
    "written": quiz(WRITTEN),
    "practice": quiz('kind = "centroid"', head='mode = "practice"'),
    "mixed": quiz(CHOICE, 'kind = "concept"'),
}
COPIES = 32


@pytest.fixture(scope="session")
def course(issued, tmp_path_factory):
    """One server for all the tests, since starting one is slow. Each takes a copy of the quiz that is its own."""
    root = tmp_path_factory.mktemp("course")
    folders = [shutil.copytree(issued / "week", root / f"week-{number}") for number in range(COPIES)]
    (root / "roster.csv").write_text(ROSTER, "utf-8")
    for name, text in QUIZZES.items():
        (root / "quiz.toml").write_text(text)
        generate(root / "quiz.toml", root / name, root / "roster.csv")
    with Server(*folders, *(root / name for name in QUIZZES)) as server:
        server.root, server.unused = root, folders
        yield server
        assert server.log == ""  # no fault, and no token


@pytest.fixture
def served(course, tmp_path):
    """A `Week` that the course's server has open."""
    week = Week(tmp_path)
    week.folder = course.unused.pop()
    return week
