"""Back from a Bernoulli estimate to the counts that gave it."""

from collections.abc import Iterator
from math import gcd
from typing import Annotated, Literal, NamedTuple

from numpy.random import Generator
from sympy import Rational

from problems.answers import Number
from problems.drawing.twists import Twist, with_twist
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import ratio


class Counted(Given, frozen=True):
    estimate: Annotated[Rational, about("the maximum likelihood estimate of the probability of a 1")]
    n: Annotated[int, about("how many observations; give this, `ones`, `zeros` or `added`", 1, 10**9)] | None = None
    ones: Annotated[int, about("how many are 1", 1, 10**9)] | None = None
    zeros: Annotated[int, about("how many are 0", 1, 10**9)] | None = None
    added: Annotated[int, about("how many more observations come later, all of them 1", 1, 10**9)] | None = None
    later: Annotated[Rational | None, about("the estimate once those are added")] = None

    def __post_init__(self) -> None:
        if [self.n, self.ones, self.zeros, self.added].count(None) != 3:
            raise InputError("give just one of n, ones, zeros and added")
        if (self.added or self.later is not None) and not (self.added and self.estimate < (self.later or 0) < 1):
            raise InputError('"added" goes with a "later" that is between the estimate and 1')
        if not 0 < self.estimate < 1:
            raise InputError("estimate must be above 0 and below 1")
        if self.size.q > 1 or (self.size * self.estimate).q > 1:
            raise InputError("no whole numbers of ones and zeros give this estimate. Write it exactly, as a fraction")

    @property
    def size(self) -> Rational:
        if self.added and self.later:  # the zeros are the same before and after
            return self.added * (1 - self.later) / (self.later - self.estimate)
        return ratio(self.n) if self.n else self.ones / self.estimate if self.ones else self.zeros / (1 - self.estimate)


class Knowing(Settings, frozen=True):
    known: Annotated[Literal["total", "other"] | None, about("print the sample's size, or the other count")] = None
    twist: Twist = None


class Counts(NamedTuple):
    ones: int
    zeros: int


def work(g: Counted) -> Counts:
    return Counts(int(g.size * g.estimate), int(g.size * (1 - g.estimate)))


def settle(s: Knowing) -> Knowing:
    s = with_twist(s, not s.known, 'no count to be printed, so remove "known"')
    s = s.unless_stated(known="total" if len(s.asks) > 1 else s.level("total", "other", "other"))
    s.require(s.known == "total" or len(s.asks) == 1, "known", "the count that is printed cannot be asked too")
    return s


def with_more_ones(rng: Generator) -> Counted:
    """Return two estimates in twentieths, and a number of further ones that leads from the first to the second."""
    first, later = sorted((rng.choice(17, 2, replace=False) + 1).tolist())
    # The sample has 20 - later units at first and 20 - first afterwards. This unit makes its zeros a whole number.
    unit = 20 // gcd(20, (20 - first) * (20 - later)) * int(rng.integers(1, 6))
    return Counted(ratio(first, 20), added=(later - first) * unit, later=ratio(later, 20))


def size_unchanged(g: Counted, _: Counts) -> Counts | None:
    """Return the counts of a student who adds the further ones to the count of ones, but not to the sample's size."""
    if not g.added:
        return None
    size = g.added / (g.later - g.estimate)
    ones = size * g.estimate
    return Counts(int(ones), int(size - ones)) if size.q == ones.q == 1 else None


def propose(rng: Generator, s: Knowing) -> Iterator[Counted]:
    while s.twist:
        yield with_more_ones(rng)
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
            catches=("counts-swapped", "size-unchanged"),
        )
        for at, name in enumerate(Counts._fields)
    },
    mistakes=[
        ("counts-swapped", lambda g, made: Counts(made.zeros, made.ones)),
        ("size-unchanged", size_unchanged),
        ("later-ones-counted", lambda g, made: Counts(made.ones + g.added, made.zeros) if g.added else None),
    ],
    idle=("total-given",),
    settings=Knowing,
    settle=settle,
    propose=propose,
)
