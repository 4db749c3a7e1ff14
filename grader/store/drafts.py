"""What a student has typed in the browser and saved."""

import msgspec

from grader.store.database import Database


class SavedAnswer(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """The text in one box, with the question that stood above it."""

    text: str
    variant: str
    revision: int
    page: str = ""  # the open page that saved it, which may always change it again


class Draft(msgspec.Struct, frozen=True, gc=False):
    answers: dict[str, SavedAnswer] = {}
    variant: str = ""  # of the page that last changed it
    time: str = ""  # when it last changed
    is_pending: bool = False  # it has changed since "Hand in" was last pressed


_draft = msgspec.json.Decoder(Draft)


def read_draft(database: Database, quiz: str, student: str) -> Draft:
    found = database.rows("SELECT body FROM drafts WHERE quiz = ? AND student = ?", quiz, student)
    return _draft.decode(found[0][0]) if found else Draft()


def pending_drafts(database: Database, quiz: str) -> dict[str, Draft]:
    rows = database.rows("SELECT student, body FROM drafts WHERE quiz = ? AND pending", quiz)
    return {student: _draft.decode(body) for student, body in rows}


def save_draft(database: Database, quiz: str, student: str, draft: Draft) -> None:
    with database.writing() as connection:
        row = quiz, student, draft.is_pending, msgspec.json.encode(draft)
        connection.execute("REPLACE INTO drafts VALUES (?, ?, ?, ?)", row)
