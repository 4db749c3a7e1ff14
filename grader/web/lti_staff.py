"""The staff's LMS pages: what is registered and tied, who is who, and which scores have gone.

An LMS is first registered, and then one or more of its courses are tied to this course (lti/ties.py). The overview has
a card for each tie, with each quiz's gradebook column. The scores page shows one column's outbox (lti/outbox.py), and
the class page shows which student each LMS account is. The work is done in grader/lti.
"""

from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import Response

from grader.lti import one_time, ties
from grader.lti.columns import Column, read_columns
from grader.lti.enrolment import class_lists, enrol, match_by_hand, students_by_account, students_who_left
from grader.lti.outbox import Outbox, State
from grader.lti.participants import read_participants
from grader.lti.platforms import origin_of
from grader.lti.ties import CourseTie
from grader.lti.tool import Tool
from grader.store import clock
from grader.store.ids import caseless
from grader.web.staff import StaffVisit, instructor, staff
from grader.web.visits import redirect_to, route
from problems.errors import InputError

LMS = "/staff/lms"


class LmsQuizRow(NamedTuple):
    """One quiz in a tied course's card, with its column and how many of its scores are in each state."""

    title: str
    column: Column | None
    counts: Counter[State]
    problem: str  # why its scores cannot be worked out


class TieCard(NamedTuple):
    """What the overview shows of one tied LMS course."""

    tie: CourseTie
    students: int
    listed_at: datetime | None
    lines: list[LmsQuizRow]
    other_terms: list[str]  # the kmquiz courses for which some of its columns were made


def tool_of(visit: StaffVisit) -> Tool:
    if visit.site.lms is None:
        raise HTTPException(404, "Only a course, and not a lone quiz, can be tied to an LMS.")
    return visit.site.lms


def _card(visit: StaffVisit, tool: Tool, tie: CourseTie) -> TieCard:
    """Return the overview's card for one tied LMS course."""
    columns, outbox, lines = tool.columns(tie), Outbox(tool.database), []
    for quiz in visit.site.quizzes.values():
        title, problem = quiz.live.sheet.title, tool.quiz_problems.get(quiz.name, "")
        own = [column for column in columns if column.quiz == quiz.name]
        lines += [LmsQuizRow(title, column, outbox.counts(column.id), problem) for column in own]
        if not own and quiz.live.sheet.mode == "graded":
            lines.append(LmsQuizRow(title, None, Counter(), problem))
    roles = [participant.role for participant in read_participants(tool.database, tie.id).values()]
    courses = {column.course for column in read_columns(tool.database, tie.id)}
    other_terms = sorted(course for course in courses if not tool.is_for_this_course(tie, course))
    listed_at = datetime.fromtimestamp(tie.listed_at, UTC) if tie.listed_at else None
    return TieCard(tie, roles.count("student"), listed_at, lines, other_terms)


def _overview(visit: StaffVisit, registration_url: str = "", tie_code: str = "") -> Response:
    """Show what is registered and tied, with any code that has just been made."""
    tool = tool_of(visit)
    people = tool.course.people()
    lists = class_lists(tool.course, people) if tool.is_set_up else {}
    return visit.page(
        "lti/overview",
        # LTI needs an https address, or one on this same machine.
        is_reachable=bool(origin_of(tool.addresses.root)),
        platforms=tool.platforms(),
        cards=[_card(visit, tool, tie) for tie in tool.ties()],
        unmatched=sum(len(class_list.matches) for class_list in lists.values()),
        left=len(students_who_left(people, lists)),
        registration_url=registration_url,
        tie_code=tie_code,
    )


def _new_code(visit: StaffVisit) -> Response:
    """Make a one-time code and show it. It is shown only once, since only its digest is kept."""
    tool = tool_of(visit)
    tool.set_up()
    if visit.text("for") == "tie":
        return _overview(visit, tie_code=one_time.new_code(tool.database, "tie"))
    code = one_time.new_code(tool.database, "register")
    return _overview(visit, registration_url=f"{tool.addresses.root}/lti/register?code={code}")


def _remove_platform(visit: StaffVisit) -> Response:
    tool = tool_of(visit)
    if visit.number("platform") in tool.platforms():
        ties.remove_platform(tool.database, visit.number("platform"))
        enrol(tool.course)
        tool.note_origins()
    return redirect_to(LMS)


