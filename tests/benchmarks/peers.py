"""nbgrader and otter-grader, each in an environment of its own."""

import csv
import os
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from timing import Timing, timed, typical

KEYS = [f"Fraction({number}, 7)" for number in range(1, 11)]


def installed(home: Path, package: str) -> Path:
    """The folder of the peer's commands."""
    folder = home / package
    if not (folder / "ready").exists():
        timed(sys.executable, "-m", "venv", "--clear", folder)
        timed(folder / "bin/pip", "install", package, "ipykernel")
        (folder / "ready").touch()
    return folder / "bin"


def _source():
    cells = [new_code_cell("from fractions import Fraction")]
    for number, key in enumerate(KEYS):
        role = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
        answer = {"nbgrader": role | {"grade_id": f"answer{number}", "solution": True}}
        test = {"nbgrader": role | {"grade_id": f"test{number}", "grade": True, "points": 1}}
        cells += [
            new_markdown_cell(f"Question {number}"),
            new_code_cell(f"### BEGIN SOLUTION\nq{number} = {key}\n### END SOLUTION", metadata=answer),
            new_code_cell(f"### BEGIN HIDDEN TESTS\nassert q{number} == {key}\n### END HIDDEN TESTS", metadata=test),
        ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def _save(notebook, path: Path):
    path.parent.mkdir(parents=True)
    nbformat.write(notebook, path)


def nbgrader(home: Path, course: Path, students: int) -> tuple[Timing, Timing]:
    """Autograde and feedback, per student, on ten questions with a quarter of the answers wrong."""
    commands = installed(home, "nbgrader")
    env = os.environ | {"PATH": f"{commands}{os.pathsep}{os.environ['PATH']}", "JUPYTER_DATA_DIR": str(course)}

    def run(*arguments):
        return timed(commands / "nbgrader", *arguments, cwd=course, env=env)

    _save(_source(), course / "source/week/week.ipynb")
    run("generate_assignment", "week")
    expected = {}
    for student in range(students):
        notebook = nbformat.read(course / "release/week/week.ipynb", 4)
        right = [(student + number) % 4 > 0 for number in range(len(KEYS))]
        for number, cell in enumerate(notebook.cells[2::3]):
            cell.source = f"q{number} = {KEYS[number] if right[number] else 0}"
        _save(notebook, course / f"submitted/s{student}/week/week.ipynb")
        expected[f"s{student}"] = sum(right)
    marking, feedback = run("autograde", "week"), run("generate_feedback", "week")
    run("export")
    with (course / "grades.csv").open() as grades:
        assert {row["student_id"]: float(row["score"]) for row in csv.DictReader(grades)} == expected
    return marking / students, feedback / students


def otter_help(home: Path) -> Timing:
    otter = installed(home, "otter-grader") / "otter"
    return typical(lambda: timed(otter, "--help"), 5)
