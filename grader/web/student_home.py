"""A student's home page for the term: what is due, what is new, the total so far, and what to practise.

A quiz's standing says what this student may see and do in it now (quizzes.py). The total so far is a mean for each
group of quizzes, over those whose marks are final.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from starlette.responses import Response

from grader.grading.piles import may_have_work_in_a_pile
from grader.store.course import Scheme
from grader.student.mastery import Skill
from grader.student.records import ShownMarks
from grader.student.skills import WEEK_OF
from grader.terms.weeks import was_not_enrolled
from grader.web.advice import next_to_practise
from grader.web.courses import ServedCourse
from grader.web.learners import learner_of
from grader.web.limits import limits_of
from grader.web.quizzes import QuizStanding, ServedQuiz
from grader.web.student_marks import marks_now
from grader.web.visits import Visit, anyone, person_in, redirect_to, route

MOST_SUGGESTIONS = 4


@dataclass(frozen=True)
class OwnQuiz:
    """One quiz on a student's home page. `home` is the address of their page for it."""

    home: str
    standing: QuizStanding
    due: str
    opens: str
    group: str
    marks: ShownMarks | None
    is_missed: bool  # it closed with no work of theirs, so it counts as 0

    @property
    def share(self) -> Fraction | None:
        """Return the student's share of the quiz's marks that counts towards the term, or None until it is settled."""
        sheet, marks = self.standing.sheet, self.marks
        total = marks.total if marks and marks.is_final else None
        if self.is_missed:
            total = "0"
        if total is None or sheet.mode != "graded" or not (worth := sheet.worth):
            return None
        return Fraction(total) / worth


class Subtotal(NamedTuple):
    """The mean share of one group of quizzes. Those in no group have the name ""."""

    group: str
    share: Fraction
    counted: int  # how many quizzes the mean is of
    settled: int  # how many have final marks


def subtotals(quizzes: Sequence[OwnQuiz], best: Mapping[str, int]) -> list[Subtotal]:
    """Return the mean so far of each group, or of as many of its best quizzes as the course's scheme counts."""
    groups: dict[str, list[Fraction]] = {}
    for quiz in quizzes:
        if (share := quiz.share) is not None:
            groups.setdefault(quiz.group, []).append(share)
    found = []
    for group, shares in groups.items():
        counted = sorted(shares, reverse=True)[: best.get(group)]
        found.append(Subtotal(group, sum(counted, Fraction(0)) / len(counted), len(counted), len(shares)))
    return found


def _is_missed(quiz: ServedQuiz, standing: QuizStanding) -> bool:
    """Return whether a quiz has closed with no work of the student's, and none can still turn up."""
    # A "pile" is notebooks or papers that the staff have not graded yet.
    if standing.access.phase != "closed" or standing.has_handed_in or standing.attempts:
        return False
    with quiz.live.reading() as cases:
        # A file that may be theirs, or that could not be read, is waiting for a person.
        if cases.of(standing.student).concerns and cases.judge(standing.student)[0].status == "review":
            return False
        return not (may_have_work_in_a_pile(cases, [standing.student]) or was_not_enrolled(cases, standing.student))


def _own_quizzes(visit: Visit, served: ServedCourse, student: str) -> list[OwnQuiz]:
    """Return a row for each of the course's quizzes that the student is in."""
    own, kept, listings = [], served.practice.shown_marks(student), served.course.quizzes()
    for slug, quiz in served.quizzes.items():
        if standing := quiz.standing(student):
            times = (standing.access.dates.due, standing.access.dates.opens)
            due, opens = (visit.when(time, served.course.calendar) if time else "" for time in times)
            marks = marks_now(visit, served.practice, quiz, student, kept.get(slug)) if standing.has_marks else None
            group = listings[quiz.name].group if quiz.name in listings else ""
            own.append(OwnQuiz(quiz.home(student), standing, due, opens, group, marks, _is_missed(quiz, standing)))
    return own


def _coming_skills(quizzes: Sequence[OwnQuiz]) -> set[Skill]:
    """Return the skills of the quizzes that the student can see and still answer."""
    sheets = (
        quiz.standing.sheet for quiz in quizzes if quiz.standing.access.sees_questions and quiz.standing.may_hand_in
    )
    kinds = {question.kind for sheet in sheets for question in sheet.outline.values()}
    return {Skill(WEEK_OF[kind], kind) for kind in kinds & WEEK_OF.keys()}


def _home(visit: Visit) -> Response:
    """Show the home page. A server with no course has only Practice.

    `learner.places` are the courses that the visitor is signed in to, each with their record in it.
    """
    if not visit.site.courses:
        return redirect_to("/practice")
    learner = learner_of(visit)
    own = [quiz for served, member in learner.places for quiz in _own_quizzes(visit, served, member.id)]
    settings = next((served.course.settings for served, _ in learner.places), None)
    return visit.page(
        "home",
        signed_in=learner.name,
        title=settings.title if settings else "",
        own=own,
        subtotals=subtotals(own, (settings.scheme if settings else Scheme()).best),
        suggestions=next_to_practise(learner, limits_of(visit), _coming_skills(own), MOST_SUGGESTIONS),
        is_staff=any(person_in(visit.request, served, staff=True) for served in visit.site.courses),
    )


ROUTES = [route("/", anyone, _home)]
