"""Five coding questions, against nbgrader on the same calls: python tests/benchmarks/coding.py [--students 200]"""

import argparse
import csv
import os
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import NamedTuple

import nbformat
import peers
from classes import KMQUIZ
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from timing import Timing, timed

from grader.sandbox import runtime
from grader.store.key import questions_of, read_key
from grader.store.results import read_results
from problems.answers import exact


class Exam(NamedTuple):
    """Five questions. A solution is a function's imports and body, or None for the question's own model."""

    name: str
    goal: int  # times nbgrader's speed
    solutions: dict[tuple[str, str], str | None]  # by kind and ask


KMEANS = [("assign", "labels"), ("centroid", "centroids"), ("lloyd", "labels"), ("kpp-next", "probabilities")]
WITH_NUMPY = Exam("NumPy", 100, dict.fromkeys([*KMEANS, ("centroid", "objective")]))
WITH_SCIKIT_LEARN = Exam(
    "scikit-learn",
    50,
    {
        ("least-squares", "weights"): """from sklearn.linear_model import LinearRegression
    model = LinearRegression(fit_intercept=intercept).fit(points, y)
    return np.r_[model.intercept_, model.coef_] if intercept else model.coef_""",
        ("ridge", "weights"): """from sklearn.linear_model import Ridge
    features = np.c_[np.ones(len(y)), points] if intercept else points
    return Ridge(alpha=lam, fit_intercept=False).fit(features, y).coef_""",
        ("pca", "covariance"): """from sklearn.preprocessing import StandardScaler
    centred = StandardScaler(with_std=False).fit_transform(points)
    return centred.T @ centred / len(points)""",
        ("kernel", "matrix"): """from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
    if sigma2 is not None:
        return rbf_kernel(points, gamma=1 / (2 * sigma2))
    return polynomial_kernel(points, degree=degree or 1, gamma=1, coef0=1 if degree else 0)""",
        ("kpp-next", "probabilities"): """from sklearn.metrics import pairwise_distances
    scores = pairwise_distances(points, points[chosen - 1]).min(axis=1) ** 2
    return scores / scores.sum()""",
    },
)


def is_right(student: int, number: int) -> bool:
    return (student + number) % 4 > 0


def solution(exam: Exam, part, number: int) -> str:
    body = list(exam.solutions.values())[number]
    return part.code.starter.replace("...", body) if body else part.code.model


def answer(exam: Exam, part, student: int, number: int) -> str:
    """The solution or, a quarter of the time, twice its value. No two students' cells are the same text."""
    name = part.code.name
    right = solution(exam, part, number).replace(f"def {name}(", f"def {name}_of_{student}(")
    parameters = ", ".join(part.code.calls[0].arguments)
    factor = "" if is_right(student, number) else "2 * "
    return f"{right}\n\n\ndef {name}({parameters}):\n    return {factor}{name}_of_{student}({parameters})"


def hand_in(exam: Exam, folder: Path, size: int):
    """Issue the exam and write everyone's notebook. Return its parts."""
    entries = (f'[[question]]\nkind = "{kind}"\nask = "{ask}"\nform = "code"\n' for kind, ask in exam.solutions)
    (folder / "in").mkdir(parents=True)
    (folder / "quiz.toml").write_text('name = "code"\nseed = "benchmark"\n' + "".join(entries))
    timed(KMQUIZ, "generate", folder / "quiz.toml", "--count", size, "--out", folder / "week")
    students = read_key(folder / "week").students
    questions = questions_of(next(iter(students.values())).questions)
    parts = [part for question in questions.values() for part in question.parts.values()]
    for student, record in enumerate(students.values()):
        notebook = nbformat.read(folder / "week" / record.notebook, 4)
        for number, cell in enumerate(cell for cell in notebook.cells if cell.id.endswith("-answer")):
            cell.source = answer(exam, parts[number], student, number)
        nbformat.write(notebook, folder / "in" / Path(record.notebook).name)
    return parts


def kmquiz(folder: Path) -> tuple[Timing, list[Fraction]]:
    """Return the median of three runs, each on the folder as it was issued, and the totals."""
    runtime.ready()  # WebAssembly is fetched once for each machine, as nbgrader is installed once
    copies = [shutil.copytree(folder / "week", folder / f"week-{number}") for number in range(3)]
    timings = [timed(KMQUIZ, "grade", copy, folder / "in", "--no-feedback") for copy in copies]
    totals = [Fraction(result.total) for result in read_results(copies[0], "code").students.values()]
    return sorted(timings, key=lambda timing: timing.wall)[1], totals


