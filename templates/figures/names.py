"""Names placed where they cover nothing, and cannot be taken for another marker's."""

from bisect import bisect, insort
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from math import dist

from templates.figures.clipping import Frame
from templates.figures.marks import GREY, Stroke, Text, width_of
from templates.figures.scene import XY

Box = tuple[float, float, float, float]  # centre, half width, half height
HALF_HEIGHT = 8
_AROUND = ((1, -1), (-1, -1), (1, 1), (-1, 1), (0, -1), (0, 1), (1, 0), (-1, 0))
_ABOVE = ((0, -1), (0, 1))
_OUTSIDE, _MISLEADING = 400.0, 60.0  # as bad as covering so many pixels


@lru_cache(1024)
def lettered(name: str) -> tuple[str, str, int, float]:
    """A name's text, subscript, size and half width. One letter and a number is a symbol, as in x12."""
    if name[0].isalpha() and (name[1:].isascii() and name[1:].isdigit()):
        return name[0], name[1:], 15, 2 + 3 * len(name)
    size = 15 if len(name) < 3 else 13
    return name, "", size, width_of(name, size) / 2 + 1


@lru_cache(1024)
def _offsets(half_width: float, reach: int, flat: bool) -> list[XY]:
    return [
        (round(dx * (gap + half_width)), dy * (gap + HALF_HEIGHT))
        for extra in ((0, 16, 32) if flat else (0, 8, 18))
        for dx, dy in (_ABOVE if flat else _AROUND)
        for gap in [extra + (reach - 3 if dx and dy else reach)]
    ]


def along(points: Sequence[XY], gap: int) -> Iterator[XY]:
    for (x1, y1), (x2, y2) in pairwise(points):
        steps = int(dist((x1, y1), (x2, y2)) / gap) + 1
        yield from ((x1 + (x2 - x1) * at / steps, y1 + (y2 - y1) * at / steps) for at in range(steps))


class Names:
    """Places names one by one. A name that must stand nearer another marker than its own gets a leader line."""

    def __init__(self, frame: Frame, markers: list[Box], strokes: list[Stroke], flat: bool) -> None:
        self.frame, self.flat = frame, flat
        self.markers = sorted([box[:2] for box in markers])
        self.taken = sorted(markers + [(x, y, 1, 1) for stroke in strokes for x, y in along(stroke.points, 12)])
        self.texts: list[Text] = []
        self.leaders: list[Stroke] = []

    def _cost(self, x: float, y: float, half_width: float) -> float:
        left, top, right, bottom = self.frame
        cost = 0.0 if left <= x - half_width <= right + 8 - 2 * half_width and top <= y <= bottom - 6 else _OUTSIDE
        far = half_width + 12
        for u, v, w, h in self.taken[bisect(self.taken, (x - far,)) : bisect(self.taken, (x + far,))]:
            if (down := HALF_HEIGHT + h - abs(y - v)) > 0 and (across := half_width + w - abs(x - u)) > 0:
                cost += across * down
        return cost

    def _misleads(self, place: XY, own: XY) -> bool:
        far = dist(place, own) + 1
        beside = self.markers[bisect(self.markers, (place[0] - far,)) : bisect(self.markers, (place[0] + far,))]
        return any(other != own and dist(place, other) < far for other in beside)

    def _write(self, name: str, colour: str, x: float, y: float) -> None:
        text, subscript, size, half_width = lettered(name)
        # A long name takes several boxes, since only near ones are looked at.
        pieces = int(half_width // 12) + 1
        for piece in range(pieces):
            insort(self.taken, (x + half_width * ((2 * piece + 1) / pieces - 1), y, half_width / pieces, HALF_HEIGHT))
        self.texts.append(Text(round(x), round(y), text, colour, size, subscript))

    def beside_marker(self, name: str, colour: str, at: XY, reach: int) -> None:
        half_width, best = lettered(name)[3], (float("inf"), at, False)
        for dx, dy in _offsets(half_width, reach, self.flat):
            place = at[0] + dx, at[1] + dy
            if (cost := self._cost(place[0], place[1], half_width)) < best[0]:
                misleads = self._misleads(place, at)
                best = min(best, (cost + _MISLEADING * misleads, place, misleads))
                if not best[0]:
                    break
        _, (x, y), misleads = best
        self._write(name, colour, x, y)
        if misleads:
            share = 1 - HALF_HEIGHT / dist(at, (x, y))
            self.leaders.append(Stroke((at, (at[0] + (x - at[0]) * share, at[1] + (y - at[1]) * share)), GREY, 1))

    def beside_shape(self, name: str, colour: str, anchors: Sequence[XY], others: list[XY], inside: bool) -> None:
        """By the first of `anchors` that has room, and is clear of the places `others` on other shapes."""
        half_width, best = lettered(name)[3], (float("inf"), anchors[0])
        offsets = [(0.0, 0.0)] * inside + _offsets(half_width, 6, False)[:8]
        for anchor in anchors:
            near = [other for other in others if dist(other, anchor) < 2 * half_width + 40]
            for dx, dy in offsets:
                x, y = place = anchor[0] + dx, anchor[1] + dy
                room = min([dist(place, other) for other in near], default=99) - dist(place, anchor)
                cost = self._cost(x, y, half_width) + (0 if inside else max(10 - room, 0) * 2)
                if cost < best[0]:
                    best = cost, place
            if not best[0]:
                break
        self._write(name, colour, *best[1])
