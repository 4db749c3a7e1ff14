"""One round of keeping the LMS up to date: read its class lists, fill the outbox, and send what is due.

The server runs such rounds in the background. A tie is an LMS course that an instructor has let into this course
(ties.py). Each has gradebook columns, and each column has an outbox of the scores that it should hold (outbox.py). A
`Backoff` delays the next call to a service that has been failing.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from threading import Event
from time import time

from grader.lti import ties
from grader.lti.calls import CallFailed
from grader.lti.columns import Column, note_added
from grader.lti.deep_linking import Target
from grader.lti.enrolment import students_by_account
from grader.lti.outbox import Outbox
from grader.lti.participants import read_participants
from grader.lti.platforms import Platform
from grader.lti.sending import BATCH_SECONDS, Backoff, ColumnSender
from grader.lti.services import LmsScore
from grader.lti.ties import CourseTie
from grader.lti.tool import Tool

READ_EVERY = 3600  # seconds between readings of a class list and a gradebook's columns
# The LMS makes a picked link's column only when the teacher saves its form, so for a while it is read more often.
AFTER_PICKING, READ_EVERY_AFTER_PICKING = 600, 10


@dataclass(frozen=True)
class QuizScores:
    """A quiz's final scores, by student."""

    title: str
    scores: Mapping[str, LmsScore]


@dataclass
class _TieState:
    """What the syncer remembers about one tied LMS course between rounds."""

    list_backoff: Backoff = field(default_factory=Backoff)
    columns_backoff: Backoff = field(default_factory=Backoff)
    columns_read_at: float = 0.0  # it is set to 0 to have them read at once
    generation: int = -1  # the database's count of changes when `students` was read
    students: dict[str, str] = field(default_factory=dict)  # by user id
    unmatched: int = 0  # how many students' accounts staff have still to match
    scores: dict[str, QuizScores] = field(default_factory=dict)  # for which the columns were last read
    filled: dict[int, object] = field(default_factory=dict)  # what each column's outbox was last filled from
    backoffs: defaultdict[int, Backoff] = field(default_factory=lambda: defaultdict(Backoff))  # by column


