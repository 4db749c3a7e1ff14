"""A small quiz, and the ways in which tests play its students."""

import csv
import json
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZipFile

from click.testing import CliRunner

from grader import generate, grade
from grader.cli import main
from grader.demo.answering import filled_in

ROOT = Path(__file__).parent.parent
HEAD = 'name = "week3"\ntitle = "Week 3"\nseed = "seed of the tests"\n'
QUIZ = f"""{HEAD}
[[question]]
kind = "assign"
marks = 2

[[question]]
kind = "centroid"
ask = ["centroids", "objective"]

[[question]]
kind = "bisector"

[[question]]
kind = "kpp-next"
"""
ROSTER = """id,name,email
s001,Sample Ånt,ant@example.edu
s002,Sample Bee,bee@example.edu
s003,Sample Cat,cat@example.edu
"""


def quiz(*questions, head=""):
    """Each question is its settings, with ";" for a new line."""
    return f"{HEAD}{head}\n" + "".join(f"[[question]]\n{each.replace('; ', chr(10))}\n" for each in questions)


def kmquiz(*arguments, cwd=None, stdin="", env=None, **options):
    """Run a command in a process of its own."""
    command = [sys.executable, "-m", "grader", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | (env or {})
    return subprocess.run(
        command, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8", env=environment, check=False, **options
    )


def kmquiz_here(*arguments, cwd=None, stdin=""):
    """Run a command in this process, which has the libraries loaded already, and return what `kmquiz` would."""
    command, status = ["kmquiz", *map(str, arguments)], 0
    with CliRunner().isolation(stdin) as streams, chdir(cwd or "."), patch("sys.argv", command), patch("gc.freeze"):
        try:
            main()
        except SystemExit as stop:
            status = stop.code
        sys.stdout.flush()
        sys.stderr.flush()
        return subprocess.CompletedProcess(command, status, *(stream.getvalue().decode() for stream in streams[:2]))


def rows_of(path, **options):
    with Path(path).open(encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table, **options))


def zipped(target, files):
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return target


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Week:
    def __init__(self, root):
        self.root, self.folder, self.inbox = root, root / "week", root / "inbox"

    @property
    def key(self):
        return json.loads((self.folder / "key.json").read_bytes())

    def parts(self, student):
        return {n: part for q in self.key["students"][student]["questions"].values() for n, part in q["parts"].items()}

    def texts(self, student):
        return {name: part.get("text", "") for name, part in self.parts(student).items()}

    def blank(self, student):
        return (self.folder / self.key["students"][student]["notebook"]).read_bytes()

    def notebook(self, student, **answers):
        """All right, but for these answers."""
        return filled_in(self.blank(student), self.texts(student) | answers)

    def hand_in(self, name, content):
        path = self.inbox / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(json.dumps(content).encode() if isinstance(content, dict) else content)
        return path

    def hand_in_all(self):
        for student in self.key["students"]:
            self.hand_in(f"{student}.ipynb", self.notebook(student))

    def table(self, **rows):
        """A table of typed answers, always at one path. Each row is a student's answers by part."""
        parts = list(self.parts("s001"))
        with (self.root / "answers.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([["id", *parts], *([s, *map(row.get, parts)] for s, row in rows.items())])
        return self.root / "answers.csv"

    def override(self, *rows):
        (self.folder / "overrides.csv").write_text("\n".join(["student,part,marks,comment", *rows]), "utf-8")

    def edit(self, old, new, **meant):
        """Change the quiz file, and issue it again."""
        path = self.root / "quiz.toml"
        assert old in path.read_text("utf-8")
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
        return generate(path, self.folder, force=True, **meant)

    def grade(self, *paths, **options):
        return grade(self.folder, paths or [self.inbox] * self.inbox.exists(), **{"feedback": False} | options)

    def marks(self, *paths, **options):
        return {s: (r.status, r.total) for s, r in self.grade(*paths, **options).students.items()}

    @property
    def review(self):
        return rows_of(self.folder / "results/review.csv")
