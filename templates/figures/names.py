"""Names placed where they cover nothing, and cannot be taken for another marker's.

What is covered is one large integer, with a bit for each square of four pixels, so a place is tried in a single step.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, repeat
from math import ceil, dist, hypot, inf

from msgspec import Struct

from templates.figures.clipping import Frame
from templates.figures.marks import GREY, Stroke, Text, width_of
from templates.figures.scene import XY

Named = tuple[int, int, bool, str, str]  # a marker's x and y, whether it is large, its name and its colour
HALF_HEIGHT = 8
SQUARE, ROW, ABOVE = 4, 128, 18  # pixels to a square, squares to a row, and spare rows above the figure
_AROUND = ((1, -1), (-1, -1), (1, 1), (-1, 1), (0, -1), (0, 1), (1, 0), (-1, 0))
_UPRIGHT = ((0, -1), (0, 1))
_OUTSIDE, _MISLEADING = 40, 6.5  # as bad as covering so many squares


@lru_cache(1024)
def lettered(name: str) -> tuple[str, str, int, int]:
    """Return a name's text, subscript, size and half width. One letter and a number is a symbol, as in x12."""
    if name[0].isalpha() and name[1:].isascii() and name[1:].isdigit():
        return name[0], name[1:], 15, 2 + 3 * len(name)
    size = 15 if len(name) < 3 else 13
    return name, "", size, round(width_of(name, size) / 2) + 1


@lru_cache(4096)
def _box(x: int, y: int, half_width: int, half_height: int) -> int:
    """Return the squares whose middles are in a box round (x, y)."""
    left, right, top, bottom = (
        ceil(edge / SQUARE - 0.5) for edge in (x - half_width, x + half_width, y - half_height, y + half_height)
    )
    return sum(((1 << right - left) - 1) << max((row + ABOVE) * ROW + left, 0) for row in range(top, bottom))


_SMALL_MARKER, _LARGE_MARKER = _box(0, 0, 5, 5), _box(0, 0, 11, 11)


def _square(x: float, y: float) -> int:
    """Return how far a box is shifted to stand round (x, y)."""
    return int(y + 2) // SQUARE * ROW + int(x + 2) // SQUARE


