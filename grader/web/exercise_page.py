"""The page of one practice question: show it, check answers, give help, and record the first answer.

Its address holds how far the student has got, so Back and Reload work as on any page. The address has the `Pick` that
draws the question (exercises.py), what has been typed, and whether it was checked, hinted or stepped through. So each
button only redirects to a new address, and `_question` shows whatever an address says.

A source, such as "week3:q2", names a question of a finished quiz that is being drawn again with new data.
"""

from dataclasses import replace
from urllib.parse import urlencode

import msgspec
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from grader.student.mastery import FirstAnswer, Verdict
from grader.student.skills import USUAL_DIFFICULTY
from grader.web import exercises
from grader.web.advice import skill_title
from grader.web.exercises import Exercise, Pick, PracticeQuestion, Work
from grader.web.learners import Learner, learner_of
from grader.web.limits import CLOSED, FinishedQuiz, is_asked_again, limits_of, quiz_that_is_over
from grader.web.visits import Visit, anyone, redirect_to, route
from problems.topics import DEFAULT_WEEK, TOPICS

QUESTION = "/practice/question"
TYPED = "typed."  # before a part's name, for its answer in an address
EVERY_STEP = 999  # more steps than any solution has, so that all are shown
LONGEST_ANSWER = 2000  # characters, since an answer goes into an address
LARGEST_NUMBER = 2**62  # a question's number must fit an integer of the database


def _quiz_of(learner: Learner, source: str) -> tuple[FinishedQuiz, str] | None:
    """Return the quiz that a source names and its question's name, if the learner may be set that question."""
    slug, _, name = source.rpartition(":")
    over = quiz_that_is_over(learner, slug)
    return (over, name) if over and name in over.questions else None


def drawn_for(learner: Learner, pick: Pick, mistake: str = "") -> PracticeQuestion | None:
    """Return the question that a pick stands for, or None if it is from a quiz that is not over."""
    pool, who = learner.visit.site.pools.practice, learner.visit.who
    if not pick.source:
        return pool.run(who, exercises.drawn, pick, mistake)
    found = _quiz_of(learner, pick.source)
    if found is None:
        return None
    finished_quiz, _ = found
    return pool.run(who, exercises.redrawn, pick, mistake, finished_quiz.revision)


def _question_at(learner: Learner, address: Visit) -> tuple[PracticeQuestion, bool]:
    """Return the question that an address names, and whether the learner has had help with it before."""
    number = min(address.number("number"), LARGEST_NUMBER)
    # A student's question is kept once it has been set. A guest's is drawn again from the address each time.
    if begun := learner.begun(number):
        drawn: PracticeQuestion | None = msgspec.json.decode(begun.drawn, type=PracticeQuestion)
    else:
        kind, ask, source, aim = map(address.text, ("kind", "ask", "source", "aim"))
        level, week = address.text("difficulty", USUAL_DIFFICULTY), address.number("week", DEFAULT_WEEK)
        drawn = drawn_for(learner, Pick(kind, ask, week, level, number, source, aim))
    if drawn is None or not limits_of(learner.visit).allows(drawn):
        raise HTTPException(403, CLOSED)
    if drawn.pick.source:
        if not (found := _quiz_of(learner, drawn.pick.source)) or is_asked_again(learner.visit, drawn):
            raise HTTPException(403, CLOSED)
        finished_quiz, name = found
        finished_quiz.note_shown(name, drawn)
    if not begun:
        learner.begin(number, f"{QUESTION}?{urlencode(drawn.pick._asdict())}", msgspec.json.encode(drawn))
    return drawn, bool(begun and begun.is_helped)


def _after_button(visit: Visit, address: Visit, texts: dict[str, str]) -> Response:
    """Return a redirect to the question as the pressed button leaves it, at the place that has changed."""
    action, before = visit.text("do"), visit.request.query_params
    if any(len(text) > LONGEST_ANSWER for text in texts.values()):
        raise HTTPException(413, f"An answer in Practice may have at most {LONGEST_ANSWER:,} characters.")
    is_unchanged = all(text == address.text(TYPED + name) for name, text in texts.items())
    steps = EVERY_STEP if action == "solution" else address.number("steps")
    if action == "step":
        steps += 1
    state = {
        "checked": int(action == "check" or ("checked" in before and is_unchanged)),
        "hinted": int(action == "hint" or "hinted" in before),
        "steps": steps,
    }
    query = {**before, **{TYPED + name: text for name, text in texts.items()}, **state}
    places = {"hint": "hint", "step": f"step-{steps}", "solution": "working"}
    place = places.get(action, f"{next(iter(texts))}-said")
    return redirect_to(f"{QUESTION}?{urlencode({name: value for name, value in query.items() if value})}#{place}")


def _outcomes(learner: Learner, drawn: PracticeQuestion, exercise: Exercise, is_helped: bool) -> dict[str, FirstAnswer]:
    """Return what the work shows. To read the whole solution with no answer is to have got the question wrong."""
    outcomes, origin = {}, drawn.pick.source or drawn.pick.difficulty
    for name, tried in exercise.tried.items():
        # `is_right` is None for a part with no readable answer, and `answers` is empty until the solution is all shown.
        if tried.is_right is not None or exercise.answers:
            verdict: Verdict = "wrong"
            if tried.is_right:
                verdict = "helped" if is_helped else "right"
            # These are the mistakes that a right answer counts against. `aim` is one for which no data could be found.
            catches = (*tried.catches, drawn.pick.aim) if drawn.pick.aim else tried.catches
            outcomes[name] = FirstAnswer(learner.today, drawn.skill, tried.ask, verdict, tried.made, catches, origin)
    return outcomes


def _question(visit: Visit) -> Response:
    """Show a practice question with the help that its address asks for, and record the first answer to it.

    A post either asks how some answers are read, or is a button, which leads to another address.
    """
    learner, pool = learner_of(visit), visit.site.pools.practice
    address = replace(visit, form=FormData())  # a part may have any name, so the form must not hide the address
    drawn, was_helped = _question_at(learner, address)
    if visit.is_post and visit.text("do") == "read":
        texts = {name: visit.text(name) for name in drawn.parts if name in visit.form}
        return JSONResponse(pool.run(visit.who, exercises.readings, drawn, texts))
    if visit.is_post:
        return _after_button(visit, address, {name: visit.text(name) for name in drawn.parts})
    texts = {name: visit.text(TYPED + name) for name in drawn.parts}
    work = Work(texts, bool(visit.text("checked")), bool(visit.text("hinted")), visit.number("steps"))
    if work.is_helped and not was_helped:
        learner.note_help(drawn.pick.number)
    exercise = pool.run(visit.who, exercises.exercise, drawn, work)
    learner.finish(drawn.pick.number, _outcomes(learner, drawn, exercise, work.is_helped or was_helped))
    retried = _quiz_of(learner, drawn.pick.source) if visit.text("retry") else None
    is_right = all(tried.is_right for tried in exercise.tried.values())
    response = visit.page(
        "exercise",
        signed_in=learner.name,
        pick=drawn.pick,
        exercise=exercise,
        work=work,
        title=skill_title(drawn.skill, visit.site.quizzes),
        topic=TOPICS.get(drawn.skill.week),
        retried=retried,
        is_mastered=is_right and learner.progress().is_mastered(drawn.skill),
        query=visit.request.query_params,
        longest=LONGEST_ANSWER,
    )
    return learner.keep(response)


ROUTES = [route(QUESTION, anyone, _question, "GET POST")]
