"""A quiz that is being served: where a student stands with it, and what practice must not give away of it.

`ServedQuiz` is what the server keeps in memory for each quiz. Its `live` reads and writes the records. `standing` says
what one student may see and do now. While a graded quiz is open, `graded` returns digests of every student's data, by
which limits.py keeps Practice and "Your data" from solving them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

from msgspec.json import encode

from grader.grading.access import Access, access_of, has_id_to_check
from grader.grading.cases import Cases
from grader.grading.withholding import Withholding, has_handed_in, reveal
from grader.operations.live import LiveQuiz
from grader.store import clock
from grader.store.clock import Calendar
from grader.store.course import Course
from grader.store.facts import EVERYONE
from grader.store.ids import digest_of, file_stem
from grader.store.key import Sheet, questions_of
from grader.store.people import Member
from grader.store.results import Attempt, Policy
from grader.store.variants import Variants
from grader.student.skills import WEEK_OF, skill_of
from grader.web.queue import Queue
from problems.topics import ANY_WEEK, DEFAULT_WEEK, weeks_of


@dataclass(frozen=True)
class QuizStanding:
    """One student's position in one quiz: their access and their attempts."""

    sheet: Sheet
    member: Member
    policy: Policy
    access: Access
    attempts: Sequence[Attempt]
    counting: Attempt | None  # the attempt that counts
    has_handed_in: bool
    awaits_id_check: bool  # the sheet that counts may be a classmate's. No such sheet is in `attempts` or `counting`

    @property
    def student(self) -> str:
        return self.member.id

    @property
    def name(self) -> str:
        return self.member.name or self.member.id

    @property
    def has_marks(self) -> bool:
        """Return whether the student has marks that they may see."""
        return self.has_handed_in and self.access.sees_marks and not self.awaits_id_check

    @property
    def may_hand_in(self) -> bool:
        return self.access.may_type or self.access.may_upload


@dataclass
class OpenQuizContent:
    """The content of a graded quiz that practice could give away. It grows as variants are drawn.

    A variant is one set of data for the quiz, and its holder is the student, lettered version or spare sheet that has
    it.
    """

    variants: Variants
    weeks: frozenset[int]  # the weeks of its kinds. One kind's working often holds the answer to another of its week
    statements: frozenset[int]  # the weeks whose true-or-false statements it draws on
    data: set[str] = field(default_factory=set)  # a digest of each question's data, for every student
    traces: dict[str, set[str]] = field(default_factory=dict)  # by trace (see `traces_of`), the digests of the data
    _with_data: set[str] = field(default_factory=set)  # the holders whose data are in `data`
    _with_traces: set[str] = field(default_factory=set)  # the holders whose data are in `traces`

    def read_data(self) -> None:
        """Add the digests of the variants that have been drawn since the last call."""
        self.variants.read_new_rows()
        if len(holders := self.variants.holders) > len(self._with_data):
            rows = (row for holder in holders if holder not in self._with_data for row in self.variants.rows(holder))
            self.data.update(data for row in rows for data in row.data.values())
            self._with_data.update(holders)

    def read_traces(self) -> None:
        """Add the traces of new variants. That decodes their questions, so it is done only when needed."""
        for holder in set(self.variants.holders) - self._with_traces:
            for variant in self.variants.by_code(holder).values():
                for name, question in questions_of(self.variants.stored(variant)).items():
                    for trace in traces_of(question.kind, question.given):
                        self.traces.setdefault(trace, set()).add(variant.data[name])
            self._with_traces.add(holder)


def day_of(attempt: Attempt | None, calendar: Calendar) -> date:
    """Return the day on which an attempt was handed in, or else recorded."""
    time = attempt and (attempt.origin.time or attempt.came)
    return calendar.local(calendar.instant(time) if time else clock.now()).date()


def traces_of(kind: str, given: Mapping[str, Any]) -> set[str]:
    """Return digests by which data are recognised, whatever they are called and whatever their order.

    Another week's kind may solve the same points, as ridge regression does for least squares. Data with no points are
    recognised, within their kind, by each list of numbers or else by all their numbers.
    """
    lists = [value for value in given.values() if isinstance(value, list | tuple) and len(value) > 1]
    if tables := [rows for rows in lists if isinstance(rows[0], list | tuple)]:
        return {digest_of(sorted(map(encode, rows))) for rows in tables}
    numbers = [value for value in given.values() if value and not isinstance(value, bool)]
    return {digest_of(kind, sorted(map(encode, values))) for values in lists or [numbers]}


