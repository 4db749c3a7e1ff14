"""Polygons and paths, cut off at a line or a frame.

A plot shows only what lies inside its frame, and a Voronoi cell is the frame cut by several lines. `clipped` does one
such cut, by walking round the polygon's corners (Sutherland and Hodgman's method). The other functions repeat it for
the frame's four sides. All places are in pixels.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from templates.figures.scene import XY

Frame = tuple[int, int, int, int]  # left, top, right, bottom


def corners_of(frame: Frame) -> list[XY]:
    left, top, right, bottom = frame
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def clipped(corners: list[XY], a: float, b: float, c: float) -> tuple[list[XY], list[XY]]:
    """Return the part of a polygon where a·x + b·y ≤ c, and where that line crosses its sides."""
    kept, cuts = [], []
    x1, y1 = corners[-1] if corners else (0, 0)
    here = a * x1 + b * y1 - c  # how far this corner is past the line. `there` is the same for the next
    for corner in corners:
        x2, y2 = corner
        there = a * x2 + b * y2 - c
        if (here <= 0.0) is not (there <= 0.0):  # this side of the polygon crosses the line
            share = here / (here - there)
            cuts.append((x1 + share * (x2 - x1), y1 + share * (y2 - y1)))
            kept.append(cuts[-1])
        if there <= 0.0:
            kept.append(corner)
        x1, y1, here = x2, y2, there
    return kept, cuts


def polygon_within(corners: list[XY], frame: Frame) -> list[XY]:
    left, top, right, bottom = frame
    # Half a pixel of grace keeps what runs along the frame itself.
    for a, b, c in ((-1, 0, -left), (0, -1, -top), (1, 0, right), (0, 1, bottom)):
        corners, _ = clipped(corners, a, b, c + 0.5)
    return corners


def paths_within(points: Sequence[XY], frame: Frame) -> Iterator[list[XY]]:
    """Yield the pieces of a path that lie inside the frame."""
    left, top, right, bottom = frame
    run: list[XY] = []
    for start, end in pairwise(points):
        ends = [start, end]
        if not all(left <= x <= right and top <= y <= bottom for x, y in ends):
            # A segment is cut as a polygon with two corners. Sorting puts what is left in order from start to end.
            ends = sorted(polygon_within(ends, frame), reverse=start > end)
        if run and (not ends or run[-1] != ends[0]):  # the path has left the frame, so this piece ends
            yield run
            run = []
        if ends:
            run += [ends[-1]] if run else [ends[0], ends[-1]]
    if run:
        yield run
