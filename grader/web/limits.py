"""Keep Practice and "Your data" from giving away a graded quiz that is still open.

Once a quiz is over for everyone, the opposite holds: its questions can be practised again with new numbers.

Practice draws fresh questions with worked solutions, and "Your data" solves any data that are typed in. So while a quiz
is open, a practice question with a student's own numbers is refused, and "Your data" is closed for the quiz's weeks.
Data are compared by digests. A trace is a digest that ignores the data's names and order (quizzes.py).
"""

from dataclasses import dataclass
from typing import NamedTuple

from grader.grading.withholding import reveal
from grader.store.key import questions_of
from grader.store.revisions import Revision
from grader.store.variants import SHARED_KINDS
from grader.student.mastery import Skill
from grader.student.skills import can_be_redrawn, source_name
from grader.web import exercises
from grader.web.exercises import PracticeQuestion
from grader.web.learners import Learner
from grader.web.quizzes import OpenQuizContent, ServedQuiz, traces_of
from grader.web.visits import Visit
from problems.topics import ANY_WEEK, TOPICS

CLOSED = "A graded quiz on this is open, so it is closed here until that quiz is over."


@dataclass(frozen=True)
class PracticeLimits:
    """The limits that the open quizzes put on practice."""

    open: list[OpenQuizContent]

    def skills(self, week: int) -> list[Skill]:
        """Return the week's skills that can be practised.

        The kind "concept" draws on a few true-or-false statements for each week. So it is closed while a quiz draws on
        that week's, or practice would show the very same ones.
        """
        closed = ["concept"] if any(week in quiz.statements for quiz in self.open) else []
        return [Skill(week, kind) for kind in (*TOPICS[week].kinds.split(), *ANY_WEEK) if kind not in closed]

    def solves(self, week: int) -> bool:
        """Return whether "Your data" may solve this week's kinds, which it may not while a quiz sets any."""
        return not any(week in quiz.weeks for quiz in self.open)

    def allows(self, drawn: PracticeQuestion) -> bool:
        """Return whether a question is free of the data and the statements of every open quiz."""
        return not any(drawn.digest in quiz.data or quiz.statements & set(drawn.statements) for quiz in self.open)


def limits_of(visit: Visit) -> PracticeLimits:
    """Return the limits that hold now."""
    return PracticeLimits([graded for served in visit.site.courses for graded in served.open_quizzes()])


def is_still_asked(visit: Visit, traces: set[str]) -> bool:
    """Return whether any open quiz has given someone the data that these traces are of."""
    return any(quiz.is_still_asked(traces) for quiz in visit.site.quizzes.values())


def _has_one_answer(drawn: PracticeQuestion) -> bool:
    """Return whether a question has no other data to give, so that it has the same answer for everyone."""
    (question,) = questions_of(drawn.question).values()
    return question.kind in SHARED_KINDS or not question.given


def is_asked_again(visit: Visit, drawn: PracticeQuestion) -> bool:
    """Return whether an open quiz sets this question of an earlier one, which has the same answer for everyone."""
    (question,) = questions_of(drawn.question).values()
    return _has_one_answer(drawn) and is_still_asked(visit, traces_of(question.kind, question.given))


class FinishedQuiz(NamedTuple):
    """A quiz whose solutions a student may see, so that its questions can be set again with new numbers."""

    quiz: ServedQuiz
    student: str
    revision: Revision

    @property
    def questions(self) -> list[str]:
        """Return the names of its questions that can be set again."""
        return [name for name, question in self.revision.sheet.outline.items() if can_be_redrawn(question)]

    def note_shown(self, name: str, drawn: PracticeQuestion) -> None:
        """Record that practice shows the key of the student's own question, as it does if there is only one."""
        live, sheet = self.quiz.live, self.revision.sheet
        with live.reading() as cases:
            data = cases.variants.current(self.student).data.get(name, "")
            is_theirs = data == drawn.digest or _has_one_answer(drawn)
            # `reveal` only returns the facts that need recording, which are none if this has been shown before.
            is_new = sheet.mode == "graded" and is_theirs and reveal(cases, self.student, [data])
        if is_new:
            live.record("see a solution", self.student, lambda now: reveal(now, self.student, [data]), lasting=True)


def is_sitting_an_exam(learner: Learner) -> bool:
    """Return whether the learner has started a quiz with a time limit or a password, and can still answer it.

    An exam may ask again what an earlier quiz asked, so earlier quizzes' solutions are closed to them meanwhile.
    """
    for served, member in learner.places:
        policies = {content.variants.quiz: content.variants.state.policy for content in served.open_quizzes()}
        exams = {name for name, policy in policies.items() if policy.time_limit or policy.password}
        if any(quiz.live.access(member.id).phase == "open" for quiz in served.quizzes.values() if quiz.name in exams):
            return True
    return False


def quiz_that_is_over(learner: Learner, slug: str) -> FinishedQuiz | None:
    """Return one of the learner's quizzes, if nobody can still answer it and its solutions are not withheld."""
    if is_sitting_an_exam(learner):
        return None
    for served, member in learner.places:
        # `graded` gives None once the quiz has nothing left to keep secret.
        if (quiz := served.quizzes.get(slug)) and not quiz.graded() and quiz.live.access(member.id).sees_marks:
            with quiz.live.reading() as cases:
                revision = cases.variants.revision
            # New data can be drawn only if the records hold the quiz file, which is its `source`.
            return FinishedQuiz(quiz, member.id, revision) if revision.source else None
    return None


def offered_skills(learner: Learner) -> list[Skill]:
    """Return the instructor's own questions that have `practice = true`, from the quizzes that are over."""
    skills, visit = [], learner.visit
    quizzes = [(slug, quiz) for served, _ in learner.places for slug, quiz in served.quizzes.items()]
    for slug, quiz in quizzes:
        outline = quiz.live.sheet.outline
        # A question with `practice = true` must state its week, so a quiz with no weeks need not be read.
        if any(question.week for question in outline.values()) and (over := quiz_that_is_over(learner, slug)):
            number = over.revision.number
            if number not in quiz.offered:
                quiz.offered[number] = visit.site.pools.practice.run(visit.who, exercises.offered, over.revision)
            skills += [Skill(outline[name].week, source_name(slug, name)) for name in quiz.offered[number]]
    return skills
