"""Place the names on a plot where they cover nothing, and cannot be taken for another marker's.

plot_layout.py makes a `Names` from the markers and lines, and reads its `texts` and `leaders` afterwards. Each name
tries some places round its marker, the best first, and takes the one that costs least. A place costs more if the name
covers something there, sticks out of the frame, or is near a second marker.

To make that quick, the figure is cut into squares of 4 × 4 pixels, which are numbered row by row. A set of squares is
then one large integer, called a mask, with a bit for each square. So `a | b` joins two masks, `a & b` is their overlap,
and `mask << n` moves a shape n squares on. Rows run downwards, as y does.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, repeat
from math import ceil, dist, hypot, inf
from typing import NamedTuple

from msgspec import Struct

from templates.figures.clipping import Frame
from templates.figures.marks import GREY, Stroke, Text, width_of
from templates.figures.scene import XY

Named = tuple[int, int, bool, str, str]  # a marker's x and y, whether it is large, its name and its colour
HALF_HEIGHT = 8  # of a name, in pixels
SQUARE = 4  # pixels along the side of a square
ROW = 128  # squares in a row
ABOVE = 18  # spare rows above the figure, so that a mask can reach above the point that it is made round
# The directions from a marker in which its name may stand, the best first. On a number line it is above or below.
_AROUND = ((1, -1), (-1, -1), (1, 1), (-1, 1), (0, -1), (0, 1), (1, 0), (-1, 0))
_UPRIGHT = ((0, -1), (0, 1))
# The costs of sticking out of the frame and of being near a second marker. Covering one square costs 1.
_OUTSIDE, _MISLEADING = 40, 6.5


class Lettering(NamedTuple):
    """How a name is printed. The sizes are in pixels."""

    text: str
    subscript: str
    size: int
    half_width: int


@lru_cache(1024)
def lettered(name: str) -> Lettering:
    """Return how a name is printed. One letter and a number, as in x12, is a symbol with a subscript."""
    letter, rest = name[0], name[1:]
    if letter.isalpha() and rest.isascii() and rest.isdigit():
        return Lettering(letter, rest, size=15, half_width=2 + 3 * len(name))
    size = 15 if len(name) < 3 else 13
    return Lettering(name, "", size, half_width=round(width_of(name, size) / 2) + 1)


@lru_cache(4096)
def _box(x: int, y: int, half_width: int, half_height: int) -> int:
    """Return the mask of the squares whose middles are in a box round (x, y)."""
    left, right, top, bottom = (
        ceil(edge / SQUARE - 0.5) for edge in (x - half_width, x + half_width, y - half_height, y + half_height)
    )
    one_row = (1 << (right - left)) - 1  # a bit for each square across the box
    return sum(one_row << max((row + ABOVE) * ROW + left, 0) for row in range(top, bottom))


_SMALL_MARKER, _LARGE_MARKER = _box(0, 0, 5, 5), _box(0, 0, 11, 11)


def _square(x: float, y: float) -> int:
    """Return the number of the square nearest to (x, y). A mask made round (0, 0) and shifted by it stands there."""
    return int(y + 2) // SQUARE * ROW + int(x + 2) // SQUARE


def _line(start: int, end: int) -> int:
    """Return the mask of a straight line from one square to a later one.

    The line starts as one square. Each round adds a copy of what there is so far, moved along by 1/8, 1/4 and at last
    1/2 of the whole way. So the squares are evenly dotted along it, closely enough that no name fits between two.
    """
    down, across = end // ROW - start // ROW, end % ROW - start % ROW
    rounds = ((down + abs(across)) // 4).bit_length()
    mask = 1
    for halvings in range(rounds, 0, -1):
        to_round = 1 << (halvings - 1)  # added first, so that the halved lengths are rounded to the nearest
        rows, columns = (down + to_round) >> halvings, (across + to_round) >> halvings
        mask |= mask << abs(rows * ROW + columns)
    return mask << (start + ABOVE * ROW)


class _NamePlace(Struct, frozen=True, gc=False):
    """A place where a name may stand, measured from its marker."""

    dx: int
    dy: int
    box: int  # the mask of the name there, for a marker at (0, 0)
    reach: float  # no other marker should be nearer to the name than this
    is_far: bool  # so that it needs a leader line
    may_be_crowded: bool  # it may be taken even if the name covers something


@lru_cache(1024)
def _places(half_width: int, large: bool, flat: bool) -> list[_NamePlace]:
    """Return the places where a name may stand, the best first.

    Every place comes twice: first only if it is empty, which is quick to see, and then however crowded it is.
    """
    radius, furthest = (14, 22) if large else (7, 16)  # of the gap to the marker, with no leader line
    offsets = []
    for extra_gap in (0, 16, 32) if flat else (0, 8, 18):
        for across, down in _UPRIGHT if flat else _AROUND:
            if across and down:
                gap = radius + extra_gap - 3  # on a diagonal, the name's corner can come closer
            else:
                gap = radius + extra_gap + (1 if down < 0 else 0)
            offsets.append((across * (gap + half_width), down * (gap + HALF_HEIGHT), gap > furthest))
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

    A name that must stand far from its marker, or nearer another, gets a leader: a thin line to its marker. A `flat`
    figure is a number line.
    """

    def __init__(self, frame: Frame, markers: list[Named], strokes: list[Stroke], flat: bool) -> None:
        self.frame, self.flat = frame, flat
        self.covered = 0  # the mask of the lines, the markers and the names placed so far
        self.texts: list[Text] = []
        self.leaders: list[Stroke] = []
        for stroke in strokes:
            for start, end in pairwise([_square(x, y) for x, y in stroke.points]):
                self.covered |= _line(start, end) if start < end else _line(end, start)
        for x, y, large, _, _ in markers:
            self.covered |= (_LARGE_MARKER if large else _SMALL_MARKER) << _square(x, y)
        self.centres = sorted({(x, y) for x, y, _, _, _ in markers})  # from left to right, to be searched by `xs`
        self.xs = [x for x, _ in self.centres]
        for x, y, large, name, colour in markers:
            if name:
                self._beside_marker(x, y, large, name, colour)

    def _inside(self, x: float, y: float, half_width: int) -> bool:
        """Return whether a name whose middle is at (x, y) is inside the frame, or only just past its right edge."""
        left, top, right, bottom = self.frame
        return left + half_width <= x <= right + 8 - half_width and top <= y <= bottom - 6

    def _misleads(self, x: int, y: int, reach: float) -> bool:
        """Return whether a name here has a second marker within reach, beside its own."""
        near, limit = 0, reach * reach
        for other_x, other_y in self.centres[bisect(self.xs, x - reach) : bisect(self.xs, x + reach)]:
            across, down = other_x - x, other_y - y
            if across * across + down * down < limit:
                near += 1
        return near > 1

    def _beside_marker(self, marker_x: int, marker_y: int, large: bool, name: str, colour: str) -> None:
        """Place a marker's name where it covers least, is inside the frame and misleads nobody."""
        text, subscript, size, half_width = lettered(name)
        square = _square(marker_x, marker_y)
        around = self.covered >> square  # moved so that the marker is at (0, 0), as it is in each place's mask
        least_cost = inf
        for place in _places(half_width, large, self.flat):
            overlap = around & place.box
            if overlap and not place.may_be_crowded:
                continue
            x, y = marker_x + place.dx, marker_y + place.dy
            cost: float = overlap.bit_count() + (0 if self._inside(x, y, half_width) else _OUTSIDE)
            misleads = cost < least_cost and self._misleads(x, y, place.reach)  # slow, so only where it can matter
            if misleads:
                cost += _MISLEADING
            if cost < least_cost:
                least_cost, best, needs_leader = cost, place, misleads or place.is_far
                if cost == 0:
                    break
        self.covered |= best.box << square
        self.texts.append(Text(marker_x + best.dx, marker_y + best.dy, text, colour, size, subscript))
        if needs_leader:
            share = 1 - (HALF_HEIGHT + 1) / hypot(best.dx, best.dy)  # of the way, so that it stops short of the name
            end = (marker_x + best.dx * share, marker_y + best.dy * share)
            self.leaders.append(Stroke(((marker_x, marker_y), end), GREY, 1))

    def beside_shape(self, name: str, colour: str, anchors: Sequence[XY], others: list[XY], inside: bool) -> None:
        """Place the name of a line or a region by the first of `anchors` that has room and is clear of `others`.

        The anchors are points of this shape, and `others` are points of other shapes. With `inside`, the shape is a
        region, so the name may stand on the anchor itself.
        """
        text, subscript, size, half_width = lettered(name)
        places = [(0, 0, _box(0, 0, half_width, HALF_HEIGHT))] if inside else []
        nearest_ring = _places(half_width, large=False, flat=False)[: len(_AROUND)]
        places += [(place.dx, place.dy, place.box) for place in nearest_ring]
        least_cost = inf
        for anchor in anchors:
            square = _square(*anchor)
            around = self.covered >> square
            near = [] if inside else [other for other in others if dist(other, anchor) < 2 * half_width + 40]
            for dx, dy, box in places:
                x, y = place = anchor[0] + dx, anchor[1] + dy
                # How much nearer the name is to its own shape than to any other. Under 10 pixels, that has a cost.
                room = min(map(dist, repeat(place), near), default=999) - dist(place, anchor)
                outside = not self._inside(x, y - 6, half_width) or not self._inside(x, y, half_width)
                cost = 3 * (around & box).bit_count() + _OUTSIDE * outside + max(10 - room, 0) / 4
                if cost < least_cost:
                    least_cost, best_x, best_y, best_mask = cost, x, y, box << square
            if least_cost == 0:
                break
        self.covered |= best_mask
        self.texts.append(Text(max(round(best_x), half_width), round(best_y), text, colour, size, subscript))
