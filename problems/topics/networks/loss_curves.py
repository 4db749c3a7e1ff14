"""Reading a figure: the losses as curves in u = y·wᵀx, and where two of them cross."""

from collections.abc import Callable, Iterator
from math import exp, log
from typing import Annotated, Literal, TypeAlias

from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Number
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths import exponentials
from problems.maths.linear import ONE
from problems.maths.points import ratio
from problems.questions.given import needed

Name: TypeAlias = Literal["hinge", "perceptron", "logistic", "squared", "zero-one"]
# For showing the curves alone. The corners of the hinge and the perceptron are among the places.
SHAPES: dict[Name, Callable[[float], float]] = {
    "hinge": lambda u: max(0, 1 - u),
    "perceptron": lambda u: max(0, -u),
    "logistic": lambda u: log(1 + exp(-u)),
    "squared": lambda u: (u - 1) ** 2,
    "zero-one": lambda u: u < 0,
}
PLACES, TOP = [tenth / 10 for tenth in range(-20, 26)], 3.3


class Curves(Given, frozen=True):
    curves: Annotated[tuple[Name, ...] | None, about("the losses that are drawn, in the order of their numbers")] = None
    loss: Annotated[Name | None, about("the one to pick")] = None
    margin: Annotated[Rational, about("for `crossing`, the hinge is max(0, margin − u)")] = ONE

    def __post_init__(self) -> None:
        if self.curves is not None and not 2 <= len({*self.curves}) == len(self.curves):
            raise InputError("curves must name at least 2 losses, each of them once")
        if self.margin <= 0:
            raise InputError("margin must be above 0")

    def number(self, loss: Name | None) -> int:
        if needed(loss, '"loss"') not in needed(self.curves, '"curves"'):
            raise Undefined("that loss is not one of the curves")
        return (self.curves or ()).index(loss) + 1

    @property
    def lines(self) -> dict[str, list[tuple[float, float]]]:
        """Return each curve's name in the figure, and its points."""
        drawn = {name: [(u, shape(u)) for u in PLACES if shape(u) < TOP] for name, shape in SHAPES.items()}
        drawn["zero-one"] = [(PLACES[0], 1), (0, 1), (0, 0), (PLACES[-1], 0)]
        return {f"L_{self.number(name)}": drawn[name] for name in self.curves or ()}

    @property
    def readings(self) -> list[list[str]]:
        """Return what stands in for the figure where none can be shown."""
        return [
            [f"$L_{self.number(name)}$", *[f"{SHAPES[name](u):.2f}" for u in (-0.5, 0.5, 2)]]
            for name in self.curves or ()
        ]

    @property
    def crossing(self) -> Expr:
        return exponentials.ln(exponentials.exp(self.margin) - 1)


class Picking(Settings, frozen=True):
    loss: Annotated[Name | None, about("the one to pick; unless stated, it varies")] = None


def settle(s: Picking) -> Picking:
    s.require(not s.loss or "curve" in s.asks, "loss", 'only the ask "curve" uses it')
    return s


def propose(rng: Generator, s: Picking) -> Iterator[Curves]:
    names = list(SHAPES)[: s.level(3, 4, 5)]
    if s.loss and s.loss not in names:
        names[-1] = s.loss
    while True:
        margin = ratio(int(rng.integers(2, 26)), 10) if "crossing" in s.asks else ONE
        curves, loss = tuple([names[at] for at in rng.permutation(len(names))]), names[rng.integers(len(names))]
        yield Curves(curves, s.loss or loss, margin) if "curve" in s.asks else Curves(margin=margin)


def twin(g: Curves, made: None) -> int | None:
    return g.number("hinge") if g.loss == "perceptron" else g.number("perceptron") if g.loss == "hinge" else None


KIND: Kind[Curves, None] = Kind(
    name="loss-curves",
    about="Pick a loss from a figure of numbered curves, or find where the logistic and hinge losses cross.",
    given=Curves,
    work=lambda g: None,
    asks={
        "curve": Ask(
            about="the number of the curve that shows `loss`",
            type=lambda g: Number(whole=True, most=len(g.curves or ())),
            answer=lambda g, _: g.number(g.loss),
            mistakes=[("corners-confused", twin)],
        ),
        "crossing": Ask(
            about="the u at which the logistic loss equals the hinge loss",
            type=lambda g: Number(),
            answer=lambda g, _: g.crossing,
            mistakes=[("sign-flipped", lambda g, _: -g.crossing), ("corner-taken", lambda g, _: g.margin)],
            catches=("sign-flipped", "corner-taken"),
        ),
    },
    settings=Picking,
    settle=settle,
    propose=propose,
    tabular=False,
)
