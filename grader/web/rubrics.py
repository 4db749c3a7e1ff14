"""Marks and comments that are given again and again. All of this is read off the decisions, so an undo covers it."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from grader.grading.cases import Cases
from grader.grading.desk import Changed
from grader.store.facts import EVERYONE, Decision
from grader.store.ids import digest_of
from grader.store.key import questions_of
from problems.errors import InputError

Tick = tuple[int, str, str]


class Entry(NamedTuple):
    """An item of the question's rubric, which has a place, or marks with a comment that a TA made up."""

    place: int | None
    text: str
    share: str
    given: int  # to how many students

    @property
    def id(self) -> str:
        return digest_of(self.place, self.text, self.share)


def _decisions(cases: Cases, part: str) -> list[Decision]:
    own = (each.get(part) for student, each in cases.state.decisions.items() if student != EVERYONE)
    return [decision for decision in own if decision and decision.share is not None]


def rubric(cases: Cases, part: str) -> list[Entry]:
    """As the quiz file has it, but for items that have been given in another form."""
    questions = questions_of(cases.keys.stored(next(iter(cases.keys.places)))).values()  # everyone's is the same
    criteria = next(each.rubric for each in questions if part in each.parts)
    total = sum(Fraction(each.marks) for each in criteria) or 1
    entries = {at: Entry(at, each.text, str(Fraction(each.marks) / total), 0) for at, each in enumerate(criteria)}
    ticks = Counter(tick for decision in _decisions(cases, part) for tick in decision.ticked)
    entries |= {tick[0]: Entry(*tick, count) for tick, count in reversed(ticks.most_common())}
    return list(entries.values())


def _remark(decision: Decision) -> str:
    """The comment without the rubric's own lines."""
    return decision.comment.removeprefix(_listed(decision.ticked)).strip()


def _listed(ticked: Sequence[Tick]) -> str:
    return " ".join(f"✓ {text}" for _, text, _ in ticked)


def with_ticks(decision: Decision, ticked: Sequence[Tick]) -> Decision:
    share = min(sum((Fraction(share) for *_, share in ticked), Fraction(0)), Fraction(1))
    comment = f"{_listed(ticked)}\n{_remark(decision)}".strip()
    return replace(decision, share=str(share), comment=comment, ticked=tuple(ticked))


def _entry_of(decision: Decision) -> Entry:
    return Entry(None, decision.comment, decision.share or "0", 0)


def used(cases: Cases, part: str) -> list[tuple[Entry, Decision]]:
    """Each decision with a comment that has been made on this part, the commonest first."""
    commented = [each for each in _decisions(cases, part) if each.comment]
    examples = {_entry_of(each): each for each in commented}
    counts = Counter(map(_entry_of, commented)).most_common()
    return [(entry._replace(given=count), examples[entry]) for entry, count in counts]


def reworded(cases: Cases, part: str, entry: str, text: str, share: str) -> list[Decision]:
    """For everyone who got it. Each decision stays about the answer that it was made for."""
    if not text:
        raise InputError("Give the item some words.")
    changed = []
    for decision in _decisions(cases, part):
        ticked = [(tick[0], text, share) if Entry(*tick, 0).id == entry else tick for tick in decision.ticked]
        if any(Entry(*tick, 0).id == entry for tick in decision.ticked):
            changed.append(replace(with_ticks(decision, ticked), row=None, reworded=True))
        elif not ticked and _entry_of(decision).id == entry:
            changed.append(replace(decision, share=share, comment=text, row=None, reworded=True))
    if not changed:
        raise Changed("Someone has changed that item since you saw it, so nothing was changed. Look at it again.")
    return changed
