"""How week 4 writes a number whose closed form is too long to help."""

from typing import Any

from problems.answers import rounding


def places(number: Any) -> str:
    return rounding.tex(rounding.rounded(number, 4))


def in_maths(written: str) -> str:
    return f"${written}$"


FILTERS = (in_maths, places)
