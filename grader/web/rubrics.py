"""Marks and comments that are given again and again. All of this is read off the decisions, so an undo covers it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.grading.cases import Cases
from grader.grading.desk import Changed
from grader.store.facts import EVERYONE, Decision, Rekeyed
from grader.store.ids import digest_of
from grader.store.key import questions_of
from grader.store.keys import Keys
from grader.store.records import Change
from problems.errors import InputError
from problems.questions.question import share_of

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


def _stated(stored: bytes, part: str) -> list[Tick]:
    """The rubric in a student's questions. Everyone's is the same."""
    question = next((question for question in questions_of(stored).values() if part in question.parts), None)
    rows = zip(question.rubric, question.rubric_shares) if question else ()
    return [(at, row.text, share) for at, (row, share) in enumerate(rows)]


def _superseded(keys: Keys, changes: Sequence[Change], part: str, stated: list[Tick]) -> set[Tick]:
    """What was given before the quiz file's rubric last changed."""
    firsts = {f"key-{number}.json": next(iter(keys.former(number).students.values())) for number in keys.numbers}
    others = {name for name, first in firsts.items() if _stated(bytes(first.questions), part) != stated}
    facts = [fact for change in changes for fact in change.facts] if others else []
    last = max(
        (at for at, fact in enumerate(facts) if isinstance(fact, Rekeyed) and fact.replaced in others), default=0
    )
    return {tick for fact in facts[:last] if isinstance(fact, Decision) and fact.part == part for tick in fact.ticked}


def given(cases: Cases, part: str) -> list[Entry]:
    """Each form in which an item of the rubric has been given, the commonest first."""
    ticks = Counter(tick for decision in _decisions(cases, part) for tick in decision.ticked)
    return [Entry(*tick, count) for tick, count in ticks.most_common()]


def rubric(cases: Cases, changes: Sequence[Change], part: str) -> list[Entry]:
    """As the quiz file has it, but for items that have been changed for everyone since."""
    stated = _stated(cases.keys.stored(next(iter(cases.keys.places))), part)
    if not stated:
        return []
    old, places = _superseded(cases.keys, changes, part, stated), {text: at for at, text, _ in stated}
    since = {places.get(e.text, e.place): e for e in reversed(given(cases, part)) if e[:3] not in old}
    return [since.get(tick[0], Entry(*tick, 0)) for tick in stated]


def _remark(decision: Decision) -> str:
    """The comment without the rubric's own lines."""
    return decision.comment.removeprefix(_listed(decision.ticked)).strip()


def _listed(ticked: Sequence[Tick]) -> str:
    return " ".join(f"{'✗' if share.startswith('-') else '✓'} {text}" for _, text, share in ticked)


def with_ticks(decision: Decision, ticked: Sequence[Tick]) -> Decision:
    share = share_of(share for *_, share in ticked)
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
