"""Scanned pages, and the attempts that they add up to.

Only the pages are recorded. A student's attempt is made from those that stand, so taking back any one batch or repair
leaves the attempt that the others give.

A sheet is one printed copy of the quiz, and each of its pages has codes that name it. Most sheets are printed for one
student. A spare is printed for nobody, and a master is photocopied for many, so on those the student gives their id in
bubbles. A script is the pages of one sheet that one student handed in, and `Scans` keeps the scripts up to date as
pages come.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import msgspec

from grader.store.answers import Answer
from grader.store.ids import digest_of
from grader.store.origins import SCAN, Origin
from grader.store.results import TO_MARK, Attempt, Concern

REPAIR = "Run `kmquiz serve`, and open the quiz's Scans page."
_HANDWRITTEN = f"{TO_MARK}: it is handwritten, and the queue of `kmquiz serve` shows it."
UNCHECKED_ID = (
    "Only bubbles say whose sheet it is, and a slip in them gives a classmate's id. Compare the id and name that are "
    "written on it, as the Scans page of `kmquiz serve` shows them."
)


class PrintedSheet(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """The record of a printed sheet, which the codes on its pages stand for."""

    code: str
    label: str  # a student's id, or such as "Version A" or "Spare 3"
    holder: str  # under whose name its variant is kept
    variant: str
    parts: dict[str, int]  # the page of each part's box
    student: str = ""  # for whom it was printed, if for anyone
    is_master: bool = False  # it is photocopied, so many students have pages with its codes
    id_places: tuple[int, ...] = ()  # the characters of an id that it has bubbles for


class BoxReading(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """The text that a box's bubbles give, or "" if all are empty. With a `doubt`, a person must read them."""

    text: str = ""
    doubt: str = ""


