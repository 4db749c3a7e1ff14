"""How week 12 writes values whose closed forms are too long to help."""

from collections.abc import Iterable
from typing import Any

from problems.answers import rounding
from templates.notation import decimal, matrix


def short(number: Any) -> Any:
    """Return the number itself if it is rational, and otherwise rounded to four places."""
    return number if hasattr(number, "denominator") else rounding.rounded(number, 4)


def result(number: Any) -> str:
    """Return the end of an equation: "=" and the number, or "≈" and its rounded value."""
    return ("= " if hasattr(number, "denominator") else r"\approx ") + decimal(short(number))


def grid(rows: Iterable[Iterable[Any]]) -> str:
    return matrix([map(short, row) for row in rows], decimals=True)


def unit_names(sizes: list[int]) -> list[list[str]]:
    """Return the units' names for the figure, which would otherwise call the output y, the target's name."""
    inputs, *hidden, outputs = sizes
    return [[f"x_{at + 1}" for at in range(inputs)], *[[""] * size for size in hidden], ["out"] * outputs]


FILTERS = (short, result, grid, unit_names)
