"""The rubric items and comments that TAs give again and again on a part, and changing one for everyone who got it.

All of this is read from the decisions, with nothing stored of its own, so an undo covers it.

A tick is one item of a rubric as it was given: its place in the rubric, its text, and its share of the part's marks. A
decision is a TA's marks and comment for one student's part, with the items that they ticked.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.grading.cases import Cases
from grader.grading.rubrics import Tick, rubric_digest, rubric_in_use, stated_rubric
from grader.store.asking import Changed
from grader.store.facts import EVERYONE, Decision, Fact, Reworded
from grader.store.ids import digest_of
from problems.errors import InputError
from problems.questions.question import share_of


class RubricChoice(NamedTuple):
    """An item of the question's rubric, which has a place, or marks with a comment that a TA made up."""

    place: int | None
    text: str
    share: str
    given: int  # to how many students

    @property
    def id(self) -> str:
        """Return a digest of the choice, by which a form names exactly what the TA saw."""
        return digest_of(self.place, self.text, self.share)


def _decisions(cases: Cases, part: str) -> list[Decision]:
    """Return each student's own decision that gives marks on this part."""
    own = (decisions.get(part) for student, decisions in cases.state.decisions.items() if student != EVERYONE)
    return [decision for decision in own if decision and decision.share is not None]


def _stated(cases: Cases, part: str) -> list[Tick]:
    """Return the part's rubric as the quiz file has it.

    It is the same for everyone, so it is read from the first student's questions.
    """
    return stated_rubric(cases.variants.questions(next(iter(cases.students))), part)


def given(cases: Cases, part: str) -> list[RubricChoice]:
    """Return each form in which an item of the rubric has been given, the commonest first."""
    ticks = Counter(tick for decision in _decisions(cases, part) for tick in decision.ticked)
    return [RubricChoice(*tick, count) for tick, count in ticks.most_common()]


def rubric(cases: Cases, part: str) -> list[RubricChoice]:
    """Return the items that a TA can tick."""
    return [RubricChoice(*item, given=0) for item in rubric_in_use(cases.state, part, _stated(cases, part))]


def _remark(decision: Decision) -> str:
    """Return a decision's comment without the rubric's own lines."""
    return decision.comment.removeprefix(_listed(decision.ticked)).strip()


def _listed(ticked: Sequence[Tick]) -> str:
    """Return ticked items as the line with which a decision's comment starts."""
    return " ".join(f"{'✗' if share.startswith('-') else '✓'} {text}" for _, text, share in ticked)


def with_ticks(decision: Decision, ticked: Sequence[Tick]) -> Decision:
    """Return the decision with the share and the comment that these rubric items give."""
    share = share_of(share for *_, share in ticked)
    comment = f"{_listed(ticked)}\n{_remark(decision)}".strip()
    return replace(decision, share=str(share), comment=comment, ticked=tuple(ticked))


def _entry_of(decision: Decision) -> RubricChoice:
    """Return a decision's marks and comment, as a choice that can be given again."""
    return RubricChoice(None, decision.comment, decision.share or "0", given=0)


def used(cases: Cases, part: str) -> list[tuple[RubricChoice, Decision]]:
    """Return each decision with a comment that has been made on this part, the commonest first."""
    commented = [decision for decision in _decisions(cases, part) if decision.comment]
    examples = {_entry_of(decision): decision for decision in commented}
    counts = Counter(map(_entry_of, commented)).most_common()
    return [(entry._replace(given=count), examples[entry]) for entry, count in counts]


def reworded(cases: Cases, part: str, entry: str, text: str, share: str) -> list[Fact]:
    """Return the facts that change an item for everyone. Each decision stays about the answer that it was for.

    `entry` is the id of the item as the TA saw it, and `text` and `share` are what it becomes.
    """
    if not text:
        raise InputError("Give the item some words.")
    changed: list[Fact] = []
    for decision in _decisions(cases, part):
        matching = [tick for tick in decision.ticked if RubricChoice(*tick, given=0).id == entry]
        if matching:
            place, _, _ = matching[0]
            ticked = [(place, text, share) if tick in matching else tick for tick in decision.ticked]
            # It is no longer what a `row` of overrides.csv says, and `reworded` notes that nobody saw the work again.
            changed.append(replace(with_ticks(decision, ticked), row=None, reworded=True))
        elif not decision.ticked and _entry_of(decision).id == entry:
            if share.startswith("-"):
                raise InputError("Only an item of the rubric can take marks off.")
            changed.append(replace(decision, share=share, comment=text, row=None, reworded=True))
    if not changed:
        raise Changed("Someone has changed that item since you saw it, so nothing was changed. Look at it again.")
    # An item of the rubric itself also changes for those who are marked later, which `Reworded` records.
    stated = rubric_digest(_stated(cases, part))
    places = (item.place for item in rubric(cases, part) if item.id == entry and item.place is not None)
    return [*changed, *(Reworded(part, stated, place, text, share) for place in places)]
