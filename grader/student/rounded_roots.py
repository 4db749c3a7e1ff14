"""Let `solve` take data that hold roots or logarithms, for a kind of question that computes only with fractions.

solving.py solves the kind twice: once with √2 rounded down at the 16th place, and once with it rounded up. `between`
merges the two solutions. Where they agree to 11 digits that is the answer. Where they do not, the rounding has decided
a tie, and the data are refused.

A `Solution` maps each ask, which is one thing that the kind can ask for, to its answer as JSON. Its `rounded` has the
printed form of each answer that is not exact.
"""

from dataclasses import replace
from math import isclose
from typing import Any

from grader.student.solution import Solution
from problems.answers import exact
from problems.errors import InputError


def _from_one(row: Any) -> Any:
    """Return a row, or each of a list of rows, scaled so that its first entry that is not 0 is 1 or -1."""
    if isinstance(row[0], list):
        return list(map(_from_one, row))
    leading = next((entry for entry in row if entry), 1)
    return [entry / abs(leading) for entry in row]


def _floats(solution: Solution, ask: str) -> Any:
    """Return an answer as floats, scaled down if it counts only up to a factor.

    Such an answer is stored in whole numbers, which a rounded root makes huge.
    """
    floats = exact.map_numbers(lambda number: float(exact.load(str(number))), solution.get(ask), list)
    part = solution.wording.question.parts.get(ask)
    return _from_one(floats) if part and part.type.is_scale_free and floats else floats


def _agreed(low: Any, high: Any) -> Any:
    """Return the answer on which the two solutions agree, to 12 digits, or refuse the data if they differ."""
    if isinstance(low, list) and isinstance(high, list) and len(low) == len(high):
        return list(map(_agreed, low, high))
    if isinstance(low, float) and isinstance(high, float):
        if isclose(low, high, rel_tol=1e-11):
            return float(f"{low:.12g}")
        if max(abs(low), abs(high)) < 1e-11:
            return 0.0
    if low != high:
        raise InputError("rounding the roots or logarithms in these data would decide a tie. Give decimals instead.")
    return low


def between(low: Solution, high: Solution) -> Solution:
    """Return one solution from two, whose data had their roots rounded down and up.

    An answer that is the same in both is exact.
    """
    asks = [ask for ask in low.answers | high.answers if low.get(ask) != high.get(ask)]
    floats = {ask: _agreed(_floats(low, ask), _floats(high, ask)) for ask in asks}
    shown = {
        ask: str(exact.map_numbers(lambda number: float(f"{number:.6g}"), value, list)) for ask, value in floats.items()
    }
    note = "Roots and logarithms in the data are rounded to 16 places."
    return replace(low, answers=low.answers | floats, rounded=low.rounded | shown, notes=(note,))
