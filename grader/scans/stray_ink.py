"""Ink outside a page's boxes, found by comparing the scan with the page as it was printed.

A student may ring or tick an option in the question, and leave its bubbles empty. Such a box is not a blank.
"""

from collections.abc import Sequence
from contextlib import closing
from io import BytesIO
from itertools import product
from math import hypot

import numpy as np
from PIL import Image
from pypdfium2 import PdfDocument

from grader.scans.codes import INSET_Y, SIDE
from grader.scans.ink import LINE, SCALE, darkness_of
from grader.scans.layout import Layout, PrintedBox
from grader.scans.straightening import Placement, cut_out

# Lengths are in points, and the arrays here have one pixel to a point.
TILE = 48  # the side of the squares that are each lined up with the print, since paper does not lie flat
REACH = 6  # how far a square may lie from where the corner codes put it
EDGE = 14  # the strip down each side in which a picture may show the edge of the paper
FRAME = 3  # how far past its corners a box may seem to reach
MOST_DUST = 3  # the square points of ink that one square may have without a mark
_WHITE = 240  # the least brightness of a rendered pixel that has no print


def print_of(layout: Layout, number: int) -> np.ndarray | None:
    """Return which points of a sheet's page have print, or None if that was not kept, as by kmquiz 3.0.0."""
    if png := layout.prints.get(number):
        return np.asarray(Image.open(BytesIO(png)))
    if not layout.pdf:
        return None
    with closing(PdfDocument(layout.pdf)) as document:
        rendered = document[layout.pages_before + number - 1].render(1, grayscale=True)
        return np.asarray(rendered.to_pil().convert("L")) < _WHITE


def _thickened(printed: np.ndarray) -> np.ndarray:
    """Return the print with a pixel more on every side, as blur and spreading toner leave it."""
    padded = np.pad(printed, 1)
    taller = padded[:-2] | padded[1:-1] | padded[2:]
    thickened: np.ndarray = taller[:, :-2] | taller[:, 1:-1] | taller[:, 2:]
    return thickened


def _ink_outside(
    picture: Image.Image, placement: Placement, shape: tuple[int, ...], boxes: Sequence[PrintedBox]
) -> np.ndarray:
    """Return which points of a page are dark, leaving out the boxes, its edges and the strips that have its codes."""
    height, width = shape
    darkness = darkness_of(cut_out(picture, placement, (0, 0), (width, height), SCALE))
    is_dark: np.ndarray = np.asarray(Image.fromarray(darkness).reduce(SCALE)) > LINE
    strip = INSET_Y + SIDE + REACH
    is_dark[:strip] = is_dark[-strip:] = is_dark[:, :EDGE] = is_dark[:, -EDGE:] = False
    for box in boxes:
        rows = slice(round(box.top - FRAME), round(box.top + box.height + FRAME))
        columns = slice(round(box.left - FRAME), round(box.left + box.width + FRAME))
        is_dark[rows, columns] = False
    return is_dark


def has_stray_ink(picture: Image.Image, placement: Placement, printed: np.ndarray, boxes: Sequence[PrintedBox]) -> bool:
    """Return whether a scanned page has ink that was not printed, and is in none of these boxes."""
    is_paper = ~_thickened(printed)
    rows, columns = np.nonzero(_ink_outside(picture, placement, is_paper.shape, boxes))
    # The number of the square in which each dark point lies.
    tiles = rows // TILE * (is_paper.shape[1] // TILE + 1) + columns // TILE
    shifts = product(range(-REACH, REACH + 1), repeat=2)
    for down, right in sorted(shifts, key=lambda shift: hypot(*shift)):
        # A square is clean once some shift puts its ink on the print. Only the other squares are tried further.
        unprinted = np.bincount(tiles, is_paper[rows + down, columns + right])
        is_unexplained = unprinted[tiles] > MOST_DUST
        rows, columns, tiles = rows[is_unexplained], columns[is_unexplained], tiles[is_unexplained]
    return bool(len(tiles))
