"""Folders written by released versions must open, whole, in every later one."""

import json
import shutil

import pytest

from grader import check, export, generate, grade
from tests.support import ROOT, contents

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
