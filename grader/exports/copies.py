"""Choose which sheets an export to paper prints, and in which files.

There are three sorts of `Copy`. A named one is a student's own, with their own data. A master is one lettered version,
to be photocopied for everyone who takes it. A spare is for someone who turns up without a sheet. A bundle is the sheets
of one PDF file, such as one section's. paper.py has these typeset.
"""

from collections.abc import Sequence
from math import ceil
from string import ascii_uppercase
from typing import NamedTuple

from grader.exports.sheets import Heading
from grader.issuing.drawing import draw_spares
from grader.store.ids import file_stem
from grader.store.variants import StoredVariant, Variants, spare_holder, version_holder
from problems.errors import InputError

NAMED, SPARES = "quiz", "spares"  # names of bundles, and so of files
MASTER, SECTION = "master-", "section-"  # how the names of others start
MAX_SPARES = 500
LEAST_SPARES, SPARE_SHARE = 2, 0.02  # by default there are this many spares, or this share of the class if that is more


class Copy(NamedTuple):
    """One sheet to print."""

    heading: Heading
    holder: str  # the student, version or spare under whose name its questions are stored
    questions: bytes  # as JSON
    student: str = ""  # empty for a master or a spare


def _copy(variants: Variants, holder: str, variant: StoredVariant | None, heading: Heading, student: str = "") -> Copy:
    assert variant
    return Copy(heading._replace(variant=variant.code), holder, variants.stored(variant), student)


def _letters(variants: Variants) -> str:
    return ascii_uppercase[: variants.sheet.versions]


def named(variants: Variants, students: Sequence[str]) -> dict[str, list[Copy]]:
    """Return these students' own sheets, in a bundle for each section. A student in several is in their first."""
    variants.draw_for(students)
    bundles: dict[str, list[Copy]] = {}
    for student in students:
        member = variants.students[student]
        copy = _copy(variants, student, variants.current(student), Heading(student, member.name), student)
        bundles.setdefault(SECTION + file_stem(next(iter(member.sections), "none")), []).append(copy)
    return dict(sorted(bundles.items()))


def masters(variants: Variants) -> dict[str, list[Copy]]:
    """Return a bundle for each lettered version, with the one sheet that is to be photocopied."""
    bundles = {}
    for letter in _letters(variants):
        holder, heading = version_holder(letter), Heading(f"Version {letter}", asks_id="on every page")
        bundles[MASTER + letter] = [_copy(variants, holder, variants.issued(holder), heading)]
    return bundles


def usual_spares(variants: Variants) -> int:
    """Return how many spares are printed by default. A quiz that an earlier release issued has nothing to draw from."""
    can_draw = variants.sheet.versions or variants.revision.source
    return max(LEAST_SPARES, ceil(SPARE_SHARE * len(variants.students))) if can_draw else 0


def spares(variants: Variants, count: int) -> list[Copy]:
    """Return sheets that anyone may take. Each has data of its own or, with `versions`, the next version's."""
    if not 0 <= count <= MAX_SPARES:
        raise InputError(f"--spares must be from 0 to {MAX_SPARES}.")
    numbers, letters = range(1, count + 1), _letters(variants)
    if letters:
        holders = [version_holder(letters[(number - 1) % len(letters)]) for number in numbers]
    else:
        draw_spares(variants, holders := list(map(spare_holder, numbers)))
    return [
        _copy(variants, holder, variants.issued(holder), Heading(f"Spare {number}", asks_id="once"))
        for number, holder in zip(numbers, holders)
    ]
