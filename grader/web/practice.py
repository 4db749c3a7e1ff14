"""Practice: what to practise, and one question at a time.

A question's address holds how far the student has got with it, so Back and Reload work as on any page.
"""

from collections.abc import Sequence
from contextlib import suppress
from secrets import SystemRandom, randbits
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from grader.student.mastery import Outcome, Progress, Skill, Verdict
from grader.web import exercises, own_data
from grader.web.exercises import PART, Drawn, Exercise, Pick, Work
from grader.web.learners import Guest
from grader.web.limits import CLOSED, Limits, limits_of
from grader.web.visits import Visit, anyone, go, route
from problems.drawing.variant import NoData
from problems.errors import InputError, unknown
from problems.topics import DEFAULT_WEEK, KINDS, TOPICS, weeks_of
from templates.environment import ROOT
from templates.titles import in_words, kind_title

DRAWS = 12  # tries at data that are in no open quiz
WEAKEST = 3  # the next question is of one of so many skills, which keeps practice mixed
EVERY_STEP = 999
LONGEST_ANSWER = 2000  # characters, since an answer goes into an address


def _skills(visit: Visit, limits: Limits) -> list[Skill]:
    """Return the skills that this run of questions is drawn from."""
    first, last = sorted((visit.number("from", 1), visit.number("to")))
    weeks = f"{first}-{last}" if visit.text("to") else visit.text("week")
    only = visit.text("only") or visit.text("kind")
    if only and only not in KINDS:
        raise unknown("kind", only, KINDS)
    skills = [skill for week in weeks_of(weeks or DEFAULT_WEEK) for skill in limits.skills(week)]
    if not (skills := [skill for skill in skills if only in ("", skill.kind)]):
        raise HTTPException(403, CLOSED)
    return skills


def _weeks(visit: Visit) -> Response:
    limits, learner = limits_of(visit), Guest(visit)
    progress = learner.progress()
    weeks = {week: limits.skills(week) for week in TOPICS}
    due = [
        review
        for review in progress.due(learner.today)
        if review.mistake.skill in weeks.get(review.mistake.skill.week, ())
    ]
    return visit.page(
        "weeks", topics=TOPICS, weeks=weeks, progress=progress, due=due, title_of=kind_title, in_words=in_words
    )


def _fresh(visit: Visit, pick: Pick, mistake: str, limits: Limits) -> Drawn:
    for _ in range(DRAWS):
        with suppress(NoData):
            drawn = visit.site.lanes.practice.run(
                visit.who, exercises.drawn, pick._replace(number=randbits(48)), mistake
            )
            if not limits.is_asked(drawn.digest):
                return drawn
    raise HTTPException(403, "No question of this kind could be drawn that is not in an open quiz. Try another.")


def _weak_skill(skills: Sequence[Skill], progress: Progress, learner: Guest) -> Skill:
    random = SystemRandom()
    weakest = progress.weakest(random.sample(skills, len(skills)), learner.today)[:WEAKEST]
    return random.choice([skill for skill in weakest if not progress.is_mastered(skill)] or weakest)


def _next(visit: Visit) -> Response:
    limits, learner = limits_of(visit), Guest(visit)
    skills, progress = _skills(visit, limits), learner.progress()
    level, ask, mistake = visit.text("difficulty", "medium"), visit.text("ask"), visit.text("mistake")
    query = {name: visit.text(name) for name in ("week", "from", "to", "only") if visit.text(name)}
    review = None if ask or visit.text("skip") else progress.next_review(skills, learner.today)
    drawn = None
    if review:
        with suppress(InputError):  # its ask may be gone since an upgrade
            skill = review.mistake.skill
            pick = Pick(skill.kind, review.mistake.ask, skill.week, review.origin, 0)
            drawn = _fresh(visit, pick, review.mistake.name, limits)
            query["again"] = "1"
    if drawn is None:
        skill = _weak_skill(skills, progress, learner)
        drawn = _fresh(visit, Pick(skill.kind, ask, skill.week, level, 0), mistake, limits)
    return go("/practice/question", query | drawn.pick._asdict())


