"""Work out where a printed page lies in a scan or a photograph, and cut pieces of the page out upright.

The page may be shifted, turned or seen at an angle. But its corner codes were printed at known places, and codes.py
finds them in the picture. `locate` fits the perspective map that takes the one to the other, which is the page's
placement. `cut_out` then uses it to give any rectangle of the page as if it lay flat.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from PIL import Image

from grader.scans.codes import LEAST_CODES, SIDE, Sighting, printed_outline
from grader.scans.layout import Point, PrintedBox

# A perspective map from the page's points (x, y) to the picture's pixels. With w = g*x + h*y + 1, the eight numbers
# a to h give the pixel ((a*x + b*y + c) / w, (d*x + e*y + f) / w).
Placement: TypeAlias = tuple[float, ...]
SHOWN_SCALE = 2  # pixels to a point in a picture that a person looks at
# How much is shown round a box, in points. Handwriting often runs over the frame.
SHOWN_MARGIN = 14


def _matrix(placement: Sequence[float]) -> np.ndarray:
    return np.array([*placement, 1]).reshape(3, 3)


def locate(sightings: Sequence[Sighting], paper: Point) -> Placement | None:
    """Return the map that takes the printed codes to where they were seen, or None if they do not settle one."""
    corners = {sighting.corner for sighting in sightings}
    # Too few corners were seen, or one was seen twice, as when two copies of a page are in the picture.
    if len(corners) < LEAST_CODES or len(corners) < len(sightings):
        return None
    printed = np.array([point for sighting in sightings for point in printed_outline(sighting.corner, paper)])
    seen = np.array([point for sighting in sightings for point in sighting.outline])
    # Numbers near 1 keep the least squares well conditioned.
    unit = 1000
    (x, y), (u, v) = printed.T / unit, seen.T / unit
    one, zero = np.ones_like(x), np.zeros_like(x)
    # Each corner (x, y) that was seen at (u, v) gives two equations that are linear in a to h.
    across = np.column_stack([x, y, one, zero, zero, zero, -u * x, -u * y])
    down = np.column_stack([zero, zero, zero, x, y, one, -v * x, -v * y])
    solution = np.linalg.lstsq(np.vstack([across, down]), np.concatenate([u, v]), rcond=None)[0]
    matrix = np.diag([unit, unit, 1]) @ _matrix(solution.tolist()) @ np.diag([1 / unit, 1 / unit, 1])
    mapped = np.column_stack([printed, one]) @ matrix.T
    error = np.abs(mapped[:, :2] / mapped[:, 2:] - seen).max()
    pixels_to_a_point = np.linalg.norm(seen[1] - seen[0]) / SIDE
    # Codes that fit no flat page, as when two copies of a master overlap, settle nothing.
    return tuple(matrix.flatten()[:8].tolist()) if error < pixels_to_a_point * SIDE / 4 else None


def cut_out(picture: Image.Image, placement: Placement, corner: Point, size: Point, scale: float) -> Image.Image:
    """Return a rectangle of the page, upright, at `scale` pixels to a point. What the picture lacks is white."""
    to_page = np.array([[1 / scale, 0, corner[0]], [0, 1 / scale, corner[1]], [0, 0, 1]])
    matrix = _matrix(placement) @ to_page
    coefficients = (matrix / matrix[2, 2]).flatten()[:8].tolist()
    pixels = round(size[0] * scale), round(size[1] * scale)
    return picture.transform(
        pixels, Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BILINEAR, fillcolor=255
    )


def whole_page(picture: Image.Image, placement: Placement, paper: Point) -> Image.Image:
    return cut_out(picture, placement, (0, 0), paper, SHOWN_SCALE)


def box_picture(picture: Image.Image, placement: Placement, box: PrintedBox) -> Image.Image:
    corner = box.left - SHOWN_MARGIN, box.top - SHOWN_MARGIN
    size = box.width + 2 * SHOWN_MARGIN, box.height + 2 * SHOWN_MARGIN
    return cut_out(picture, placement, corner, size, SHOWN_SCALE)
