"""Choose a plot's axes: a round step for the grid, bounds that take in the data, and the mapping to pixels.

plot_layout.py calls `squared_axes` where distances must look right, or `stretched_axes` for a graph. A step is the
distance between two grid lines in the data's units, such as 0.5 or 2, and a cell is that distance in pixels. An axis's
bounds are a `range` of steps: with a step of 2, range(-1, 3) runs from -2 to 6. A flat plot is a number line.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import ceil, floor, log10
from typing import NamedTuple

from templates.figures.clipping import Frame
from templates.figures.marks import GREY, NUMBER_SIZE, GridLines, Rule, Ruler, Text
from templates.figures.scene import XY

# The largest sizes of a plot's frame, and the margins round it, in pixels.
SIDE, FLAT_WIDTH, FLAT_HEIGHT, GRAPH_HEIGHT = 340, 380, 96, 230
LEFT, BOTTOM, RIGHT = 38, 24, 14


class Scale(NamedTuple):
    """The scale of one axis. All but `ruler` are in pixels."""

    ruler: Ruler
    length: int
    unit: float  # the length of one unit of the data
    zero: int  # how far 0 is from the start, which may be beyond either end
    margin: int  # the room that its numbers need, if they stand to its left


@lru_cache(1024)
def _scale(step: float, steps: range, cell: int, is_across: bool) -> Scale:
    """Return a scale whose grid lines are `step` apart in the data and `cell` in pixels. `steps` are its bounds."""
    names = {line: f"{line * step:.10g}".replace("-", "−") for line in range(steps.start, steps.stop + 1)}
    room = 6 * max(map(len, names.values())) + 8 if is_across else 20  # the pixels that a number needs along the axis
    every = ceil(room / cell)  # only every so many grid lines get a number
    shown = {(line - steps.start) * cell: name for line, name in names.items() if line % every == 0}
    if is_across:
        numbers = [Text(place, 12, name, GREY, NUMBER_SIZE) for place, name in shown.items()]
    else:
        numbers = [Text(-6 - 3 * len(name), -place, name, GREY, NUMBER_SIZE) for place, name in shown.items()]
    margin = max(LEFT, 8 + 6 * max(map(len, shown.values()), default=0))
    return Scale(Ruler(cell, tuple(numbers)), len(steps) * cell, cell / step, -steps.start * cell, margin)


class Axes:
    """Two scales, placed in a figure. Data in one dimension have no `y`."""

    def __init__(self, x: Scale, y: Scale | None, top: int) -> None:
        left, bottom = (y.margin, top + y.length) if y else (LEFT, top + FLAT_HEIGHT)
        right, x0, y0 = left + x.length, left + x.zero, bottom - (y.zero if y else FLAT_HEIGHT // 2)
        self.box: Frame = left, top, right, bottom
        self.mapping = x0, y0, x.unit, -y.unit if y else 0  # the origin's pixel, and how far a unit moves it
        self.grid = GridLines(self.box, x.ruler, y and y.ruler)
        self.through_origin = [Rule(x0, top, x0, bottom)] if y and left <= x0 <= right else []  # the axes
        if top <= y0 <= bottom:
            self.through_origin.append(Rule(left, y0, right, y0))

    def pixels(self, points: Iterable[XY]) -> list[XY]:
        x0, y0, across, up = self.mapping
        return [(x0 + x * across, y0 + y * up) for x, y in points]


@lru_cache(1024)
def _step(extent: float, largest: float, most: int, whole: bool) -> float:
    """Return a round distance between grid lines, such that at most so many cells cover the extent."""
    # With `whole`, no step is below 1 unless the data are very close together. `largest` is their largest size.
    least = 1 if whole and extent >= 2 else 0
    rough = max(extent / most, 1e-12 * largest, least)  # floats cannot tell a step that is tiny beside the values
    unit = 10.0 ** floor(log10(rough))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)


def _tight(low: float, high: float, step: float) -> range:
    """Return the bounds, in steps, that just take in these values."""
    first = floor(low / step + 1e-6)
    return range(first, max(ceil(high / step - 1e-6), first + 1))


def _roomy(low: float, high: float, step: float, least: int) -> range:
    """Return bounds, in steps, that leave room round these values and are at least so many steps apart."""
    first, last = floor(low / step - 0.5), ceil(high / step + 0.5)
    short = max(least - (last - first), 0)
    # The bounds are even, so that a class shares few scales, and each is drawn once.
    return range((first - short // 2) // 2 * 2, (last + (short + 1) // 2 + 1) // 2 * 2)


def squared_axes(points: list[XY], flat: bool, tight: bool, top: int) -> Axes:
    """Return axes that take in the points, with the same scale on both.

    `tight` leaves no room round the points. `top` is the pixels above the frame.
    """
    xs, ys = zip(*points)
    left, right, low, high = min(xs), max(xs), min(ys), max(ys)
    extent = max(right - left, high - low) or 1
    step = _step(extent, max(-left, right, -low, high), most=26 if flat else 20, whole=True)
    if tight:
        across, up = _tight(left, right, step), _tight(low, high, step)
    else:
        least = max(round(extent / step * 0.6), 6)
        across, up = _roomy(left, right, step, least), _roomy(low, high, step, least)
    if flat:
        return Axes(_scale(step, across, FLAT_WIDTH // len(across), is_across=True), None, top)
    cell = min(SIDE // max(len(across), len(up)), 80 if tight else 44)
    return Axes(_scale(step, across, cell, is_across=True), _scale(step, up, cell, is_across=False), top)


def stretched_axes(points: list[XY], top: int) -> Axes:
    """Return axes that take in the points, each with a scale of its own."""

    def scale(values: Sequence[float], most: int, pixels: int, is_across: bool) -> Scale:
        low, high = min(values), max(values)
        step = _step(high - low or 1, max(-low, high), most, whole=False)
        steps = _tight(low, high, step)
        return _scale(step, steps, pixels // len(steps), is_across)

    xs, ys = zip(*points)
    return Axes(scale(xs, 12, SIDE, is_across=True), scale(ys, 9, GRAPH_HEIGHT, is_across=False), top)
