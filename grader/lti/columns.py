"""Record which column of an LMS's gradebook belongs to which quiz, so that scores are sent to the right one.

There are three sources. A launch, which comes when someone opens a link to a quiz, names that link's column. The LMS
lists its columns, which LTI calls line items. And kmquiz may make a column itself. A column that kmquiz asked for has a
resource id, such as "kmquiz:COURSE/QUIZ", that names its quiz. `tie_id` says which LMS course it is in (ties.py).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from urllib.parse import urlsplit

from grader.lti.deep_linking import Target
from grader.lti.services import LineItem
from grader.store.database import Database


@dataclass(frozen=True)
class Column:
    """A column of an LMS's gradebook, and the quiz whose scores go there."""

    id: int
    url: str
    course: str  # the kmquiz course that it was made for, which in a copied LMS course may be last term's
    quiz: str
    has_link: bool  # False for a column that kmquiz made for the link to the whole term


def _path(url: str) -> str:
    """Return what names a column within its LMS. One Canvas may answer to several host names."""
    return urlsplit(url)._replace(scheme="", netloc="").geturl()


def read_columns(database: Database, tie_id: int) -> list[Column]:
    query = "SELECT id, url, course, quiz, has_link FROM lti_columns WHERE tie_id = ? ORDER BY id"
    rows = database.rows(query, tie_id)
    return [Column(number, url, course, quiz, bool(has_link)) for number, url, course, quiz, has_link in rows]


def note_launched(database: Database, tie_id: int, url: str, target: Target) -> None:
    """Record the column of a link that someone opened. If the link does not lead to a quiz, no scores go to it."""
    query = "SELECT course, quiz FROM lti_columns WHERE tie_id = ? AND path = ?"
    known = database.rows(query, tie_id, _path(url))
    # A known column follows its link, wherever that now leads. An unknown one is recorded only for a quiz.
    is_news = known != [(target.course, target.quiz)] if known else bool(target.quiz)
    if is_news:
        with database.writing() as connection:
            _assign(connection, tie_id, url, target, has_link=True)


def note_added(database: Database, tie_id: int, url: str, target: Target) -> None:
    """Record a column that kmquiz has just made."""
    with database.writing() as connection:
        _assign(connection, tie_id, url, target, has_link=False)
        _note_resource_id(connection, tie_id, _path(url), target.resource_id)


def note_listed(database: Database, tie_id: int, items: Sequence[LineItem]) -> None:
    """Record the LMS's whole list of columns, so that scores go out even if nobody has opened a quiz's link.

    Canvas keeps a column's resource id when its link is pointed at another quiz. So the list overrules a launch only
    when the resource id has changed.
    """
    listed = {_path(item.id): item for item in items}
    query = "SELECT path, resource_id FROM lti_columns WHERE tie_id = ?"
    # A resource id is None for a column that only a launch has told of.
    known: dict[str, str | None] = dict(database.rows(query, tie_id))
    with database.writing() as connection:
        for path, resource_id in known.items():
            if resource_id is not None and path not in listed:  # it was listed before, and has been deleted
                _forget(connection, tie_id, path)
        for path, item in listed.items():
            resource_id = item.resource_id or ""
            if known.get(path) == resource_id:
                continue
            is_known_from_launch = path in known and known[path] is None
            if (target := Target.of_column(resource_id)) and not is_known_from_launch:
                _assign(connection, tie_id, item.id, target, has_link=bool(item.resource_link_id))
            _note_resource_id(connection, tie_id, path, resource_id)


def _note_resource_id(connection: Connection, tie_id: int, path: str, resource_id: str) -> None:
    statement = "UPDATE lti_columns SET resource_id = ? WHERE tie_id = ? AND path = ?"
    connection.execute(statement, (resource_id, tie_id, path))


def _assign(connection: Connection, tie_id: int, url: str, target: Target, has_link: bool) -> None:
    connection.execute(
        """INSERT INTO lti_columns (tie_id, path, url, course, quiz, has_link) VALUES (?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET course = excluded.course, quiz = excluded.quiz, has_link = excluded.has_link""",
        (tie_id, _path(url), url, target.course, target.quiz, has_link),
    )


def _forget(connection: Connection, tie_id: int, path: str) -> None:
    column = "FROM lti_columns WHERE tie_id = ? AND path = ?"
    connection.execute(f"DELETE FROM lti_scores WHERE column_id IN (SELECT id {column})", (tie_id, path))
    connection.execute(f"DELETE {column}", (tie_id, path))
