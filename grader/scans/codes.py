"""The QR codes in a page's four corners. Each names the sheet, the page and its own corner, and holds no answer.

Printing calls `code_as_pixels` for each corner. Scanning calls `find_codes`, which tells which printed page a picture
shows, and where its corners lie. straightening.py then works out from those where everything else on the page is.
"""

import re
from base64 import b32encode
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

import msgspec
import numpy as np
import zxingcpp
from PIL import Image, ImageFilter

from grader.scans.layout import Point

SIDE, INSET_X, INSET_Y = 36, 37, 22  # in points: a code's side, and its distance from the edges of the paper
CORNERS = range(4)  # clockwise from the top left
LEAST_CODES = 3  # to tell where a page lies. A staple or a thumb may hide one
MAX_PAGES = 999
_DOT = 5  # pixels to the side of one dot, which keeps a code sharp even in a printer that smooths pictures
PIXELS = 21 * _DOT  # the smallest QR code has 21 dots on a side
# A K, and then the groups: the sheet's code, the page's number, and which corner of the page the QR code is in.
_TEXT = re.compile(r"K([A-Z2-7]{11})([0-9]{3})([0-3])")  # 16 characters, which the smallest QR code holds


class PageCode(NamedTuple):
    """What the code on a printed page says: which sheet it is of, and which page."""

    sheet: str
    page: int


class Sighting(NamedTuple):
    """One code in a picture, with its four corners in pixels, clockwise from its own top left."""

    code: PageCode
    corner: int
    outline: tuple[Point, ...]


def sheet_code(*facts: object) -> str:
    """Return the name of the sheet that has these facts, so that printing it again gives the same codes."""
    return b32encode(sha256(msgspec.json.encode(facts)).digest())[:11].decode()  # the 11 letters of `_TEXT`


def code_as_pixels(code: PageCode, corner: int) -> bytes:
    """Return a code as a grey picture that is `PIXELS` on a side, with a byte for each pixel."""
    text = f"K{code.sheet}{code.page:03}{corner}"
    symbol = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode, ec_level="Q")
    return np.asarray(zxingcpp.write_barcode_to_image(symbol, scale=_DOT, add_quiet_zones=False)).tobytes()


def printed_outline(corner: int, paper: Point) -> list[Point]:
    """Return the four corners of one of a page's codes, in points."""
    left = INSET_X if corner in (0, 3) else paper[0] - INSET_X - SIDE
    top = INSET_Y if corner in (0, 1) else paper[1] - INSET_Y - SIDE
    return [(left, top), (left + SIDE, top), (left + SIDE, top + SIDE), (left, top + SIDE)]


def _sightings(picture: Image.Image, scale: float) -> Iterator[Sighting]:
    """Yield our codes in a picture that has been enlarged by `scale`, with their places in the original."""
    formats = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
    for symbol in zxingcpp.read_barcodes(picture, formats, try_rotate=False, try_downscale=False, try_invert=False):
        if match := _TEXT.fullmatch(symbol.text):
            place = symbol.position
            points = place.top_left, place.top_right, place.bottom_right, place.bottom_left
            outline = tuple((point.x / scale, point.y / scale) for point in points)
            sheet, page, corner = match.groups()
            yield Sighting(PageCode(sheet, int(page)), int(corner), outline)


def _views(picture: Image.Image) -> Iterator[tuple[Image.Image, float]]:
    """Yield the picture, and then costlier versions for codes that are blurred, small or grainy, with their scales."""
    yield picture, 1
    larger = picture.resize((picture.width * 3 // 2, picture.height * 3 // 2), Image.Resampling.BILINEAR)
    yield larger.filter(ImageFilter.UnsharpMask(3, 150, 0)), larger.width / picture.width
    yield larger.filter(ImageFilter.BoxBlur(1)), larger.width / picture.width


def find_codes(picture: Image.Image) -> dict[PageCode, list[Sighting]]:
    """Return kmquiz's codes in a grey picture, by the page that they name."""
    found: dict[PageCode, list[Sighting]] = {}
    for view, scale in _views(picture):
        known = {(sighting.code, sighting.corner) for sightings in found.values() for sighting in sightings}
        for sighting in _sightings(view, scale):
            if (sighting.code, sighting.corner) not in known:
                found.setdefault(sighting.code, []).append(sighting)
        if any(len(sightings) >= LEAST_CODES for sightings in found.values()):
            break
    return found
