"""The marks from which every figure is drawn, in pixels: markers, texts, rules, strokes, patches and a grid.

layout.py turns a scene into a `Drawing` of these, and svg.py and png.py each paint one. So a figure is laid out once,
and a painter needs to know only these few things. A group is a cluster or a class, counted from 1, and each has its own
colour and marker shape. Group 0 is a point that belongs to none.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from math import cos, pi, sin

from msgspec import Struct

from templates.figures.clipping import Frame
from templates.figures.scene import XY

# Ink, then Okabe and Ito's colours, which stay apart for colour-blind readers, darkened to carry text.
COLOURS = ("#30343b", "#0072b2", "#d55e00", "#00875f", "#b5529a", "#a87400", "#2f8fc4", "#6a4fb3", "#7a7a00")
INK, GREY, GRID = COLOURS[0], "#6b7280", "#d5dae0"
BACKING = "#eef0f3"  # of the box behind a label
TINT = 0.13  # the opacity of a shaded area
DASH, GAP = 6, 5  # of a dashed line
NUMBER_SIZE = 11  # of the numbers along an axis


def _regular(corners: int, radius: float, turn: float = 0) -> tuple[XY, ...]:
    """Return the corners of a regular polygon round the origin. `turn` is in corners."""
    angles = [2 * pi * (corner + turn) / corners for corner in range(corners)]
    return tuple((round(radius * sin(angle), 1), round(-radius * cos(angle), 1)) for angle in angles)


def _cross(arm: float, width: float) -> tuple[XY, ...]:
    """Return the corners of a diagonal cross round the origin."""
    tip = [(0, -width), (arm - width / 2, -arm - width / 2), (arm + width / 2, -arm + width / 2)]
    corners: list[XY] = []
    for _ in range(4):
        corners += tip
        tip = [(-y, x) for x, y in tip]  # a quarter turn
    return tuple(corners)


# A number is the radius of a circle.
SHAPES: dict[str, float | tuple[XY, ...]] = {
    "dot": 4.5,
    "circle": 5.5,
    "square": _regular(4, 7, 0.5),
    "triangle": _regular(3, 7.5),
    "diamond": _regular(4, 7),
    "wedge": _regular(3, 7.5, 0.5),
    "pentagon": _regular(5, 6.5),
    "hexagon": _regular(6, 6.2, 0.5),
    "cross": _cross(8, 1.8),
    "ring": 10.0,
    "unit": 16.0,
}
HOLLOW = ("ring", "unit")  # the shapes that are drawn as outlines
_GROUP_SHAPES = ("circle", "square", "triangle", "diamond", "wedge", "pentagon", "hexagon")


@cache
def colour_of(group: int) -> str:
    return COLOURS[1 + (group - 1) % (len(COLOURS) - 1)] if group else COLOURS[0]


@cache
def shape_of(group: int) -> str:
    return _GROUP_SHAPES[(group - 1) % len(_GROUP_SHAPES)] if group else "dot"


@lru_cache(1024)
def width_of(text: str, size: int) -> float:
    """Return the text's width in pixels, near enough for any sans-serif font."""
    return size * (0.58 * len(text) - 0.25 * sum(letter in " .,:;()/'ijlrtf₀₁₂₃₄₅₆₇₈₉" for letter in text))


class Marker(Struct, frozen=True, gc=False):
    """One of the `SHAPES`, centred on (x, y)."""

    x: int
    y: int
    shape: str
    colour: str
    name: str = ""  # of the point that it marks, so that a page can tell which one was tapped


class Text(Struct, frozen=True, gc=False):
    """A piece of text, centred on (x, y)."""

    x: int
    y: int
    text: str
    colour: str
    size: int = 12
    subscript: str = ""
    backed: bool = False  # hides what lies behind it


def backing_of(text: Text) -> tuple[int, int, int, int]:
    """Return the box drawn behind a label, so that no line runs up to a weight and passes for its minus sign."""
    half = round(width_of(text.text, text.size) / 2) + 4
    return text.x - half, text.y - 8, text.x + half, text.y + 8


class Rule(Struct, frozen=True, gc=False):
    """A grey hairline along an axis, to the right or down."""

    x1: int
    y1: int
    x2: int
    y2: int


@dataclass(frozen=True, eq=False)  # a painter remembers a ruler by its identity
class Ruler:
    """The spacing of the grid lines along one axis, and their numbers, placed from the grid's bottom left corner."""

    cell: int
    numbers: tuple[Text, ...]


class GridLines(Struct, frozen=True, gc=False):
    """A plot's grid, which fills `box`."""

    box: Frame
    across: Ruler
    up: Ruler | None  # data in one dimension have none


class Stroke(Struct, frozen=True, gc=False):
    """A line through points, in order."""

    points: tuple[XY, ...]
    colour: str
    width: float
    dashed: bool = False


class Patch(Struct, frozen=True, gc=False):
    """A filled polygon."""

    corners: tuple[XY, ...]
    colour: str
    opacity: float


class Drawing(Struct, frozen=True, gc=False):
    """The marks of a figure, in layers from the back to the front."""

    width: int
    height: int
    alt: str
    patches: list[Patch]
    grid: GridLines | None
    rules: list[Rule]
    strokes: list[Stroke]
    markers: list[Marker]
    texts: list[Text]
