"""Folders written by released versions must open, whole, in every later one."""

import json
import shutil
from urllib.parse import urlsplit

import pytest

from grader import check, export, generate, grade, term
from tests.serving import Server, links_of
from tests.support import ROOT, contents, rows_of

FIELDS = ("verdict", "marks", "read_as", "mistake", "typed", "override")


@pytest.fixture(params=sorted((ROOT / "tests/stored").glob("format-[0-9]")), ids=lambda folder: folder.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def marks(week):
    students = json.loads((week / "results/results.json").read_bytes())["students"]
    return {
        student: (r["status"], r["total"], {name: [part.get(f) for f in FIELDS] for name, part in r["parts"].items()})
        for student, r in students.items()
    }


def test_the_results_open_and_stay_as_they_were(stored):
    expected = marks(stored / "week")
    assert [status for status, _, _ in expected.values()] == ["graded", "graded", "review", "missing"]
    grade(stored / "week")
    assert marks(stored / "week") == expected
    shutil.rmtree(stored / "week/results")
    grade(stored / "week", stored / "submissions")
    assert marks(stored / "week") == expected


def test_the_quiz_file_still_fits_its_key(stored):
    issued = contents(stored / "week/notebooks")
    assert generate(stored / "quiz.toml", stored / "week", count=5).added == ["s005"]
    assert issued.items() < contents(stored / "week/notebooks").items()
    assert export(stored / "week", "moodle", stored / "moodle.xml")


def test_an_issued_notebook_can_be_checked(stored):
    checked = check(stored / "submissions/s001.ipynb")
    assert checked.found == len(checked.parts) > 10


@pytest.fixture
def course(tmp_path):
    return shutil.copytree(ROOT / "tests/stored/format-3-course", tmp_path / "stored")


def test_a_course_has_the_same_letters_and_its_file_still_fits(course):
    expected = rows_of(course / "term.csv")
    assert [row["letter"] for row in expected] == ["B", "F", "F"]
    for name in ("as-stored.csv", "issued-again.csv"):
        term(course / "ml", out=course / name)
        assert rows_of(course / name) == expected
        generate(course / "course.toml", course / "ml")


def test_a_courses_links_and_saved_answers_still_work(course):
    link = urlsplit(links_of(course / "ml")["s002"]).path
    with Server(course / "ml") as server:
        student = server.client()
        student.get(link)
        assert student.form(student.get("/quiz/week2/s002"))["q1"] == "123"
        assert "A slip." in student.get("/quiz/week1/s002/marks").words
