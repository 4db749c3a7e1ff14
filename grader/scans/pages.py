"""Find the printed pages in one scanned picture: which they are, where they lie, and what their bubbles say.

`read_picture` is the way in. It finds the QR codes in the corners (codes.py), which name the sheet and the page. From
those it works out the placement, which maps the printed page onto the picture (straightening.py). It then reads each
box of bubbles where the sheet's layout says that it is (bubbles.py).
"""

from collections.abc import Callable
from hashlib import sha256
from io import BytesIO

import msgspec
import numpy as np
from PIL import Image

from grader.scans.bubbles import ELSEWHERE, NO_GREYS, read_boxes
from grader.scans.codes import LEAST_CODES, PageCode, Sighting, find_codes
from grader.scans.ink import LINE, darkness_of
from grader.scans.layout import ID_BOX, Layout
from grader.scans.straightening import Placement, locate
from grader.scans.stray_ink import has_stray_ink, print_of
from grader.store.scans import BoxReading

JPEG_QUALITY = 60
_EDGE = 0.03  # the share of a picture on each side where a scanner shows the paper's edge
_MOST_DUST = 2e-4  # the share of a blank page that may be dark


class SeenPage(msgspec.Struct, frozen=True):
    """One page in a picture. It has no `code` if none could be read, and no `placement` if too few could."""

    digest: str  # the same for the same picture, in whichever file
    jpeg: bytes  # the whole picture, in grey
    code: PageCode | None = None
    placement: Placement | None = None
    readings: dict[str, BoxReading] = {}  # of the boxes that have bubbles, by part


def as_jpeg(picture: Image.Image) -> bytes:
    written = BytesIO()
    picture.save(written, "JPEG", quality=JPEG_QUALITY)
    return written.getvalue()


def is_blank(picture: Image.Image) -> bool:
    """Return whether a picture shows only paper, as the back of a sheet does."""
    left, top = round(_EDGE * picture.width), round(_EDGE * picture.height)
    inner = picture.crop((left, top, picture.width - left, picture.height - top))
    if min(inner.size) < 100 or np.asarray(inner.reduce(8)).min() < 128:
        return False  # it is too small or too dark to tell, or plainly has print on it
    return bool((darkness_of(inner.reduce(2)) > LINE).mean() < _MOST_DUST)


def _pages_seen(picture: Image.Image) -> dict[PageCode, list[Sighting]]:
    """Return the codes of each page that the picture is of. A corner of the next page on the pile may show too."""
    seen = find_codes(picture)
    whole = {code: sightings for code, sightings in seen.items() if len(sightings) >= LEAST_CODES}
    return whole or (seen if len(seen) == 1 else {})


def _with_true_black(picture: Image.Image, sightings: list[Sighting]) -> Image.Image:
    """Return the picture with the codes' ink as black, so that a washed-out scan has marks as dark as any other."""
    patches = [picture.crop((*np.min(seen.outline, axis=0), *np.max(seen.outline, axis=0))) for seen in sightings]
    black = min(float(np.percentile(np.asarray(patch), 5)) for patch in patches)
    return picture.point([max(0, round(255 * (value - black) / max(255 - black, 1))) for value in range(256)])


def _read_page(
    picture: Image.Image, placement: Placement, layout: Layout, number: int, is_black_and_white: bool
) -> dict[str, BoxReading]:
    """Return a page's readings. Empty bubbles mean no answer only if none can have been lost or be marked elsewhere."""
    boxes = layout.boxes_on(number)
    readings, unanswered = read_boxes(picture, placement, boxes)
    unanswered = [part for part in unanswered if part != ID_BOX]
    if not unanswered:
        return readings
    if is_black_and_white:
        return readings | dict.fromkeys(unanswered, BoxReading(doubt=NO_GREYS))
    # Ink in a box that has an answer is expected. Any other ink may be an answer that missed its bubbles.
    used_boxes = [box for box in boxes if box.part not in unanswered or readings[box.part].text]
    printed = print_of(layout, number)
    if printed is None or has_stray_ink(picture, placement, printed, used_boxes):
        return readings | dict.fromkeys(unanswered, BoxReading(doubt=ELSEWHERE))
    return readings


def read_picture(
    picture: Image.Image, layout_of: Callable[[str], Layout | None], is_black_and_white: bool = False
) -> list[SeenPage]:
    """Return the pages in a grey picture. There is none if it is blank, and there are two of an open booklet.

    `is_black_and_white` says that the scanner kept no greys, though resizing may have made some since.
    """
    if is_blank(picture):
        return []
    seen = _pages_seen(picture)
    jpeg = as_jpeg(picture)
    digest = sha256(jpeg).hexdigest()[:24]
    pages = []
    for place, (code, sightings) in enumerate(sorted(seen.items())):
        layout = layout_of(code.sheet)
        placement = locate(sightings, layout.size) if layout else None
        readings = {}
        if layout and placement:
            darkened = _with_true_black(picture, sightings)
            readings = _read_page(darkened, placement, layout, code.page, is_black_and_white)
        # A second page in the same picture needs a digest of its own, so its place is added.
        pages.append(SeenPage(f"{digest}{place or ''}", jpeg, code, placement, readings))
    return pages or [SeenPage(digest, jpeg)]
