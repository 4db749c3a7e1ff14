"""A student's home page for the term, and their marks on each quiz."""

from typing import NamedTuple

from starlette.responses import Response

from grader.store.facts import Appealed
from grader.web import papers
from grader.web.answering import HOME, StudentVisit, student_visit
from grader.web.quizzes import Standing
from grader.web.scanning import own_pages
from grader.web.visits import Visit, anyone, go, person_in, route
from problems.errors import InputError

LONGEST_APPEAL = 2000


class OwnQuiz(NamedTuple):
    home: str
    standing: Standing
    due: str
    opens: str


def _home(visit: Visit) -> Response:
    if not visit.site.courses:
        return go("/practice")
    own, title, name, is_staff = [], "", "", False
    for served in visit.site.courses:
        is_staff = is_staff or bool(person_in(visit.request, served, staff=True))
        if not (member := person_in(visit.request, served)):
            continue
        title, name = served.course.settings.title, member.name or member.id
        for quiz in served.quizzes.values():
            if standing := quiz.standing(member.id):
                times = (standing.access.dates.due, standing.access.dates.opens)
                due, opens = (visit.when(time, served.course.calendar) if time else "" for time in times)
                own.append(OwnQuiz(quiz.home(member.id), standing, due, opens))
    return visit.page("home", own=own, title=title, signed_in=name, is_staff=is_staff)


def _ask_for_a_second_look(visit: StudentVisit) -> Response:
    standing, part, reason = visit.standing, visit.text("part"), visit.text("reason")
    if not standing.has_marks or part not in standing.sheet.parts or not 0 < len(reason) <= LONGEST_APPEAL:
        raise InputError(f"Choose a part that has marks, and say why in at most {LONGEST_APPEAL:,} characters.")
    visit.site.hand_ins.count(visit.who)
    appeal = Appealed(visit.student, part, reason)
    visit.quiz.live.record("ask for a second look", visit.student, lambda _: [appeal], lasting=True)
    return go(f"{visit.home}/marks#again")


def _marks(visit: StudentVisit) -> Response:
    if visit.is_post:
        return _ask_for_a_second_look(visit)
    lane, student = visit.site.lanes.marks, visit.student
    body = lane.run(visit.who, papers.marks_page, visit.quiz.folder, student) if visit.standing.has_marks else ""
    with visit.quiz.live.reading() as cases:
        asked = cases.state.appeals.get(student, [])
        appeals = [(appeal, appeal in cases.state.waiting.get((student, appeal.part), ())) for appeal in asked]
    return visit.page("marks", feedback=body, pages=own_pages(visit), appeals=appeals, longest=LONGEST_APPEAL)


ROUTES = [route("/", anyone, _home), route(f"{HOME}/marks", student_visit, _marks, "GET POST")]
