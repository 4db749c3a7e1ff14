"""What the graded quizzes keep out of Practice and out of "Your data"."""

from dataclasses import dataclass

from grader.student.mastery import Skill
from grader.web.quizzes import Graded
from grader.web.visits import Visit
from problems.topics import ANY_WEEK, TOPICS

CLOSED = "A graded quiz on this is open, so it is closed here until that quiz is over."


@dataclass(frozen=True)
class Limits:
    open: list[Graded]

    def skills(self, week: int) -> list[Skill]:
        """Return the week's skills that can be practised. It has few statements, so practice would show a quiz's."""
        closed = ["concept"] if any(week in quiz.statements for quiz in self.open) else []
        return [Skill(week, kind) for kind in (*TOPICS[week].kinds.split(), *ANY_WEEK) if kind not in closed]

    def solves(self, week: int) -> bool:
        return not any(week in quiz.weeks for quiz in self.open)

    def is_asked(self, digest: str) -> bool:
        """Return whether these data are someone's in an open quiz."""
        return any(digest in quiz.data for quiz in self.open)


def limits_of(visit: Visit) -> Limits:
    return Limits([graded for quiz in visit.site.quizzes.values() if (graded := quiz.graded())])


def is_still_asked(visit: Visit, traces: set[str]) -> bool:
    return any(quiz.is_still_asked(traces) for quiz in visit.site.quizzes.values())
