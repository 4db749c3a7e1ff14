"""Where everything lies on a printed sheet. The export records this, and scans are read by it.

Lengths are in points. A box's are from the top left corner of its page, and its bubbles' from that of the box.
"""

from typing import TypeAlias

import msgspec

Point: TypeAlias = tuple[float, float]
RADIUS = 4.8  # of a bubble
PITCH = 15  # between the centres of neighbouring bubbles
CELL = 13  # the side of a square in which the student writes one character
CAPTION = 15  # the height of the printed line at the top of a box
ID_BOX = ""  # in place of a part's name, for the box in which a student gives their id


class BubbleGroup(msgspec.Struct, frozen=True, array_like=True):
    """A row or column of bubbles, of which the student fills one."""

    values: tuple[str, ...]  # what each bubble stands for
    centres: tuple[Point, ...]
    cell: Point | None = None  # the centre of the square in which they write the same character


class Bubbles(msgspec.Struct, frozen=True, array_like=True):
    """The bubbles of one box. Each grid spells one entry of the answer, with a character from each of its groups."""

    grids: tuple[tuple[BubbleGroup, ...], ...]
    pattern: str  # the answer, with a % in place of each grid's entry
    width: float  # nothing is printed to the right of this
    is_set: bool = False  # each group says whether one member is in a set, so an empty group leaves it out


class PrintedBox(msgspec.Struct, frozen=True, array_like=True):
    """The place for one part's answer. Without `bubbles` the answer is handwritten."""

    part: str
    page: int  # from 1
    left: float
    top: float
    width: float
    height: float
    bubbles: Bubbles | None = None


class Layout(msgspec.Struct, frozen=True, omit_defaults=True):
    """The pages of one printed sheet."""

    size: Point  # of the paper
    pages: int
    boxes: tuple[PrintedBox, ...]
    # To tell print from a student's ink, a sheet with bubbles keeps the PDF that it is in. Several sheets share one, so
    # it is stored apart, under its digest, and `archive.printed` fills it in.
    pdf_digest: str = ""
    pages_before: int = 0  # how many pages of its PDF come before this sheet
    pdf: bytes = b""
    prints: dict[int, bytes] = {}  # in place of the PDF, kmquiz 3.1.0 kept a PNG of each page that has bubbles

    def boxes_on(self, page: int) -> list[PrintedBox]:
        return [box for box in self.boxes if box.page == page]
