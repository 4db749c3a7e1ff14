"""The registered platforms, and the LMS courses that an instructor has tied to this course."""

from dataclasses import dataclass, replace
from sqlite3 import Connection

import msgspec

from grader.lti.launches import Launch, LmsCourse
from grader.lti.platforms import Platform


@dataclass(frozen=True)
class Tie:
    id: int
    platform: Platform
    lms_course: LmsCourse
    section: str  # in which its new students and its TAs are put; "" for none
    has_term_link: bool  # if so, kmquiz makes a column for each quiz that has none
    adopted: tuple[str, ...]  # the other kmquiz courses whose links an instructor said lead to this one's quizzes
    listed_at: float  # when its class list was last read
    problem: str  # why its class list or columns could not be read since


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def read_platforms(db: Connection) -> dict[int, Platform]:
    rows = db.execute("SELECT id, platform FROM lti_platforms ORDER BY id").fetchall()
    return {number: msgspec.json.decode(platform, type=Platform) for number, platform in rows}


def save_platform(db: Connection, platform: Platform) -> None:
    """Add a registration. One with the same issuer and client id is corrected, and keeps its ties."""
    with db:
        db.execute(
            """INSERT INTO lti_platforms (issuer, client_id, platform) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET platform = excluded.platform""",
            (platform.issuer, platform.client_id, _json(platform)),
        )


def remove_platform(db: Connection, platform_id: int) -> None:
    for (tie_id,) in db.execute("SELECT id FROM lti_ties WHERE platform_id = ?", (platform_id,)).fetchall():
        remove_tie(db, tie_id)
    with db:
        db.execute("DELETE FROM lti_platforms WHERE id = ?", (platform_id,))


def _ties(db: Connection, condition: str, *values: object) -> list[Tie]:
    rows = db.execute(
        f"""SELECT lti_ties.id, platform, lms_course, section, has_term_link, adopted, listed_at, problem
        FROM lti_ties JOIN lti_platforms ON lti_platforms.id = platform_id WHERE {condition} ORDER BY lti_ties.id""",
        values,
    ).fetchall()
    return [
        Tie(
            number,
            msgspec.json.decode(platform, type=Platform),
            msgspec.json.decode(lms_course, type=LmsCourse),
            section,
            bool(has_term_link),
            msgspec.json.decode(adopted, type=tuple[str, ...]),
            listed_at,
            problem,
        )
        for number, platform, lms_course, section, has_term_link, adopted, listed_at, problem in rows
    ]


def read_ties(db: Connection) -> list[Tie]:
    return _ties(db, "1")


def tie_of(db: Connection, launch: Launch) -> Tie | None:
    """Return the tie of the LMS course that a launch came from. A copy of a tied course has another id, and none."""
    names = (launch.platform.issuer, launch.platform.client_id, launch.lms_course.deployment, launch.lms_course.id)
    return next(iter(_ties(db, "(issuer, client_id, deployment, context) = (?, ?, ?, ?)", *names)), None)


def add_tie(db: Connection, launch: Launch, section: str) -> None:
    platform, lms_course = launch.platform, launch.lms_course
    with db:
        db.execute(
            """INSERT OR IGNORE INTO lti_ties (platform_id, deployment, context, lms_course, section)
            SELECT id, ?, ?, ?, ? FROM lti_platforms WHERE issuer = ? AND client_id = ?""",
            (lms_course.deployment, lms_course.id, _json(lms_course), section, platform.issuer, platform.client_id),
        )


def remove_tie(db: Connection, tie_id: int) -> None:
    """Forget an LMS course. Its students keep their work here, and their grades there."""
    with db:
        db.execute("DELETE FROM lti_scores WHERE column_id IN (SELECT id FROM lti_columns WHERE tie_id = ?)", (tie_id,))
        db.execute("DELETE FROM lti_columns WHERE tie_id = ?", (tie_id,))
        db.execute("DELETE FROM lti_members WHERE tie_id = ?", (tie_id,))
        db.execute("DELETE FROM lti_ties WHERE id = ?", (tie_id,))


def learn_from(db: Connection, tie: Tie, launch: Launch) -> Tie:
    """Return the tie with what a launch says of its LMS course. What this launch leaves out is kept from earlier."""
    known, told = tie.lms_course, launch.lms_course
    lms_course = replace(
        told,
        product=told.product or known.product,
        members_url=told.members_url or known.members_url,
        columns_url=told.columns_url or known.columns_url,
        scopes=told.scopes or known.scopes,
        origins=tuple(sorted({*known.origins, *told.origins})),
    )
    if lms_course != known:
        with db:
            db.execute("UPDATE lti_ties SET lms_course = ? WHERE id = ?", (_json(lms_course), tie.id))
    return replace(tie, lms_course=lms_course)


def note_term_link(db: Connection, tie: Tie, has_term_link: bool) -> None:
    with db:
        db.execute("UPDATE lti_ties SET has_term_link = ? WHERE id = ?", (has_term_link, tie.id))


def adopt_links(db: Connection, tie: Tie, other_course: str) -> None:
    with db:
        db.execute("UPDATE lti_ties SET adopted = ? WHERE id = ?", (_json([*tie.adopted, other_course]), tie.id))


def note_problem(db: Connection, tie: Tie, problem: str) -> None:
    with db:
        db.execute("UPDATE lti_ties SET problem = ? WHERE id = ? AND problem != ?", (problem, tie.id, problem))
