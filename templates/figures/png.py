"""Paint a drawing as a PNG, the only picture that every notebook front end shows.

The image has a palette of 16 shades of each colour. Smooth markers and letters are drawn large once, and
then stamped, which is several times faster than drawing each figure large and reducing it.
"""

from base64 import b64encode
from collections.abc import Callable
from functools import cache, lru_cache
from io import BytesIO

import font_roboto
from PIL import Image, ImageColor, ImageDraw, ImageFont

from templates.figures.layout import lay_out
from templates.figures.marks import COLOURS, GREY, GRID, HOLLOW, SHAPES, Stroke, Text
from templates.figures.names import along
from templates.figures.scene import Scene

SHADES, ZOOM = 16, 4
_INKS = (*COLOURS, GREY, GRID)
_PALETTE = bytes(
    round(255 + (channel - 255) * shade / (SHADES - 1))
    for ink in _INKS
    for shade in range(SHADES)
    for channel in ImageColor.getrgb(ink)
)
Stamp = tuple[Image.Image, Image.Image]


@cache
def _index(colour: str, opacity: float = 1) -> int:
    return _INKS.index(colour) * SHADES + round(opacity * (SHADES - 1))


@cache
def _shades(colour: str) -> list[int]:
    return [_index(colour, level / 255) for level in range(256)]


_COVERED = [255 * (level > 24) for level in range(256)]


def _stamp(size: tuple[int, int], colour: str, paint: Callable[[ImageDraw.ImageDraw], object], zoom: int) -> Stamp:
    large = Image.new("L", (size[0] * zoom, size[1] * zoom))
    paint(ImageDraw.Draw(large))
    cover = large.reduce(zoom)
    return cover.point(_shades(colour)), cover.point(_COVERED, "1")


@cache
def _marker(shape: str, colour: str) -> Stamp:
    outline, centre = SHAPES[shape], 17.5 * ZOOM

    def paint(pen: ImageDraw.ImageDraw) -> None:
        if isinstance(outline, tuple):
            pen.polygon([(centre + x * ZOOM, centre + y * ZOOM) for x, y in outline], 255)
        else:
            pen.circle((centre, centre), outline * ZOOM, None if shape in HOLLOW else 255, 255, 6)

    return _stamp((35, 35), colour, paint, ZOOM)


@cache
def _font(size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_roboto.font_files["Roboto"], size * ZOOM)


@lru_cache(4096)
def _letters(text: str, subscript: str, size: int, colour: str) -> Stamp:
    main, small = _font(size), _font(size * 0.72)
    lead = main.getlength(text)

    def paint(pen: ImageDraw.ImageDraw) -> None:
        pen.text((ZOOM, 1.33 * size * ZOOM), text, 255, main, "ls")
        pen.text((ZOOM + lead, 1.55 * size * ZOOM), subscript, 255, small, "ls")

    return _stamp((int(lead + small.getlength(subscript)) // ZOOM + 3, 2 * size), colour, paint, ZOOM)


def _write(image: Image.Image, text: Text) -> None:
    shades, cover = _letters(text.text, text.subscript, text.size, text.colour)
    if text.backed:
        image.paste(0, (text.x - shades.width // 2, text.y - 7, text.x + shades.width // 2, text.y + 7))
    image.paste(shades, (text.x - shades.width // 2, text.y - text.size), cover)


def _stroke(image: Image.Image, stroke: Stroke) -> None:
    xs, ys = zip(*stroke.points)
    left, top = int(min(xs)) - 2, int(min(ys)) - 2
    ends = [((x + 0.5 - left) * 3, (y + 0.5 - top) * 3) for x, y in stroke.points]
    size = int(max(xs)) - left + 4, int(max(ys)) - top + 4
    dots = list(along(ends, 3)) if stroke.dashed else []
    runs = [dots[at : at + 7] for at in range(0, len(dots), 11)] or [ends]
    shades, cover = _stamp(
        size, stroke.colour, lambda pen: [pen.line(run, 255, round(stroke.width * 3)) for run in runs], 3
    )
    image.paste(shades, (left, top), cover)


def png(scene: Scene) -> bytes:
    drawing = lay_out(scene)
    image = Image.new("L", (drawing.width, drawing.height))
    pen = ImageDraw.Draw(image)
    for patch in drawing.patches:
        pen.polygon(patch.corners, _index(patch.colour, patch.opacity))
    for rule in drawing.rules:
        pen.line(rule[:4], _index(rule.colour))
    for stroke in drawing.strokes:
        _stroke(image, stroke)
    for marker in drawing.markers:
        shades, cover = _marker(marker.shape, marker.colour)
        image.paste(shades, (marker.x - 17, marker.y - 17), cover)
    for text in (*drawing.ticks, *drawing.texts):
        _write(image, text)
    image.putpalette(_PALETTE)
    encoded = BytesIO()
    image.save(encoded, "PNG", compress_level=4)
    return encoded.getvalue()


def data_uri(scene: Scene) -> str:
    return "data:image/png;base64," + b64encode(png(scene)).decode()
