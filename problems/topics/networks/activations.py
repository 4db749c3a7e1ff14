"""Which activations could have given a layer's outputs."""

from collections.abc import Iterator
from typing import Annotated, Literal, TypeAlias, get_args

from numpy.random import Generator

from problems.answers import Set
from problems.drawing.sieve import exact_point, shares_of
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import Point, places_of, total
from problems.questions.given import check_points

Name: TypeAlias = Literal["relu", "sigmoid", "softmax", "linear", "tanh"]


class Outputs(Given, frozen=True):
    outputs: Annotated[Point, about("the exact output of each unit of one layer")]
    activations: Annotated[tuple[Name, ...], about("those to choose from: relu, sigmoid, softmax, linear or tanh")]

    def __post_init__(self) -> None:
        check_points(outputs=[self.outputs])
        if len(self.outputs) < 2 or not 0 < len(set(self.activations)) == len(self.activations):
            raise InputError("give at least two outputs, and name each activation once")


def can_give(name: Name, outputs: Point) -> bool:
    least, greatest = min(outputs), max(outputs)
    return bool(
        {
            "relu": least >= 0,
            "sigmoid": least > 0 and greatest < 1,
            "softmax": least > 0 and total(outputs) == 1,
            "linear": True,
            "tanh": least > -1 and greatest < 1,
        }[name]
    )


def propose(rng: Generator, s: Settings) -> Iterator[Outputs]:
    """Yield shares that add up to 1, perhaps with one changed. Above easy it may be at the very end of a range."""
    names = get_args(Name)[: s.level(4, 4, 5)]
    while True:
        hundredths = shares_of(rng, 100, s.level(3, 4, 4))
        first = int(hundredths[0])
        # What is added to the first two: nothing, a little, over 1, below 0, and below 0 with the sum kept.
        changes = [(0, 0), (int(rng.integers(1, 20)), 0), (100, 0), (-100, 0), (-first - 5, first + 5)]
        changes += s.level([], [(-first, first)], [(-first, first), (-200, 0)])
        hundredths[:2] += changes[rng.integers(len(changes))]
        yield Outputs(exact_point(rng.permutation(hundredths), 100), tuple(rng.permutation(names).tolist()))


def mistaken(g: Outputs, possible: list[bool], name: Name, belief: bool) -> list[int] | None:
    """Return the answer of someone with this belief about one activation, if the belief is false here."""
    if name not in g.activations or can_give(name, g.outputs) == belief:
        return None
    return places_of(belief if own == name else truth for own, truth in zip(g.activations, possible))


def ends_reached(g: Outputs, possible: list[bool]) -> list[int] | None:
    return mistaken(g, possible, "sigmoid", all(0 <= output <= 1 for output in g.outputs))


def options(g: Outputs) -> Set:
    """Return the answer's type, in which an activation's name stands for its number."""
    names = tuple((name, str(number)) for number, name in enumerate(g.activations, 1))
    return Set(len(g.activations), "option", names=names)


KIND: Kind[Outputs, list[bool]] = Kind(
    name="activations",
    about="Tell from a layer's outputs which activations it could have.",
    given=Outputs,
    work=lambda g: [can_give(name, g.outputs) for name in g.activations],
    asks={
        "possible": Ask(
            about="the numbers of the activations that can give these outputs",
            type=options,
            answer=lambda g, possible: places_of(possible),
            mistakes=[
                ("sum-unchecked", lambda g, possible: mistaken(g, possible, "softmax", can_give("sigmoid", g.outputs))),
                ("range-unchecked", lambda g, possible: mistaken(g, possible, "softmax", total(g.outputs) == 1)),
                ("ends-reached", ends_reached),
                ("linear-left-out", lambda g, possible: mistaken(g, possible, "linear", False)),
            ],
        ),
    },
    propose=propose,
    tabular=False,
)
