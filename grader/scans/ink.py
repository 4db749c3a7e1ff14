"""Measure how much ink there is in and round each bubble of a scanned page.

`measure_grid` cuts one grid of bubbles out of the picture, upright, and goes through four steps:

1. `darkness_of` gives each pixel a darkness, from 0 for the paper just there to 1 for black.
2. `_shifts` finds the printed rings, since curled paper moves them from where the corner codes put them.
3. `_are_rings_there` gives up if any ring is not found.
4. `_inks` measures the inside of each bubble, and looks for lines just outside it.

bubbles.py decides what the measurements mean. Lengths are in points, unless they are said to be in pixels.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from grader.scans.layout import CAPTION, CELL, RADIUS, BubbleGroup, Point, PrintedBox
from grader.scans.straightening import Placement, cut_out

SCALE = 2  # pixels to a point
SEARCH = 11  # in points: how far curled paper may have moved a grid from where the codes put it
PLAY = 2  # in points: how far it may have moved one bubble from the rest of its grid
INSIDE = RADIUS - 1.8  # the radius within which a blurred ring leaves no ink
AROUND = (RADIUS + 2.1, RADIUS + 2.8, RADIUS + 3.5)  # radii past a hasty filling, and short of the next bubble
SECTORS = 12  # into which the surroundings of a bubble are divided
LINE = 0.15  # the least darkness of a line that was meant, printed or drawn
_WIDEST_MARK = 16  # in points. Anything dark that is wider is a shadow


@dataclass(frozen=True)
class Ink:
    """The measurements of one bubble."""

    darkness: float  # the darkness of its darkest sixth, which a tick covers and a speck of dust does not
    mean: float  # the mean darkness of all its inside
    is_touched: bool  # a line passes just outside it
    is_struck: bool  # lines leave it on opposite sides, as when it is crossed out


@dataclass(frozen=True)
class GroupInk:
    """The ink in one group of bubbles, and whether its square has writing in it."""

    bubbles: list[Ink]
    has_writing: bool  # something is written in the square that goes with these bubbles


def _running(values: np.ndarray, extreme: np.ufunc, width: int) -> np.ndarray:
    """Return the maximum or minimum of each square of this width, which is a power of 2."""
    for _ in range(2):  # down, and then across
        step = 1  # each round doubles the run of values that an entry covers
        while step < width:
            values, step = extreme(values[:-step], values[step:]), 2 * step
        values = values.T
    return values


def darkness_of(piece: Image.Image) -> np.ndarray:
    """Return each pixel's darkness against the paper near it, so that shadows and tinted paper count for nothing."""
    coarse = np.pad(np.asarray(piece.reduce(SCALE)), _WIDEST_MARK - 1, mode="edge")
    # The brightest value nearby wipes out any mark, and the darkest of those then puts the shadows' edges back.
    without_marks = _running(_running(coarse, np.maximum, _WIDEST_MARK), np.minimum, _WIDEST_MARK)
    paper = Image.fromarray(without_marks).resize(piece.size, Image.Resampling.BILINEAR)
    lightness: np.ndarray = np.asarray(piece, np.float32) / np.maximum(np.asarray(paper, np.float32), 1)
    darkness: np.ndarray = (1 - lightness).clip(min=0)
    return darkness


def _circle(radius: float, count: int) -> np.ndarray:
    """Return the offsets, in pixels, of so many points round a circle."""
    angles = np.arange(count) * 2 * np.pi / count
    offsets: np.ndarray = np.column_stack([np.cos(angles), np.sin(angles)]) * radius * SCALE
    return offsets


def _square(reach: float) -> np.ndarray:
    """Return the offsets, in pixels, of every pixel within this reach across and down."""
    steps = np.arange(-round(reach * SCALE), round(reach * SCALE) + 1)
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)


