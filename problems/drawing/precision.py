"""Choose how many decimal places a part asks for: enough to show its smallest values, and to keep its mistakes wrong.

If the answers are near 0.004, then "2 places" would let 0 pass. And if a named mistake gives 0.334 where the key (the
right answer) is 0.333, then 2 places would mark that mistake right. So `precision_for` looks at the `Answers` of a
sample of variants, and picks one number of places for the whole class.

A precision is a rounding rule. A `Precision` is a fixed number of places, or an author's tolerance. A plain int means
that many places with at least two significant digits.
"""

from collections.abc import Container, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from problems.answers.exact import numbers_in
from problems.answers.rounding import Precision, has_tolerance, places_to_show
from problems.errors import InputError
from problems.questions.question import Part

MOST_PLACES = 6  # past this, the part asks for significant digits
EXACTLY = Precision(30)  # so many places that only equal answers pass
MOST_ADDED = 2  # places, for the sake of a mistake or of an entry that is tiny beside the others
_fraction = lru_cache(4096)(Fraction)  # a Fraction is slow to make


class Answers:
    """One variant's key and mistaken answers for one part, converted from the typed form to the part's `form`."""

    def __init__(self, part: Part) -> None:
        self._part, self.asked = part, part.asked
        self.key = self._posed(part.answer)
        # `sizes` has the key's numbers, without signs or zeros. They say nothing where any multiple is right.
        numbers = () if self.asked.is_scale_free else numbers_in(self.key)
        ratios = [number.as_integer_ratio() for number in numbers if isinstance(number, Fraction)]
        self.sizes = [_fraction(abs(top), bottom) for top, bottom in ratios if top]

    def _posed(self, stored: Any) -> Any:
        """Return a stored answer as the student would give it in the part's form, which may be a single number."""
        return self._part.posed(self._part.type.load(stored), decimals=0)

    def places_needed(self, least: int) -> int:
        """Return the places, from `least` up, at which two digits of each of the key's numbers show.

        A number that is tiny beside the largest adds no more than `MOST_ADDED` places.
        """
        needs = [places_to_show(size, 2, least) for size in self.sizes] or [least]
        return min(max(needs), min(needs) + MOST_ADDED)

    def rounds_to_zero(self, precision: int) -> bool:
        """Return whether 0 would be right, for a key that is not 0."""
        is_fixed = isinstance(precision, Precision) and not has_tolerance(precision)
        return is_fixed and bool(self.sizes) and places_to_show(max(self.sizes), 1) > precision

    def keeps_mistakes_wrong(self, precision: int, only: Container[str] | None = None) -> bool:
        """Return whether every mistake that gives another answer still does so after rounding.

        With `only`, just the mistakes of those names are tried.
        """
        asked, key, part = self.asked, self.key, self._part
        tried = (stored for name, stored in part.mistakes if (only is None or name in only) and stored != part.answer)
        others = (value for value in map(self._posed, tried) if value != key)
        # A value that could pass is harmless only if it is the key in another form, such as a multiple of a direction.
        return all(asked.accepts(key, value, EXACTLY) for value in others if asked.confuses(key, value, precision))


def precision_for(sample: Sequence[Answers], least: int) -> int:
    """Return the precision for a part, from a sample of its variants. `least` is the quiz's `decimals`.

    Places are added for the mistakes' sake until three variants in four will do. Drawing passes over the rest.
    """
    needed = max(answers.places_needed(least) for answers in sample)
    most = max(MOST_PLACES, least)
    if needed > most:
        return least  # a plain int, which asks for significant digits
    options = [Precision(places) for places in range(needed, min(needed + MOST_ADDED, most) + 1)]
    counts = []
    for precision in options:
        counts.append(sum(answers.keeps_mistakes_wrong(precision) for answers in sample))
        if 4 * counts[-1] >= 3 * len(sample):
            return precision
    return options[counts.index(max(counts))]


def check_stated(sample: Sequence[Answers], precision: Precision) -> None:
    """Refuse an author's `decimals` or `tolerance` that would pay for no work."""
    if precision.tolerance and sample[0].asked.is_scale_free:
        raise InputError("tolerance does not apply to a line, region or direction, of which any multiple is right.")
    if 2 * sum(answers.rounds_to_zero(precision) for answers in sample) > len(sample):
        raise InputError(f"decimals = {precision:d} is too few: most answers would be 0 at those places. Leave it out.")
