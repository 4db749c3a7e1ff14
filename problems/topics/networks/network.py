"""A small network's output, its loss, and its weights after one step of gradient descent."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
from msgspec.structs import replace as changed
from numpy.random import Generator
from sympy import Expr

from problems.answers import Matrices, Number, Vector
from problems.drawing.rounded import if_rounded
from problems.drawing.sieve import Array, exact_point, exact_points, nonzero
from problems.drawing.twists import Twist, with_twist
from problems.kind import Ask, Kind, Settings, about
from problems.maths.exponentials import in_base, ln
from problems.maths.linear import ONE, transpose
from problems.maths.points import Point, ratio
from problems.topics.networks import models
from problems.topics.networks.logs import Base, other
from problems.topics.networks.passes import Activation, Network, Pass

BATCH = 64


class Building(Settings, frozen=True):
    sizes: Annotated[tuple[int, ...], about("each layer's units, from the input's to the one output")] = ()
    biases: Annotated[bool, about("every unit after the input has a bias")] = False
    last: Annotated[Literal["linear", "sigmoid"] | None, about("linear, unless `probabilities` is asked")] = None
    activation: Activation = "relu"
    base: Base = "e"
    twist: Twist = None


def settle(s: Building) -> Building:
    smooth, steps = s.activation == "sigmoid", "updated" in s.asks
    usual = s.level((2, 2, 1), (2, 2, 1), (2, 3, 1)) if steps or smooth else s.level((2, 2, 1), (2, 3, 1), (2, 3, 2, 1))
    if s.twist:
        usual = (2, 3, 2, 1) if "hidden" in s.asks else max(usual, (2, 3, 1), key=sum)
    s = s.unless_stated(sizes=usual, last="sigmoid" if "probabilities" in s.asks else "linear")
    shaped = len(s.sizes) in (3, 4) and s.sizes[-1] == 1 and all(1 <= size <= 4 for size in s.sizes)
    s.require(shaped, "sizes", "give the input, one or two hidden layers of up to 4 units, and one output")
    s.require(smooth or min(s.sizes[1:-1]) > 1, "sizes", "each ReLU layer needs a unit that is on and one that is off")
    s.require(not smooth or len(s.sizes) == 3, "sizes", "two sigmoid layers are too much to work by hand")
    s.require(s.last == "sigmoid" or "probabilities" not in s.asks, "last", '"probabilities" needs a sigmoid output')
    logged = s.last == "sigmoid" and {"loss", "updated"} & {*s.asks}
    s.require(s.base == "e" or logged, "base", "only the loss of a sigmoid output has a logarithm")
    # The twist hides the last input, and the two units that give it away must leave something to work out.
    leaves_work = s.sizes[1] > 2 and (len(s.sizes) > 3 or "hidden" not in s.asks)
    return with_twist(s, leaves_work and not smooth, 'a first layer of 3 or 4 ReLU units, and for "hidden" a second')


def _are_instructive(s: Building, x: Array, layers: list[Array], biases: list[Array]) -> Array:
    """Return which of many networks have just one unit off in each ReLU layer, and no sigmoid that is nearly flat."""
    fine = np.ones(BATCH, bool)
    for number, (rows, bias) in enumerate(zip(layers, biases), 1):
        sums, name = (rows @ x[..., None])[..., 0] + bias, s.last if number == len(layers) else s.activation
        fine &= ((abs(sums) > 0.01) & (abs(sums) < (3.01 if name == "sigmoid" else 40))).all(axis=1)
        if name == "relu":
            fine &= (sums < 0).sum(axis=1) == 1
        x = np.maximum(sums, 0) if name == "relu" else 1 / (1 + np.exp(-sums.clip(-9, 9)))
    return fine


def propose(rng: Generator, s: Building) -> Iterator[Network]:
    assert s.last
    # What goes into a sigmoid is in tenths, or the outputs would take few values.
    units = [10 if name == "sigmoid" else 1 for name in [s.activation] * (len(s.sizes) - 2) + [s.last]]
    reach = [9 if unit == 10 else 3 for unit in units]
    while True:
        x = nonzero(rng, 4, (BATCH, s.sizes[0]))
        layers = [nonzero(rng, most, (BATCH, b, a)) for most, (a, b) in zip(reach, pairwise(s.sizes))]
        biases = [nonzero(rng, most, (BATCH, size)) * s.biases for most, size in zip(reach, s.sizes[1:])]
        real = [[numbers / unit for numbers, unit in zip(parameters, units)] for parameters in (layers, biases)]
        for place in np.flatnonzero(_are_instructive(s, x, *real)):
            given = Network(
                exact_point(x[place]),
                tuple([exact_points(rows[place], unit) for rows, unit in zip(layers, units)]),
                tuple([exact_point(bias[place], unit) for bias, unit in zip(biases, units)]) if s.biases else None,
                s.last,
                step=ratio(1, 100 if s.last == "linear" and s.activation == "relu" else 2),
                activation=s.activation,
                base=s.base,
            )
            target = ratio(int(rng.integers(2)))
            if s.last == "linear":
                target = Pass(given, rough=True).outputs[0] // 1 + ratio(int(nonzero(rng, 18, ())), 2)
            yield changed(
                given,
                target=(target,) if {"loss", "updated"} & {*s.asks} else None,
                step=given.step if "updated" in s.asks else None,
                withheld=bool(s.twist),
            )


def suits(g: Network, made: Pass, s: Building) -> bool:
    """Return whether a step lowers the loss. One that overshoots would teach that descent goes uphill."""
    return not g.step or all(made.loss_after_step(with_biases) < roughly(made).loss for with_biases in (False, True))


def output(g: Network, made: Pass) -> Any:
    """Return the network's one output, or a list if it has several."""
    return made.outputs if len(made.outputs) > 1 else made.outputs[0]


