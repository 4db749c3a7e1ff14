"""What a Gaussian mixture's sums to 1 imply: its free parameters, and a responsibility that is left out."""

from collections.abc import Callable, Iterator
from typing import Annotated

from numpy.random import Generator
from sympy import Rational

from problems.answers import Number
from problems.drawing.sieve import exact_point, shares_of
from problems.drawing.twists import Twist, with_twist
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import Point, greatest, total
from problems.questions.given import check_length, needed


class Mixture(Given, frozen=True):
    components: Annotated[int, about("how many there are", 1, 10**6)]
    responsibilities: Annotated[Point | None, about("for one value, of all components but the last one or two")] = None
    weights: Annotated[Point | None, about("of the last two components, where both are left out")] = None
    densities: Annotated[Point | None, about("of those two components, at the value")] = None
    dimensions: Annotated[int, about("of points whose components share a covariance matrix", 2, 1000)] | None = None

    def __post_init__(self) -> None:
        for name, pair in (("weights", self.weights), ("densities", self.densities)):
            check_length(name, pair, 2, "last components")
            if (self.weights or self.densities) and (not pair or min(pair) <= 0):
                raise InputError("weights and densities go together, and must be above 0")
        if self.weights and total(self.weights) > 1:
            raise InputError("weights cannot add up to more than 1")
        left_out = 2 if self.weights else 1
        check_length("responsibilities", self.responsibilities, self.components - left_out, "earlier components")
        if self.responsibilities and (min(self.responsibilities) < 0 or self.rest < 0):
            raise InputError("responsibilities cannot be below 0, or add up to more than 1")

    @property
    def rest(self) -> Rational:
        """Return what the given responsibilities leave of 1."""
        return 1 - total(needed(self.responsibilities or None, '"responsibilities"'))

    @property
    def products(self) -> Point:
        """Return the weight times the density, for each of the last two components."""
        return tuple([weight * density for weight, density in zip(self.weights or (), self.densities or ())])

    @property
    def remaining(self) -> Rational:
        return self.rest * last_share(self.products) if self.weights else self.rest

    @property
    def likeliest(self) -> int:
        left_out = [self.rest - self.remaining, self.remaining] if self.weights else [self.remaining]
        first, *tied = greatest([*(self.responsibilities or ()), *left_out])
        if tied:
            raise Undefined("two components are equally likely")
        return first

    @property
    def in_means(self) -> int:
        """Return how many numbers the means have."""
        return self.components * (self.dimensions or 1)

    @property
    def in_spreads(self) -> int:
        """Return how many free numbers the variances, or the shared covariance matrix, have."""
        return self.dimensions * (self.dimensions + 1) // 2 if self.dimensions else self.components

    @property
    def parameters(self) -> int:
        return self.in_means + self.in_spreads + self.components - 1


def last_share(sizes: Point) -> Rational:
    return sizes[-1] / total(sizes)


class Mixing(Settings, frozen=True):
    twist: Twist = None


def settle(s: Mixing) -> Mixing:
    s.require("parameters" not in s.asks or len(s.asks) == 1, "ask", 'everyone would have one answer to "parameters"')
    return with_twist(s, s.asks != ("likeliest",), 'the ask "parameters" or "remaining"')


def propose(rng: Generator, s: Mixing) -> Iterator[Mixture]:
    count = s.level(3, 3, 4)
    while True:
        if s.asks == ("parameters",) and s.twist:
            yield Mixture(int(rng.integers(3, 13)), dimensions=int(rng.integers(2, 8)))
        elif s.asks == ("parameters",):
            yield Mixture(int(rng.integers(*s.level((2, 18), (5, 30), (20, 90)))))
        elif s.twist:
            weights, densities = (exact_point(rng.choice(most, 2, replace=False) + 1, 10) for most in (4, 6))
            yield Mixture(count, exact_point(shares_of(rng, 20, count)[:-2], 20), weights, densities)
        else:
            yield Mixture(count, exact_point(shares_of(rng, 100, count)[:-1], 100))


def where(given: str, mistake: Callable[[Mixture], object]) -> Callable[[Mixture, None], object]:
    """Return a mistake that can be made only where the question has this given."""
    return lambda g, _: mistake(g) if getattr(g, given) else None


def symmetry_ignored(g: Mixture, _: None) -> int | None:
    return g.dimensions and g.parameters - g.in_spreads + g.dimensions**2


KIND: Kind[Mixture, None] = Kind(
    name="mixture",
    about="Count a Gaussian mixture's free parameters, or complete one value's responsibilities.",
    given=Mixture,
    work=lambda g: None,
    asks={
        "parameters": Ask(
            about="how many free parameters the mixture has",
            type=lambda g: Number(whole=True),
            answer=lambda g, _: g.parameters,
            mistakes=[
                ("every-weight-counted", lambda g, _: g.parameters + 1),
                ("weights-left-out", lambda g, _: g.in_means + g.in_spreads),
                ("symmetry-ignored", symmetry_ignored),
                ("sharing-ignored", where("dimensions", lambda g: g.parameters + (g.components - 1) * g.in_spreads)),
            ],
        ),
        "remaining": Ask(
            about="the last component's responsibility",
            type=lambda g: Number(),
            answer=lambda g, _: g.remaining,
            mistakes=[
                ("sum-given", lambda g, _: 1 - g.rest),
                ("weights-ignored", where("weights", lambda g: g.rest * last_share(g.densities or ()))),
                ("densities-ignored", where("weights", lambda g: g.rest * last_share(g.weights or ()))),
                ("others-ignored", where("weights", lambda g: last_share(g.products))),
            ],
            catches=("sum-given", "weights-ignored", "densities-ignored", "others-ignored"),
        ),
        "likeliest": Ask(
            about="the component that the value most probably came from",
            type=lambda g: Number(whole=True, most=g.components),
            answer=lambda g, _: g.likeliest,
        ),
    },
    settings=Mixing,
    settle=settle,
    propose=propose,
)
