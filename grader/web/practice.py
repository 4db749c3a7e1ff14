"""Practice and a student's own data. They need no link, and the server keeps nothing of them."""

from contextlib import suppress
from dataclasses import dataclass
from secrets import choice, randbits
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from grader.student.practising import COMEBACK
from grader.web import exercises
from grader.web.exercises import PART, Exercise, Pick
from grader.web.quizzes import Graded
from grader.web.visits import LONGEST_TEXT, Visit, anyone, go, route
from problems.drawing.variant import NoData
from problems.errors import InputError, unknown
from problems.topics import DEFAULT_WEEK, TOPICS, weeks_of

MISSED, MOST_MISSED, DRAWS = "kmquiz-missed", 20, 12
CLOSED = "A graded quiz on this is open, so it is closed here until that quiz is over."


class Missed(NamedTuple):
    """An ask that went wrong. It comes back when `wait` other questions have passed."""

    kind: str
    ask: str
    week: int
    wait: int


@dataclass(frozen=True)
class Limits:
    """What the graded quizzes keep out of practice."""

    every: list[Graded]
    open: list[Graded]

    def kinds(self, week: int) -> list[str]:
        """A week has only so many statements, so practice would show the quiz's own."""
        has_statements = not any(week in each.statements for each in self.open)
        return TOPICS[week].kinds.split() + ["concept"] * has_statements

    def solves(self, week: int) -> bool:
        return not any(week in each.weeks for each in self.open)


def _limits(visit: Visit) -> Limits:
    found = [each for quiz in visit.site.quizzes.values() if (each := quiz.graded())]
    return Limits([graded for graded, _ in found], [graded for graded, is_open in found if is_open])


def _is_in(quizzes: list[Graded], exercise: Exercise) -> bool:
    return any(exercise.data in each.data for each in quizzes)


def _missed(visit: Visit) -> list[Missed]:
    missed = []
    for entry in visit.request.cookies.get(MISSED, "").split("|")[:MOST_MISSED]:
        with suppress(ValueError, KeyError):  # it is the browser's, so it may be anything
            kind, ask, week, wait = entry.split(":")
            missed += [Missed(kind, ask, int(week), int(wait))] * (kind in f"{TOPICS[int(week)].kinds} concept".split())
    return missed


def _keeping(visit: Visit, response: Response, missed: list[Missed]) -> Response:
    return visit.remember(response, MISSED, "|".join(":".join(map(str, each)) for each in missed[-MOST_MISSED:]))


def _pick(visit: Visit, limits: Limits) -> Pick:
    week, kind = weeks_of(visit.number("week", DEFAULT_WEEK))[0], visit.text("kind")
    if kind and kind not in limits.kinds(week):
        raise HTTPException(403, CLOSED) if kind == "concept" else unknown("kind", kind, limits.kinds(week))
    return Pick(kind, visit.text("ask"), week, visit.text("difficulty", "medium"), visit.number("number"))


def _weeks(visit: Visit) -> Response:
    limits = _limits(visit)
    weeks = [(week, topic.title, limits.kinds(week)) for week, topic in TOPICS.items() if topic.kinds]
    return visit.page("weeks", weeks=weeks, missed=_missed(visit))


def _fresh(visit: Visit, pick: Pick, limits: Limits) -> Pick:
    """Where a large class has been dealt nearly all that a kind can draw, those of closed quizzes will do."""
    spare = None
    for _ in range(DRAWS):
        with suppress(NoData):
            drawn = visit.site.lanes.practice.run(visit.who, exercises.exercise, pick._replace(number=randbits(48)))
            if not _is_in(limits.every, drawn):
                return drawn.pick
            spare = spare if _is_in(limits.open, drawn) else drawn.pick
    if spare is None:
        raise HTTPException(403, "No question of this kind could be drawn that is not in an open quiz. Try another.")
    return spare


