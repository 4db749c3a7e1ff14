"""Suggest what a learner should practise next, with the titles, reasons and links that pages show.

A skill is a kind of question in one week, and a review is a mistake that is due to come back (student/mastery.py). An
instructor's own question is a skill by itself, whose `kind` is its source, such as "week3:q2". Each suggestion links to
/practice/next, which draws the question (practice.py).
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple
from urllib.parse import urlencode

from grader.student.mastery import FirstAnswer, Progress, Review, Skill
from grader.student.skills import is_source
from grader.web.learners import Learner
from grader.web.limits import PracticeLimits, offered_skills, quiz_that_is_over
from grader.web.quizzes import ServedQuiz
from problems.topics import TOPICS
from templates.titles import in_words, kind_title


class Suggestion(NamedTuple):
    """One link to a practice question, with why it is suggested."""

    title: str
    reason: str
    address: str


def skill_title(skill: Skill, quizzes: Mapping[str, ServedQuiz]) -> str:
    """Return a kind's title, or for an instructor's own question its place in its quiz."""
    if not is_source(skill.kind):
        return kind_title(skill.kind)
    slug, _, name = skill.kind.rpartition(":")
    if slug not in quizzes:
        return in_words(name)
    return f"{quizzes[slug].live.sheet.title}: {quizzes[slug].live.sheet.heading(name)}"


def address_for(skill: Skill, ask: str = "", mistake: str = "", origin: str = "") -> str:
    """Return the address of a new question on a skill, whose data would show the `mistake` if one is named.

    `origin` is a difficulty, or the quiz's question that the new one is to be like. `ask` is what it is to ask for.
    """
    query = {"week": skill.week, "kind": skill.kind, "ask": ask, "mistake": mistake, "like": origin}
    return "/practice/next?" + urlencode({name: value for name, value in query.items() if value})


def address_after(outcome: FirstAnswer) -> str:
    """Return the address of "Practise this" for a lost mark."""
    # `made` has the named mistakes that the answer showed. The new question aims at the first.
    return address_for(outcome.skill, outcome.ask, next(iter(outcome.made), ""), outcome.origin)


def open_skills(learner: Learner, limits: PracticeLimits, progress: Progress) -> list[Skill]:
    """Return every skill that the learner can practise now. An own question that they have met is one too."""
    met = [skill for skill in progress.records if is_source(skill.kind)]
    quiz_of = {skill: skill.kind.rpartition(":")[0] for skill in met}
    over = {slug for slug in set(quiz_of.values()) if quiz_that_is_over(learner, slug)}
    own = [*offered_skills(learner), *(skill for skill in met if quiz_of[skill] in over)]
    return [skill for week in TOPICS for skill in limits.skills(week)] + list(dict.fromkeys(own))


def _for_review(review: Review, quizzes: Mapping[str, ServedQuiz]) -> Suggestion:
    """Return the suggestion for a mistake that is due to come back."""
    skill, ask, name = review.mistake
    if skill.kind == "concept":
        reason = f"A statement of week {skill.week} that you misjudged"
    else:
        reason = f"Last time: {name.replace('-', ' ')}" if name else "You missed one like this"
    return Suggestion(skill_title(skill, quizzes), reason, address_for(skill, ask, name, review.origin))


def comebacks(learner: Learner, progress: Progress, skills: Collection[Skill], most: int) -> list[Suggestion]:
    """Return one suggestion for each of these skills in which a mistake is due to come back."""
    first: dict[Skill, Review] = {}
    for review in progress.due(learner.today):
        if review.mistake.skill in skills:
            first.setdefault(review.mistake.skill, review)
    quizzes = learner.visit.site.quizzes
    return [_for_review(review, quizzes) for review in list(first.values())[:most]]


def next_to_practise(
    learner: Learner, limits: PracticeLimits, coming: Collection[Skill], most: int
) -> list[Suggestion]:
    """Return the mistakes that are due, and then the weakest skills among those tried and those `coming` in a quiz."""
    progress = learner.progress()
    skills = open_skills(learner, limits, progress)
    suggestions = comebacks(learner, progress, set(skills), most)
    # A skill with a mistake that will come back is left until that is due.
    waiting = {mistake.skill for mistake in progress.reviews}
    relevant = [skill for skill in skills if skill not in waiting and (skill in progress.records or skill in coming)]
    for skill in progress.weakest(relevant, learner.today)[:most]:
        if not progress.is_mastered(skill):
            record = progress.records.get(skill)
            reason = f"{record.right} of {record.answers} right so far" if record else "Not tried yet"
            suggestions.append(Suggestion(skill_title(skill, learner.visit.site.quizzes), reason, address_for(skill)))
    return suggestions[:most]
