"""The pages of Practice: the list of skills, and the choice of the next question.

The next question is one that was left unanswered, or else a mistake that is due to come back, or else one on a weak
skill. It is then shown by exercise_page.py.

A skill is a kind of question in one week (student/mastery.py). A run is a series of questions that the learner has
asked for, such as one week's, and is carried from address to address. A `Pick` is the choices that draw one question
(exercises.py). Its source, such as "week3:q2", names a question of a finished quiz to draw again.
"""

from collections.abc import Iterator, Sequence
from secrets import SystemRandom, randbits
from urllib.parse import parse_qsl, urlencode

import msgspec
from starlette.exceptions import HTTPException
from starlette.responses import Response

from grader.student.mastery import Progress, Skill
from grader.student.records import SetQuestion
from grader.student.skills import USUAL_DIFFICULTY, is_source, source_name
from grader.web import advice
from grader.web.exercise_page import QUESTION, drawn_for
from grader.web.exercises import Pick, PracticeQuestion
from grader.web.learners import Learner, learner_of
from grader.web.limits import CLOSED, PracticeLimits, limits_of, quiz_that_is_over
from grader.web.visits import Visit, anyone, redirect_to, route
from problems.drawing.variant import NoData
from problems.errors import InputError, unknown
from problems.topics import DEFAULT_WEEK, KINDS, TOPICS, weeks_of

DRAWS = 12  # tries at data that are in no open quiz
WEAKEST = 3  # the next question is on one of so many skills, which keeps practice mixed
MOST_COMEBACKS = 6  # that are listed
RUN = ("week", "from", "to", "only", "retry")  # what an address says of the run of questions that it is in


def _weeks(visit: Visit) -> Response:
    """Show each week's skills, with the learner's progress."""
    learner, quizzes = learner_of(visit), visit.site.quizzes
    progress = learner.progress()
    skills = advice.open_skills(learner, limits_of(visit), progress)
    return visit.page(
        "weeks",
        signed_in=learner.name,
        topics=TOPICS,
        titles={skill: advice.skill_title(skill, quizzes) for skill in skills},
        progress=progress,
        unanswered=learner.unanswered(),
        comebacks=advice.comebacks(learner, progress, set(skills), MOST_COMEBACKS),
    )


def _skills(visit: Visit, open_skills: Sequence[Skill]) -> list[Skill]:
    """Return the skills that this run of questions is drawn from."""
    only = visit.text("kind") or visit.text("only")
    if is_source(only):
        skills = [skill for skill in open_skills if skill.kind == only]
    elif only and only not in KINDS:
        raise unknown("kind", only, KINDS)
    else:
        first, last = sorted((visit.number("from", 1), visit.number("to")))
        weeks = weeks_of(f"{first}-{last}" if visit.text("to") else visit.text("week") or DEFAULT_WEEK)
        skills = [skill for skill in open_skills if skill.week in weeks and only in ("", skill.kind)]
    if not skills:
        raise HTTPException(403, CLOSED)
    return skills


def _weak_skill(skills: Sequence[Skill], progress: Progress, learner: Learner) -> Skill:
    """Return one of the learner's weakest skills, at random."""
    random = SystemRandom()
    weakest = progress.weakest(random.sample(skills, len(skills)), learner.today)[:WEAKEST]
    return random.choice([skill for skill in weakest if not progress.is_mastered(skill)] or weakest)


def _picks(skill: Skill, ask: str, origin: str) -> Iterator[Pick]:
    """Yield the ways to set a question on a skill: as the quiz had it, if it came from one, and as its kind does.

    `origin` is a difficulty, or a source. Each pick's number is left at 0, for `_fresh` to fill in.
    """
    source = next((name for name in (skill.kind, origin) if is_source(name)), "")
    if source:
        yield Pick(skill.kind, ask, skill.week, USUAL_DIFFICULTY, number=0, source=source)
    if not is_source(skill.kind):
        yield Pick(skill.kind, ask, skill.week, USUAL_DIFFICULTY if source else origin, number=0)


