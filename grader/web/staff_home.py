"""The staff's pages for a whole course: its quizzes, its people and links, and the term.

Everyone signs in by a private link, which an instructor can replace here. A lone quiz is one that is served with no
course file. Its staff share one link, so each is asked for their name. A TA's counts cover only the students whom they
look after.
"""

from collections import Counter
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple

from markupsafe import Markup
from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, HTMLResponse, Response

from grader.grading.access import phase_of_class
from grader.operations.links import link_to, write_links
from grader.reports.listings import review_items
from grader.store.facts import EVERYONE
from grader.store.folder import LINKS, STAFF_LINKS
from grader.store.results import read_results
from grader.web import jobs
from grader.web.guard import POLICY
from grader.web.queue import Reviewer
from grader.web.quizzes import ServedQuiz
from grader.web.staff import NAME_COOKIE, StaffVisit, any_staff, instructor, name_cookie, staff
from grader.web.visits import redirect_to, route

LONGEST_NAME = 60


class HomeQuizRow(NamedTuple):
    """One quiz on the course's page, with counts of the students whom the visitor looks after."""

    slug: str
    title: str
    phase: str
    opens: str
    due: str
    students: int
    handed_in: int
    second_looks: int
    to_review: int | None  # None if work has come in since the results were written


def _name(visit: StaffVisit) -> Response:
    """Ask for the name of someone who shares a lone quiz's staff link, and keep it in a cookie."""
    name = " ".join(visit.text("name").split())
    if not (visit.is_post and 0 < len(name) <= LONGEST_NAME and name.isprintable()):
        return visit.page("name", 400 if visit.is_post else 200, longest=LONGEST_NAME)
    return visit.remember(redirect_to("/staff"), NAME_COOKIE, name_cookie(Reviewer(name, token_hex(4))))


def _to_review(visit: StaffVisit, quiz: ServedQuiz, students: set[str]) -> int:
    """Return how many items of the last results wait for this member of staff, apart from second looks."""
    results = replace(read_results(quiz.folder, quiz.slug), appeals=())
    return sum(item.student in students or visit.has_whole_class for item in review_items(results))


def _quiz_row(visit: StaffVisit, quiz: ServedQuiz) -> HomeQuizRow:
    """Return a quiz's row on the staff's home page. Its review count is left out while its results are behind."""
    quiz.live.hand_in_saved_work()
    with quiz.live.reading() as cases:
        students = {student_id for student_id, student in cases.students.items() if visit.member.looks_after(student)}
        dates, is_behind = cases.dates(EVERYONE), bool(cases.state.attempts) and quiz.live.has_unshown
        row = HomeQuizRow(
            slug=quiz.slug,
            title=cases.sheet.title,
            phase=phase_of_class(cases),
            opens=visit.when(dates.opens, cases.calendar) if dates.opens else "",
            due=visit.when(dates.due, cases.calendar) if dates.due else "",
            students=len(students),
            handed_in=len(students & cases.sorted.claims.keys()),  # those who have any attempt
            second_looks=sum(student in students for student, _ in cases.state.waiting),
            to_review=None,
        )
    return row if is_behind else row._replace(to_review=_to_review(visit, quiz, students))


def _course(visit: StaffVisit) -> Response:
    """Show the course's quizzes and staff. One lone quiz has no such page, and goes to its overview."""
    quizzes, course = visit.site.quizzes, visit.served.course
    if visit.served.is_lone and len(quizzes) == 1:
        return redirect_to(f"/staff/quiz/{next(iter(quizzes))}")
    people = [] if visit.served.is_lone else [member for member in course.people().values() if member.active]
    members = [member for member in people if member.is_staff]
    tokens = course.links(member.id for member in members) if visit.is_instructor else {}
    return visit.page(
        "course",
        title=course.settings.title or "Quizzes",
        member=visit.member,
        lines=[_quiz_row(visit, quiz) for quiz in quizzes.values()],
        staff=members,
        links={person: link_to(course, token) for person, token in tokens.items()},
        sections=Counter(member.sections[0] for member in people if member.sections and not member.is_staff),
    )


def _replace_link(visit: StaffVisit) -> Response:
    """Give someone a new link. An instructor who replaces their own stays signed in."""
    course = visit.served.course
    if visit.served.is_lone or not (member := course.person(visit.text("person"))):
        raise HTTPException(404, "Nobody of that name is in the course.")
    token = course.replace_link(member.id)
    write_links(course)
    if member.id == visit.member.id:
        return visit.remember(redirect_to("/staff"), visit.served.cookie(for_staff=True), token)
    return redirect_to("/staff#staff")


def _links(visit: StaffVisit) -> Response:
    """Send the table of the students' links, or of the staff's."""
    name = visit.request.path_params["name"]
    write_links(visit.served.course)
    if visit.served.is_lone or name not in (LINKS, STAFF_LINKS):
        raise HTTPException(404, "There is no such file.")
    return FileResponse(visit.served.course.folder / name, filename=name)


def framed(page: str, back: str, more: Markup | None = None) -> Response:
    """Return a self-contained page, whose script is in it, with a way back.

    Such a page is a report. Its script is inline, so the usual security policy is eased for it.
    """
    links = Markup('<main><p><a href="%s">← Back</a>%s</p>') % (back, more or "")
    policy = POLICY.replace("script-src 'self'", "script-src 'unsafe-inline'")
    return HTMLResponse(page.replace("<main>", links, 1), headers={"content-security-policy": policy})


def _folders(visit: StaffVisit) -> list[Path]:
    """Return the folders that make up the term. Refuse a TA who has only some sections."""
    visit.require_whole_class()
    return [served.course.folder for served in visit.site.courses]


def _term(visit: StaffVisit) -> Response:
    """Show the term's totals."""
    page = visit.site.pools.review.run(visit.who, jobs.term_page, _folders(visit))
    return framed(page, "/staff", Markup(' · <a href="/staff/term.csv">Download term.csv</a>'))


def _term_table(visit: StaffVisit) -> Response:
    """Send term.csv."""
    table = visit.site.pools.review.run(visit.who, jobs.term_table, _folders(visit))
    return Response(table, media_type="text/csv", headers={"content-disposition": 'attachment; filename="term.csv"'})


ROUTES = [
    route("/staff", staff, _course),
    route("/staff/name", any_staff, _name, "GET POST"),
    route("/staff/link", instructor, _replace_link, "POST"),
    route("/staff/files/{name}", instructor, _links),
    route("/staff/term", staff, _term),
    route("/staff/term.csv", staff, _term_table),
]