class Syncer:
    """The worker that keeps class lists and scores in step with the LMS.

    It holds data only to save work, so a new one after a restart carries on from the database.
    `note_seen` is told a quiz and the students whose scores are about to go, and returns those whose scores still may.
    """

    def __init__(self, tool: Tool, note_seen: Callable[[str, Collection[str]], Collection[str]]) -> None:
        self._tool, self._outbox, self._note_seen = tool, Outbox(tool.database), note_seen
        self._states: defaultdict[int, _TieState] = defaultdict(_TieState)
        self._platform_backoffs: defaultdict[Platform, Backoff] = defaultdict(Backoff)
        self.stopping = Event()

    def read_class_lists(self) -> None:
        """Read each class list that is due, or that could not be read last time."""
        if self._tool.wants_retry:
            self._tool.wants_retry = False
            for state in self._states.values():
                state.backoffs.clear()
                state.columns_backoff.succeed()
        for tie in self._tool.ties():
            backoff = self._states[tie.id].list_backoff
            is_due = time() - tie.listed_at > READ_EVERY or "list" in tie.problems
            if is_due and tie.lms_course.members_url and not backoff.seconds_left:
                if self._tool.read_class_list(tie):
                    backoff.succeed()
                else:
                    backoff.fail()

    def send(self, quizzes: Mapping[str, QuizScores]) -> None:
        """Bring the columns of these quizzes up to date. Those of any other quiz are left as they are."""
        # After `stale_at` these scores may be out of date. `troubles` counts all that needs a person.
        stale_at, troubles = time() + BATCH_SECONDS, len(self._tool.quiz_problems)
        for tie in self._tool.ties():
            state = self._states[tie.id]
            self._find_columns(tie, state, quizzes)
            self._read_students(tie, state)
            troubles += state.unmatched + len(tie.problems)
            for column in self._tool.columns(tie):
                if column.quiz in quizzes and time() < stale_at and not self.stopping.is_set():
                    self._fill(state, column, quizzes[column.quiz])
                    self._sender(tie, state, column).send_due()
                troubles += self._outbox.troubles(column.id)
        self._tool.troubles = troubles

    def _find_columns(self, tie: CourseTie, state: _TieState, quizzes: Mapping[str, QuizScores]) -> None:
        """Read the columns whenever there are new scores, since a teacher may have added, moved or deleted one."""
        has_new_scores = any(quiz.scores and quiz != state.scores.get(name) for name, quiz in quizzes.items())
        if has_new_scores or self._lacking(tie, quizzes):
            state.columns_read_at = 0.0
        state.scores |= quizzes
        was_just_picked = time() - self._tool.picked_at.get(tie.id, 0) < AFTER_PICKING
        every = READ_EVERY_AFTER_PICKING if was_just_picked else READ_EVERY
        if time() - state.columns_read_at < every or state.columns_backoff.seconds_left:
            return
        if self._tool.read_gradebook(tie) and self._add_columns(tie, quizzes):
            state.columns_backoff.succeed()
            state.columns_read_at = time()
        else:
            state.columns_backoff.fail()

    def _lacking(self, tie: CourseTie, quizzes: Mapping[str, QuizScores]) -> list[str]:
        """Return the quizzes that have scores and no column, if the LMS course links to the whole term."""
        having = {column.quiz for column in self._tool.columns(tie)}
        return [name for name, quiz in quizzes.items() if tie.has_term_link and quiz.scores and name not in having]

    def _add_columns(self, tie: CourseTie, quizzes: Mapping[str, QuizScores]) -> bool:
        """Make the columns that are lacking, and return whether that worked."""
        for name in self._lacking(tie, quizzes):
            quiz, target = quizzes[name], Target(self._tool.course.settings.name, "quiz", name)
            out_of = next(iter(quiz.scores.values())).out_of
            try:
                item = self._tool.services(tie).add_line_item(quiz.title, out_of, target.resource_id)
            except CallFailed as failure:
                problem = f"No column could be made for {quiz.title}: {failure}."
                ties.note_problem(self._tool.database, tie, "columns", problem)
                return False
            note_added(self._tool.database, tie.id, item.id, target)
        return True

    def _read_students(self, tie: CourseTie, state: _TieState) -> None:
        if (generation := self._tool.course.generation()) == state.generation:
            return
        known = students_by_account(self._tool.course, tie.platform.issuer)
        participants = read_participants(self._tool.database, tie.id)
        listed = [user_id for user_id, participant in participants.items() if participant.role == "student"]
        state.students = {user_id: known[user_id] for user_id in listed if user_id in known}
        state.generation, state.unmatched = generation, len(listed) - len(state.students)

    def _fill(self, state: _TieState, column: Column, quiz: QuizScores) -> None:
        """Bring a column's outbox up to date, if the scores or the students have changed."""
        if state.filled.get(column.id) != (quiz, state.students):
            scores = {user_id: quiz.scores.get(student) for user_id, student in state.students.items()}
            self._outbox.update(column.id, scores)
            state.filled[column.id] = quiz, state.students

    def _sender(self, tie: CourseTie, state: _TieState, column: Column) -> ColumnSender:
        def note_seen(user_ids: list[str]) -> set[str]:
            students = {user_id: state.students[user_id] for user_id in user_ids if user_id in state.students}
            allowed = self._note_seen(column.quiz, list(students.values()))
            return {user_id for user_id, student in students.items() if student in allowed}

        backoffs = state.backoffs[column.id], self._platform_backoffs[tie.platform]
        return ColumnSender(
            self._outbox, self._tool.services(tie), column.id, column.url, *backoffs, self.stopping.wait, note_seen
        )
