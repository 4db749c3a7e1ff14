"""Five coding questions, against nbgrader on the same calls: python tests/benchmarks/coding.py [--students 200]"""

import argparse
import csv
import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import nbformat
import peers
from classes import KMQUIZ
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from timing import Timing, timed

from grader.sandbox import runtime
from grader.store.key import questions_of, read_key
from grader.store.results import read_results
from problems.answers import exact

ASKS = [("assign", "labels"), ("centroid", "centroids"), ("lloyd", "labels"), ("kpp-next", "probabilities")]
ASKS += [("centroid", "objective")]
QUIZ = 'name = "code"\nseed = "benchmark"\n' + "".join(
    f'[[question]]\nkind = "{kind}"\nask = "{ask}"\nform = "code"\n' for kind, ask in ASKS
)


def is_right(student: int, number: int) -> bool:
    return (student + number) % 4 > 0


def answer(part, student: int, number: int) -> str:
    """The model solution or, a quarter of the time, twice its value."""
    name = part.code.name
    doubled = f"\n\n\ndef {name}(**given):\n    return 2 * right_{name}(**given)"
    model = part.code.model
    return model if is_right(student, number) else model.replace(f"def {name}(", f"def right_{name}(") + doubled


def kmquiz(folder: Path, size: int):
    (folder / "quiz.toml").write_text(QUIZ)
    timed(KMQUIZ, "generate", folder / "quiz.toml", "--count", size, "--out", folder / "week")
    (folder / "in").mkdir()
    students = read_key(folder / "week").students
    questions = questions_of(next(iter(students.values())).questions)
    parts = [part for question in questions.values() for part in question.parts.values()]
    for student, record in enumerate(students.values()):
        notebook = nbformat.read(folder / "week" / record.notebook, 4)
        for number, cell in enumerate(cell for cell in notebook.cells if cell.id.endswith("-answer")):
            cell.source = answer(parts[number], student, number)
        nbformat.write(notebook, folder / "in" / Path(record.notebook).name)
    runtime.ready()  # WebAssembly is fetched once for each machine, as nbgrader is installed once
    timing = timed(KMQUIZ, "grade", folder / "week", folder / "in", "--no-feedback")
    totals = [Fraction(result.total) for result in read_results(folder / "week", "code").students.values()]
    return timing, totals, parts


def _source(parts):
    cells, role = [], {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    for part in parts:
        name = part.code.name
        keys = (exact.each(float, key, list) for key in part.code.load(part.answer))
        checks = [f"assert np.allclose({call.written(name)}, {key})" for call, key in zip(part.code.calls, keys)]
        solution = {"nbgrader": role | {"grade_id": name, "solution": True}}
        test = {"nbgrader": role | {"grade_id": f"test_{name}", "grade": True, "points": 1}}
        cells += [
            new_markdown_cell(part.code.task),
            new_code_cell(f"### BEGIN SOLUTION\n{part.code.model}\n### END SOLUTION", metadata=solution),
            new_code_cell("\n".join(["### BEGIN HIDDEN TESTS", *checks, "### END HIDDEN TESTS"]), metadata=test),
        ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def nbgrader(home: Path, course: Path, size: int, parts) -> tuple[Timing, list[float]]:
    commands = peers.installed(home, "nbgrader")
    subprocess.run([commands / "pip", "install", "--quiet", "numpy"], check=True)
    env = os.environ | {"PATH": f"{commands}{os.pathsep}{os.environ['PATH']}", "JUPYTER_DATA_DIR": str(course)}

    def run(*arguments):
        return timed(commands / "nbgrader", *arguments, cwd=course, env=env)

    def save(notebook, folder):
        (course / folder / "week").mkdir(parents=True)
        nbformat.write(notebook, course / folder / "week/week.ipynb")

    save(_source(parts), "source")
    run("generate_assignment", "week")
    for student in range(size):
        notebook = nbformat.read(course / "release/week/week.ipynb", 4)
        for number, cell in enumerate(notebook.cells[1::3]):
            cell.source = answer(parts[number], student, number)
        save(notebook, f"submitted/s{student:05}")
    timing = run("autograde", "week")
    run("export")
    with (course / "grades.csv").open() as grades:
        return timing, [float(row["score"]) for row in sorted(csv.DictReader(grades), key=lambda r: r["student_id"])]


def compare(home: Path, scratch: Path, size: int):
    """Both are checked: a fast wrong answer is no result."""
    expected = [sum(is_right(student, number) for number in range(len(ASKS))) for student in range(size)]
    own, totals, parts = kmquiz(scratch, size)
    assert totals == expected
    peer, totals = nbgrader(home, scratch / "nbgrader", size, parts)
    assert totals == expected
    print(f"{f'{size} students, each':22}{'wall ms':>9}{'CPU ms':>9}")
    for name, timing in (("kmquiz", own / size), ("nbgrader", peer / size)):
        print(f"{name:22}{timing.wall * 1e3:9.0f}{timing.cpu * 1e3:9.0f}")
    print(f"{'times as fast (goal 5)':22}{peer.wall / own.wall:9.1f}{peer.cpu / own.cpu:9.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200, help="nbgrader takes five minutes for 200")
    parser.add_argument("--peers", type=Path, default=Path(gettempdir(), "kmquiz-peers"), help="where it is installed")
    options = parser.parse_args()
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores, {sys.platform}")
    with TemporaryDirectory() as temporary:
        compare(options.peers, Path(temporary), options.students)