def _next(visit: Visit) -> Response:
    limits, missed = _limits(visit), _missed(visit)
    pick, only = _pick(visit, limits), visit.text("only")
    kinds = [kind for kind in limits.kinds(pick.week) if only in ("", kind)]
    if not kinds:
        raise HTTPException(403, CLOSED)
    due = (each for each in missed if each.week == pick.week and each.kind in kinds and each.wait <= 0)
    if back := None if pick.kind else next(due, None):
        pick = pick._replace(kind=back.kind, ask=back.ask)
    pick = _fresh(visit, pick._replace(kind=pick.kind or choice(kinds)), limits)
    later = [each._replace(wait=COMEBACK if each == back else max(each.wait - 1, 0)) for each in missed]
    query = pick._asdict() | ({"only": only} if only else {}) | ({"again": 1} if back else {})
    return _keeping(visit, go("/practice/question", query), later)


def _question(visit: Visit) -> Response:
    limits, action, typed = _limits(visit), visit.text("do"), visit.text(PART)
    pick = _pick(visit, limits)
    exercise = visit.site.lanes.practice.run(visit.who, exercises.exercise, pick, typed, action == "check")
    if _is_in(limits.open, exercise):
        raise HTTPException(403, CLOSED)
    if action == "read":
        return JSONResponse(exercise.said)
    look, tries = exercise.said[PART].look, visit.number("tries")
    shown = len(exercise.steps) if action == "solution" else visit.number("steps") + (action == "step")
    is_try, is_solved = look in ("right", "partial", "wrong"), look == "right" or shown >= len(exercise.steps) > 0
    response = visit.page(
        "exercise",
        exercise=exercise,
        topic=TOPICS[pick.week].title,
        query=visit.request.query_params,
        texts={PART: typed},
        tries=tries + is_try,
        hinted=action == "hint" or visit.number("hinted"),
        shown=shown,
        is_solved=is_solved or action == "solution",
        action=action,
        longest=LONGEST_TEXT,
    )
    if tries or not (is_try or is_solved):
        return response
    this = Missed(pick.kind, exercise.pick.ask, pick.week, COMEBACK - 1)
    others = [each for each in _missed(visit) if each[:3] != this[:3]]
    return _keeping(visit, response, others + [this] * (look != "right" or shown > 0))


def _solve(visit: Visit) -> Response:
    limits, kind = _limits(visit), visit.text("kind")
    weeks = [(week, topic.title, topic.kinds.split(), limits.solves(week)) for week, topic in TOPICS.items()]
    if not kind:
        return visit.page("kinds", weeks=[each for each in weeks if each[2]])
    allowed = {name: solves for _, _, kinds, solves in weeks for name in kinds}
    if kind not in allowed:
        raise unknown("kind", kind, allowed)
    if not allowed[kind]:
        raise HTTPException(403, CLOSED)
    about, fields = visit.site.lanes.practice.run(visit.who, exercises.boxes_for, kind)
    texts = {each.name: visit.text(each.name) if visit.is_post else each.example for each in fields}
    working, problem = "", ""
    try:
        if visit.is_post:
            given = {name: text for name, text in texts.items() if text}
            solved, traces = visit.site.lanes.solving.run(visit.who, exercises.working, kind, given)
            if any(quiz.is_still_asked(traces) for quiz in visit.site.quizzes.values()):
                raise InputError("These data are in a graded quiz that someone can still hand in.")
            working = solved
    except (InputError, HTTPException) as error:
        problem = error.detail if isinstance(error, HTTPException) else str(error)
    shown = {"kind": kind, "about": about, "fields": fields, "texts": texts, "working": working, "problem": problem}
    return visit.page("solve", 400 if problem else 200, **shown)


ROUTES = [
    route("/practice", anyone, _weeks),
    route("/practice/next", anyone, _next),
    route("/practice/question", anyone, _question, "GET POST"),
    route("/solve", anyone, _solve, "GET POST"),
]
