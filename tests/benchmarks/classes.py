"""A simulated class, issued and graded by the real command."""

import shutil
import sys
from pathlib import Path
from random import Random

from programs import Program
from timing import Timing

from grader.demo.answering import attempt, filled_in
from grader.store.folder import RECORDS, STAMP
from grader.store.key import questions_of, read_key
from grader.store.results import read_results

KMQUIZ = Path(sys.executable).with_name("kmquiz")
QUIZ = Path(__file__).with_name("quiz.toml")


class Class:
    def __init__(self, kmquiz: Program, folder: Path, size: int, quiz: Path = QUIZ, memory: bool = False):
        self.kmquiz, self.size, self.quiz, self.memory = kmquiz, size, quiz, memory
        self.week, self.handed_in = folder / "week", folder / "handed-in"
        self.generate = kmquiz("generate", quiz, "--count", size, "--out", self.week, memory=memory)
        self.as_issued = folder / "as-issued"
        self.as_issued.mkdir()
        for path in filter(Path.exists, (self.week / RECORDS, self.week / STAMP)):  # the first release has neither
            shutil.copy(path, self.as_issued)
        key, random = read_key(self.week), Random(size)
        self.name, self.parts, self.right = key.quiz, key.parts, {}
        self.handed_in.mkdir()
        for student, record in key.students.items():
            questions = questions_of(record.questions)
            answers = attempt(questions, 0.75, random)
            texts = {name: text for name, (text, _) in answers.items()}
            (self.handed_in / f"{student}.ipynb").write_bytes(
                filled_in((self.week / record.notebook).read_bytes(), texts)
            )
            # A wrong answer may be right by follow-through, so that alone is not checked.
            follow = {name for question in questions.values() for name, part in question.parts.items() if part.follows}
            self.right[student] = {name: right for name, (_, right) in answers.items() if right or name not in follow}

    def grade(self, *options) -> Timing:
        """From the folder as it was issued, and checked: a fast wrong answer is no result."""
        shutil.rmtree(self.week / "results", ignore_errors=True)
        shutil.rmtree(self.week / ".cache", ignore_errors=True)
        shutil.copytree(self.as_issued, self.week, dirs_exist_ok=True)
        timing = self.kmquiz("grade", self.week, self.handed_in, *options, memory=self.memory)
        results = read_results(self.week, self.name).students
        for student, expected in self.right.items():
            parts = results[student].parts
            assert {name: parts[name].verdict == "right" for name in expected} == expected, (student, parts)
        if self.quiz == QUIZ:
            assert all(result.status == "graded" for result in results.values())
            assert "fit another variant (0)" in (self.week / "results/report.html").read_text("utf-8")
        return timing

    def late_file(self) -> Timing:
        late = self.handed_in.with_name("late") / "s001.ipynb"
        late.parent.mkdir(exist_ok=True)
        late.write_bytes(filled_in((self.week / "notebooks/s001.ipynb").read_bytes(), {"q3": "1"}))
        timing = self.kmquiz("grade", self.week, late, memory=self.memory)
        assert read_results(self.week, self.name).students["s001"].parts["q3"].typed == "1"
        return timing
