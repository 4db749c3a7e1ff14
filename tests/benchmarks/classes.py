"""A simulated class, issued and graded by the real command."""

import shutil
import sys
from fractions import Fraction
from pathlib import Path
from random import Random

from timing import Timing, timed

from grader.demo.answering import attempt, filled_in
from grader.store.key import questions_of, read_key
from grader.store.results import read_results

KMQUIZ = Path(sys.executable).with_name("kmquiz")
QUIZ = Path(__file__).with_name("quiz.toml")


class Class:
    def __init__(self, folder: Path, size: int, memory: bool = False):
        self.size, self.memory, self.week, self.handed_in = size, memory, folder / "week", folder / "handed-in"
        self.generate = timed(KMQUIZ, "generate", QUIZ, "--count", size, "--out", self.week, memory=memory)
        self.expected = {}
        self.handed_in.mkdir()
        random = Random(size)
        for student, record in read_key(self.week).students.items():
            answers = attempt(questions_of(record.questions), 0.75, random)
            texts = {name: text for name, (text, _) in answers.items()}
            (self.handed_in / f"{student}.ipynb").write_bytes(
                filled_in((self.week / record.notebook).read_bytes(), texts)
            )
            self.expected[student] = sum(right for _, right in answers.values())

    def grade(self, *options) -> Timing:
        """From nothing, and checked: a fast wrong answer is no result."""
        shutil.rmtree(self.week / "results", ignore_errors=True)
        shutil.rmtree(self.week / ".cache", ignore_errors=True)
        (self.week / "records.sqlite").unlink(missing_ok=True)
        timing = timed(KMQUIZ, "grade", self.week, self.handed_in, *options, memory=self.memory)
        results = read_results(self.week, "bench").students
        assert {student: Fraction(result.total) for student, result in results.items()} == self.expected
        assert all(result.status == "graded" for result in results.values())
        assert "fit another variant (0)" in (self.week / "results/report.html").read_text("utf-8")
        return timing

    def late_file(self) -> Timing:
        late = self.handed_in.with_name("late") / "s001.ipynb"
        late.parent.mkdir(exist_ok=True)
        late.write_bytes(filled_in((self.week / "notebooks/s001.ipynb").read_bytes(), {"q3": "1"}))
        return timed(KMQUIZ, "grade", self.week, late, memory=self.memory)