def _source(exam: Exam, parts):
    cells, role = [], {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    for number, part in enumerate(parts):
        name = part.code.name
        keys = (exact.map_numbers(float, key, list) for key in part.code.load(part.answer))
        checks = [f"assert np.allclose({call.written(name)}, {key})" for call, key in zip(part.code.calls, keys)]
        solved = {"nbgrader": role | {"grade_id": name, "solution": True}}
        test = {"nbgrader": role | {"grade_id": f"test_{name}", "grade": True, "points": 1}}
        cells += [
            new_markdown_cell(part.code.task),
            new_code_cell(f"### BEGIN SOLUTION\n{solution(exam, part, number)}\n### END SOLUTION", metadata=solved),
            new_code_cell("\n".join(["### BEGIN HIDDEN TESTS", *checks, "### END HIDDEN TESTS"]), metadata=test),
        ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def nbgrader(exam: Exam, home: Path, course: Path, size: int, parts) -> tuple[Timing, list[float]]:
    commands = peers.installed(home, "nbgrader")
    subprocess.run([commands / "pip", "install", "--quiet", "numpy", "scikit-learn"], check=True)
    env = os.environ | {"PATH": f"{commands}{os.pathsep}{os.environ['PATH']}", "JUPYTER_DATA_DIR": str(course)}

    def run(*arguments):
        return timed(commands / "nbgrader", *arguments, cwd=course, env=env)

    def save(notebook, folder):
        (course / folder / "week").mkdir(parents=True)
        nbformat.write(notebook, course / folder / "week/week.ipynb")

    save(_source(exam, parts), "source")
    run("generate_assignment", "week")
    for student in range(size):
        notebook = nbformat.read(course / "release/week/week.ipynb", 4)
        for number, cell in enumerate(notebook.cells[1::3]):
            cell.source = answer(exam, parts[number], student, number)
        save(notebook, f"submitted/s{student:05}")
    timing = run("autograde", "week")
    run("export")
    with (course / "grades.csv").open() as grades:
        return timing, [float(row["score"]) for row in sorted(csv.DictReader(grades), key=lambda r: r["student_id"])]


def expected_totals(size: int) -> list[int]:
    return [sum(is_right(student, number) for number in range(5)) for student in range(size)]


def time_alone(scratch: Path, size: int):
    """Print kmquiz's own time for one student."""
    print(f"{f'{size} students, each':34}{'wall ms':>9}{'CPU ms':>9}")
    for exam in (WITH_NUMPY, WITH_SCIKIT_LEARN):
        hand_in(exam, scratch / exam.name, size)
        timing, totals = kmquiz(scratch / exam.name)
        assert totals == expected_totals(size)
        print(f"{f'kmquiz, with {exam.name}':34}{timing.wall / size * 1e3:9.1f}{timing.cpu / size * 1e3:9.1f}")


def compare(home: Path, scratch: Path, size: int):
    """Print the time for one student. Both tools' marks are checked, since a fast wrong answer is no result.

    nbgrader takes the same time for each student, so it marks only a tenth of the class. Its start-up is taken off.
    """
    print(f"{f'{size} students, each':34}{'wall ms':>9}{'CPU ms':>9}")
    for exam in (WITH_NUMPY, WITH_SCIKIT_LEARN):
        folder, sample = scratch / exam.name, max(size // 10, 3)
        expected = expected_totals(size)
        parts = hand_in(exam, folder, size)
        own, totals = kmquiz(folder)
        assert totals == expected
        many, totals = nbgrader(exam, home, folder / "nbgrader", sample, parts)
        assert totals == expected[:sample]
        one, _ = nbgrader(exam, home, folder / "nbgrader-one", 1, parts)
        own, peer = own / size, Timing(many.wall - one.wall, many.cpu - one.cpu) / (sample - 1)
        for name, timing in (("kmquiz", own), ("nbgrader", peer)):
            print(f"{f'{name}, with {exam.name}':34}{timing.wall * 1e3:9.1f}{timing.cpu * 1e3:9.1f}")
        print(f"{f'times as fast (goal {exam.goal})':34}{peer.wall / own.wall:9.1f}{peer.cpu / own.cpu:9.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200, help="kmquiz's class; nbgrader marks a tenth of it")
    parser.add_argument("--peers", type=Path, default=Path(gettempdir(), "kmquiz-peers"), help="where it is installed")
    parser.add_argument("--alone", action="store_true", help="time kmquiz, and not nbgrader")
    options = parser.parse_args()
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores, {sys.platform}")
    with TemporaryDirectory() as temporary:
        if options.alone:
            time_alone(Path(temporary), options.students)
        else:
            compare(options.peers, Path(temporary), options.students)
