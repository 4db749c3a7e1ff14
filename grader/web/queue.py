"""One quiz's review queue, whose items are shared out among the TAs who are working on it.

An item that a TA has open is leased to them, so that two TAs do not mark one answer. The queue is only in memory: it is
filled from the results, and no mark depends on it.
"""

from bisect import insort
from collections.abc import Collection, Iterable, Sequence
from threading import Lock
from time import monotonic
from typing import NamedTuple

from msgspec.structs import replace

from grader.reports.listings import review_items
from grader.store.facts import Appealed
from grader.store.results import Results

LEASE = 600  # seconds for which an item stays with the TA who opened it


class Item(NamedTuple):
    """Something that needs a person: usually one student's answer to one part.

    If `part` is "", it is the student's whole hand-in. If `student` is "", `part` names a file that is nobody's.
    """

    student: str
    part: str


class Reviewer(NamedTuple):
    """A member of staff who is working on the queue."""

    name: str
    browser: str  # two TAs may have one name


def plain(answer: str) -> str:
    """Return an answer with its spacing made uniform, unless it has several lines, as code has."""
    return answer if "\n" in answer else " ".join(answer.split())


class Queue:
    """The review items that the last results showed, and which marker holds each.

    Whoever takes an item looks at the records again before deciding.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._answers: dict[Item, str] = {}  # each open item, with what the student answered
        self._sorted_by: list[str] | None = None  # the parts in whose order `_answers` is
        self._leases: dict[Item, tuple[Reviewer, float]] = {}
        self._skipped: dict[Reviewer, set[Item]] = {}

    def fill(self, results: Results) -> None:
        """Replace the items by those that these results have for review."""
        found = review_items(replace(results, appeals=()))  # `items` adds the appeals as they then are
        with self._lock:
            self._answers = {
                Item(item.student, item.part if item.student else item.file): plain(item.answer) for item in found
            }
            self._sorted_by = None

    def items(self, parts: list[str], appeals: Iterable[Appealed] = ()) -> list[Item]:
        """Return the open items: the files that are nobody's, then whole hand-ins, then each of these parts in turn.

        `appeals` are students' requests for a second look, each of which is an item too.
        """
        places = {part: place for place, part in enumerate(parts)}

        def turn(item: Item) -> tuple[bool, int, Item]:
            return bool(item.student), places.get(item.part, -1), item

        with self._lock:
            if self._sorted_by != parts:  # a paper exam has too many items to sort them for each page
                self._answers = {item: self._answers[item] for item in sorted(self._answers, key=turn)}
                self._sorted_by = parts
            items = list(self._answers)
            asked_for = {Item(appeal.student, appeal.part) for appeal in appeals}
            others = [item for item in asked_for if item not in self._answers]
        for item in others:
            insort(items, item, key=turn)
        return items

    def holder(self, item: Item, marker: Reviewer) -> Reviewer | None:
        """Return the other marker who has this item open, or None."""
        other, until = self._leases.get(item, (marker, 0))
        return other if other != marker and until > monotonic() else None

    def twins(self, item: Item, marker: Reviewer) -> list[str]:
        """Return the other students whose open item on this part has the same answer, and is held by nobody else."""
        with self._lock:
            answer = self._answers.get(item)
            same = [other for other, text in self._answers.items() if text == answer and other.part == item.part]
            return [other.student for other in same if other != item and not self.holder(other, marker)]

    def _lease(self, items: Iterable[Item], marker: Reviewer) -> None:
        """Lease these items to a marker, and drop their other leases and all that have run out."""
        others = {item: lease for item, lease in self._leases.items() if self.holder(item, marker)}
        self._leases = dict.fromkeys(items, (marker, monotonic() + LEASE)) | others

    def hold(self, items: Iterable[Item], marker: Reviewer) -> None:
        """Give these items to a marker, in place of those that the marker held before."""
        with self._lock:
            self._lease(items, marker)

    def after(self, item: Item, items: Sequence[Item], marker: Reviewer) -> Item | None:
        """Return the item that the marker would take once this one is decided."""
        with self._lock:
            return self._first_free((other for other in items if other != item), marker)

    def _first_free(self, items: Iterable[Item], marker: Reviewer) -> Item | None:
        skipped = self._skipped.get(marker, ())
        return next((item for item in items if item not in skipped and not self.holder(item, marker)), None)

    def take(self, items: Sequence[Item], marker: Reviewer) -> Item | None:
        """Lease to a marker the first of these items that nobody else holds and they have not skipped."""
        with self._lock:
            item = self._first_free(items, marker)
            self._lease([item] if item else [], marker)
            return item

    def skip(self, item: Item, marker: Reviewer) -> None:
        self._skipped.setdefault(marker, set()).add(item)

    def start_again(self, marker: Reviewer) -> None:
        """Forget which items a marker has skipped."""
        self._skipped.pop(marker, None)

    def add(self, items: Iterable[Item]) -> None:
        """Add items that may have opened since the last results."""
        with self._lock:
            self._answers = dict.fromkeys(items, "") | self._answers
            self._sorted_by = None

    def drop(self, items: Collection[Item]) -> None:
        """Remove items that have been decided."""
        with self._lock:
            for item in items:
                self._answers.pop(item, None)