def _pick(visit: Visit, limits: Limits) -> Pick:
    week, kind = weeks_of(visit.number("week", DEFAULT_WEEK))[0], visit.text("kind")
    if Skill(week, kind) not in limits.skills(week):
        raise HTTPException(403, CLOSED) if kind == "concept" else unknown("kind", kind, TOPICS[week].kinds.split())
    return Pick(kind, visit.text("ask"), week, visit.text("difficulty", "medium"), visit.number("number"))


def _after_button(visit: Visit) -> Response:
    """Return a redirect to the question as the pressed button leaves it, at the place that has changed."""
    action, before = visit.text("do"), visit.request.query_params
    typed, steps = visit.text(PART), visit.number("steps")
    if len(typed) > LONGEST_ANSWER:
        raise HTTPException(413, f"An answer in Practice may have at most {LONGEST_ANSWER:,} characters.")
    is_checked = action == "check" or ("checked" in before and typed == before.get(PART))
    steps = EVERY_STEP if action == "solution" else steps + (action == "step")
    state = {PART: typed, "checked": int(is_checked), "hinted": int(action == "hint" or "hinted" in before)}
    query = {name: value for name, value in {**before, **state, "steps": steps}.items() if value}
    place = {"hint": "hint", "step": f"step-{steps}", "solution": "working"}.get(action, f"{PART}-said")
    return RedirectResponse(f"/practice/question?{urlencode(query)}#{place}", 303)


def _outcomes(pick: Pick, work: Work, exercise: Exercise, learner: Guest) -> list[Outcome]:
    """Return what the work shows. To read the whole solution with no answer is to have got the question wrong."""
    outcomes = []
    for tried in exercise.tried.values():
        if tried.is_right is not None or exercise.answers:
            verdict: Verdict = "wrong" if not tried.is_right else "helped" if work.is_helped else "right"
            skill = Skill(pick.week, pick.kind)
            outcomes.append(
                Outcome(learner.today, skill, tried.ask, verdict, tried.made, tried.catches, pick.difficulty)
            )
    return outcomes


def _question(visit: Visit) -> Response:
    limits, learner, lane = limits_of(visit), Guest(visit), visit.site.lanes.practice
    pick, texts = _pick(visit, limits), {PART: visit.text(PART)}
    if visit.is_post and visit.text("do") != "read":
        return _after_button(visit)
    drawn = lane.run(visit.who, exercises.drawn, pick)
    if limits.is_asked(drawn.digest):
        raise HTTPException(403, CLOSED)
    if visit.is_post:
        return JSONResponse(lane.run(visit.who, exercises.readings, drawn.question, texts))
    work = Work(texts, bool(visit.text("checked")), bool(visit.text("hinted")), visit.number("steps"))
    exercise = lane.run(visit.who, exercises.exercise, drawn.question, work)
    learner.finish(pick.number, _outcomes(drawn.pick, work, exercise, learner))
    response = visit.page(
        "exercise",
        pick=drawn.pick,
        exercise=exercise,
        work=work,
        title=kind_title(pick.kind),
        topic=TOPICS[pick.week].title,
        query=visit.request.query_params,
        longest=LONGEST_ANSWER,
    )
    return learner.keep(response)


async def _static(request: Request) -> Response:
    is_style = request.url.path.endswith(".css")
    names = ("inputs.css", "learning.css") if is_style else ("inputs.js",)
    content = b"\n".join((ROOT / "web" / name).read_bytes() for name in names)
    return Response(content, media_type="text/css" if is_style else "text/javascript")


ROUTES = [
    route("/practice", anyone, _weeks),
    route("/practice/next", anyone, _next),
    route("/practice/question", anyone, _question, "GET POST"),
    Route("/learning.css", _static),
    Route("/inputs.js", _static),
    *own_data.ROUTES,
]
