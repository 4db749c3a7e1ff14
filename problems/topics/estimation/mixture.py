"""What a Gaussian mixture's sums to 1 imply: its free parameters, and a responsibility that is left out."""

from collections.abc import Iterator
from typing import Annotated

from numpy.random import Generator
from sympy import Rational

from problems.answers import Number
from problems.drawing.sieve import exact_point, shares_of
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import Point, greatest, total
from problems.questions.given import check_length, needed


class Mixture(Given, frozen=True):
    components: Annotated[int, about("how many there are", 1, 10**6)]
    responsibilities: Annotated[Point | None, about("for one value, of every component but the last")] = None

    def __post_init__(self) -> None:
        check_length("responsibilities", self.responsibilities, self.components - 1, "components before the last")
        if self.responsibilities and (min(self.responsibilities) < 0 or self.remaining < 0):
            raise InputError("responsibilities cannot be below 0, or add up to more than 1")

    @property
    def remaining(self) -> Rational:
        return 1 - total(needed(self.responsibilities or None, '"responsibilities"'))

    @property
    def likeliest(self) -> int:
        first, *tied = greatest([*(self.responsibilities or ()), self.remaining])
        if tied:
            raise Undefined("two components are equally likely")
        return first


def propose(rng: Generator, s: Settings) -> Iterator[Mixture]:
    while s.asks == ("parameters",):
        yield Mixture(int(rng.integers(*s.level((2, 18), (5, 30), (20, 90)))))
    count = s.level(3, 3, 4)
    while True:
        yield Mixture(count, exact_point(shares_of(rng, 100, count)[:-1], 100))


def settle(s: Settings) -> Settings:
    s.require("parameters" not in s.asks or len(s.asks) == 1, "ask", 'everyone would have one answer to "parameters"')
    return s


KIND: Kind[Mixture, None] = Kind(
    name="mixture",
    about="Count a Gaussian mixture's free parameters, or complete one value's responsibilities.",
    given=Mixture,
    work=lambda g: None,
    asks={
        "parameters": Ask(
            about="how many free parameters the mixture has",
            type=lambda g: Number(whole=True),
            answer=lambda g, _: 3 * g.components - 1,
            mistakes=[
                ("every-weight-counted", lambda g, _: 3 * g.components),
                ("weights-left-out", lambda g, _: 2 * g.components),
            ],
        ),
        "remaining": Ask(
            about="the last component's responsibility",
            type=lambda g: Number(),
            answer=lambda g, _: g.remaining,
            mistakes=[("sum-given", lambda g, _: 1 - g.remaining)],
            catches=("sum-given",),
        ),
        "likeliest": Ask(
            about="the component that the value most probably came from",
            type=lambda g: Number(whole=True, most=g.components),
            answer=lambda g, _: g.likeliest,
        ),
    },
    settle=settle,
    propose=propose,
)
