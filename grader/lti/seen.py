"""Record, before scores are sent to the LMS, that their students will have seen them.

A score tells a student something of which answers were right, just as feedback does. So it is recorded as a reveal, and
any work that they hand in later on the same data goes to a person (grading/doubts.py).
"""

from collections.abc import Collection

from grader.grading.access import access_of
from grader.grading.cases import Cases
from grader.grading.withholding import Withholding, reveal
from grader.operations.live import LiveQuiz
from grader.store.facts import Revealed


def note_scores_seen(quiz: LiveQuiz, students: Collection[str]) -> set[str]:
    """Record that these students are about to see their scores, and return those of them who still may.

    Staff may have given someone more time since the scores were worked out. A 0 for missing work tells nothing of the
    key, so that student can still be given an extension.
    """
    allowed: set[str] = set()

    def reveals(cases: Cases) -> list[Revealed]:
        withholding, facts = Withholding(cases), []
        for student in students:
            if student not in cases.students or not access_of(cases, student).sees_marks:
                continue
            case = cases.of(student)
            # The score tells something if they handed in work, or if a member of staff has given them marks directly.
            if case.attempt or any(decision.share is not None for decision in case.own.values()):
                withheld = withholding.of(student, case.attempt)
                if withheld.verdicts:  # they may not yet know whether some parts are right
                    continue
                facts += reveal(cases, student, withholding.revealed_data(student, case.attempt, withheld))
            allowed.add(student)
        return facts

    # This calls `reveals` on the latest records, which fills `allowed`, and saves its facts with "kmquiz" as author.
    quiz.record("send scores to the LMS", "kmquiz", reveals)
    return allowed
