"""A small fully connected network: its forward pass, and one step of backpropagation."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Annotated, Literal, NamedTuple

from msgspec.structs import force_setattr, replace
from sympy import Add, Expr, Rational

from problems.errors import InputError, Undefined
from problems.kind import Given, about
from problems.maths.exponentials import in_base, logistic_loss, shortened, sigmoid
from problems.maths.linear import ONE, ZERO, minus, times, transpose, weighted
from problems.maths.points import Point, Points
from problems.questions.given import check_length, check_points, needed
from problems.topics.networks.logs import Base
from problems.topics.networks.lost_input import Clues, clues_to

MAX_LAYERS, MAX_UNITS, MAX_PATHS = 6, 50, 16
Last = Annotated[Literal["linear", "sigmoid"], about("the output's activation")]
Activation = Annotated[Literal["relu", "sigmoid"], about("that of the hidden units")]


class Network(Given, frozen=True):
    """A network's input and parameters, with the target and step size if it is to be trained."""

    point: Point
    layers: Annotated[tuple[Points, ...], about("a matrix for each layer after the input, with a row for each unit")]
    biases: Annotated[tuple[Point, ...] | None, about("a list for each layer, with a bias for each unit")] = None
    last: Last = "linear"
    target: Annotated[Point | None, about("the true value, or the label 0 or 1")] = None
    step: Annotated[Rational | None, about("the step size η")] = None
    activation: Activation = "relu"
    base: Base = "e"
    withheld: Annotated[bool, about("the question hides the last input, and gives two ReLU units' values")] = False

    def __post_init__(self) -> None:
        if not 1 <= len(self.layers) <= MAX_LAYERS or max(map(len, self.layers)) > MAX_UNITS:
            raise InputError(f"layers must hold 1 to {MAX_LAYERS} matrices, each of at most {MAX_UNITS} rows")
        check_points(point=[self.point])
        *before, last = self.layers
        if {*map(len, last)} == {1} and len(last) == self.sizes[-2] > 1:  # one output's weights, as a plain list
            force_setattr(self, "layers", (*before, transpose(last)))
        check_length("biases", self.biases, len(self.layers), "layers")
        for place, rows in enumerate(self.layers):
            check_points(**{f"layer {place + 1}": rows})
            check_length(f"each row of layer {place + 1}", rows[0], self.sizes[place], "inputs to it")
            if self.biases:
                check_length(f"biases, entry {place + 1}", self.biases[place], len(rows), "units in that layer")
                check_points(biases=[self.biases[place]])
        check_length("target", self.target, self.sizes[-1], "outputs")
        if self.last == "sigmoid" and not {*(self.target or ())} <= {-1, 0, 1}:
            raise InputError("a sigmoid output's target must be the label 0 or 1")
        if self.step is not None and self.step <= 0:
            raise InputError("step must be above 0")
        # A closed form repeats each unit once for every path from it.
        if self.activation == "sigmoid" and prod(self.sizes[1:]) > MAX_PATHS:
            raise InputError(f"with sigmoid hidden units, the layers' sizes may multiply to at most {MAX_PATHS}")
        if self.withheld and not self.clues:
            raise InputError("withheld needs the last input to feed a ReLU unit that is on, and one that is off")

    @property
    def clues(self) -> Clues | None:
        """Return the two units whose values are printed in place of the last input, if that is withheld."""
        if not self.withheld or self.activation != "relu" or len(self.layers) < 2:
            return None
        return clues_to(self.point, self.layers[0], self.biases[0] if self.biases else None)

    @property
    def sizes(self) -> list[int]:
        """Return each layer's number of units, starting with the input."""
        return [len(self.point), *map(len, self.layers)]


class Layer(NamedTuple):
    """One layer's inputs, each unit's weighted sum z, and each unit's value after its activation."""

    inputs: Point
    sums: Point
    outputs: Point


