"""Make the small pictures from which png.py builds a figure: markers, letters, and the tip of a pen.

Each is drawn once, `ZOOM` times too large, and then shrunk, which makes its edges smooth. Stamping these is far faster
than drawing each figure afresh. A pixel is an index into a palette that has 16 shades of each colour, from white to the
full colour.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from templates.figures.marks import BACKING, COLOURS, GREY, GRID, HOLLOW, SHAPES

Pixels = NDArray[np.uint8]
FONT = Path(__file__).parents[1] / "fonts" / "figures.ttf"
SHADES, ZOOM = 16, 4
FAINTEST = 2  # a fainter shade would be a pale fringe on a tint
TIP = 4  # a pen tip's side in pixels
_INKS = (*COLOURS, GREY, GRID, BACKING)
# The red, green and blue of each shade of each ink, which is a colour such as "#1f77b4".
PALETTE = bytes(
    round(255 + (channel - 255) * shade / (SHADES - 1))
    for ink in _INKS
    for shade in range(SHADES)
    for channel in bytes.fromhex(ink[1:])
)


@dataclass(frozen=True, eq=False)
class Stamp:
    """A small picture, as the row, the column and the ink of each pixel that it covers."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    inks: Pixels
    left: int  # the offset of its top left corner from the place that it is stamped on
    top: int
    width: int
    height: int


def stamp_of(pixels: Pixels, covers: NDArray[np.bool_], left: int, top: int) -> Stamp:
    """Return the stamp that has those of a picture's pixels which `covers` marks."""
    (rows, columns), (height, width) = covers.nonzero(), covers.shape
    return Stamp(rows, columns, pixels[covers], left, top, width, height)


@cache
def index(colour: str, opacity: float = 1) -> int:
    """Return the place in the palette of this colour at this opacity."""
    return _INKS.index(colour) * SHADES + round(opacity * (SHADES - 1))


def _shades(width: int, height: int, paint: Callable[[ImageDraw.ImageDraw], object]) -> tuple[Pixels, int, int]:
    """Return the shades that `paint` draws, trimmed, and the place of their corner from the middle."""
    large = Image.new("L", (width * ZOOM, height * ZOOM))
    paint(ImageDraw.Draw(large))
    cover = large.reduce(ZOOM)
    box = cover.getbbox() or (0, 0, 1, 1)
    left, top, _, _ = box
    shades = np.rint(np.asarray(cover.crop(box)) / 17).astype(np.uint8)  # from 0 to 255, into 0 to 15
    return shades, left - width // 2, top - height // 2


def _stamp(shades: Pixels, left: int, top: int, colour: str) -> Stamp:
    return stamp_of(shades + np.uint8(index(colour, 0)), shades >= FAINTEST, left, top)


@cache
def marker(shape: str, colour: str) -> Stamp:
    """Return the stamp of a marker."""
    outline, centre = SHAPES[shape], 17.5 * ZOOM  # the middle of a square of 35 pixels

    def paint(pen: ImageDraw.ImageDraw) -> None:
        if isinstance(outline, tuple):  # a polygon's corners, and otherwise a circle's radius
            pen.polygon([(centre + x * ZOOM, centre + y * ZOOM) for x, y in outline], 255)
        else:
            pen.circle((centre, centre), outline * ZOOM, fill=None if shape in HOLLOW else 255, outline=255, width=6)

    return _stamp(*_shades(35, 35, paint), colour)


@cache
def _font(size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONT, size * ZOOM, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(4096)
def _written(text: str, subscript: str, size: int) -> tuple[Pixels, int, int]:
    """Return the shades of a text and its subscript, as `_shades` does."""
    main, small = _font(size), _font(size * 0.72)
    lead = main.getlength(text)

    def paint(pen: ImageDraw.ImageDraw) -> None:
        # "ls" places a text by the left end of its baseline. The subscript's is a little lower.
        pen.text((ZOOM, 1.33 * size * ZOOM), text, 255, main, "ls")
        pen.text((ZOOM + lead, 1.55 * size * ZOOM), subscript, 255, small, "ls")

    return _shades(int(lead + small.getlength(subscript)) // ZOOM + 3, 2 * size, paint)


@lru_cache(4096)
def letters(text: str, subscript: str, size: int, colour: str) -> Stamp:
    return _stamp(*_written(text, subscript, size), colour)


@cache
def tips(width: float) -> Pixels:
    """Return the shades under a round pen of this width, for each of the places within one pixel at which it may be.

    The result is indexed by how far down and across the centre is, in steps of 1/ZOOM. Each entry is a square of TIP by
    TIP pixels as one row, and the centre lies in its second row and column.
    """
    away = (np.arange(TIP) - 1 - (np.arange(ZOOM)[:, None] + 0.5) / ZOOM) ** 2
    distance = np.sqrt(away[:, None, :, None] + away[None, :, None, :]).reshape(ZOOM, ZOOM, -1)
    # A pixel is full inside the pen's radius, and fades over one pixel at its edge.
    shades: Pixels = np.rint(np.clip(width / 2 + 0.55 - distance, 0, 1) * (SHADES - 1)).astype(np.uint8)
    return shades