def misread(g: Network, **changes: Any) -> Pass:
    """Return the pass of a student who reads the network with these changes, and recovers any hidden input from it."""
    own = changed(g, withheld=False, **changes)
    if g.clues and (row := own.layers[0][g.clues.on.number - 1])[-1]:
        z = Pass(own, rough=True).layers[0].sums[g.clues.on.number - 1]
        own = changed(own, point=(*g.point[:-1], g.point[-1] + (g.clues.on.value - z) / row[-1]))
    return Pass(own, rough=True)


def off_unit_solved(g: Network, made: Pass) -> Pass | None:
    """Return the pass of a student who recovers the hidden input by setting the z of a unit that is off to 0."""
    if not g.clues:
        return None
    return Pass(changed(g, withheld=False, point=(*g.point[:-1], g.clues.off.solved)), rough=True)


def roughly(made: Pass, **changes: Any) -> Pass:
    """Return the pass with its sigmoids rounded, which is quicker and is exact enough for a mistake."""
    return replace(made, rough=True, **changes)


def by_columns(g: Network, made: Pass) -> Pass | None:
    """Return the pass of a student who takes the first matrix's columns as its units, if it is square."""
    first, *rest = g.layers
    return misread(g, layers=(transpose(first), *rest)) if len(first) == len(first[0]) else None


def other_output(last: str) -> Any:
    """Return the mistake of giving the output this activation, where it has the other."""
    return lambda g, made: None if g.last == last else output(g, misread(g, last=last, target=None))


def ungated(g: Network, made: Pass) -> Any:
    """Return the new weights of a student who takes ReLU's slope to be 1 even where a unit is off."""
    return roughly(made, gated=False).updated() if g.activation == "relu" else None


def other_base(g: Network) -> Pass:
    """Return the pass with its logarithms in the other base."""
    return misread(g, base=other(g.base))


SPOILT: list[tuple[str, Callable[[Network, Pass], Pass | None]]] = [
    ("relu-skipped", lambda g, made: roughly(made, clipped=False) if g.activation == "relu" else None),
    ("rows-as-columns", by_columns),
    ("biases-dropped", lambda g, made: misread(g, biases=None) if g.biases else None),
    ("off-unit-solved", off_unit_solved),
]


def onwards(g: Network, hidden: Point) -> Any:
    """Return the output that the last layer makes of a student's own hidden values."""
    biases = g.biases and g.biases[-1:]
    last = changed(g, point=hidden[-g.sizes[-2] :], layers=g.layers[-1:], biases=biases, withheld=False)
    return output(last, Pass(last))


