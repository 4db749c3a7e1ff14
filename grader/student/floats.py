"""Help `solve` with data that were computed in floats: remove their noise, and show the answers at a readable size.

`solve` lets a student have a question worked on their own data, which may come from NumPy. kmquiz computes in exact
fractions, where 1e-17 is not 0. So `without_noise` tidies the data before, and `at_a_readable_scale` the answers after.
A given is one named piece of the data, and an ask is one thing that is asked about them.
"""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from fractions import Fraction
from math import hypot
from typing import Any

import msgspec

from grader.student.solution import Solution
from problems.answers import exact
from problems.questions.given import plain

NOISE = 1e-12  # of the largest entry: rounding errors in a matrix or its eigenvalues stay under this
SPECTRA = ("eigenvalues", "variances")  # the givens that may be a singular matrix's eigenvalues


def _are_floats(values: Any) -> bool:
    """Return whether this is a list of one or more floats."""
    return isinstance(values, list) and bool(values) and all(isinstance(value, float) for value in values)


def _is_square_matrix_of_floats(rows: Any) -> bool:
    return isinstance(rows, list) and bool(rows) and all(_are_floats(row) and len(row) == len(rows) for row in rows)


def _denoised(name: str, value: Any) -> Any:
    """Return one given with nearly-zero eigenvalues made 0, or a nearly symmetric matrix made symmetric."""
    listed = plain(value)
    if name in SPECTRA and _are_floats(listed):
        least = NOISE * max(map(abs, listed))
        return [0.0 if abs(number) < least else number for number in listed]
    if not _is_square_matrix_of_floats(listed):
        return value
    least = NOISE * max(abs(number) for row in listed for number in row)
    places = [(row, column) for row in range(len(listed)) for column in range(row)]
    if all(abs(listed[row][column] - listed[column][row]) <= least for row, column in places):
        for row, column in places:
            listed[row][column] = listed[column][row]
    return listed


def without_noise(stated: Mapping[str, Any]) -> dict[str, Any]:
    """Return the data without the last-digit errors that would change what they are.

    NumPy's correlation matrices are not quite symmetric, and its eigenvalue 0 may come out just below 0.
    """
    return {name: _denoised(name, value) for name, value in stated.items()}


def _led_by_one(row: list[str]) -> list[str]:
    """Return stored coefficients, scaled so that the first that is not 0 is 1 or -1."""
    numbers = list(map(exact.load, row))
    lead = next((abs(number) for number in numbers if number), Fraction(1))
    return [exact.dump(number / lead) for number in numbers]


def at_a_readable_scale(solution: Solution) -> Solution:
    """Return the solution with each direction at length 1, and each equation led by a coefficient of ±1.

    They count only up to a factor, so they are worked out in whole numbers, which decimals in the data make huge.
    """
    answers, rounded = dict(solution.answers), dict(solution.rounded)
    question = solution.wording.question
    parts = dict(question.parts)
    for ask, part in question.parts.items():
        layout, comparisons = part.type.entry_layout, part.type.comparisons
        # The first case is a direction, of which any multiple is right. The second is a line or a region.
        if layout and layout.free == "scale":
            entries = [float(exact.load(entry)) for entry in part.answer]
            answers[ask] = [float(f"{entry / hypot(*entries):.12g}") for entry in entries]
            rounded[ask] = "(" + ", ".join(f"{entry:.6g}" for entry in answers[ask]) + ")"
        elif comparisons:
            if comparisons.are_inequalities:
                answers[ask] = [_led_by_one(row) for row in part.answer]
            else:
                answers[ask] = _led_by_one(part.answer)
            parts[ask] = msgspec.structs.replace(part, answer=answers[ask])
    wording = copy(solution.wording)
    wording.question = msgspec.structs.replace(question, parts=parts)
    return replace(solution, answers=answers, rounded=rounded, wording=wording)
