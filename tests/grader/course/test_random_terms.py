"""A random quiz's life, played by the clock, two students on two devices each, two TAs, the instructor and paper.

The model knows only what each person was shown and what they were told. It holds the product to four promises.
"""

import re
from dataclasses import dataclass, field
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from grader import makeup
from grader.operations.live import live_at
from grader.operations.opening import open_quiz
from grader.store.asking import Ambiguous
from grader.terms.weeks import week_of
from tests.courses import SmallCourse
from tests.serving import decide

STUDENTS = ("ant", "bee")
students, devices, tas = (
    st.sampled_from(STUDENTS),
    st.sampled_from(("phone", "laptop")),
    st.sampled_from(("Tess", "Theo")),
)
QUESTION = (
    'kind = "formula"; text = "Take {m} times {{{{ a }}}}{words}."; vary = {{ a = "1000..9999" }}; answer = "{m}*a"'
)


@dataclass(frozen=True)
class Shown:
    """A question as somebody saw it. Replacing a question starts another `line`; regrading stays in it."""

    a: int
    m: int
    line: int


@dataclass
class Student:
    answers: dict = field(default_factory=dict)  # each text that they gave → the question before them
    saved: str = ""  # the last text that the web app said it had saved
    has_other_work: bool = False  # by file or on paper, or a make-up
    known_when_shown: set | None = None  # their answers, when they were first shown a verdict
    solved: int = 0  # the data of that verdict
    marked_by_hand: bool = False