class Page(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One page that came in, or a file that could not be opened."""

    digest: str  # which also names its picture
    source: str  # such as "scans.pdf, page 12"
    sheet: PrintedSheet | None = None
    number: int = 0  # in its sheet, from 1
    student: str = ""
    placement: tuple[float, ...] = ()  # where it lies in its picture, if enough codes were read
    readings: dict[str, BoxReading] = {}  # by part
    fault: str = ""  # why its sheet or its student is not known
    has_picture: bool = True
    is_set_aside: bool = False
    sheet_was_chosen: bool = False  # by a TA, since no code was read
    is_id_unchecked: bool = False  # `student` was read from bubbles, and no person has compared what is written
    # As for an attempt, this says whether the page came in after a make-up was given or solutions were shown.
    run: int = 0

    @property
    def parts(self) -> list[str]:
        return [part for part, number in self.sheet.parts.items() if number == self.number] if self.sheet else []


def _answer(part: str, number: int, copies: Sequence[Page]) -> Answer:
    """Return the answer in one box. One that was not read names its pictures, so that a decision is about those."""
    if not copies:
        return Answer(f"[page {number} is missing]", in_cell=False, spoilt=f"Page {number} has not been scanned.")
    readings = {page.readings.get(part) for page in copies}
    reading = readings.pop()
    # Every copy of the page has the same sure reading. A handwritten box has no reading at all.
    if reading and not reading.doubt and not readings:
        return Answer(reading.text, in_cell=False)
    if len(copies) > 1:
        why = f"Page {number} came in {len(copies)} times. To say which counts, {REPAIR[0].lower()}{REPAIR[1:]}"
    elif not copies[0].placement:
        why = f"The corner codes of page {number} could not all be read, so a person must read the page."
    else:
        why = f"A person must read it, as {reading.doubt}." if reading else _HANDWRITTEN
    pictures = " and ".join(page.digest[:8] for page in copies)
    return Answer(f"[page {number}, scan {pictures}]", in_cell=False, spoilt=why)


@dataclass(frozen=True)
class Script:
    """The pages of one sheet that one student handed in. `copies` has those of each number, oldest first."""

    student: str
    sheet: PrintedSheet
    copies: dict[int, list[Page]]

    @property
    def pages(self) -> list[Page]:
        return [page for number in sorted(self.copies) for page in self.copies[number]]

    @property
    def missing(self) -> list[int]:
        """Return the numbers of the pages with boxes that have not come in."""
        return sorted({*self.sheet.parts.values()} - self.copies.keys())

    @property
    def doubled(self) -> list[int]:
        """Return the numbers of the pages with boxes that have come in more than once."""
        return sorted({number for number in self.sheet.parts.values() if len(self.copies.get(number, [])) > 1})

    @property
    def unchecked(self) -> list[Page]:
        """Return the pages that are the student's only because their bubbles say so."""
        return [page for page in self.pages if page.is_id_unchecked]

    def as_attempt(self) -> Attempt:
        """Return the script as an attempt, with each part's answer from the page that has its box."""
        sheet = self.sheet
        return Attempt(
            f"{self.student}'s sheet {sheet.code}",
            Origin(SCAN, ids=(self.student,)),
            variant=sheet.variant,
            holder=sheet.holder,
            answers={part: _answer(part, number, self.copies.get(number, [])) for part, number in sheet.parts.items()},
            channel="paper",
            run=min(page.run for page in self.pages),
            doubt=UNCHECKED_ID if self.unchecked else "",
            id=digest_of(self.student, sheet.code, [(page.digest, page.number) for page in self.pages]),
        )


def _without_worse_scans(copies: list[Page]) -> list[Page]:
    """Return the copies of one page, without those whose codes were only partly read if there is a better scan.

    A page that had no code at all stays, since it may be a loose sheet on which the student went on writing.
    """
    has_better_scan = any(page.placement for page in copies)
    return [page for page in copies if page.placement or page.sheet_was_chosen or not has_better_scan]


def _scripts_of(pages: Sequence[Page]) -> Iterator[Script]:
    """Yield the scripts among pages of one sheet. A spare's pages go with the one that has the student's id."""
    students = dict.fromkeys(page.student for page in pages if page.student)
    for student in students:
        own = [page for page in pages if page.student == student or (not page.student and len(students) == 1)]
        copies: dict[int, list[Page]] = {}
        for page in own:
            copies.setdefault(page.number, []).append(page)
        copies = {number: _without_worse_scans(same) for number, same in copies.items()}
        assert own[0].sheet
        yield Script(student, own[0].sheet, copies)


Pile: TypeAlias = tuple[str, str]  # a sheet's code and, for a master, the student


def _pile_of(page: Page) -> Pile | None:
    """Return the pile of pages that this one belongs with, or None if it has no sheet or is set aside."""
    if not page.sheet or page.is_set_aside:
        return None
    return page.sheet.code, page.student if page.sheet.is_master else ""


@dataclass
class Scans:
    """A quiz's scanned pages, in the order in which they came, and the scripts that they make."""

    pages: dict[str, Page] = field(default_factory=dict)  # by digest
    scripts: dict[str, Script] = field(default_factory=dict)  # by the id of their attempts
    _piles: dict[Pile, dict[str, Page]] = field(default_factory=dict)  # each pile's pages, by digest
    _attempts: dict[Pile, list[str]] = field(default_factory=dict)  # the ids of the attempts that each pile makes
    _changed: dict[Pile, None] = field(default_factory=dict)  # since the last `settle`, as a set that keeps its order

    def put(self, page: Page) -> None:
        """Add a page, or replace the one that has its digest. `settle` must follow."""
        old = self.pages.get(page.digest)
        self.pages[page.digest] = page
        if old and (pile := _pile_of(old)):
            del self._piles[pile][page.digest]
            self._changed[pile] = None
        if pile := _pile_of(page):
            self._piles.setdefault(pile, {})[page.digest] = page
            self._changed[pile] = None

    def settle(self, attempts: dict[str, Attempt]) -> None:
        """Bring the scripts, and their attempts among these, up to date with the pages."""
        for pile in self._changed:
            for stale in self._attempts.pop(pile, ()):
                del self.scripts[stale]
                attempts.pop(stale, None)
        for pile in self._changed:
            for script in _scripts_of(list(self._piles[pile].values())):
                attempt = script.as_attempt()
                attempts[attempt.id], self.scripts[attempt.id] = attempt, script
                self._attempts.setdefault(pile, []).append(attempt.id)
        self._changed.clear()

    def strays(self) -> list[Page]:
        """Return the pages that may hold answers and are in nobody's script."""
        unowned = [page for page in self.pages.values() if not (page.student or page.is_set_aside)]
        return [page for page in unowned if (page.parts or not page.sheet) and not self.owner_of(page)]

    def script_with(self, page: Page) -> Script | None:
        """Return the script of the student whose page this is."""
        pile = _pile_of(page)
        scripts = [self.scripts[attempt] for attempt in self._attempts.get(pile, [])] if pile else []
        own = [script for script in scripts if page.student in ("", script.student)]
        return own[0] if len(own) == 1 else None

    def owner_of(self, page: Page) -> str:
        """Return whose page this is, by its own id or by the other pages of its sheet, or ""."""
        script = self.script_with(page)
        return script.student if script else page.student

    def concerns(self) -> list[Concern]:
        """Return a concern for each stray page."""
        return [Concern(f"Not marked: {page.fault}.", REPAIR, page.source) for page in self.strays()]
