"""Limit follow-through to an earlier answer that was only rounded.

Follow-through pays for a later part that is rightly worked from the student's own earlier answer. In some kinds of
question so many students share each wrong earlier answer that this would pay for copying. Such a kind wraps its
follow-through function in `if_rounded`. A student who goes on from 0.33 in place of 1/3 then still earns the later
part, and one who goes on from a wrong value does not.
"""

from collections.abc import Callable
from typing import Any

from problems.answers import exact
from problems.kind import G

MOST_PLACES = 12


def _is_rounding_of(own: Any, right: Any) -> bool:
    """Return whether a student's number is the right one to within its own last decimal place."""
    if not hasattr(own, "denominator"):  # a root or the like, which is no rounding
        return False
    typed, true = exact.as_fraction(own), exact.as_fraction(right)
    # The fewest places, but at least two, in which the student's number can be written exactly.
    places = next((places for places in range(2, MOST_PLACES) if 10**places % typed.denominator == 0), MOST_PLACES)
    return bool(abs(typed - true) * 10**places < 1)


def if_rounded(right: Callable[[G], Any], follow: Callable[[G, Any], Any]) -> Callable[[G, Any], Any]:
    """Return `follow`, limited to an earlier answer that is the right one, rounded to two places or more.

    `right(given)` is the true earlier answer for a question's data. `follow(given, own)` is the later answer that
    follows from the student's own earlier one.
    """

    def followed(given: G, own: Any) -> Any:
        pairs = zip(exact.numbers_in(own), exact.numbers_in(right(given)))
        return follow(given, own) if all(_is_rounding_of(*pair) for pair in pairs) else None

    return followed