def pass_that_gives(g: Network, hidden: Point) -> Pass | None:
    """Return the pass of the named mistake that gives these hidden values, if one does."""
    wrong = filter(None, (mistake(g, Pass(g)) for _, mistake in SPOILT))
    return next((made for made in wrong if tuple(made.hidden) == hidden and any(hidden)), None)


def from_hidden(g: Network, hidden: Point) -> Any:
    """Return the output that follows from hidden values that are only rounded, or come from a named mistake.

    No other values are followed through, since half of the class has the same unit off and could share them.
    """
    if mistaken := pass_that_gives(g, hidden):
        return output(g, mistaken)
    return if_rounded(lambda g: Pass(g).hidden, onwards)(g, hidden)


def from_output(g: Network, value: Expr) -> Expr | None:
    """Return the loss that follows from a student's own output."""
    if not g.target or g.sizes[-1] > 1:
        return None
    if g.last == "linear":
        return (value - g.target[0]) ** 2
    own_label = value if g.target[0] == 1 else 1 - value
    return in_base(-ln(own_label), g.base) if 0 < value < 1 else None


def loss_from_hidden(g: Network, hidden: Point) -> Expr | None:
    """Return the loss that follows from a student's own hidden values, by way of their output."""
    own_output = from_hidden(g, hidden)
    return None if own_output is None else from_output(g, own_output)


def updated_from_hidden(g: Network, hidden: Point) -> Any:
    """Return the new weights of a student who keeps to the named mistake that gave their hidden values."""
    mistaken = pass_that_gives(g, hidden)
    return mistaken.updated() if mistaken else None


CATCHES = ("relu-skipped", "rows-as-columns", "biases-dropped", "off-unit-solved")
KIND: Kind[Network, Pass] = Kind(
    name="network",
    about="A small network's forward pass, its loss, and one step of gradient descent.",
    given=Network,
    work=Pass,
    asks={
        "output": Ask(
            about="the network's output",
            type=lambda g: Number() if g.sizes[-1] == 1 else Vector((g.sizes[-1],), listed=True),
            answer=output,
            mistakes=[("sigmoid-added", other_output("sigmoid")), ("sigmoid-dropped", other_output("linear"))],
            catches=(*CATCHES, "sigmoid-added", "sigmoid-dropped"),
            follows={"hidden": from_hidden},
            code=models.forward,
        ),
        "hidden": Ask(
            about="every hidden unit's value after its activation, layer by layer",
            type=lambda g: Vector((sum(g.sizes[1:-1]),), listed=True),
            answer=lambda g, made: made.hidden,
            catches=CATCHES,
        ),
        "loss": Ask(
            about="the squared error of a linear output, or the cross-entropy of a sigmoid one",
            type=lambda g: Number(log2=g.base == 2),
            answer=lambda g, made: made.loss,
            mistakes=[
                ("halved", lambda g, made: roughly(made).loss / 2 if g.last == "linear" else None),
                ("other-base", lambda g, made: other_base(g).loss if g.last == "sigmoid" else None),
            ],
            catches=(*CATCHES, "halved", "other-base"),
            follows={"output": from_output, "hidden": loss_from_hidden},
        ),
        "updated": Ask(
            about="the weight matrices after one step of gradient descent",
            type=lambda g: Matrices(tuple([(b, a) for a, b in pairwise(g.sizes)])),
            answer=lambda g, made: made.updated(),
            mistakes=[
                ("uphill", lambda g, made: roughly(made).updated(-1)),
                ("halved", lambda g, made: roughly(made).updated(ONE / 2) if g.last == "linear" else None),
                ("other-base", lambda g, made: other_base(g).updated() if g.last == "sigmoid" else None),
                ("gate-ignored", ungated),
            ],
            catches=("uphill", "halved", "rows-as-columns", "off-unit-solved"),
            follows={"hidden": updated_from_hidden},
        ),
        "probabilities": Ask(
            about="those of the classes 0 and 1, for a sigmoid output",
            type=lambda g: Vector((2,), listed=True),
            answer=lambda g, made: made.probabilities,
            mistakes=[("classes-swapped", lambda g, made: roughly(made).probabilities[::-1])],
            catches=(*CATCHES, "classes-swapped"),
        ),
    },
    mistakes=SPOILT,
    settings=Building,
    settle=settle,
    propose=propose,
    suits=suits,
)
