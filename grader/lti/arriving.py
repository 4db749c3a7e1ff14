"""Work out who has just opened a link to kmquiz in their LMS.

They come with a launch, the LMS's signed message, which launches.py has already checked. A tie is the record that an
instructor has let one LMS course into this course. `arrive` notes what the launch says, reads the LMS's class list
again if the person's role is a surprise, enrols them if they are new, and returns who they are here.
"""

from dataclasses import dataclass
from time import time

from grader.lti import ties
from grader.lti.accounts import Role
from grader.lti.columns import note_launched
from grader.lti.deep_linking import Target
from grader.lti.enrolment import enrol, identity_kind, staff_id_of, students_by_account
from grader.lti.launches import Launch
from grader.lti.participants import note_launch, read_participant
from grader.lti.ties import CourseTie
from grader.lti.tool import Tool
from grader.store.people import Member

FRESH_SECONDS = 10  # for which a class list is not read again on account of a launch


@dataclass(frozen=True)
class Arrival:
    """The person behind a launch: their LMS course, their role, and who they are in this course."""

    tie: CourseTie
    role: Role
    member: Member | None  # None for a guest, and for a student who is not matched yet or is off the roster
    is_matched: bool = True  # False if staff must first say which student this account is


def arrive(tool: Tool, tie: CourseTie, launch: Launch) -> Arrival:
    """Record what a launch tells of its course, its link and its person, and return who that is here."""
    database, account = tool.database, launch.account
    tie_as_it_was = tie
    tie = ties.learn_from(database, tie, launch)
    if tie != tie_as_it_was:
        tool.note_origins()  # the launch may have named another site that shows our pages in a frame
    before = read_participant(database, tie.id, account.user_id)
    listed_as = before.listed_as if before else None
    # If only one of the launch and the class list says "instructor", the list may be out of date.
    is_surprise = listed_as != account.role and "instructor" in (listed_as, account.role)
    # A list that has been failing is left to the background rounds. `listed_at` is 0 if it has never been read.
    may_read_list = not tie.problems.get("list") and time() - tie.listed_at > FRESH_SECONDS
    if may_read_list and (is_surprise or not tie.listed_at):
        tool.read_class_list(tie)
    with database.writing():
        participant = note_launch(database, tie.id, account)
        role = participant.role
        # Enrolling goes through the whole class, which a crowd of students whom the list has named must not wait for.
        name = participant.account.name
        is_news = not before or (role, name) != (before.role, before.account.name)
        if is_news or (role in ("student", "ta", "instructor") and not _member(tool, launch, role)):
            enrol(tool.course)
        _note_link(tool, tie, launch)
    member = _member(tool, launch, role)
    if member or role != "student":
        return Arrival(tie, role, member)
    is_matched = account.user_id in students_by_account(tool.course, launch.platform.issuer)
    return Arrival(tie, role, None, is_matched)


def _member(tool: Tool, launch: Launch, role: Role) -> Member | None:
    """Return the course's member who has this launch's account, or None."""
    issuer, user_id = launch.platform.issuer, launch.account.user_id
    if role == "student":
        return tool.course.identified(identity_kind(issuer), user_id)
    return tool.course.person(staff_id_of(issuer, user_id)) if role in ("instructor", "ta") else None


def _note_link(tool: Tool, tie: CourseTie, launch: Launch) -> None:
    """Record the gradebook column of the link that was opened, and whether it is the link to the whole term."""
    if launch.picking:  # an instructor is choosing links to add, so none has been opened
        return
    target = Target.of_link(launch.custom)
    if launch.column_url:
        note_launched(tool.database, tie.id, launch.column_url, target)
    if target.page == "term" and tool.is_for_this_course(tie, target.course) and not tie.has_term_link:
        ties.note_term_link(tool.database, tie, has_term_link=True)
