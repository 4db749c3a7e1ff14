"""How many parameters a fully connected network has."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated

from numpy.random import Generator

from problems.answers import Number
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about

Biases = Annotated[bool, about("every unit after the input has a bias, which is counted")]


class Shape(Given, frozen=True):
    sizes: Annotated[tuple[Annotated[int, about("", 1, 10**9)], ...], about("each layer's units, the input's first")]
    biases: Biases = True
    skip: Annotated[bool, about("every input is also linked straight to every output")] = False

    def __post_init__(self) -> None:
        if len(self.sizes) < 2:
            raise InputError("sizes must hold at least 2 layers, the input and the output")
        if self.skip and len(self.sizes) < 3:
            raise InputError("skip needs a hidden layer to pass over")

    @property
    def skipping(self) -> int:
        """Return how many links pass over the hidden layers."""
        return self.skip * self.sizes[0] * self.sizes[-1]


class Counting(Settings, frozen=True):
    hidden: Annotated[int, about("how many hidden layers", 1, 5)] = 0
    biases: Biases = True


def propose(rng: Generator, s: Counting) -> Iterator[Shape]:
    while True:
        sizes = *rng.integers(2, s.level(10, 13, 13), s.hidden + 1).tolist(), int(rng.integers(1, 5))
        yield Shape(sizes, s.biases, skip=s.difficulty == "hard")


def count(g: Shape, weights: int) -> int:
    return weights + g.biases * sum(g.sizes[1:])


KIND: Kind[Shape, int] = Kind(
    name="network-size",
    about="Count the parameters of a fully connected network.",
    given=Shape,
    work=lambda g: sum(inputs * outputs for inputs, outputs in pairwise(g.sizes)) + g.skipping,
    asks={
        "count": Ask(
            about="the number of weights, and of biases if there are any",
            type=lambda g: Number(whole=True),
            answer=count,
            mistakes=[
                ("biases-left-out", lambda g, weights: weights if g.biases else None),
                ("biases-counted", lambda g, weights: None if g.biases else weights + sum(g.sizes[1:])),
                ("input-biases", lambda g, weights: weights + sum(g.sizes) if g.biases else None),
                ("one-bias-a-layer", lambda g, weights: weights + len(g.sizes) - 1 if g.biases else None),
                ("second-biases", lambda g, weights: count(g, weights) + g.sizes[-1] if g.skip and g.biases else None),
                ("skip-left-out", lambda g, weights: count(g, weights) - g.skipping if g.skip else None),
            ],
        ),
    },
    settings=Counting,
    settle=lambda s: s.unless_stated(hidden=s.level(1, 2, 2)),
    propose=propose,
)