def _sample(values: np.ndarray, centres: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return a row for each centre, with the value at each offset from it."""
    columns = np.floor(centres[:, :1] + offsets[:, 0]).astype(int)
    rows = np.floor(centres[:, 1:] + offsets[:, 1]).astype(int)
    sampled: np.ndarray = values.take(rows * values.shape[1] + columns, mode="clip")
    return sampled


def _likeness_to_a_ring(darkness: np.ndarray) -> np.ndarray:
    """Return, for each pixel, how much darker a bubble's ring round it would be than the paper just outside."""
    reach = round(AROUND[0] * SCALE) + 1
    padded, (height, width) = np.pad(np.minimum(darkness, 0.5), reach), darkness.shape
    likeness = np.zeros_like(darkness)
    for radius, combine in ((RADIUS, np.add), (AROUND[0], np.subtract)):
        for left, top in np.rint(_circle(radius, 16) + reach).astype(int):
            combine(likeness, padded[top : top + height, left : left + width], out=likeness)
    return likeness


def _shifts(darkness: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Return how far each printed ring lies from its expected centre, in pixels."""
    likeness, candidates = _likeness_to_a_ring(darkness), _square(SEARCH)
    # First one shift for the whole grid, and then a small one of its own for each bubble.
    shift = candidates[_sample(likeness, centres, candidates).sum(axis=0).argmax()]
    nearby = _square(PLAY)
    own = nearby[_sample(likeness, centres + shift, nearby).argmax(axis=1)]
    # Ink pulls a marked bubble's own shift astray. So the shifts are smoothed, with most weight on the empty ones.
    is_empty = _sample(darkness, centres + shift + own, _circle(INSIDE / 2, 8)).max(axis=1) < LINE
    weights = np.where(is_empty, 1, 0.2)[:, None]
    # Smoothing fits the shifts as a linear function of the bubbles' places.
    terms = np.column_stack([np.ones(len(centres)), centres - centres.mean(axis=0)])
    smooth: np.ndarray = terms @ np.linalg.lstsq(terms * weights, own * weights, rcond=None)[0]
    found: np.ndarray = shift + smooth + (0.5 - centres % 1)  # a likeness belongs to the middle of its pixel
    return found


def _are_rings_there(darkness: np.ndarray, centres: np.ndarray) -> bool:
    """Return whether every ring is where it was expected. If not, the grid is hidden, torn or a row out.

    A ring counts as found if its line shows in all but two of the sectors.
    """
    across_the_line = [_sample(darkness, centres, _circle(RADIUS + step, SECTORS)) for step in (-0.5, 0, 0.5)]
    return bool((np.max(across_the_line, axis=0) > LINE * 2 / 3).sum(axis=1).min() >= SECTORS - 2)


def _inks(darkness: np.ndarray, centres: np.ndarray) -> list[Ink]:
    """Return the measurements of the bubbles with these centres. Each array has a row for each bubble."""
    square = _square(INSIDE)
    disc = square[np.hypot(*square.T) <= INSIDE * SCALE]
    inside = np.sort(_sample(darkness, centres, disc), axis=1)
    darkest_sixth = inside[:, -inside.shape[1] // 6 :].mean(axis=1)
    # The darkness in each of many directions just outside the ring, and then whether a line crosses each sector.
    around = np.mean([_sample(darkness, centres, _circle(radius, 6 * SECTORS)) for radius in AROUND], axis=0)
    is_crossed = around.reshape(len(centres), SECTORS, -1).max(axis=2) > LINE
    about_half_a_turn = range(SECTORS // 2 - 1, SECTORS // 2 + 2)
    is_opposite_crossed = np.any([np.roll(is_crossed, turn, axis=1) for turn in about_half_a_turn], axis=0)
    is_touched, is_struck = is_crossed.any(axis=1), (is_crossed & is_opposite_crossed).any(axis=1)
    return list(map(Ink, darkest_sixth.tolist(), inside.mean(axis=1).tolist(), is_touched.tolist(), is_struck.tolist()))


def _has_lines(darkness: np.ndarray) -> bool:
    """Return whether there is more ink than dust leaves."""
    return bool(np.count_nonzero(darkness > 1.5 * LINE) > 3 * SCALE**2)


def measure_grid(
    picture: Image.Image, placement: Placement, box: PrintedBox, grid: Sequence[BubbleGroup]
) -> list[GroupInk] | None:
    """Return the ink at each group of a grid, or None if its printed bubbles cannot all be found."""
    centres = np.array([centre for group in grid for centre in group.centres])
    cells = [group.cell for group in grid if group.cell]
    extent, margin = np.array([*centres, *cells]), SEARCH + PLAY + AROUND[-1] + 1
    corner, size = extent.min(axis=0) - margin, np.ptp(extent, axis=0) + 2 * margin
    on_page = box.left + corner[0], box.top + corner[1]
    darkness = darkness_of(cut_out(picture, placement, on_page, (size[0], size[1]), SCALE))
    expected = (centres - corner) * SCALE
    shifts = _shifts(darkness, expected)
    if not _are_rings_there(darkness, expected + shifts):
        return None
    inks, measured, first = _inks(darkness, expected + shifts), [], 0
    for group in grid:
        has_writing = False
        if group.cell:
            cell = (np.array([group.cell]) - corner) * SCALE + shifts[first]
            has_writing = _has_lines(_sample(darkness, cell, _square(CELL / 2 - 2.5)))
        measured.append(GroupInk(inks[first : first + len(group.centres)], has_writing))
        first += len(group.centres)
    return measured


def has_notes(picture: Image.Image, placement: Placement, box: PrintedBox, used_width: float) -> bool:
    """Return whether something is written in the empty part of a box, to the right of its bubbles."""
    clearance = 6  # from the frame and the print
    corner: Point = box.left + used_width + clearance, box.top + CAPTION + 2
    size = box.width - used_width - 2 * clearance, box.height - CAPTION - 2 - clearance
    if min(size) < clearance:
        return False
    darkness = darkness_of(cut_out(picture, placement, corner, size, SCALE))
    return bool(np.count_nonzero(darkness > 1.5 * LINE) > 12 * SCALE**2)
