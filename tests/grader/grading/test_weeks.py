"""Random weeks, against a model that is small enough to be plainly right."""

import json
import shutil
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import count

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from grader import generate, makeup, undo
from tests.support import Week, contents, quiz, zipped

STUDENTS = ("s001", "s002", "s003", "s004")
WRONG, UNREADABLE = ("98765", "-4321"), ("no idea", "ask me")
students, answers = st.integers(0, 3), st.sampled_from(("right", *WRONG, *UNREADABLE))


@dataclass(frozen=True)
class Model:
    """q2 is always answered rightly, for 1 mark. Work is what was typed for q1, whether that is right, and its data."""

    worth: int = 2
    seed: int = 0
    work: dict = field(default_factory=dict)
    decisions: dict = field(default_factory=dict)  # student → the row, its share, and the work that it was for
    excused: frozenset = frozenset()
    made_up: dict = field(default_factory=dict)  # student → which make-up they have

    def data(self, student):
        return self.seed, self.made_up.get(student, 0)

    def result(self, student):
        if student in self.excused:
            return "excused", None
        work, (_, share, about) = self.work.get(student), self.decisions.get(student, (None, None, None))
        if work is None and share is None:
            return "missing", None
        fits, unread = share is not None and about == work, work is None or work[0] in UNREADABLE
        earned = share if fits else 0 if unread else work[1]
        in_doubt = work is None or (self.worth and not fits and (unread or share is not None))
        has_total = work or fits or not self.worth
        return "review" if in_doubt else "graded", str(earned * self.worth + bool(work)) if has_total else None


