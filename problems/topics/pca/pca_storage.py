"""What PCA saves in storage."""

from collections.abc import Iterator
from typing import Annotated

from numpy.random import Generator
from sympy import Rational

from problems.answers import Number
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import ratio
from problems.questions.given import needed


class Storage(Given, frozen=True):
    n: Annotated[int, about("how many points", 1, 10**12)]
    d: Annotated[int, about("how many features", 1, 10**12)]
    k: Annotated[int, about("how many components are kept", 1)] | None = None
    bytes: Annotated[int, about("the size of one number", 1, 64)] | None = None
    lossless: Annotated[bool, about("the question does not print k, but d − k linear relations among the features")] = (
        False
    )

    def __post_init__(self) -> None:
        if self.k and self.k > self.d:
            raise InputError(f"k is {self.k}, but {self.d} features have only {self.d} components")

    @property
    def ratio(self) -> Rational:
        return share(self, self.n + self.d)


def stored(g: Storage, per_component: int) -> int:
    return needed(g.k, '"k"') * per_component


def share(g: Storage, per_component: int) -> Rational:
    return ratio(stored(g, per_component), g.n * g.d)


def share_with_mean(g: Storage, per_component: int) -> Rational:
    return ratio(stored(g, per_component) + g.d, g.n * g.d)


def propose(rng: Generator, s: Settings) -> Iterator[Storage]:
    lossless = s.difficulty == "hard" and s.asks != ("memory",)
    while True:
        n, d = (int(x) * s.level(1, 5, 5) for x in rng.integers(4, 21, 2))
        # Counting the mean adds 1/n to the ratio, which must show in its first two places.
        n = int(rng.integers(12, 61)) if "ratio" in s.asks else n * s.level(10, 2, 2)
        k = int(rng.integers(2, max(3, d * 2 // 3)))
        # With more points than dimensions, it is the relations that fix how many components are needed.
        if k * (n + d) < n * d and k < n - 1:
            size = int(rng.choice((2, 4, 8))) if "memory" in s.asks else None
            yield Storage(n, d, None if s.asks == ("memory",) else k, size, lossless)


SLIPS = ("components-left-out", "coefficients-left-out")
# The working is how many numbers each component costs.
KIND: Kind[Storage, int] = Kind(
    name="pca-storage",
    about="How many numbers the top components and their coefficients take.",
    given=Storage,
    work=lambda g: g.n + g.d,
    asks={
        "stored": Ask(
            about="how many numbers are stored: k(n + d)",
            type=lambda g: Number(whole=True),
            answer=stored,
            mistakes=[("mean-counted", lambda g, per_component: stored(g, per_component) + g.d)],
            catches=SLIPS,
        ),
        "ratio": Ask(
            about="the new size over the old",
            type=lambda g: Number(),
            answer=share,
            mistakes=[
                ("ratio-inverted", lambda g, per_component: 1 / share(g, per_component)),
                ("mean-counted", share_with_mean),
            ],
            catches=(*SLIPS, "ratio-inverted", "mean-counted"),
            follows={"stored": lambda g, own: ratio(own, g.n * g.d)},
        ),
        "saved": Ask(
            about="the percentage of the old size that is saved",
            type=lambda g: Number(percent=True),
            answer=lambda g, per_component: 100 - 100 * share(g, per_component),
            mistakes=[
                ("kept-for-saved", lambda g, per_component: 100 * share(g, per_component)),
                ("mean-counted", lambda g, per_component: 100 - 100 * share_with_mean(g, per_component)),
            ],
            catches=(*SLIPS, "kept-for-saved", "mean-counted"),
            follows={"stored": lambda g, own: 100 - ratio(100 * own, g.n * g.d)},
        ),
        "memory": Ask(
            about="the bytes that the data take before compression",
            type=lambda g: Number(whole=True),
            answer=lambda g, _: g.n * g.d * needed(g.bytes, '"bytes"'),
            mistakes=[("numbers-for-bytes", lambda g, _: g.n * g.d)],
            catches=("numbers-for-bytes",),
        ),
    },
    mistakes=[(SLIPS[0], lambda g, _: g.n), (SLIPS[1], lambda g, _: g.d)],
    propose=propose,
)