class QuizLife(RuleBasedStateMachine):
    def __init__(self, root):
        super().__init__()
        self.patch = pytest.MonkeyPatch()
        self.course, self.numbers = SmallCourse(root, self.patch), count(2)
        self.m, self.words, self.line = 2, "", 0
        self.keys = {0: 2}  # each line's multiplier, as the instructor last meant it
        self.course.add(self.question(), entry="due = 2031-01-15T18:00:00").issue()
        self.students = {name: Student() for name in STUDENTS}
        self.pages, self.items, self.rows = {}, {}, {}

    def teardown(self):
        self.course.stack.close()
        self.patch.undo()

    def question(self):
        return QUESTION.format(m=self.m, words=self.words)

    def issue(self, **meant):
        (self.course.root / "week1.toml").write_text("[[question]]\n" + self.question().replace("; ", "\n"))
        self.course.issue(**meant)

    def answer(self, student, shown, is_right):
        text = str(shown.m * shown.a if is_right else -next(self.numbers))
        self.students[student].answers[text] = shown
        return text

    def shown_now(self, student):
        return Shown(int(self.course.right(student)["q1"]) // self.m, self.m, self.line)

    @rule(hours=st.sampled_from((1, 4)))
    def time_passes(self, hours):
        self.course.clock.on(hours=hours)

    @rule()
    def the_due_date_moves(self):
        self.course.clock.on(minutes=1)
        self.course.grade(due=self.course.clock.now.replace(minute=59).isoformat())

    @rule(student=students, device=devices)
    def open_the_page(self, student, device):
        client = self.course.student(student)
        page = client.get(client.home)
        if question := re.search(r"Take (\d+) times (\d+)", page.words):  # a closed quiz may show its cover alone
            m, a = map(int, question.groups())
            self.pages[student, device] = client, client.form(page), Shown(a, m, self.line)

    @rule(student=students, device=devices, is_right=st.booleans(), action=st.sampled_from(("read", "hand in")))
    def type_an_answer(self, student, device, is_right, action):
        if (student, device) not in self.pages:
            self.open_the_page(student, device)
        if (student, device) not in self.pages:
            return
        self.course.clock.on(minutes=1)
        (client, form, shown), own = self.pages[student, device], self.students[student]
        text, before = self.answer(student, shown, is_right), self.saved_text(student)
        reply = client.post(client.home, form | {"q1": text, "do": action, "confirmed": "1"})
        is_saved = reply.status == 200 and (action == "hand in" or ".newer" not in reply.json())
        after = self.saved_text(student)
        if own.answers.get(before) == shown and before not in (form["was.q1"], text):
            assert after == before and not is_saved, "a stale form overwrote a newer answer"
        if is_saved or after != before:
            own.saved, form["was.q1"] = text, text

    def saved_text(self, student):
        saved = self.live().draft(student).answers.get("q1")
        return saved.text if saved else ""

    def live(self):
        assert self.course.port  # the server has its own, and starts with none
        return live_at(self.course.week)

    @rule(student=students)
    def look_at_the_marks(self, student):
        client, own = self.course.student(student), self.students[student]
        page = client.get(f"{client.home}/marks").words
        if re.search("✓ Right|✗ Not right", page) and own.known_when_shown is None:
            own.known_when_shown, own.solved = set(own.answers), int(re.search(r"times (\d+)", page)[1])

    @rule(student=students, is_right=st.booleans())
    def send_a_notebook(self, student, is_right):
        self.course.clock.on(minutes=1)
        text = self.answer(student, self.shown_now(student), is_right)
        self.course.grade(self.course.notebook(student, f"{next(self.numbers)}/{student}.ipynb", q1=text))
        self.students[student].has_other_work = True

    @rule(student=students, is_right=st.booleans(), intent=st.sampled_from(("replace", "add")))
    def key_in_or_edit_a_row(self, student, is_right, intent):
        row = {"q1": self.answer(student, self.shown_now(student), is_right), "variant": self.code(student)}
        is_altered, self.rows[student] = self.rows.get(student, row) != row, row
        table = self.course.table(*self.rows.items())
        if is_altered:
            before = week_of(open_quiz(self.course.week)).results
            try:
                self.course.grade(table)
            except Ambiguous:
                assert week_of(open_quiz(self.course.week)).results == before
        self.course.grade(table, **{intent: True})
        self.students[student].has_other_work = True

    def code(self, student):
        with self.live().reading() as cases:
            return cases.variants.current(student).code

    @rule()
    def reword(self):
        self.words = f", please ({next(self.numbers)})"
        self.issue()

    @rule()
    def give_new_data(self):
        self.course.change('seed = "', f'seed = "{next(self.numbers)}', "course.toml")
        self.issue()

    @precondition(lambda self: self.pages)
    @rule(meant=st.sampled_from(("regrade", "replace")))
    def change_the_words_and_the_key(self, meant):
        self.m = next(self.numbers) + 2
        with pytest.raises(Ambiguous):
            self.issue()
        self.issue(**{meant: "q1"})
        self.line += meant == "replace"
        self.keys[self.line] = self.m

    @rule(student=students)
    def give_a_make_up(self, student):
        self.course.clock.on(minutes=1)
        makeup(self.course.root / "week1.toml", self.course.week, student)
        self.students[student].has_other_work, self.students[student].known_when_shown = True, None

    @rule(ta=tas, student=students)
    def open_an_item(self, ta, student):
        client = self.course.staff(ta)
        self.items[ta] = (
            client,
            client.get(f"{client.home}/item?student={student}&part=q1"),
            student,
            self.decision(student),
        )

    def decision(self, student):
        with self.live().reading() as cases:
            return cases.state.decisions.get(student, {}).get("q1")

    @precondition(lambda self: self.items)
    @rule(data=st.data())
    def decide_an_item(self, data):
        client, page, student, seen = self.items.pop(data.draw(st.sampled_from(sorted(self.items))))
        before = self.decision(student)
        reply = decide(client, page, marks="0.5", comment=f"note {next(self.numbers)}", twins=[])
        if before != seen:
            assert reply.status == 409 and self.decision(student) == before, "a stale form overwrote a decision"
        self.students[student].marked_by_hand |= reply.status == 200

    @invariant()
    def the_promises_hold(self):
        week = week_of(open_quiz(self.course.week))
        for name, own in self.students.items():
            result = week.results.students[name]
            part = result.parts.get("q1")
            text = part.typed.strip("'") if part else ""
            if text and not part.override:
                shown = own.answers[text]
                is_right = int(text) == self.keys[shown.line] * shown.a
                assert (part.verdict == "right") == is_right, "a mark rests on a question that was not seen"
            if own.saved and week.scores[name].state != "open":
                assert result.status != "missing", "saved work was lost"
                assert own.has_other_work or text == own.saved, "saved work was lost"
            if text and own.known_when_shown is not None and text not in own.known_when_shown:
                is_on_new_data = own.answers[text].a != own.solved
                assert result.status == "review" or own.marked_by_hand or is_on_new_data, (
                    "answered after seeing the key"
                )


def test_random_terms(tmp_path_factory):
    quick = settings(
        max_examples=12, stateful_step_count=25, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    run_state_machine_as_test(lambda: QuizLife(tmp_path_factory.mktemp("term")), settings=quick)
