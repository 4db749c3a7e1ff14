"""The reports that `generate` returns: an `Issue` for one quiz, and a `CourseIssue` for a whole course.

To issue a quiz is to give each student their own questions. grader/summaries/issuing.py puts these reports in words for
the terminal. `links_ended` says that everyone's private link to the web app was replaced, as happens when a course's
folder is copied for a new term.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from grader.grading.publishing import Grading
from grader.issuing.enrolling import Enrolment
from grader.operations.issuing import Staged
from grader.store.clock import Calendar
from grader.store.key import Key
from grader.store.results import Policy
from grader.store.variants import Variants


@dataclass(frozen=True)
class Issue:
    """A report of what `generate` did to one quiz."""

    folder: Path
    variants: Variants
    added: list[str]  # the students who are new
    restored: Sequence[str]  # notebooks that were missing, and were written again
    not_in_roster: list[str]  # issued earlier, and kept
    edit: str | None  # what a new revision changed, in words; None at the first issue, or if there was no edit
    new_data: Sequence[str]  # whose notebooks have other data than before
    regraded: Grading | None  # the results after the change, if there were any before it
    policy: Policy | None = None  # if the quiz file has set or changed it
    links_ended: bool = False

    @cached_property
    def key(self) -> Key:
        return self.variants.whole_key()


@dataclass(frozen=True)
class CourseIssue:
    """A report of what `generate` did to a course."""

    folder: Path
    title: str
    calendar: Calendar
    enrolment: Enrolment
    quizzes: dict[str, Issue]
    new: list[str]  # the quizzes that were issued for the first time
    unlisted: list[str] = field(default_factory=list)  # quizzes that the course file has dropped
    links_ended: bool = False

    @property
    def added(self) -> list[str]:
        return self.enrolment.added


def issue_of(staged: Staged, enrolment: Enrolment, links_ended: bool = False) -> Issue:
    """Return the report of one quiz that has been staged."""
    return Issue(
        folder=staged.ledger.folder,
        variants=staged.ledger.variants,
        added=enrolment.added,
        restored=staged.restored,
        not_in_roster=enrolment.kept,
        edit=staged.edit,
        new_data=staged.new_data,
        regraded=staged.regraded,
        policy=staged.policy,
        links_ended=links_ended,
    )