@dataclass(frozen=True)
class Pass:
    """A pass through the network, forward and back. Only named mistakes set `rough`, `clipped` or `gated`."""

    g: Network
    rough: bool = False
    clipped: bool = True  # ReLU acts on the way forward
    gated: bool = True  # and on the way back

    def activated(self, value: Expr, name: str) -> Expr:
        if name == "sigmoid":
            return sigmoid(value, self.rough)
        return ZERO if name == "relu" and self.clipped and value.p < 0 else value

    @cached_property
    def layers(self) -> list[Layer]:
        g, layers, values = self.g, [], self.g.point
        for place, rows in enumerate(g.layers):
            biases = g.biases[place] if g.biases else (ZERO,) * len(rows)
            sums = tuple([weighted(row, values) + bias for row, bias in zip(rows, biases)])
            name = g.last if place == len(g.layers) - 1 else g.activation
            layers.append(Layer(values, sums, values := tuple([self.activated(unit_sum, name) for unit_sum in sums])))
        return layers

    @property
    def outputs(self) -> Point:
        return self.layers[-1].outputs

    @property
    def hidden(self) -> list[Expr]:
        return needed([value for layer in self.layers[:-1] for value in layer.outputs] or None, "a hidden layer")

    @property
    def probabilities(self) -> Point:
        if self.g.last != "sigmoid" or len(self.outputs) > 1:
            raise Undefined("it needs one sigmoid output")
        return sigmoid(-self.layers[-1].sums[0], self.rough), self.outputs[0]

    @property
    def targets(self) -> Point:
        """Return the targets, where a sigmoid output's label −1 counts as 0."""
        target = needed(self.g.target, '"target"')
        return tuple([max(label, ZERO) for label in target]) if self.g.last == "sigmoid" else target

    @property
    def errors(self) -> Point:
        return tuple([output - target for output, target in zip(self.outputs, self.targets)])

    @property
    def loss(self) -> Expr:
        if self.g.last == "linear":
            return weighted(self.errors, self.errors)
        pairs = zip(self.layers[-1].sums, self.targets)
        natural = Add(*[logistic_loss(score if label else -score, self.rough) for score, label in pairs])
        return in_base(natural, self.g.base, self.rough)

    def slope(self, output: Expr) -> Expr:
        """Return the slope of a hidden unit's activation at this output. ReLU's slope at 0 is taken as 0."""
        if self.g.activation == "sigmoid":
            return output * (1 - output)
        return ONE if output.p > 0 or not (self.gated and self.clipped) else ZERO

    @cached_property
    def deltas(self) -> list[Point]:
        """Return, for each layer, the loss's derivative with respect to each unit's sum."""
        g = self.g
        found = [tuple([2 * e if g.last == "linear" else in_base(e, g.base, self.rough) for e in self.errors])]
        for place in range(len(g.layers) - 1, 0, -1):
            pairs = zip(self.layers[place - 1].outputs, self.passed_back(place, found[0]))
            found.insert(0, tuple([self.slope(output) * collected for output, collected in pairs]))
        return found

    def passed_back(self, place: int, deltas: Point) -> list[Expr]:
        """Return the loss's derivative in each input of the layer at this place, from that layer's own deltas."""
        return [weighted(column, deltas) for column in transpose(self.g.layers[place])]

    @cached_property
    def gradients(self) -> list[Points]:
        """Return the loss's derivative in each weight, as a matrix for each layer."""
        pairs = zip(self.deltas, self.layers)
        return [tuple([tuple([delta * x for x in layer.inputs]) for delta in deltas]) for deltas, layer in pairs]

    def loss_after_step(self, with_biases: bool) -> Rational:
        """Return the loss after the step to about twelve digits. The biases step too, or stay as they are."""
        g, rough = self.g, Pass(self.g, rough=True)
        biases = g.biases
        if biases and with_biases:
            moved = [minus(own, times(g.step, delta)) for own, delta in zip(biases, rough.deltas)]
            biases = tuple(tuple(map(shortened, own)) for own in moved)
        layers = tuple(tuple(tuple(map(shortened, row)) for row in rows) for rows in rough.updated())
        return Pass(replace(g, layers=layers, biases=biases, withheld=False), rough=True).loss

    def updated(self, factor: Rational | int = 1) -> list[Points]:
        """Return the weight matrices after the step. A mistake multiplies the step size by its own `factor`."""
        step = needed(self.g.step, '"step"') * factor
        return [
            tuple([tuple([weight - step * slope for weight, slope in zip(*pair)]) for pair in zip(rows, gradient)])
            for rows, gradient in zip(self.g.layers, self.gradients)
        ]
