"""Reading a figure: the losses as curves in u = y·wᵀx, and where two of them cross."""

from collections.abc import Callable, Iterator
from math import exp, log
from typing import Annotated, Literal, TypeAlias

from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Number
from problems.drawing.numbered import picked, shuffled
from problems.drawing.twists import Twist, with_twist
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
SLOPES: dict[Name, Callable[[float], float]] = {
    "hinge": lambda u: -(u < 1),
    "perceptron": lambda u: -(u < 0),
    "logistic": lambda u: -1 / (1 + exp(u)),
    "squared": lambda u: 2 * (u - 1),
    "zero-one": lambda u: 0,
}
SLOPE_JUMPS: dict[Name, int] = {"hinge": 1, "perceptron": 0}  # the u at which a slope jumps from −1 to 0
STEEPEST = 1.65
PLACES, TOP = [tenth / 10 for tenth in range(-20, 26)], 3.3


class Curves(Given, frozen=True):
    """A figure of losses, or the two losses whose crossing is asked for."""

    curves: Annotated[tuple[Name, ...] | None, about("the losses that are drawn, in the order of their numbers")] = None
    loss: Annotated[Name | None, about("the one to pick")] = None
    margin: Annotated[Rational, about("for `crossing`, the hinge is max(0, margin − u)")] = ONE
    slopes: Annotated[bool, about("the figure shows each loss's derivative in u, and not the loss")] = False
    label: Annotated[Literal[-1, 1] | None, about("`crossing` is then the score wᵀx of a point with this label")] = None

    def __post_init__(self) -> None:
        if self.curves is not None and not 2 <= len({*self.curves}) == len(self.curves):
            raise InputError("curves must name at least 2 losses, each of them once")
        if self.margin <= 0:
            raise InputError("margin must be above 0")

    def number(self, loss: Name | None) -> int:
        """Return the number of this loss's curve."""
        if needed(loss, '"loss"') not in needed(self.curves, '"curves"'):
            raise Undefined("that loss is not one of the curves")
        return (self.curves or ()).index(loss) + 1

    @property
    def lines(self) -> dict[str, list[tuple[float, float]]]:
        """Return each curve's name in the figure, and its points."""
        left, right = PLACES[0], PLACES[-1]
        if self.slopes:
            drawn = {name: [(u, f(u)) for u in PLACES if abs(f(u)) < STEEPEST] for name, f in SLOPES.items()}
            drawn |= {name: [(left, -1), (jump, -1), (jump, 0), (right, 0)] for name, jump in SLOPE_JUMPS.items()}
        else:
            drawn = {name: [(u, f(u)) for u in PLACES if f(u) < TOP] for name, f in SHAPES.items()}
            drawn["zero-one"] = [(left, 1), (0, 1), (0, 0), (right, 0)]
        return {f"L_{self.number(name)}": drawn[name] for name in self.curves or ()}

    @property
    def readings(self) -> list[list[str]]:
        """Return what stands in for the figure where none can be shown."""
        drawn = SLOPES if self.slopes else SHAPES
        return [
            [f"$L_{self.number(name)}$", *[f"{drawn[name](u):.2f}" for u in (-0.5, 0.5, 2)]]
            for name in self.curves or ()
        ]

    @property
    def crossing(self) -> Expr:
        """Return the u at which the logistic loss equals the hinge loss."""
        return exponentials.ln(exponentials.exp(self.margin) - 1)

    def as_asked(self, u: Expr) -> Expr:
        """Return this u, or the score that gives it if the point has a label."""
        return u * (self.label or 1)


class Picking(Settings, frozen=True):
    loss: Annotated[Name | None, about("the one to pick; unless stated, it varies")] = None
    twist: Twist = None


def settle(s: Picking) -> Picking:
    s.require(not s.loss or "curve" in s.asks, "loss", 'only the ask "curve" uses it')
    return with_twist(s)


def propose(rng: Generator, s: Picking) -> Iterator[Curves]:
    """Yield figures. The twist shows the losses' slopes, and asks for the crossing at a negative point."""
    label: Literal[-1] | None = -1 if s.twist and "crossing" in s.asks else None
    names = list(SHAPES)[: s.level(3, 4, 5)]
    if s.loss and s.loss not in names:
        names[-1] = s.loss
    while True:
        margin = ratio(int(rng.integers(2, 26)), 10) if "crossing" in s.asks else ONE
        if "curve" in s.asks:
            yield Curves(shuffled(rng, names), s.loss or picked(rng, names), margin, bool(s.twist), label)
        else:
            yield Curves(margin=margin, label=label)


def twin(g: Curves, made: None) -> int | None:
    """Return the curve of the other loss that has a corner, if the one to pick has a corner."""
    return g.number("hinge") if g.loss == "perceptron" else g.number("perceptron") if g.loss == "hinge" else None


def step_taken(g: Curves, made: None) -> int | None:
    """Return the slope that looks like the zero-one loss, because it has a step at 0, if that loss is to be picked."""
    return g.number("perceptron") if g.slopes and g.loss == "zero-one" else None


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
            mistakes=[("corners-confused", twin), ("step-taken", step_taken)],
        ),
        "crossing": Ask(
            about="the u at which the logistic loss equals the hinge loss",
            type=lambda g: Number(),
            answer=lambda g, _: g.as_asked(g.crossing),
            mistakes=[
                ("sign-flipped", lambda g, _: None if g.label == -1 else -g.crossing),
                ("label-dropped", lambda g, _: g.crossing if g.label == -1 else None),
                ("corner-taken", lambda g, _: g.as_asked(g.margin)),
            ],
            catches=("sign-flipped", "label-dropped", "corner-taken"),
        ),
    },
    settings=Picking,
    settle=settle,
    propose=propose,
    tabular=False,
)
