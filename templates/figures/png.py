"""Paint a drawing as a PNG, the only picture that every notebook front end shows."""

from base64 import b64encode
from struct import pack

import numpy as np
from isal import isal_zlib  # compresses a figure in a sixth of the time that Pillow takes
from PIL import Image, ImageDraw

from templates.figures.layout import lay_out
from templates.figures.marks import BACKING, DASH, GAP, Drawing, Stroke, backing_of
from templates.figures.scene import Scene
from templates.figures.stamps import FAINTEST, PALETTE, TIP, ZOOM, Pixels, Stamp, index, letters, marker, tips


def _ground(drawing: Drawing) -> Pixels:
    if not drawing.patches:
        return np.zeros((drawing.height, drawing.width), np.uint8)
    image = Image.new("L", (drawing.width, drawing.height))
    pen = ImageDraw.Draw(image)
    for patch in drawing.patches:
        pen.polygon(patch.corners, index(patch.colour, patch.opacity))
    return np.array(image)


def _stroke(canvas: Pixels, stroke: Stroke) -> None:
    """Draw a stroke on the canvas, by stamping a round tip at every half pixel along it."""
    height, width = canvas.shape
    xs, ys = np.array(stroke.points).T
    gone = np.concatenate([[0], np.hypot(np.diff(xs), np.diff(ys)).cumsum()])
    stops = np.arange(0, gone[-1] + 0.5, 0.5)
    if stroke.dashed:
        stops = stops[stops % (DASH + GAP) < DASH - 1]
    x, across = np.divmod((np.interp(stops, gone, xs).clip(1, width - TIP) * ZOOM).astype(int), ZOOM)
    y, down = np.divmod((np.interp(stops, gone, ys).clip(1, height - TIP) * ZOOM).astype(int), ZOOM)
    places = ((y - 1) * width + x - 1)[:, None] + (np.arange(TIP)[:, None] * width + np.arange(TIP)).ravel()
    shades = tips(stroke.width)[down, across]
    places, shades = places[shades >= FAINTEST], shades[shades >= FAINTEST]
    pixels, white = canvas.ravel(), np.uint8(index(stroke.colour, 0))
    pixels[places] = white
    np.maximum.at(pixels, places, shades + white)


def _press(canvas: Pixels, stamp: Stamp, x: int, y: int) -> None:
    pixels, covers, left, top, width, height = stamp
    x, y = x + left, y + top
    under = canvas[y : y + height, x : x + width]
    if under.shape != (height, width):  # at the edge: keep what fits
        under = canvas[max(y, 0) : y + height, max(x, 0) : x + width]
        fits = np.s_[max(-y, 0) : max(-y, 0) + under.shape[0], max(-x, 0) : max(-x, 0) + under.shape[1]]
        pixels, covers = pixels[fits], covers[fits]
    np.copyto(under, pixels, where=covers)


def _painted(drawing: Drawing) -> Pixels:
    canvas = _ground(drawing)
    for rule in drawing.grid.rules:
        canvas[rule.y1 : rule.y2 + 1, rule.x1 : rule.x2 + 1] = index(rule.colour)
    for stroke in drawing.strokes:
        _stroke(canvas, stroke)
    for placed in drawing.markers:
        _press(canvas, marker(placed.shape, placed.colour), placed.x, placed.y)
    for text in (*drawing.grid.ticks, *drawing.texts):
        if text.backed:
            left, top, right, bottom = backing_of(text)
            canvas[top:bottom, left:right] = index(BACKING)
        _press(canvas, letters(text.text, text.subscript, text.size, text.colour), text.x, text.y)
    return canvas


def _chunk(name: bytes, data: bytes) -> bytes:
    return pack(">I", len(data)) + name + data + pack(">I", isal_zlib.crc32(name + data))


def png(scene: Scene) -> bytes:
    canvas = _painted(lay_out(scene))
    height, width = canvas.shape
    rows = np.zeros((height, width + 1), np.uint8)  # each starts with the number of its filter, which is none
    rows[:, 1:] = canvas
    return b"".join([
        b"\x89PNG\r\n\x1a\n",
        _chunk(b"IHDR", pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0)),  # a byte for each pixel, from a palette
        _chunk(b"PLTE", PALETTE),
        _chunk(b"IDAT", isal_zlib.compress(rows.data, 1)),
        _chunk(b"IEND", b""),
    ])  # fmt: skip


def data_uri(scene: Scene) -> str:
    return "data:image/png;base64," + b64encode(png(scene)).decode()
