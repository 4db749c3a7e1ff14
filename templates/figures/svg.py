"""Paint a drawing as SVG, which can stand alone or inside a page.

Every value here is a number or one of our own colours, but for the words, which are escaped.
"""

from functools import cache, lru_cache
from html import escape
from itertools import chain

from templates.entities import in_ascii
from templates.figures.layout import lay_out
from templates.figures.marks import (
    BACKING,
    DASH,
    GAP,
    GREY,
    GRID,
    HOLLOW,
    NUMBER_SIZE,
    SHAPES,
    Drawing,
    GridLines,
    Marker,
    Patch,
    Ruler,
    Stroke,
    Text,
    backing_of,
)
from templates.figures.scene import XY, Scene


def _points(points: tuple[XY, ...]) -> str:
    return ("%.1f,%.1f " * len(points)) % tuple(chain.from_iterable(points))


def _hairlines(path: str, colour: str) -> str:
    return f'<path stroke="{colour}" shape-rendering="crispEdges" d="{path}"/>' if path else ""


@lru_cache(1024)
def _numbers(ruler: Ruler) -> str:
    return "".join(
        [f'<text x="{number.x}" y="{number.y + 4}">{in_ascii(number.text)}</text>' for number in ruler.numbers]
    )


def _grid(grid: GridLines) -> str:
    """Return the SVG of a grid and the numbers along it."""
    left, top, right, bottom = grid.box
    width, height = right - left, bottom - top
    # Each upright line is drawn down (v), and the pen then moves (m) to the top of the next. Likewise across (h).
    path = f"M{left} {top}" + f"v{height}m{grid.across.cell}-{height}" * (width // grid.across.cell + 1)
    numbers = _numbers(grid.across)
    if grid.up:
        path += f"M{left} {top}" + f"h{width}m-{width} {grid.up.cell}" * (height // grid.up.cell + 1)
        numbers += _numbers(grid.up)
    group = f'<g font-size="{NUMBER_SIZE}" fill="{GREY}" transform="translate({left} {bottom})">{numbers}</g>'
    return _hairlines(path, GRID) + group


@cache
def _shape(name: str, colour: str) -> str:
    """Return a marker's SVG element without its position.

    The tag is left open, for `_marker` to finish.
    """
    outline = SHAPES[name]
    if isinstance(outline, tuple):
        return f'<polygon fill="{colour}" points="{_points(outline)}"'
    paint = 'fill="none" stroke-width="1.5" stroke' if name in HOLLOW else "fill"
    return f'<circle r="{outline}" {paint}="{colour}"'


def _stroke(stroke: Stroke) -> str:
    dashes = f' stroke-dasharray="{DASH} {GAP}"' if stroke.dashed else ""
    return (
        f'<polyline stroke="{stroke.colour}" stroke-width="{stroke.width}"{dashes} points="{_points(stroke.points)}"/>'
    )


@lru_cache(4096)
def _letters(text: str, subscript: str, size: int, colour: str) -> str:
    """Return a text's SVG element without its position.

    It lacks the start of its tag, which `_text` supplies.
    """
    lowered = subscript and f'<tspan dy="3" font-size="11">{subscript}</tspan>'
    return f'fill="{colour}" font-size="{size}">{in_ascii(escape(text))}{lowered}</text>'


def _backing(text: Text) -> str:
    left, top, right, bottom = backing_of(text)
    return f'<rect x="{left}" y="{top}" width="{right - left}" height="{bottom - top}" rx="3" fill="{BACKING}"/>'


def _patch(patch: Patch) -> str:
    return f'<polygon fill="{patch.colour}" opacity="{patch.opacity}" points="{_points(patch.corners)}"/>'


def _marker(marker: Marker) -> str:
    return f'{_shape(marker.shape, marker.colour)} transform="translate({marker.x} {marker.y})"/>'


def _text(text: Text) -> str:
    letters = _letters(text.text, text.subscript, text.size, text.colour)
    return f'<text x="{text.x}" y="{text.y + text.size // 3}" {letters}'


def svg(scene: Scene) -> str:
    """Return a scene as one <svg> element."""
    return painted(lay_out(scene))


def painted(drawing: Drawing) -> str:
    """Return a drawing as one <svg> element."""
    width, height = drawing.width, drawing.height
    return "".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape(drawing.alt)}" width="{width}" '
        f'height="{height}" viewBox="0 0 {width} {height}" font-family="Roboto,Helvetica,Arial,sans-serif" '
        'text-anchor="middle">',
        *map(_patch, drawing.patches),
        _grid(drawing.grid) if drawing.grid else "",
        _hairlines("".join([f"M{rule.x1} {rule.y1}L{rule.x2} {rule.y2}" for rule in drawing.rules]), GREY),
        '<g fill="none" stroke-linejoin="round">',
        *map(_stroke, drawing.strokes),
        "</g>",
        *map(_marker, drawing.markers),
        *[_backing(text) for text in drawing.texts if text.backed],
        *map(_text, drawing.texts),
        "</svg>",
    ])  # fmt: skip
