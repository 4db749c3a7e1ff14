"""The base of a loss's logarithm, on which the course's sources differ."""

from typing import Annotated, Literal

from problems.kind import about

Base = Annotated[Literal["e", 2], about("the base of the loss's logarithm")]


def other(base: Base) -> Base:
    return 2 if base == "e" else "e"