def _change_tie(visit: StaffVisit) -> Response:
    """Do what a button on a tied course's card asks. The default is to read everything and try again now."""
    tool, action = tool_of(visit), visit.text("do")
    tie = next((tie for tie in tool.ties() if tie.id == visit.number("tie")), None)
    if tie is None:
        raise HTTPException(404, "That LMS course is no longer tied.")
    if action == "untie":
        ties.remove_tie(tool.database, tie.id)
        enrol(tool.course)
        tool.note_origins()
    elif action == "adopt":
        ties.adopt_links(tool.database, tie, visit.text("course"))
    elif action == "stop making columns":
        ties.note_term_link(tool.database, tie, has_term_link=False)
    else:
        tool.read_class_list(tie)
        tool.read_gradebook(tie)
        for column in tool.columns(tie):
            Outbox(tool.database).try_now(column.id)
        tool.wants_retry = True
    return redirect_to(LMS)


def _scores(visit: StaffVisit) -> Response:
    """Show one column's scores, or record an instructor's choice about those on which the LMS disagrees."""
    tool, number = tool_of(visit), visit.number("column")
    found = [(tie, column) for tie in tool.ties() for column in tool.columns(tie) if column.id == number]
    if not found:
        raise HTTPException(404, "The LMS no longer has that column.")
    (tie, column), outbox = found[0], Outbox(tool.database)
    if visit.is_post:
        visit.require_instructor()
        outbox.choose(column.id, map(str, visit.form.getlist("user")), visit.text("do"))
        return redirect_to(f"{LMS}/scores", {"column": column.id})
    people, students = tool.course.people(), students_by_account(tool.course, tie.platform.issuer)
    rows = [(entry, people[students[entry.user_id]]) for entry in outbox.entries(number) if entry.user_id in students]
    titles = {quiz.name: quiz.live.sheet.title for quiz in visit.site.quizzes.values()}
    return visit.page(
        "lti/scores",
        tie=tie,
        column=column,
        title=titles.get(column.quiz, column.quiz),
        rows=[(entry, student) for entry, student in rows if visit.member.looks_after(student)],
    )


def _class_list(visit: StaffVisit) -> Response:
    """Show which student each LMS account is, and who is unmatched or has left."""
    tool = tool_of(visit)
    people = tool.course.people()
    lists = class_lists(tool.course, people) if tool.is_set_up else {}
    matched = {student for class_list in lists.values() for student in class_list.students.values()}
    students = [member for member in people.values() if member.active and not member.is_staff]
    return visit.page(
        "lti/class_list",
        lists=lists,
        people=people,
        without_account=[member for member in students if member.id not in matched],
        left=students_who_left(people, lists),
        correcting=(visit.text("issuer"), visit.text("user")),
    )


def _match(visit: StaffVisit) -> Response:
    """Record which student some accounts are, or that each is a new one."""
    tool, student = tool_of(visit), None
    if not tool.ties():
        raise HTTPException(404, "No LMS course is tied.")
    if visit.text("do") != "new":
        students = {caseless(student): student for student in tool.course.students()}
        if (student := students.get(caseless(visit.text("student")))) is None:
            raise InputError(f'No student has the id "{visit.text("student")}". Go back, and choose one from the list.')
    match_by_hand(tool.course, visit.text("issuer"), dict.fromkeys(map(str, visit.form.getlist("user")), student))
    return redirect_to(f"{LMS}/class")


def _remove_leavers(visit: StaffVisit) -> Response:
    tool = tool_of(visit)
    with tool.database.writing():
        people, named = tool.course.people(), visit.form.getlist("student")
        left = students_who_left(people, class_lists(tool.course, people) if tool.is_set_up else {})
        tool.course.save_people(member.leaving(clock.timestamp()) for member in left if member.id in named)
    return redirect_to(f"{LMS}/class")


ROUTES = [
    route(LMS, staff, _overview),
    route(f"{LMS}/code", instructor, _new_code, "POST"),
    route(f"{LMS}/platform", instructor, _remove_platform, "POST"),
    route(f"{LMS}/tie", instructor, _change_tie, "POST"),
    route(f"{LMS}/scores", staff, _scores, "GET POST"),
    route(f"{LMS}/class", instructor, _class_list),
    route(f"{LMS}/match", instructor, _match, "POST"),
    route(f"{LMS}/left", instructor, _remove_leavers, "POST"),
]
