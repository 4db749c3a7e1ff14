"""The page "Your data", where anyone can pick a kind of question, type their own data, and get the worked solution.

data_forms.py builds the form and solves it. The page needs no link, and the server keeps nothing of what is typed
there. It refuses data that are in an open quiz, and notes that it has solved those of a closed one.
"""

from dataclasses import replace
from urllib.parse import urlencode

from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response

from grader.student.skills import WEEK_OF
from grader.web import data_forms
from grader.web.data_forms import SolvedForm
from grader.web.limits import CLOSED, is_still_asked, limits_of
from grader.web.visits import Visit, anyone, route
from problems.errors import unknown
from problems.topics import TOPICS
from templates.titles import kind_title, kinds_matching

LONGEST_ADDRESS = 8000  # characters, which browsers and proxies all take
IN_A_QUIZ = "These data are in a graded quiz that someone can still answer."


def _kinds(visit: Visit) -> Response:
    """Show the kinds to choose from, or those that a search finds."""
    limits, search = limits_of(visit), visit.text("search")[:100]
    open_weeks = {week for week in TOPICS if limits.solves(week)}
    found = [(kind, WEEK_OF[kind]) for kind in kinds_matching(search)]
    return visit.page("kinds", topics=TOPICS, open_weeks=open_weeks, search=search, found=found)


def _worked(visit: Visit, kind: str, texts: dict[str, str], labelled: bool) -> SolvedForm:
    """Return the solution for the typed data, or the reason why none is shown."""
    try:
        worked = visit.site.pools.solving.run(visit.who, data_forms.worked, kind, texts, labelled)
    except HTTPException as error:  # the server is busy, or the work took too long
        return SolvedForm({}, {"": error.detail})
    # Traces are digests by which these data are recognised, whatever their names and order.
    if is_still_asked(visit, set(worked.traces)):
        return replace(worked, faults={"": IN_A_QUIZ}, working=Markup())
    for quiz in visit.site.quizzes.values():
        # A quiz that has closed may yet be opened again for someone whose data these are.
        quiz.note_solved(WEEK_OF[kind], set(worked.traces))
    return worked


def _solve(visit: Visit) -> Response:
    """Show a kind's form, with the working for any data that were sent."""
    kind = visit.text("kind")
    if not kind:
        return _kinds(visit)
    if kind not in WEEK_OF:
        raise unknown("kind", kind, WEEK_OF)
    if not limits_of(visit).solves(WEEK_OF[kind]):
        raise HTTPException(403, CLOSED)
    form = visit.site.pools.practice.run(visit.who, data_forms.form_for, kind)
    wants_example, labelled = bool(visit.text("example")), bool(visit.text("labelled"))
    # Only line breaks are stripped: a tab at the start is a pasted table's empty first cell.
    sent = visit.form if visit.is_post else visit.request.query_params
    typed = {box.name: str(sent.get(box.name)).strip("\r\n") for box in form.boxes if visit.text(box.name)}
    typed = {box.name: box.example for box in form.boxes} if wants_example else typed
    texts = {box.name: typed[box.name] for box in form.boxes if typed.get(box.name, "") not in ("", box.default)}
    # A page that has its data in its address can be reloaded, and reached again by Back.
    address = "/solve?" + urlencode({"kind": kind, "do": "solve", "labelled": "yes" if labelled else ""} | texts)
    if visit.is_post and len(address) <= LONGEST_ADDRESS:
        return RedirectResponse(address + "#outcome", 303)
    is_asked = visit.is_post or wants_example or bool(visit.text("do"))
    worked = _worked(visit, kind, texts, labelled) if is_asked else SolvedForm({}, {})
    # The page warns of boxes that still hold the example, beside others that the user has changed.
    examples = {box.name for box in form.boxes if box.example and _same(texts.get(box.name, ""), box.example)}
    return visit.page(
        "solve",
        400 if worked.faults else 200,
        kind=kind,
        title=kind_title(kind),
        form=form,
        texts=texts,
        labelled=labelled,
        worked=worked,
        left_over=examples if examples != texts.keys() else set(),
    )


def _same(typed: str, example: str) -> bool:
    return typed.split() == example.split()


ROUTES = [route("/solve", anyone, _solve, "GET POST")]
