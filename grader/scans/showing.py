"""A scanned page, or one box of it, as a JPEG for a person to look at.

A marker sees these beside the answers on paper that they review. A page's `placement` says where the printed sheet lies
in the scanned picture, and is what lets a box be cut out and turned upright.
"""

from io import BytesIO

from PIL import Image, ImageOps

from grader.scans import archive
from grader.scans.bubbles import ELSEWHERE
from grader.scans.straightening import box_picture, whole_page
from grader.store.database import Database
from grader.store.scans import BoxReading, Page

JPEG_QUALITY = 75


def shown(database: Database, page: Page, part: str | None = None) -> bytes:
    """Return a part's box, upright, or the whole page if no part is named or its answer may lie outside its box.

    A page that could not be located is shown as it came.
    """
    jpeg = archive.picture(database, page.digest)
    printed = archive.printed(database, page.sheet.code) if page.sheet else None
    if not (printed and page.placement):
        return jpeg
    picture = Image.open(BytesIO(jpeg))
    boxes = [box for box in printed.layout.boxes_on(page.number) if box.part == part]
    if boxes and page.readings.get(boxes[0].part) != BoxReading(doubt=ELSEWHERE):
        upright = box_picture(picture, page.placement, boxes[0])
    else:
        upright = whole_page(picture, page.placement, printed.layout.size)
    written = BytesIO()
    ImageOps.autocontrast(upright).save(written, "JPEG", quality=JPEG_QUALITY)
    return written.getvalue()