def _fresh(learner: Learner, limits: PracticeLimits, pick: Pick, mistake: str = "") -> PracticeQuestion | None:
    """Return a new question that gives nothing of an open quiz away, or None if there is none to be had."""
    for _ in range(DRAWS):
        try:
            drawn = drawn_for(learner, pick._replace(number=randbits(48)), mistake)
        except NoData:
            continue
        # None means that its quiz is not over, which another try would not change.
        if drawn is None or limits.allows(drawn):
            return drawn
    return None


def _like(
    learner: Learner, limits: PracticeLimits, skill: Skill, ask: str, mistake: str, origin: str
) -> PracticeQuestion | None:
    """Return a question like an earlier one, or None if an edit or an upgrade has left no way to set it."""
    for pick in _picks(skill, ask, origin):
        try:
            if drawn := _fresh(learner, limits, pick, mistake):
                return drawn
        except InputError:
            continue
    return None


def _go_to_question(learner: Learner, drawn: PracticeQuestion | None, **more: str) -> Response:
    """Keep a question as set, and redirect to its page."""
    if drawn is None:
        raise HTTPException(403, "No such question could be drawn that is not in an open quiz. Try another.")
    run = {name: learner.visit.text(name) for name in RUN}
    query = {name: value for name, value in (run | more | drawn.pick._asdict()).items() if value}
    address = f"{QUESTION}?{urlencode(query)}"
    learner.begin(drawn.pick.number, address, msgspec.json.encode(drawn))
    return redirect_to(address)


def _retry(learner: Learner, limits: PracticeLimits, slug: str) -> Response:
    """Return the question of a closed quiz that follows the one named `after`, with new numbers."""
    if not (over := quiz_that_is_over(learner, slug)):
        raise HTTPException(403, "You can try this quiz again once it is over for everyone, and its solutions are out.")
    names, after = over.questions, learner.visit.text("after")
    start = names.index(after) + 1 if after in names else 0
    for name in names[start:]:
        pick = Pick(kind="", ask="", week=0, difficulty=USUAL_DIFFICULTY, number=0, source=source_name(slug, name))
        if drawn := _fresh(learner, limits, pick):
            return _go_to_question(learner, drawn)
    return redirect_to("/practice")


def _can_carry_on(visit: Visit, left: SetQuestion, skills: Sequence[Skill], limits: PracticeLimits) -> bool:
    """Return whether a question that was left unanswered is one that this request could be given."""
    drawn = msgspec.json.decode(left.drawn, type=PracticeQuestion)
    earlier_query = dict(parse_qsl(left.address.partition("?")[2]))
    is_same_run = all(earlier_query.get(name, "") == visit.text(name) for name in RUN if name != "week")
    return is_same_run and drawn.skill in skills and limits.allows(drawn)


def _next_question(visit: Visit) -> Response:
    """Choose the learner's next question, and redirect to it."""
    limits, learner = limits_of(visit), learner_of(visit)
    if slug := visit.text("retry"):
        return _retry(learner, limits, slug)
    progress = learner.progress()
    skills = _skills(visit, advice.open_skills(learner, limits, progress))
    # A link such as "Practise this" names the difficulty or the source of the question to imitate.
    if like := visit.text("like"):
        return _go_to_question(
            learner, _like(learner, limits, skills[0], visit.text("ask"), visit.text("mistake"), like)
        )
    if not (visit.text("skip") or visit.text("ask")):
        if (left := learner.unanswered()) and _can_carry_on(visit, left, skills, limits):
            return redirect_to(left.address)
        review = progress.next_review(skills, learner.today)
        if review and (drawn := _like(learner, limits, *review.mistake, review.origin)):
            return _go_to_question(learner, drawn, again="1")
    level = visit.text("difficulty", USUAL_DIFFICULTY)
    pick = next(_picks(_weak_skill(skills, progress, learner), visit.text("ask"), level))
    return _go_to_question(learner, _fresh(learner, limits, pick))


ROUTES = [route("/practice", anyone, _weeks), route("/practice/next", anyone, _next_question)]
