"""Open a scanned PDF or image file, and give its pages as grey pictures of a workable size.

`stretches_of` cuts a file into stretches of a few pages, so that the work can be shared among processes. `pictures_in`
then decodes one stretch. Whatever is damaged, locked or past the limits gives a `Refusal`, whose reason staff are
shown.
"""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from io import BytesIO
from itertools import islice
from math import ceil, sqrt
from pathlib import Path
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

MAX_PAGES = 20_000  # in one file
MAX_PIXELS = 80_000_000  # in one picture: an A4 page at 600 dpi has 35 million
# A picture is worked on with between this many pixels and four times as many, unless it has fewer. A4 at 150 dpi has
# just over this many.
WORKING_PIXELS = 2_000_000
RENDERED_PIXELS = 3_000_000  # for a PDF's page, which may be a photograph with a desk round the paper
PAGES_AT_A_TIME = 6  # PDFium keeps all that it has decoded until the file is closed
_IMAGE_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "HEIF")
_TOO_LARGE = f"it is larger than the limit of {MAX_PIXELS // 10**6} megapixels"

register_heif_opener()


class Refusal(Exception):
    """Raised when a file or one of its pages cannot be opened. The message says why."""


class Picture(NamedTuple):
    """One page of a file, in grey."""

    image: Image.Image
    is_black_and_white: bool  # whether the scanner kept no greys


@dataclass(frozen=True)
class Stretch:
    """A few pages of one file, as a piece of work."""

    path: Path
    name: str  # by which the TA knows the file
    pages: range  # from 0
    of: int  # how many pages the file has

    def name_of(self, page: int) -> str:
        return f"{self.name}, page {page + 1}" if self.of > 1 else self.name


def _is_pdf(path: Path) -> bool:
    with path.open("rb") as file:
        return b"%PDF-" in file.read(1024)


@contextmanager
def _refusing() -> Iterator[None]:
    """Turn what the libraries raise for a bad file into a Refusal."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow's, of odd metadata and of sizes that are refused here
            yield
    except Refusal:
        raise
    except Image.DecompressionBombError:
        raise Refusal(_TOO_LARGE) from None
    except Exception as error:  # decoders raise all kinds of error on damaged data
        if "password" in str(error).lower():
            raise Refusal("it is locked with a password; save it again without one") from None
        raise Refusal("it is damaged or cut off, or is not a PDF or an image") from None


def stretches_of(path: Path, name: str) -> list[Stretch]:
    """Return the file's pages in stretches, or raise Refusal."""
    with _refusing():
        if _is_pdf(path):
            with closing(pypdfium2.PdfDocument(path)) as document:
                count = len(document)
        else:
            with Image.open(path, formats=_IMAGE_FORMATS) as image:
                # The further frames of a phone's photograph are previews and depth maps.
                count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    if count > MAX_PAGES:
        raise Refusal(f"it has more than the limit of {MAX_PAGES:,} pages; split it")
    pages = range(count)
    return [Stretch(path, name, pages[first : first + PAGES_AT_A_TIME], count) for first in pages[::PAGES_AT_A_TIME]]


def _grey(image: Image.Image) -> Image.Image:
    """Return an image in 8-bit grey. What is transparent becomes white."""
    if image.mode.startswith("I;16"):
        return image.point(lambda value: value / 257).convert("L")  # from 0..65535 to 0..255
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("L")
    return image.convert("L")


def _reduction(image: Image.Image) -> int:
    """Return the whole factor by which an image's sides can shrink, and leave it `WORKING_PIXELS`."""
    return max(1, int(sqrt(image.width * image.height / WORKING_PIXELS)))


def _of_image(image: Image.Image, page: int) -> Picture:
    if page:
        image.seek(page)
    if image.width * image.height > MAX_PIXELS:
        raise Refusal(_TOO_LARGE)
    image.draft("L", (image.width // _reduction(image), image.height // _reduction(image)))  # decodes less of a JPEG
    ImageOps.exif_transpose(image, in_place=True)
    return Picture(_grey(image).reduce(_reduction(image)), is_black_and_white=image.mode == "1")


def _is_invisible(thing: pypdfium2.PdfObject) -> bool:
    """Return whether this is the unseen text that a scanner's character recognition adds."""
    is_text = thing.type == pdfium.FPDF_PAGEOBJ_TEXT
    return bool(is_text and pdfium.FPDFTextObj_GetTextRenderMode(thing) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)


def _lone_jpeg(page: pypdfium2.PdfPage) -> bytes | None:
    """Return the JPEG that is all that a page shows, as most scanners write it. Decoding it beats rendering by far."""
    shown = list(islice((thing for thing in page.get_objects() if not _is_invisible(thing)), 2))
    if len(shown) != 1 or shown[0].type != pdfium.FPDF_PAGEOBJ_IMAGE or pdfium.FPDFPage_GetAnnotCount(page):
        return None
    a, b, c, d, _, _ = shown[0].get_matrix().get()
    is_mirrored = a * d < b * c  # the matrix that places it on the page has a negative determinant
    # "DCTDecode" is what PDF calls JPEG.
    return bytes(shown[0].get_data()) if shown[0].get_filters() == ["DCTDecode"] and not is_mirrored else None


def _of_pdf(document: pypdfium2.PdfDocument, number: int) -> Picture:
    """Return a PDF's page as a grey picture: its one JPEG if that is all it holds, or else the page rendered."""
    with closing(document[number]) as page:
        if jpeg := _lone_jpeg(page):
            grey = _of_image(Image.open(BytesIO(jpeg), formats=["JPEG"]), page=0).image
            return Picture(grey.rotate(-page.get_rotation(), expand=True), is_black_and_white=False)
        images = list(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
        sizes = [image.get_px_size() for image in images]
        if any(width * height > MAX_PIXELS for width, height in sizes):
            raise Refusal(_TOO_LARGE)
        width, height = page.get_size()
        # The second limit keeps a very long, narrow page from getting an enormous side.
        scale = min(sqrt(RENDERED_PIXELS / (width * height)), ceil(sqrt(4 * RENDERED_PIXELS)) / max(width, height))
        is_black_and_white = {image.get_metadata().bits_per_pixel for image in images} == {1}
        return Picture(page.render(scale, grayscale=True).to_pil().convert("L"), is_black_and_white)


def pictures_in(stretch: Stretch) -> Iterator[tuple[str, Picture | Refusal]]:
    """Yield each page's name, with its picture or the reason why there is none."""
    is_pdf = _is_pdf(stretch.path)
    with _refusing():
        opened = pypdfium2.PdfDocument(stretch.path) if is_pdf else Image.open(stretch.path, formats=_IMAGE_FORMATS)
    with closing(opened):
        for page in stretch.pages:
            picture: Picture | Refusal
            try:
                with _refusing():
                    picture = _of_pdf(opened, page) if is_pdf else _of_image(opened, page)
            except Refusal as refusal:
                picture = refusal
            yield stretch.name_of(page), picture
