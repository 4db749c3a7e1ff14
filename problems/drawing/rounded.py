"""Follow-through for rounding alone, where too many students share each mistaken answer to pay for a slip."""

from collections.abc import Callable
from typing import Any

from problems.answers import exact
from problems.kind import G

MOST_PLACES = 12


def _is_rounding_of(own: Any, right: Any) -> bool:
    if not hasattr(own, "denominator"):
        return False
    typed, true = exact.as_fraction(own), exact.as_fraction(right)
    places = next((places for places in range(2, MOST_PLACES) if 10**places % typed.denominator == 0), MOST_PLACES)
    return bool(abs(typed - true) * 10**places < 1)


def if_rounded(right: Callable[[G], Any], follow: Callable[[G, Any], Any]) -> Callable[[G, Any], Any]:
    """Return `follow`, limited to an earlier answer that is the `right` one, rounded to two places or more."""

    def followed(given: G, own: Any) -> Any:
        pairs = zip(exact.numbers_in(own), exact.numbers_in(right(given)))
        return follow(given, own) if all(_is_rounding_of(*pair) for pair in pairs) else None

    return followed
