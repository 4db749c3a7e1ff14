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

    def __post_init__(self) -> None:
        if len(self.sizes) < 2:
            raise InputError("sizes must hold at least 2 layers, the input and the output")


class Counting(Settings, frozen=True):
    hidden: Annotated[int, about("how many hidden layers", 1, 5)] = 0
    biases: Biases = True


def propose(rng: Generator, s: Counting) -> Iterator[Shape]:
    while True:
        yield Shape((*rng.integers(2, s.level(10, 13, 21), s.hidden + 1).tolist(), int(rng.integers(1, 5))), s.biases)


KIND: Kind[Shape, int] = Kind(
    name="network-size",
    about="Count the parameters of a fully connected network.",
    given=Shape,
    work=lambda g: sum(inputs * outputs for inputs, outputs in pairwise(g.sizes)),
    asks={
        "count": Ask(
            about="the number of weights, and of biases if there are any",
            type=lambda g: Number(whole=True),
            answer=lambda g, weights: weights + g.biases * sum(g.sizes[1:]),
            mistakes=[
                ("biases-left-out", lambda g, weights: weights if g.biases else None),
                ("biases-counted", lambda g, weights: None if g.biases else weights + sum(g.sizes[1:])),
                ("input-biases", lambda g, weights: weights + sum(g.sizes) if g.biases else None),
                ("one-bias-a-layer", lambda g, weights: weights + len(g.sizes) - 1 if g.biases else None),
            ],
        ),
    },
    settings=Counting,
    settle=lambda s: s.unless_stated(hidden=s.level(1, 2, 3)),
    propose=propose,
)