class Weeks(RuleBasedStateMachine):
    def __init__(self, root):
        super().__init__()
        self.week, self.model, self.numbers = Week(root), Model(), count(1)
        self.size, self.rows, self.downloads, self.past = 3, {}, [], []
        self.week.grade()

    def student(self, number):
        return STUDENTS[number % self.size]

    def step(self, model, run):
        """A change is what `undo` takes back. A run also applies the rows that are in overrides.csv."""
        self.past.append((self.model, self.results(), list(self.downloads)))
        self.model = model
        run()

    def results(self):
        if not (self.week.folder / "results").exists():
            return None
        return json.loads((self.week.folder / "results/results.json").read_bytes())["students"]

    def write_quiz(self, model):
        questions = (f'kind = "kpp-sequence"; figure = false; marks = {marks}' for marks in (model.worth, 1))
        (self.week.root / "quiz.toml").write_text(quiz(*questions).replace("tests", f"tests {model.seed}"))
        return self.week.root / "quiz.toml"

    def write_rows(self):
        marks = (f"{student},q1,{row}" for student, (row, _, _) in self.model.decisions.items())
        self.week.override(*marks, *(f"{student},excused" for student in sorted(self.model.excused)))

    @rule(
        number=students, answer=answers, way=st.sampled_from(("plain", "canvas", "row")), marks=st.none() | st.just(0)
    )
    def hand_in(self, number, answer, way, marks):
        """A TA may have written a row about the student's earlier work, which no run has read yet."""
        student, serial, model = self.student(number), next(self.numbers), self.model
        texts = self.week.texts(student) | ({} if answer == "right" else {"q1": answer})
        if marks is not None and model.worth and student in model.work:
            model = replace(model, decisions=model.decisions | {student: (f"0,note {serial}", 0, model.work[student])})
        notebook = self.week.notebook(student, **texts) + b" " * serial
        name = f"person_41{student[1:]}_{900 + serial}_q.ipynb" if way == "canvas" else f"{student}.ipynb"
        path = zipped(self.week.root / f"download {serial}.zip", {name: notebook})
        if way == "row":
            # A row that says what an earlier one said is that attempt again, so each has a time of its own.
            path = self.week.root / f"table {serial}.csv"
            variant = self.week.key["students"][student]["variant"]
            path.write_text(
                f"id,variant,time,q1,q2\n{student},{variant},{2000 + serial}-01-01,{texts['q1']},{texts['q2']}"
            )
        work = model.work | {student: (texts["q1"], answer == "right", model.data(student))}
        self.step(
            replace(model, work=work),
            lambda: (self.write_rows(), self.week.grade(path, handed_in=f"{2000 + serial}-01-01")),
        )
        self.downloads.append(path)

    @precondition(lambda self: self.downloads)
    @rule(data=st.data())
    def download_again(self, data):
        path = data.draw(st.sampled_from(self.downloads))
        self.week.grade()
        before = contents(self.week.folder)
        self.week.grade(shutil.copy(path, path.with_stem(f"again ({next(self.numbers)})")))
        assert contents(self.week.folder) == before

    @precondition(lambda self: self.model.work)
    @rule(data=st.data())
    def a_row_with_two_students_ids(self, data):
        first, second = (data.draw(st.sampled_from(sorted(self.model.work))) for _ in "12")
        if first != second:
            path = self.week.root / f"form {(serial := next(self.numbers))}.csv"
            path.write_text(f"id,email,q1,q2\n{first},{second}@example.edu,{serial},1")
            self.step(self.model, lambda: self.week.grade(path))

    @precondition(lambda self: self.model.worth)
    @rule(number=students, share=st.sampled_from((0, Fraction(1, 2), 1)))
    def decide(self, number, share):
        student, model = self.student(number), self.model
        decision = f"{share * model.worth},note {next(self.numbers)}", share, model.work.get(student)
        decided = replace(model, decisions=model.decisions | {student: decision})
        self.step(decided, lambda: (self.write_rows(), self.week.grade()))

    @precondition(lambda self: self.model.decisions)
    @rule(data=st.data())
    def take_a_decision_back(self, data):
        student = data.draw(st.sampled_from(sorted(self.model.decisions)))
        left = {each: decision for each, decision in self.model.decisions.items() if each != student}
        self.step(replace(self.model, decisions=left), lambda: (self.write_rows(), self.week.grade()))

    @rule(number=students)
    def excuse_or_take_that_back(self, number):
        model = replace(self.model, excused=self.model.excused ^ {self.student(number)})
        self.step(model, lambda: (self.write_rows(), self.week.grade()))

    @rule(number=students)
    def give_a_make_up(self, number):
        student = self.student(number)
        model = replace(self.model, made_up=self.model.made_up | {student: next(self.numbers)})
        self.step(model, lambda: makeup(self.write_quiz(model), self.week.folder, student))

    @rule(worth=st.sampled_from((0, 1, 3)), new_data=st.booleans())
    def correct(self, worth, new_data):
        model = replace(self.model, worth=worth, seed=next(self.numbers) if new_data else self.model.seed)
        if model != self.model:
            self.step(model, lambda: generate(self.write_quiz(model), self.week.folder, force=True))

    @precondition(lambda self: self.size < len(STUDENTS) and not self.past)
    @rule()
    def a_student_joins(self):
        self.size += 1
        generate(self.write_quiz(self.model), self.week.folder, write_roster(self.week.root, self.size))
        self.week.grade()

    @precondition(lambda self: self.past)
    @rule()
    def undo(self):
        self.model, results, self.downloads = self.past.pop()
        undo(self.week.folder)
        assert results in (None, self.results())
        self.write_rows()

    @rule(cache_too=st.booleans())
    def delete_the_results(self, cache_too):
        for name in ("results", ".cache")[: 1 + cache_too]:
            shutil.rmtree(self.week.folder / name, ignore_errors=True)

    @invariant()
    def the_results_are_the_models(self):
        if results := self.results():
            expected = {student: self.model.result(student) for student in STUDENTS[: self.size]}
            assert {student: (result["status"], result["total"]) for student, result in results.items()} == expected


def write_roster(root, size):
    (root / "roster.csv").write_text("id,email\n" + "".join(f"{s},{s}@example.edu\n" for s in STUDENTS[:size]))
    return root / "roster.csv"


def test_random_weeks(tmp_path):
    start, numbers = tmp_path / "start", count()
    start.mkdir()
    questions = (f'kind = "kpp-sequence"; figure = false; marks = {marks}' for marks in (2, 1))
    (start / "quiz.toml").write_text(quiz(*questions).replace("tests", "tests 0"))
    generate(start / "quiz.toml", start / "week", write_roster(start, 3))
    quick = settings(
        max_examples=10, stateful_step_count=20, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    run_state_machine_as_test(lambda: Weeks(shutil.copytree(start, tmp_path / str(next(numbers)))), settings=quick)
