"""How many free parameters a generative model has."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from numpy.random import Generator

from problems.answers import Number
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about

MAX_COUNT = 10**30


class Sizes(Given, frozen=True):
    classes: Annotated[int, about("how many classes", 2, 10**6)] = 2
    features: Annotated[int, about("how many discrete features", 0, 10**6)] = 0
    levels: Annotated[int, about("how many values each takes; 2 unless stated", 2, 10**6)] = 2
    independent: Annotated[bool, about("the features are independent given the class; true unless stated")] = True
    gaussian: Annotated[int, about("how many further features are Gaussian", 0, 10**6)] = 0

    def __post_init__(self) -> None:
        if not self.features + self.gaussian:
            raise InputError('"features" or "gaussian" must be at least 1')
        if self.gaussian and not self.independent:
            raise InputError("Gaussian features are counted only where the features are independent")
        if not self.independent and self.classes * self.combinations >= MAX_COUNT:
            raise InputError("the count would have more than 30 digits")

    @property
    def combinations(self) -> int:
        """Return how many combinations the features' values have. Past 100 features there are too many in any case."""
        return int(self.levels ** min(self.features, 100))


class Wanted(Settings, frozen=True):
    classes: Annotated[int, about("how many classes; unless stated, it varies", 2, 20)] = 0
    features: Annotated[int, about("how many discrete features; unless stated, it varies", 1, 15)] = 0
    levels: Annotated[int, about("how many values each takes", 2, 9)] = 0
    independent: Annotated[bool | None, about("given the class; unless stated, true except when hard")] = None
    gaussian: Annotated[int, about("how many further features are Gaussian", 0, 9)] = 0


@dataclass(frozen=True)
class Count:
    classes: int
    each: int  # for one class's distribution

    @property
    def total(self) -> int:
        return self.classes * self.each + self.classes - 1


def count(g: Sizes, independent: bool, fixed: int = 1) -> Count:
    """Return the count of the model's parameters.

    `fixed` of each distribution's probabilities follow from the others.
    """
    discrete = g.features * (g.levels - fixed) if independent else g.combinations - fixed
    return Count(g.classes, discrete + 2 * g.gaussian)


def other_model(g: Sizes, made: Count) -> int | None:
    return None if g.gaussian or g.combinations > 10**9 else count(g, not g.independent).total


def settle(s: Wanted) -> Wanted:
    s.require(not s.gaussian or s.independent is not False, "gaussian", "it needs independent features")
    return s


def propose(rng: Generator, s: Wanted) -> Iterator[Sizes]:
    independent = bool(s.difficulty != "hard" or s.gaussian) if s.independent is None else s.independent
    while True:
        classes, features = int(rng.integers(2, 8)), int(rng.integers(3, 13 if independent else 6))
        levels = s.level(2, int(rng.integers(3, 6)), int(rng.integers(2, 5)))
        yield Sizes(s.classes or classes, s.features or features, s.levels or levels, independent, s.gaussian)


KIND: Kind[Sizes, Count] = Kind(
    name="nb-parameters",
    about="Count a generative model's free parameters, with or without conditional independence.",
    given=Sizes,
    work=lambda g: count(g, g.independent),
    asks={
        "count": Ask(
            about="the number of free parameters, the prior's included",
            type=lambda g: Number(whole=True),
            answer=lambda g, made: made.total,
            mistakes=[
                ("prior-forgotten", lambda g, made: g.classes * made.each),
                ("every-prior-counted", lambda g, made: made.total + 1),
                ("every-value-counted", lambda g, made: count(g, g.independent, fixed=0).total),
                ("one-class-counted", lambda g, made: made.each + g.classes - 1),
                ("other-model", other_model),
            ],
        ),
    },
    settings=Wanted,
    settle=settle,
    propose=propose,
)
