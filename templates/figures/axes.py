"""A squared frame round the data."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil, floor, log10
from typing import NamedTuple

from templates.figures.marks import GREY, GRID, GridLines, Rule, Text
from templates.figures.scene import XY

SIDE, FLAT_WIDTH, FLAT_HEIGHT, GRAPH_HEIGHT = 340, 380, 96, 230
LEFT, BOTTOM, RIGHT = 38, 24, 14


class Scale(NamedTuple):
    step: float  # between grid lines
    steps: range  # the bounds, in steps
    cell: int  # pixels to a step


@lru_cache(1024)
def _ticks(scale: Scale, across: bool) -> list[tuple[int, str]]:
    """Return each grid line's distance in pixels from the first, and its number if there is room for that."""
    step, steps, cell = scale
    names = {at: f"{at * step:.10g}".replace("-", "−") for at in range(steps.start, steps.stop + 1)}
    every = ceil((6 * max(map(len, names.values())) + 8 if across else 20) / cell)
    return [((at - steps.start) * cell, "" if at % every else name) for at, name in names.items()]


@dataclass(frozen=True)
class Axes:
    x: Scale
    y: Scale | None  # data in one dimension have none
    top: int

    @cached_property
    def box(self) -> tuple[int, int, int, int]:
        height = len(self.y.steps) * self.y.cell if self.y else FLAT_HEIGHT
        numbers = [name for _, name in _ticks(self.y, across=False)] if self.y else [""]
        left = max(LEFT, 8 + 6 * max(map(len, numbers)))
        return left, self.top, left + len(self.x.steps) * self.x.cell, self.top + height

    @cached_property
    def mapping(self) -> tuple[float, float, float, float]:
        """Return the origin's pixel, and how far a unit of each axis moves it."""
        x, y = self.x, self.y
        down, up = (y.steps.stop * y.cell, -y.cell / y.step) if y else (FLAT_HEIGHT / 2, 0)
        return self.box[0] - x.steps.start * x.cell, self.top + down, x.cell / x.step, up

    def pixels(self, points: list[XY] | tuple[XY, ...]) -> list[XY]:
        x0, y0, across, up = self.mapping
        return [(x0 + x * across, y0 + y * up) for x, y in points]

    @cached_property
    def grid(self) -> GridLines:
        left, top, right, bottom = self.box
        rules, ticks = [], []
        for place, name in _ticks(self.x, across=True):
            rules.append(Rule(left + place, top, left + place, bottom, GREY if name == "0" and self.y else GRID))
            ticks.append(Text(left + place, bottom + 12, name, GREY, 11))
        for place, name in _ticks(self.y, across=False) if self.y else ():
            rules.append(Rule(left, bottom - place, right, bottom - place, GREY if name == "0" else GRID))
            ticks.append(Text(left - 6 - 3 * len(name), bottom - place, name, GREY, 11))
        if not self.y:
            rules.append(Rule(left, (top + bottom) // 2, right, (top + bottom) // 2, GREY))
        return GridLines(tuple(sorted(rules, key=lambda rule: rule.colour == GREY)), tuple(t for t in ticks if t.text))


_axes = lru_cache(2048)(Axes)


def _step(extent: float, largest: float, most: int, whole: bool) -> float:
    rough = max(extent / most, 1e-12 * largest, whole and extent >= 2)
    unit = 10.0 ** floor(log10(rough))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)


def _tight(values: list[float], step: float) -> range:
    low = floor(min(values) / step + 1e-6)
    return range(low, max(ceil(max(values) / step - 1e-6), low + 1))


def _roomy(values: list[float], step: float, least: int) -> range:
    low, high = floor(min(values) / step - 0.5), ceil(max(values) / step + 0.5)
    short = max(least - (high - low), 0)
    # Even bounds: a class then shares a few hundred frames, each drawn once.
    return range((low - short // 2) // 2 * 2, (high + (short + 1) // 2 + 1) // 2 * 2)


def squared_axes(points: list[XY], flat: bool, tight: bool, top: int) -> Axes:
    """Return axes that take in the points, with the same scale on both."""
    xs, ys = [x for x, _ in points], [y for _, y in points]
    extent = max(max(xs) - min(xs), max(ys) - min(ys)) or 1
    step = _step(extent, max(map(abs, xs + ys)), 26 if flat else 20, whole=True)
    least = max(round(extent / step * 0.6), 6)
    across, up = (_tight(values, step) if tight else _roomy(values, step, least) for values in (xs, ys))
    if flat:
        return _axes(Scale(step, across, FLAT_WIDTH // len(across)), None, top)
    cell = min(SIDE // max(len(across), len(up)), 80 if tight else 44)
    return _axes(Scale(step, across, cell), Scale(step, up, cell), top)


def stretched_axes(points: list[XY], top: int) -> Axes:
    def scale(values: list[float], most: int, pixels: int) -> Scale:
        step = _step(max(values) - min(values) or 1, max(map(abs, values)), most, whole=False)
        steps = _tight(values, step)
        return Scale(step, steps, pixels // len(steps))

    return _axes(scale([x for x, _ in points], 12, SIDE), scale([y for _, y in points], 9, GRAPH_HEIGHT), top)
