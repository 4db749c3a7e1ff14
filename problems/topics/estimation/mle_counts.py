"""Back from a Bernoulli estimate to the counts that gave it."""

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

from numpy.random import Generator
from sympy import Rational

from problems.answers import Number
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import ratio


class Counted(Given, frozen=True):
    estimate: Annotated[Rational, about("the maximum likelihood estimate of the probability of a 1")]
    n: Annotated[int, about("how many observations; give this, `ones` or `zeros`", 1, 10**9)] | None = None
    ones: Annotated[int, about("how many are 1", 1, 10**9)] | None = None
    zeros: Annotated[int, about("how many are 0", 1, 10**9)] | None = None

    def __post_init__(self) -> None:
        if [self.n, self.ones, self.zeros].count(None) != 2:
            raise InputError("give just one of n, ones and zeros")
        if not 0 < self.estimate < 1:
            raise InputError("estimate must be above 0 and below 1")
        if self.size.q > 1 or (self.size * self.estimate).q > 1:
            raise InputError("no whole numbers of ones and zeros give this estimate. Write it exactly, as a fraction")

    @property
    def size(self) -> Rational:
        return ratio(self.n) if self.n else self.ones / self.estimate if self.ones else self.zeros / (1 - self.estimate)


class Knowing(Settings, frozen=True):
    known: Annotated[Literal["total", "other"] | None, about("print the sample's size, or the other count")] = None


class Counts(NamedTuple):
    ones: int
    zeros: int


def work(g: Counted) -> Counts:
    return Counts(int(g.size * g.estimate), int(g.size * (1 - g.estimate)))


def settle(s: Knowing) -> Knowing:
    s = s.unless_stated(known="total" if len(s.asks) > 1 else s.level("total", "other", "other"))
    s.require(s.known == "total" or len(s.asks) == 1, "known", "the count that is printed cannot be asked too")
    return s


def propose(rng: Generator, s: Knowing) -> Iterator[Counted]:
    bottom = s.level(10, 20, 50)
    while True:
        top, times = int(rng.integers(1, bottom)), int(rng.integers(3, 20))
        other = {"ones": top * times} if s.asks == ("zeros",) else {"zeros": (bottom - top) * times}
        yield Counted(ratio(top, bottom), **({"n": bottom * times} if s.known == "total" else other))


KIND: Kind[Counted, Counts] = Kind(
    name="mle-counts",
    about="Recover the counts of a Bernoulli sample from its maximum likelihood estimate.",
    given=Counted,
    work=work,
    asks={
        name: Ask(
            about=f"how many {name} the sample has",
            type=lambda g: Number(whole=True),
            answer=lambda g, made, at=at: made[at],  # type: ignore[misc]
            mistakes=[("total-given", lambda g, made: sum(made))],
            catches=("counts-swapped",),
        )
        for at, name in enumerate(Counts._fields)
    },
    mistakes=[("counts-swapped", lambda g, made: Counts(made.zeros, made.ones))],
    idle=("total-given",),
    settings=Knowing,
    settle=settle,
    propose=propose,
)
