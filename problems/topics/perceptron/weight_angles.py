"""The directions of w that label a few points in the plane correctly."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from numpy.random import Generator

from problems.answers import Vector
from problems.drawing.sieve import nonzero
from problems.errors import Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.separators import check_classes
from problems.questions.given import check_length

QUARTER, HALF, TURN = 90, 180, 360


class Bearings(Given, frozen=True):
    angles: Annotated[tuple[int, ...], about("each point's angle from the first axis, in whole degrees")]
    y: tuple[int, ...]

    def __post_init__(self) -> None:
        check_classes("y", self.y)
        check_length("y", self.y, len(self.angles), "angles")

    @property
    def arc(self) -> tuple[int, int]:
        return within_quarter(signed_angles(self))


def signed_angles(g: Bearings) -> list[int]:
    """Return the angle of each yᵢxᵢ."""
    return [(angle + HALF * (label != 1)) % TURN for angle, label in zip(g.angles, g.y)]


def outermost(angles: Sequence[int]) -> tuple[int, int]:
    """Return the first and the last of these angles, going anticlockwise through less than half a turn."""
    for first in angles:
        last = max(angles, key=lambda angle: (angle - first) % TURN)
        if (last - first) % TURN < HALF:
            return first, last
    raise Undefined("no direction labels every point correctly")


def within_quarter(angles: Sequence[int]) -> tuple[int, int]:
    """Return the ends of the arc of directions that are less than a right angle from all of these."""
    first, last = outermost(angles)
    return (last - QUARTER) % TURN, (first + QUARTER) % TURN


def any_one_point(g: Bearings, signed: list[int]) -> tuple[int, int]:
    first, last = outermost(signed)
    return (first - QUARTER) % TURN, (last + QUARTER) % TURN


def propose(rng: Generator, s: Settings) -> Iterator[Bearings]:
    n = s.level(2, 3, 4)
    while True:
        labels = (1,) * n if s.difficulty == "easy" else tuple(nonzero(rng, 1, n).tolist())
        signed = 5 * (rng.integers(72) + rng.choice(31, n, replace=False))
        yield Bearings(
            tuple((angle + HALF * (label < 0)) % TURN for angle, label in zip(signed.tolist(), labels)), labels
        )


KIND: Kind[Bearings, list[int]] = Kind(
    name="weight-angles",
    about="Find every direction of the weight vector that labels some points in the plane correctly.",
    given=Bearings,
    work=signed_angles,
    asks={
        "arc": Ask(
            about="the two ends of the arc of directions, anticlockwise, in degrees from 0 to below 360",
            type=lambda g: Vector((2,), listed=True, names=(("°", "1"), ("degrees", "1"))),
            answer=lambda g, signed: g.arc,
            mistakes=[
                ("between-the-points", lambda g, signed: outermost(signed)),
                ("any-one-point", any_one_point),
                ("sides-swapped", lambda g, signed: [(end + HALF) % TURN for end in within_quarter(signed)]),
            ],
            catches=("between-the-points", "any-one-point"),
        ),
    },
    propose=propose,
    suits=lambda g, signed, s: 0 not in within_quarter(signed) and (len(set(g.y)) == 2) == (s.difficulty != "easy"),
)
