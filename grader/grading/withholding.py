"""Solutions leave the staff's hands only when they can help nobody."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property, partial

from grader.grading.cases import Cases
from grader.grading.marks import Case
from grader.grading.policy import instant, lies_ahead, spoken
from grader.reading.notebook.answers import UNTOUCHED
from grader.reports.feedback import Withheld
from grader.store.facts import CHECKED, EXCUSED, EXTENSION
from grader.store.keys import Keys

_NOTHING = Withheld()


def has_handed_in(case: Case) -> bool:
    """Someone whose notebook is untouched or damaged will be asked for it again, unless a TA has settled it."""
    if case.submission and any(answer.typed not in UNTOUCHED for answer in case.submission.answers.values()):
        return True
    return any(name in (CHECKED, EXCUSED) or decision.share is not None for name, decision in case.own.items())


def _may_be_on_replaced_data(case: Case, keys: Keys) -> bool:
    work = case.submission
    return bool(work and (work.variant != case.variant if work.variant else work.key < keys.replaced))


class Withholding:
    def __init__(self, cases: Cases, everyone: Iterable[Case] | None = None) -> None:
        keys, state, policy = cases.keys, cases.state, cases.state.policy
        self._places, self._names = keys.places, tuple(keys.key.outline)
        is_graded = keys.key.mode == "graded"  # a practice notebook holds its own solutions
        is_open = is_graded and not policy.released
        allowed = {*state.make_ups, *(student for student, own in state.decisions.items() if EXTENSION in own)}
        counted = (s for s in keys.key.students if s in allowed and EXCUSED not in state.decisions.get(s, ()))
        # Not even a release gives these their own solutions.
        self.working = {
            student: cases.due(student) for student in counted if is_graded and cases.has_more_time(student)
        }
        extended = {student: due for student, due in self.working.items() if student not in state.make_ups}
        self._is_ahead = partial(lies_ahead, grace=policy.grace)
        self.reason = ""  # why everything is withheld
        if policy.withhold:
            self.reason = "you asked for that"
        elif is_open and self._is_ahead(policy.due):
            self.reason = f"the quiz is not due until {spoken(policy.due)}"
        elif is_open and extended:
            last = max(extended, key=lambda student: instant(extended[student]))
            self.reason = f"{last} has an extension until {spoken(extended[last])}"
        self._dues = list(filter(self._is_ahead, (policy.due, *self.working.values())))
        everyone = (cases.of(student, weigh=False) for student in keys.key.students) if everyone is None else everyone
        everyone = list(everyone) if is_open else []
        self._absent = [c.student for c in everyone if c.student in self.working or not has_handed_in(c)]
        # A notebook on replaced data can still be handed in, unless it was a make-up that replaced it.
        earlier = [c.student for c in everyone if _may_be_on_replaced_data(c, keys)] if self._absent else []
        earlier += [student for student in self._absent if student not in state.make_ups] if earlier else []
        self._replaced = {student: keys.replaced_data(student) for student in earlier}
        self._awaited = {data for student in self._absent for data in self._data(student)}

    @property
    def has_lapsed(self) -> bool:
        """A due date passes without any new record."""
        return not all(map(self._is_ahead, self._dues))

    def _data(self, student: str) -> list[str]:
        return [*self._places[student].data.split(), *(data for _, data in self._replaced.get(student, ()))]

    def _questions_on(self, wanted: set[str], student: str) -> tuple[str, ...]:
        held = (*zip(self._names, self._places[student].data.split()), *self._replaced.get(student, ()))
        names = {name for name, data in held if data in wanted}
        return tuple(name for name in self._names if name in names)

    @cached_property
    def _shared(self) -> set[str]:
        counts = Counter(data for student in self._places for data in set(self._data(student)))
        return {data for data, count in counts.items() if count > 1}

    def of(self, student: str) -> Withheld:
        if student in self.working and not self.reason:
            return Withheld(self._names, self._questions_on(self._shared, student))
        if not (self.reason or self._awaited):
            return _NOTHING
        if not self.reason and self._awaited.isdisjoint(self._data(student)):
            return _NOTHING
        # Whoever is awaited gets no solutions either, since they will hand in again.
        sealed = {
            data for data in self._data(student) if data in self._shared and (self.reason or data in self._awaited)
        }
        solutions = self._names if self.reason else self._questions_on(self._awaited, student)
        return Withheld(solutions, self._questions_on(sealed, student))

    def awaited_by(self, students: Iterable[str]) -> list[str]:
        """Those who have not handed in, and share data with any of these."""
        theirs = {data for student in students for data in self._data(student)}
        return [student for student in self._absent if not theirs.isdisjoint(self._data(student))]