def _line(start: int, end: int) -> int:
    """Return the squares along a line from one square to a later one.

    A piece and its copy make one of twice the length.
    """
    down, across, squares = end // ROW - start // ROW, end % ROW - start % ROW, 1
    for halvings in range(((down + abs(across)) // 4).bit_length(), 0, -1):
        half = 1 << halvings - 1
        squares |= squares << abs((down + half >> halvings) * ROW + (across + half >> halvings))
    return squares << start + ABOVE * ROW


class _NamePlace(Struct, frozen=True, gc=False):
    """A place where a name may stand, measured from its marker."""

    dx: int
    dy: int
    box: int  # the squares that the name covers there
    reach: float  # no other marker should be nearer to the name than this
    is_far: bool  # so that it needs a leader line
    may_be_crowded: bool


@lru_cache(1024)
def _places(half_width: int, large: bool, flat: bool) -> list[_NamePlace]:
    """Return the places where a name may stand, the best first.

    Every place comes twice: first only if it is empty, which is quick to see, and then however crowded it is.
    """
    radius, furthest = (14, 22) if large else (7, 16)
    offsets = [
        (dx * (gap + half_width), dy * (gap + HALF_HEIGHT), gap > furthest)
        for extra in ((0, 16, 32) if flat else (0, 8, 18))
        for dx, dy in (_UPRIGHT if flat else _AROUND)
        for gap in [extra + (radius - 3 if dx and dy else radius + (dy < 0))]
    ]
    return [
        _NamePlace(dx, dy, _box(dx, dy, half_width, HALF_HEIGHT), hypot(dx, dy) + 1, is_far, may_be_crowded)
        for may_be_crowded in (False, True)
        for dx, dy, is_far in offsets
    ]


def along(points: Sequence[XY], gap: int) -> Iterator[XY]:
    """Yield places along a path, at most `gap` pixels apart."""
    for (x1, y1), (x2, y2) in pairwise(points):
        steps = int(dist((x1, y1), (x2, y2)) / gap) + 1
        dx, dy = (x2 - x1) / steps, (y2 - y1) / steps
        yield from [(x1 + dx * step, y1 + dy * step) for step in range(steps)]


class Names:
    """The layout of a figure's names: first those of the markers, and then those of the shapes one by one.

    A name that must stand far from its marker, or nearer another, gets a leader line.
    """

    def __init__(self, frame: Frame, markers: list[Named], strokes: list[Stroke], flat: bool) -> None:
        self.frame, self.flat, self.covered = frame, flat, 0
        self.texts: list[Text] = []
        self.leaders: list[Stroke] = []
        for stroke in strokes:
            for start, end in pairwise([_square(x, y) for x, y in stroke.points]):
                self.covered |= _line(start, end) if start < end else _line(end, start)
        squares = [_square(marker[0], marker[1]) for marker in markers]
        for marker, square in zip(markers, squares):
            self.covered |= (_LARGE_MARKER if marker[2] else _SMALL_MARKER) << square
        self.centres = sorted({marker[:2] for marker in markers})
        self.xs = [x for x, _ in self.centres]
        for marker, square in zip(markers, squares):
            if marker[3]:
                self._beside_marker(marker, square)

    def _inside(self, x: float, y: float, half_width: int) -> bool:
        left, top, right, bottom = self.frame
        return left + half_width <= x <= right + 8 - half_width and top <= y <= bottom - 6

    def _misleads(self, x: int, y: int, reach: float) -> bool:
        """Return whether a name here has a second marker within reach, beside its own."""
        near, limit = 0, reach * reach
        for other_x, other_y in self.centres[bisect(self.xs, x - reach) : bisect(self.xs, x + reach)]:
            across, down = other_x - x, other_y - y
            near += across * across + down * down < limit
        return near > 1

    def _beside_marker(self, marker: Named, square: int) -> None:
        """Place a marker's name where it covers least, is inside the frame and misleads nobody."""
        x0, y0, large, name, colour = marker
        text, subscript, size, half_width = lettered(name)
        around, least = self.covered >> square, inf
        for place in _places(half_width, large, self.flat):
            if (clash := around & place.box) and not place.may_be_crowded:
                continue
            x, y = x0 + place.dx, y0 + place.dy
            misleads = self._misleads(x, y, place.reach)
            cost = (_MISLEADING if misleads else 0) + (0 if self._inside(x, y, half_width) else _OUTSIDE)
            if (cost := cost + (clash and clash.bit_count())) < least:
                least, best = cost, (x, y, place, misleads)
                if not cost:
                    break
        x, y, place, misleads = best
        self.covered |= place.box << square
        self.texts.append(Text(x, y, text, colour, size, subscript))
        if misleads or place.is_far:
            share = 1 - (HALF_HEIGHT + 1) / hypot(place.dx, place.dy)
            self.leaders.append(Stroke(((x0, y0), (x0 + place.dx * share, y0 + place.dy * share)), GREY, 1))

    def beside_shape(self, name: str, colour: str, anchors: Sequence[XY], others: list[XY], inside: bool) -> None:
        """Place a shape's name by the first of `anchors` that has room and is clear of `others`.

        Those are places on other shapes.
        """
        text, subscript, size, half_width = lettered(name)
        places = [(0, 0, _box(0, 0, half_width, HALF_HEIGHT))] if inside else []
        places += [(place.dx, place.dy, place.box) for place in _places(half_width, False, False)[: len(_AROUND)]]
        least = inf
        for anchor in anchors:
            square = _square(*anchor)
            around = self.covered >> square
            near = [] if inside else [other for other in others if dist(other, anchor) < 2 * half_width + 40]
            for dx, dy, box in places:
                x, y = place = anchor[0] + dx, anchor[1] + dy
                room = min(map(dist, repeat(place), near), default=999) - dist(place, anchor)
                outside = not self._inside(x, y - 6, half_width) or not self._inside(x, y, half_width)
                cost = 3 * (around & box).bit_count() + _OUTSIDE * outside + max(10 - room, 0) / 4
                if cost < least:
                    least, best = cost, (place, box << square)
            if not least:
                break
        self.covered |= best[1]
        self.texts.append(Text(max(round(best[0][0]), half_width), round(best[0][1]), text, colour, size, subscript))
