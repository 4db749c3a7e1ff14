"""The tables in which a course keeps its students' practice, and the marks that they have been shown.

These are apart from a quiz's facts: no mark depends on them, and `undo` never touches them.
"""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import NamedTuple

import msgspec

from grader.store.database import Database
from grader.student.mastery import FirstAnswer

KEPT_QUESTIONS = 20  # of each student. An older one is drawn again from its address
_TABLES = (
    # `quiz` is empty for practice. A quiz's rows are a copy, which is made again whenever its marks change.
    "TABLE IF NOT EXISTS practice_answers (student TEXT, quiz TEXT, number INTEGER, part TEXT, day TEXT, body BLOB,"
    " UNIQUE (student, quiz, number, part))",
    "INDEX IF NOT EXISTS practice_answers_by_day ON practice_answers (day)",
    "TABLE IF NOT EXISTS practice_questions (student TEXT, number INTEGER, address TEXT, helped INTEGER, body BLOB,"
    " UNIQUE (student, number))",
    "TABLE IF NOT EXISTS shown_marks (student TEXT, quiz TEXT, body BLOB, PRIMARY KEY (student, quiz))",
)
_answer_decoder = msgspec.json.Decoder(FirstAnswer)


class SetQuestion(NamedTuple):
    """A practice question that a student has been set."""

    address: str  # the part of its URL that says what to draw
    is_helped: bool  # whether they have taken a hint or a step
    drawn: bytes  # the question as it was set, encoded


class ShownMarks(msgspec.Struct, frozen=True):
    """A student's marks on one quiz, as far as they may see them. They are kept only to save marking again."""

    basis: str  # a digest of all that they depend on
    total: str | None  # None while it is held back
    is_final: bool
    content: str  # a digest of the marks and the comments
    replies: int  # to requests for a second look
    read_content: str = ""  # those two, as they were when the student last opened their feedback
    read_replies: int = 0

    @property
    def news(self) -> str:
        """Return what has changed since the student last opened their feedback, in a few words, or ""."""
        if self.replies > self.read_replies:
            return "New reply"
        if self.content == self.read_content:
            return ""
        return "Marks changed" if self.read_content else "New marks"


class PracticeRecords:
    """The practice tables of one course. A practice question is known by its student and its `number`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        database.add_tables(*(f"CREATE {table}" for table in _TABLES))

    def outcomes(self, student: str) -> list[FirstAnswer]:
        """Return a student's answers in practice and in the quizzes whose marks they have had, oldest first."""
        rows = self._database.rows("SELECT body FROM practice_answers WHERE student = ? ORDER BY day, rowid", student)
        return [_answer_decoder.decode(body) for (body,) in rows]

    def practice_between(self, first: date, last: date) -> Iterator[tuple[str, FirstAnswer]]:
        """Yield each answer that was given in practice on these days, with whose it is."""
        query = "SELECT student, body FROM practice_answers WHERE day BETWEEN ? AND ? AND quiz = ''"
        for student, body in self._database.rows(query, first.isoformat(), last.isoformat()):
            yield student, _answer_decoder.decode(body)

    def begin(self, student: str, number: int, address: str, drawn: bytes) -> None:
        """Keep a question as it was set, so that no upgrade or edit changes it under the student."""
        with self._database.writing() as connection:
            row = student, number, address, drawn
            connection.execute("INSERT OR IGNORE INTO practice_questions VALUES (?, ?, ?, 0, ?)", row)
            # All but the student's newest few. To SQLite, a limit of -1 is no limit.
            older = "SELECT rowid FROM practice_questions WHERE student = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
            connection.execute(f"DELETE FROM practice_questions WHERE rowid IN ({older})", [student, KEPT_QUESTIONS])

    def begun(self, student: str, number: int) -> SetQuestion | None:
        """Return a question that a student was set, or None if it is too old to have been kept."""
        query = "SELECT address, helped, body FROM practice_questions WHERE student = ? AND number = ?"
        return next((SetQuestion(*row) for row in self._database.rows(query, student, number)), None)

    def answered_parts(self, student: str, number: int) -> set[str]:
        query = "SELECT part FROM practice_answers WHERE student = ? AND quiz = '' AND number = ?"
        return {part for (part,) in self._database.rows(query, student, number)}

    def unanswered(self, student: str) -> SetQuestion | None:
        """Return the last question that a student was set, if they have not answered it."""
        query = "SELECT number FROM practice_questions WHERE student = ? ORDER BY rowid DESC LIMIT 1"
        numbers = [number for (number,) in self._database.rows(query, student)]
        return self.begun(student, numbers[0]) if numbers and not self.answered_parts(student, numbers[0]) else None

    def note_help(self, student: str, number: int) -> None:
        """Record that the student took help with a question, so that a right answer is not counted as unaided."""
        with self._database.writing() as connection:
            query = "UPDATE practice_questions SET helped = 1 WHERE student = ? AND number = ?"
            connection.execute(query, [student, number])

    def add_answers(self, student: str, number: int, outcomes: Mapping[str, FirstAnswer], quiz: str = "") -> None:
        """Keep the outcomes of these parts. Only the first answer to a part is kept."""
        rows = [
            (student, quiz, number, part, outcome.day.isoformat(), msgspec.json.encode(outcome))
            for part, outcome in outcomes.items()
        ]
        with self._database.writing() as connection:
            connection.executemany("INSERT OR IGNORE INTO practice_answers VALUES (?, ?, ?, ?, ?, ?)", rows)

    def shown_marks(self, student: str) -> dict[str, ShownMarks]:
        """Return a student's kept marks, by quiz."""
        rows = self._database.rows("SELECT quiz, body FROM shown_marks WHERE student = ?", student)
        return {quiz: msgspec.json.decode(body, type=ShownMarks) for quiz, body in rows}

    def save_marks(
        self, student: str, quiz: str, marks: ShownMarks, outcomes: Mapping[str, FirstAnswer] | None
    ) -> None:
        """Keep a student's marks on a quiz. Any `outcomes` take the place of those that the quiz had."""
        with self._database.writing() as connection:
            connection.execute("REPLACE INTO shown_marks VALUES (?, ?, ?)", [student, quiz, msgspec.json.encode(marks)])
            if outcomes is not None:
                connection.execute("DELETE FROM practice_answers WHERE student = ? AND quiz = ?", [student, quiz])
                self.add_answers(student, 0, outcomes, quiz)  # only practice questions have a number
