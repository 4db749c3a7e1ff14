"""Paint a drawing as a PNG, the only picture that every notebook front end shows.

layout.py turns a `Scene` into a `Drawing`, in which everything has its place in pixels. That is painted here on a
canvas, which is a NumPy array with one byte for each pixel: its place in the palette of stamps.py. Markers and letters
are ready-made `Stamp`s. `png` then writes the file's few chunks by hand, which is faster than a library.

`index` gives the palette's place for a colour at some opacity. A stroke is drawn with a pen tip, which is a square of
`TIP` pixels whose shades `tips` gives for each of `ZOOM` × `ZOOM` positions inside one pixel.
"""

from base64 import b64encode
from collections.abc import Sequence
from functools import lru_cache
from struct import pack

import numpy as np
from isal import isal_zlib  # compresses a figure in a sixth of the time that Pillow takes
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from templates.figures.layout import lay_out
from templates.figures.marks import BACKING, DASH, GAP, GREY, GRID, Drawing, GridLines, Patch, Ruler, Stroke, backing_of
from templates.figures.scene import Scene
from templates.figures.stamps import FAINTEST, PALETTE, TIP, ZOOM, Pixels, Stamp, index, letters, marker, stamp_of, tips


def _shade(canvas: Pixels, patches: Sequence[Patch]) -> None:
    """Paint the shaded patches on an empty canvas."""
    image = Image.new("L", canvas.shape[::-1])
    pen = ImageDraw.Draw(image)
    for patch in patches:
        pen.polygon(patch.corners, index(patch.colour, patch.opacity))
    canvas[:] = np.asarray(image)


def _stroke(canvas: Pixels, stroke: Stroke) -> None:
    """Draw a stroke on the canvas, by stamping a round tip at every half pixel along it."""
    height, width = canvas.shape
    xs, ys = np.array(stroke.points).T
    # Find the stops: the distances along the stroke at which the tip is put down.
    travelled = np.concatenate([[0], np.hypot(np.diff(xs), np.diff(ys)).cumsum()])
    stops = np.arange(0, travelled[-1] + 0.5, 0.5)
    if stroke.dashed:
        stops = stops[stops % (DASH + GAP) < DASH - 1]
    # Each stop's pixel (x, y), and where in that pixel it is, in steps of 1/ZOOM.
    x, across = np.divmod((np.interp(stops, travelled, xs).clip(1, width - TIP) * ZOOM).astype(int), ZOOM)
    y, down = np.divmod((np.interp(stops, travelled, ys).clip(1, height - TIP) * ZOOM).astype(int), ZOOM)
    # The square of pixels under the tip at each stop, as places in the canvas read as one long row, and their shades.
    places = ((y - 1) * width + x - 1)[:, None] + (np.arange(TIP)[:, None] * width + np.arange(TIP)).ravel()
    shades = tips(stroke.width)[down, across]
    places, shades = places[shades >= FAINTEST], shades[shades >= FAINTEST]
    # Clear those pixels to this colour's palest shade, and then keep the darkest that any stop gives each.
    pixels, white = canvas.ravel(), np.uint8(index(stroke.colour, 0))
    pixels[places] = white
    np.maximum.at(pixels, places, shades + white)


@lru_cache(4096)
def _offsets(stamp: Stamp, canvas_width: int) -> NDArray[np.intp]:
    """Return how far each of a stamp's pixels is from its corner, in a canvas that is read as one long row."""
    return stamp.rows * canvas_width + stamp.columns


def _press(canvas: Pixels, stamp: Stamp, x: int, y: int) -> None:
    """Put a stamp on the canvas at (x, y)."""
    (height, width), left, top = canvas.shape, x + stamp.left, y + stamp.top
    if 0 <= left <= width - stamp.width and 0 <= top <= height - stamp.height:
        canvas.ravel()[top * width + left :][_offsets(stamp, width)] = stamp.inks
    else:  # at the edge: keep what fits
        rows, columns = stamp.rows + top, stamp.columns + left
        fits = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        canvas[rows[fits], columns[fits]] = stamp.inks[fits]


@lru_cache(1024)
def _numbers(ruler: Ruler) -> Stamp:
    """Return all the numbers along an axis as one stamp."""
    stamps = [(letters(text.text, "", text.size, text.colour), text.x, text.y) for text in ruler.numbers]
    left, top = min(x + stamp.left for stamp, x, _ in stamps), min(y + stamp.top for stamp, _, y in stamps)
    width = max(x + stamp.left + stamp.width for stamp, x, _ in stamps) - left
    height = max(y + stamp.top + stamp.height for stamp, _, y in stamps) - top
    pixels = np.zeros((height, width), np.uint8)
    for stamp, x, y in stamps:
        _press(pixels, stamp, x - left, y - top)
    return stamp_of(pixels, pixels > 0, left, top)


def _paint_grid(canvas: Pixels, grid: GridLines) -> None:
    left, top, right, bottom = grid.box
    canvas[top : bottom + 1, left : right + 1 : grid.across.cell] = index(GRID)
    if grid.up:
        canvas[top : bottom + 1 : grid.up.cell, left : right + 1] = index(GRID)
    for ruler in (grid.across, grid.up):
        if ruler and ruler.numbers:
            _press(canvas, _numbers(ruler), left, bottom)


def _paint(canvas: Pixels, drawing: Drawing) -> None:
    """Paint a drawing on an empty canvas, whose pixels are indices into the palette."""
    if drawing.patches:
        _shade(canvas, drawing.patches)
    if drawing.grid:
        _paint_grid(canvas, drawing.grid)
    for rule in drawing.rules:
        canvas[rule.y1 : rule.y2 + 1, rule.x1 : rule.x2 + 1] = index(GREY)
    for stroke in drawing.strokes:
        _stroke(canvas, stroke)
    for placed in drawing.markers:
        _press(canvas, marker(placed.shape, placed.colour), placed.x, placed.y)
    for text in drawing.texts:
        if text.backed:
            left, top, right, bottom = backing_of(text)
            canvas[top:bottom, left:right] = index(BACKING)
        _press(canvas, letters(text.text, text.subscript, text.size, text.colour), text.x, text.y)


def _chunk(name: bytes, data: bytes) -> bytes:
    """Return one chunk of a PNG file: its length, its name, its data and their checksum."""
    return pack(">I", len(data)) + name + data + pack(">I", isal_zlib.crc32(name + data))


def png(scene: Scene) -> bytes:
    """Return the bytes of a scene's PNG file."""
    drawing = lay_out(scene)
    width, height = drawing.width, drawing.height
    # In a PNG each row starts with a 0, for "no filter". So the canvas starts one byte in, and has a spare last column.
    rows = np.zeros(1 + height * (width + 1), np.uint8)
    canvas = rows[1:].reshape(height, width + 1)
    _paint(canvas, drawing)
    canvas[:, width] = 0
    return b"".join([
        b"\x89PNG\r\n\x1a\n",
        _chunk(b"IHDR", pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0)),  # a byte for each pixel, from a palette
        _chunk(b"PLTE", PALETTE),
        _chunk(b"IDAT", isal_zlib.compress(rows[:-1].data, 1)),
        _chunk(b"IEND", b""),
    ])  # fmt: skip


def data_uri(scene: Scene) -> str:
    return "data:image/png;base64," + b64encode(png(scene)).decode()
