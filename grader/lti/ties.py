"""Store the registered LMSs, which LTI calls platforms, and the LMS courses that are tied to this course.

Registering an LMS lets nobody in, since it serves many courses. An instructor must also tie one of its courses to this
one. The tie keeps what the launches from that course have told of it, such as the address of its class list. A launch
is the signed message that comes with someone who opens a link to kmquiz.
"""

from dataclasses import dataclass, replace
from typing import Literal

import msgspec

from grader.lti.launches import Launch, LmsCourse
from grader.lti.platforms import Platform
from grader.store.database import Database


@dataclass(frozen=True)
class CourseTie:
    """An LMS course whose people an instructor has let into this course."""

    id: int
    platform: Platform
    lms_course: LmsCourse
    section: str  # in which its new students and its TAs are put; "" for none
    has_term_link: bool  # it links to the whole term, so kmquiz makes a column for each quiz that has none
    adopted: tuple[str, ...]  # the other kmquiz courses whose links an instructor said lead to this one's quizzes
    listed_at: float  # when its class list was last read, or 0 if it never was
    problems: dict[str, str]  # why its class list or its columns cannot be had at present


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def read_platforms(database: Database) -> dict[int, Platform]:
    rows = database.rows("SELECT id, platform FROM lti_platforms ORDER BY id")
    return {number: msgspec.json.decode(platform, type=Platform) for number, platform in rows}


def save_platform(database: Database, platform: Platform) -> None:
    """Add a registration. One with the same issuer and client id is corrected, and keeps its ties."""
    with database.writing() as connection:
        connection.execute(
            """INSERT INTO lti_platforms (issuer, client_id, platform) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET platform = excluded.platform""",
            (platform.issuer, platform.client_id, _json(platform)),
        )


def remove_platform(database: Database, platform_id: int) -> None:
    with database.writing() as connection:
        for (tie_id,) in database.rows("SELECT id FROM lti_ties WHERE platform_id = ?", platform_id):
            remove_tie(database, tie_id)
        connection.execute("DELETE FROM lti_platforms WHERE id = ?", (platform_id,))


def _ties(database: Database, condition: str, *values: object) -> list[CourseTie]:
    """Return the ties that meet an SQL condition."""
    rows = database.rows(
        f"""SELECT lti_ties.id, platform, lms_course, section, has_term_link, adopted, listed_at, problems
        FROM lti_ties JOIN lti_platforms ON lti_platforms.id = platform_id WHERE {condition} ORDER BY lti_ties.id""",
        *values,
    )
    return [
        CourseTie(
            number,
            msgspec.json.decode(platform, type=Platform),
            msgspec.json.decode(lms_course, type=LmsCourse),
            section,
            bool(has_term_link),
            msgspec.json.decode(adopted, type=tuple[str, ...]),
            listed_at,
            msgspec.json.decode(problems, type=dict[str, str]),
        )
        for number, platform, lms_course, section, has_term_link, adopted, listed_at, problems in rows
    ]


def read_ties(database: Database) -> list[CourseTie]:
    return _ties(database, "1")


def tie_of(database: Database, launch: Launch) -> CourseTie | None:
    """Return the tie of the LMS course that a launch came from. A copy of a tied course has another id, and none."""
    names = (launch.platform.issuer, launch.platform.client_id, launch.lms_course.deployment, launch.lms_course.id)
    return next(iter(_ties(database, "(issuer, client_id, deployment, context) = (?, ?, ?, ?)", *names)), None)


def add_tie(database: Database, launch: Launch, section: str) -> None:
    platform, lms_course = launch.platform, launch.lms_course
    with database.writing() as connection:
        connection.execute(
            """INSERT OR IGNORE INTO lti_ties (platform_id, deployment, context, lms_course, section)
            SELECT id, ?, ?, ?, ? FROM lti_platforms WHERE issuer = ? AND client_id = ?""",
            (lms_course.deployment, lms_course.id, _json(lms_course), section, platform.issuer, platform.client_id),
        )


def remove_tie(database: Database, tie_id: int) -> None:
    """Forget an LMS course. Its students keep their work here, and their grades there."""
    with database.writing() as connection:
        connection.execute(
            "DELETE FROM lti_scores WHERE column_id IN (SELECT id FROM lti_columns WHERE tie_id = ?)", (tie_id,)
        )
        connection.execute("DELETE FROM lti_columns WHERE tie_id = ?", (tie_id,))
        connection.execute("DELETE FROM lti_participants WHERE tie_id = ?", (tie_id,))
        connection.execute("DELETE FROM lti_ties WHERE id = ?", (tie_id,))


def learn_from(database: Database, tie: CourseTie, launch: Launch) -> CourseTie:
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
        with database.writing() as connection:
            connection.execute("UPDATE lti_ties SET lms_course = ? WHERE id = ?", (_json(lms_course), tie.id))
    return replace(tie, lms_course=lms_course)


def note_term_link(database: Database, tie: CourseTie, has_term_link: bool) -> None:
    with database.writing() as connection:
        connection.execute("UPDATE lti_ties SET has_term_link = ? WHERE id = ?", (has_term_link, tie.id))


def adopt_links(database: Database, tie: CourseTie, other_course: str) -> None:
    with database.writing() as connection:
        connection.execute(
            "UPDATE lti_ties SET adopted = ? WHERE id = ?", (_json([*tie.adopted, other_course]), tie.id)
        )


def note_problem(database: Database, tie: CourseTie, about: Literal["list", "columns"], problem: str) -> None:
    """Record what is wrong with one of the LMS course's services, or with "" that nothing is."""
    # Patching with null removes the entry. The row is written only if that changes it.
    patched = "json_patch(problems, ?1)"
    with database.writing() as connection:
        statement = f"UPDATE lti_ties SET problems = {patched} WHERE id = ?2 AND problems != {patched}"
        connection.execute(statement, (_json({about: problem or None}), tie.id))
