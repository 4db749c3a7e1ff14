"""The answers that a student has typed in the browser and saved, but may not have handed in.

Unlike an attempt, a draft is overwritten at each save. If it is still pending when the student's time ends, it is
handed in for them.
"""

import msgspec

from grader.store.database import Database


class SavedAnswer(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """The text in one box, with the question that stood above it."""

    text: str
    variant: str
    revision: int
    page: str = ""  # the open page that saved it, which may always change it again


class Draft(msgspec.Struct, frozen=True, gc=False):
    """One student's saved answers to one quiz, by part."""

    answers: dict[str, SavedAnswer] = {}
    variant: str = ""  # the code of the questions on the newest page that has changed it
    time: str = ""  # when it last changed
    is_pending: bool = False  # it has changed since "Hand in" was last pressed


_draft = msgspec.json.Decoder(Draft)


def read_draft(database: Database, quiz: str, student: str) -> Draft:
    """Return a student's draft, which is empty if they have saved nothing."""
    found = database.rows("SELECT body FROM drafts WHERE quiz = ? AND student = ?", quiz, student)
    return _draft.decode(found[0][0]) if found else Draft()


def pending_drafts(database: Database, quiz: str) -> dict[str, Draft]:
    """Return, by student, the drafts that have changed since they were last handed in."""
    rows = database.rows("SELECT student, body FROM drafts WHERE quiz = ? AND pending", quiz)
    return {student: _draft.decode(body) for student, body in rows}


def save_draft(database: Database, quiz: str, student: str, draft: Draft) -> None:
    with database.writing() as connection:
        row = quiz, student, draft.is_pending, msgspec.json.encode(draft)
        connection.execute("REPLACE INTO drafts VALUES (?, ?, ?, ?)", row)
