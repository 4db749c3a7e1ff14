"""Tell which skill a quiz's question tests, and what a student's result on the quiz says of their skills.

A skill is a kind of question in one week. mastery.py works out what a student should practise from their first answers,
and `outcomes_of` turns a marked quiz into such answers. An instructor's own question has no built-in kind, so it is
known by its source: its quiz and its name, as in "week3:q2".
"""

from contextlib import suppress
from datetime import date
from fractions import Fraction
from functools import cache

from grader.store.key import Questions
from grader.store.results import Result
from grader.student.aiming import catches, mistakes_shown
from grader.student.mastery import FirstAnswer, Skill
from problems.errors import InputError
from problems.questions.question import Question
from problems.questions.stated import settings_of
from problems.topics import DEFAULT_WEEK, KINDS, TOPICS, kind_named, weeks_of

WEEK_OF = {kind: week for week, topic in TOPICS.items() for kind in topic.kinds.split()}  # each built-in kind's week
USUAL_DIFFICULTY = "medium"


def source_name(quiz: str, question: str) -> str:
    """Return the name by which practice knows a quiz's question. No kind or difficulty has a colon in its name."""
    return f"{quiz}:{question}"


def is_source(name: str) -> bool:
    """Return whether a name is that of a quiz's question, and not of a kind or a difficulty."""
    return ":" in name


@cache
def _week_of_method(method: str) -> int:
    """Return the week of a `wrong-step` question's method: the one in which the kind would take that method."""
    for week in TOPICS:
        with suppress(InputError):
            settings_of(kind_named("wrong-step"), [], {"week": week, "method": method})
            return week
    return 0


def skill_of(question: Question, source: str) -> Skill:
    """Return the skill that a question tests. An instructor's own question is a skill by itself."""
    if question.own or question.kind not in KINDS:
        return Skill(question.week, source)
    if question.kind == "wrong-step":
        return Skill(_week_of_method(question.given["method"]), question.kind)
    # A kind that is in every week, such as `concept`, has its weeks among its data. It counts under the last.
    week = WEEK_OF.get(question.kind) or weeks_of(question.given.get("week", DEFAULT_WEEK))[-1]
    return Skill(week, question.kind)


def can_be_redrawn(question: Question) -> bool:
    """Return whether a question can be set again in practice. Code and prose have no new numbers to be had."""
    return not any(part.code or part.is_written for part in question.parts.values())


def outcomes_of(quiz: str, questions: Questions, result: Result, day: date) -> dict[str, FirstAnswer]:
    """Return an outcome for each part that has marks. The marks decide, so a marker's decision counts."""
    outcomes = {}
    for name, question in questions.items():
        source = source_name(quiz, name)
        # The origin says how practice draws more like it: from the quiz's own question, or from its kind at a
        # difficulty.
        skill, origin = skill_of(question, source), source if can_be_redrawn(question) else USUAL_DIFFICULTY
        if is_source(skill.kind) and not can_be_redrawn(question):  # there would be nothing to practise it with
            continue
        for part_name, part in question.parts.items():
            part_result = result.parts.get(part_name)
            if part_result is None or part_result.marks is None or not part.worth:
                continue
            if Fraction(part_result.marks) == part.worth:
                avoided = catches(question, part)
                outcomes[part_name] = FirstAnswer(day, skill, part.ask, "right", catches=avoided, origin=origin)
            else:
                mistakes_made = mistakes_shown(question, part, part_result.mistakes, part_result.read_as)
                outcomes[part_name] = FirstAnswer(day, skill, part.ask, "wrong", made=mistakes_made, origin=origin)
    return outcomes
