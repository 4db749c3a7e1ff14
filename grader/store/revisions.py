"""Read and write the revisions of a quiz. A revision is one edition of the quiz file, as it was issued.

The first `generate` makes revision 1, and each later edit makes another (grader/issuing/revising.py). Old ones are
kept, since work may still come in that was done on one. Each has the file's text, so that a student's own questions
(their variant) can be drawn from it later, whatever has become of the file.
"""

from collections.abc import Collection
from typing import Any

import msgspec

from grader.store.database import Database
from grader.store.key import Sheet


class Source(msgspec.Struct, frozen=True):
    """The text and settings that a quiz is read from, kept so that a variant can be drawn when first needed."""

    path: str
    text: str
    defaults: dict[str, Any] = {}  # the course file's settings for all its quizzes
    stated: dict[str, Any] = {}  # the course file's settings for this one
    course_seed: str = ""


class Revision(msgspec.Struct, frozen=True):
    """One issue of a quiz, numbered from 1."""

    number: int
    sheet: Sheet
    fingerprint: str  # a digest of the quiz file's settings
    secret: str  # derived from the seed, for making codes and addresses that cannot be guessed
    # For each question, the revision in which it was first set, or last replaced by another of the same name.
    origins: dict[str, int]
    source: Source | None = None  # an upgraded folder has none until `generate` is next run
    entries: dict[str, str] = {}  # a digest of all that each question's variants depend on
    first_shown: int = 1  # the revisions before this one were replaced before any student saw them
    reworded: tuple[str, ...] = ()  # the questions whose words it changed
    rekeyed: tuple[str, ...] = ()  # the questions whose key it changed
    # For each question that has the same solution for everyone, a digest by which it is known in any quiz.
    common: dict[str, str] = {}


def read_revisions(database: Database, quiz: str) -> dict[int, Revision]:
    """Return all a quiz's revisions by number, with any that have been undone."""
    rows = database.rows("SELECT number, body FROM revisions WHERE quiz = ? ORDER BY number", quiz)
    return {number: msgspec.json.decode(body, type=Revision) for number, body in rows}


def quizzes_that_have_had(database: Database, digests: Collection[str]) -> list[str]:
    """Return the quizzes that have any of these digests in the `common` of some revision."""
    query = (
        "SELECT DISTINCT quiz FROM revisions, json_each(CAST(body AS TEXT), '$.common') "
        f"WHERE value IN ({', '.join('?' * len(digests))})"
    )
    return [quiz for (quiz,) in database.rows(query, *digests)]


def save_revision(database: Database, quiz: str, revision: Revision) -> None:
    with database.writing() as connection:
        row = quiz, revision.number, msgspec.json.encode(revision)
        connection.execute("REPLACE INTO revisions VALUES (?, ?, ?)", row)
