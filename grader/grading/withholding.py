"""Solutions leave the staff's hands only when they can help nobody."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from grader.grading.marks import Case
from grader.grading.policy import lies_ahead
from grader.reading.notebook.answers import UNTOUCHED
from grader.reports.feedback import Withheld
from grader.store.facts import CHECKED
from grader.store.keys import Keys
from grader.store.results import Policy

_NOTHING = Withheld()


def has_handed_in(case: Case) -> bool:
    """Someone whose notebook is untouched or damaged will be asked for it again, unless a TA has settled it."""
    if case.submission and any(answer.typed not in UNTOUCHED for answer in case.submission.answers.values()):
        return True
    return any(name == CHECKED or decision.share is not None for name, decision in case.own.items())


class Withholding:
    def __init__(self, keys: Keys, policy: Policy, cases: Iterable[Case]) -> None:
        self._places, self._names = keys.places, tuple(keys.key.outline)
        # A practice notebook holds its own solutions.
        is_open = not policy.released and keys.key.mode == "graded"
        self.reason = ""  # why everything is withheld
        if policy.withhold:
            self.reason = "you asked for that"
        elif is_open and lies_ahead(policy.due):
            self.reason = f"the quiz is not due until {policy.due.replace('T', ' ')}"
        self._until = policy.due if self.reason and not policy.withhold else ""
        self._absent = [case.student for case in cases if not has_handed_in(case)] if is_open else []
        self._awaited = {data for student in self._absent for data in self._data(student)}

    @property
    def has_lapsed(self) -> bool:
        """A due date passes without any new record."""
        return bool(self._until) and not lies_ahead(self._until)

    def _data(self, student: str) -> list[str]:
        return self._places[student].data.split()

    @cached_property
    def _shared(self) -> set[str]:
        counts = Counter(data for student in self._places for data in set(self._data(student)))
        return {data for data, count in counts.items() if count > 1}

    def of(self, student: str) -> Withheld:
        if not (self.reason or self._awaited):
            return _NOTHING
        own = self._data(student)
        if not self.reason and self._awaited.isdisjoint(own):
            return _NOTHING
        # Whoever is awaited gets no solutions either, since they will hand in again.
        sealed = self._shared if self.reason else self._awaited
        verdicts = tuple(name for name, data in zip(self._names, own) if data in sealed and data in self._shared)
        awaited = tuple(name for name, data in zip(self._names, own) if data in self._awaited)
        return Withheld(self._names if self.reason else awaited, verdicts)

    def awaited_by(self, students: Iterable[str]) -> list[str]:
        """Those who have not handed in, and share data with any of these."""
        theirs = {data for student in students for data in self._data(student)}
        return [student for student in self._absent if not theirs.isdisjoint(self._data(student))]