def _content_of(variants: Variants) -> OpenQuizContent:
    """Return a quiz's content, with its weeks and as yet no data."""
    outline = variants.sheet.outline.values()
    weeks = {question.week or WEEK_OF.get(question.kind, 0) for question in outline}
    statements: set[int] = set()
    if variants.students and any(question.kind in ANY_WEEK for question in outline):
        for question in variants.questions(next(iter(variants.students))).values():  # only their data name the week
            if question.kind == "concept":
                statements.update(weeks_of(question.given.get("week", DEFAULT_WEEK)))
            else:
                weeks.add(skill_of(question, "").week)
    return OpenQuizContent(variants, frozenset(weeks), frozenset(statements))


class ServedQuiz:
    """One quiz of a served course. `slug` is its name in addresses."""

    def __init__(self, course: Course, name: str, slug: str) -> None:
        self.course, self.name, self.slug, self.folder = course, name, slug, course.folder_of(name)
        self.readings: dict[str, dict[str, Any]] = {}  # by student and part, a cache for `student_visits.read_answers`
        self.offered: dict[int, list[str]] = {}  # the questions with `practice = true`, by revision
        self.queue = Queue()
        self._content: OpenQuizContent | None = None

    @cached_property
    def live(self) -> LiveQuiz:
        return LiveQuiz(self.folder)

    def home(self, student: str) -> str:
        """Return the address of a student's quiz. It has their id, so an open tab never saves for someone else."""
        return f"/quiz/{self.slug}/{file_stem(student)}"

    def standing(self, student: str) -> QuizStanding | None:
        """Return where a student stands, after handing in their saved work if their time has ended."""
        self.live.hand_in_saved_work([student])
        with self.live.reading() as cases:
            if student not in cases.students:
                return None
            case = cases.of(student, weigh=False)  # which attempt is the best is costly to tell
            access = access_of(cases, student)
            is_to_sit_again = cases.owes_make_up(student) and access.can_still_answer
            has_work = (has_handed_in(case) or bool(case.attempt)) and not is_to_sit_again
            awaits_id_check = has_id_to_check(cases, student, case.attempt)
            return QuizStanding(
                sheet=cases.sheet,
                member=cases.students[student],
                policy=cases.state.policy,
                access=access,
                attempts=[work for work in cases.attempts(student) if not has_id_to_check(cases, student, work)],
                counting=None if awaits_id_check else case.attempt,
                has_handed_in=has_work,
                awaits_id_check=awaits_id_check,
            )

    def _content_in(self, cases: Cases) -> OpenQuizContent:
        """Return what the quiz holds. It is kept until the course is issued again."""
        if not self._content or self._content.variants is not cases.variants:
            self._content = _content_of(cases.variants)
        self._content.read_data()
        return self._content

    def graded(self) -> OpenQuizContent | None:
        """Return what the quiz holds, if anyone who can see it, or has seen it, can still answer it.

        A quiz that withholds its solutions counts too.
        """
        with self.live.reading() as cases:
            opens, withholding = cases.dates(EVERYONE).opens, Withholding(cases)
            # A quiz that has not opened is still secret, unless someone has started it or has been given a make-up.
            is_unseen = opens and clock.now() < opens and not (cases.state.starts or cases.state.make_ups)
            if cases.sheet.mode != "graded" or is_unseen:
                return None
            if withholding.is_closed and not (withholding.with_more_time or cases.state.policy.withhold):
                return None
            return self._content_in(cases)

    def is_still_asked(self, traces: set[str]) -> bool:
        """Return whether these are someone's data in this quiz, while it is open."""
        if not (graded := self.graded()):
            return False
        with self.live.reading():
            # Variants are drawn on first use. Until there is one, even the questions that everyone shares are unknown.
            if not graded.variants.holders:
                graded.variants.draw_for(list(graded.variants.students)[:1])
            graded.read_traces()
        return not graded.traces.keys().isdisjoint(traces)

    def note_solved(self, week: int, traces: set[str]) -> None:
        """Record that a kind of this week has solved these data, if they are someone's in this quiz.

        The quiz has closed, but that student may yet be given an extension.
        """
        with self.live.reading() as cases:
            if cases.sheet.mode != "graded" or not cases.variants.holders:
                return
            if week not in (content := self._content_in(cases)).weeks:  # reading a whole term's traces would be slow
                return
            content.read_traces()
            solved = sorted({data for trace in traces for data in content.traces.get(trace, ())})
            # `reveal` only returns the facts that need recording. "" stands for the whole class.
            is_new = reveal(cases, "", solved)
        if is_new:
            self.live.record("solve a student's data", "kmquiz", lambda now: reveal(now, "", solved), lasting=True)
