"""Make a PDF of printed sheets with the typesetter Typst, and record where each answer box came to lie.

sheets.py writes each sheet's markup. That record, its `Layout`, is what lets grader/scans find the answers on a scanned
page. A QR code in each corner of a page names the sheet and the page, and so leads back to the layout. To learn the
places, templates/exports/paper.typ leaves an invisible mark at each box's corners, and `_MARKS` asks Typst where those
fell.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst
from pypdfium2 import PdfDocument

from grader.exports.fonts import fonts, unprintable
from grader.exports.sheets import Heading, SheetWriter, Style
from grader.scans import codes, layout
from grader.scans.layout import Bubbles, Layout, PrintedBox
from grader.store.key import Sheet
from problems.errors import InputError
from templates.environment import ROOT
from templates.wording import Wording

# What paper.typ must know of the geometry by which scans are read.
_LENGTHS = {"radius": layout.RADIUS, "cell-side": layout.CELL, "code-side": codes.SIDE}
_LENGTHS |= {"code-inset-x": codes.INSET_X, "code-inset-y": codes.INSET_Y}
# Each mark that paper.typ leaves, in order, with its page and place.
_MARKS = """query(metadata).map(mark => {
  let place = mark.location().position()
  (..mark.value, page: place.page, x: place.x.pt(), y: place.y.pt())
})"""


def _layouts(marks: list[dict[str, Any]], bubbles: Sequence[Mapping[str, Bubbles]]) -> list[Layout]:
    """Return each sheet's layout. There is a mark for each page, for each sheet and for two corners of each box."""
    pages = [mark for mark in marks if mark["is"] == "page"]
    starts = [mark["page"] for mark in marks if mark["is"] == "sheet"]
    top_lefts = [mark for mark in marks if mark["is"] == "top left"]
    bottom_rights = [mark for mark in marks if mark["is"] == "bottom right"]
    layouts = []
    for start, end, its_bubbles in zip(starts, [*starts[1:], len(pages) + 1], bubbles):
        if end - start > codes.MAX_PAGES:
            raise InputError(f"one sheet has more than {codes.MAX_PAGES} pages. Shorten the quiz.")
        boxes = []
        for near, far in zip(top_lefts, bottom_rights):
            if start <= near["page"] < end:
                left, top, right, bottom = (round(length, 2) for length in (near["x"], near["y"], far["x"], far["y"]))
                part, page = near["part"], near["page"] - start + 1
                boxes.append(PrintedBox(part, page, left, top, right - left, bottom - top, its_bubbles.get(part)))
        size = round(pages[start - 1]["width"], 2), round(pages[start - 1]["height"], 2)
        layouts.append(Layout(size, end - start, tuple(boxes)))
    return layouts


def typeset(
    sheet: Sheet, style: Style, secret: str, copies: Sequence[tuple[Heading, Mapping[str, Wording]]]
) -> tuple[bytes, list[tuple[str, Layout]]]:
    """Return the PDF of these sheets, and the code and layout of each.

    A code stands for one layout, so the pages are laid out first, and the codes are then put over their corners.
    """
    with TemporaryDirectory() as folder:
        root = Path(folder)  # all that Typst may read

        def picture(content: bytes) -> str:
            name = sha256(content).hexdigest()
            (root / name).write_bytes(content)
            return name

        writers = [SheetWriter(sheet, style, picture) for _ in copies]
        markups = [writer.markup(*copy) for writer, copy in zip(writers, copies)]
        if letters := unprintable("".join(markups)):
            raise InputError(
                f'the quiz or an id has letters for which this computer has no font, such as "{letters[:8]}". '
                "Install a font for them, such as one of the Noto family, and export again."
            )
        lengths = "".join(f"#let {name} = {points}pt\n" for name, points in _LENGTHS.items())
        geometry = f"{lengths}#let code-pixels = {codes.PIXELS}\n"
        source = geometry + (ROOT / "exports/paper.typ").read_text("utf-8") + "".join(markups)
        (root / "main.typ").write_text(source, "utf-8", "replace")
        # paper.typ reads the QR codes' pixels from this file, which is empty while the pages are laid out.
        (root / "codes").touch()
        try:
            compiler = typst.Compiler(root / "main.typ", root=root, font_paths=fonts())
            layouts = _layouts(json.loads(compiler.eval(_MARKS)), [writer.bubbles for writer in writers])
            named = [(codes.sheet_code(secret, markup, laid), laid) for markup, laid in zip(markups, layouts)]
            pages = [codes.PageCode(code, page) for code, laid in named for page in range(1, laid.pages + 1)]
            drawn = [codes.code_as_pixels(page, corner) for page in pages for corner in codes.CORNERS]
            (root / "codes").write_bytes(b"".join(drawn))
            pdf = compiler.compile(pdf_tags=False)
        except typst.TypstError as error:
            raise InputError(f"the PDF cannot be set ({error.message}). Check the quiz's images and TeX.") from None
    assert isinstance(pdf, bytes)
    return pdf, named


def bound(documents: Sequence[bytes]) -> bytes:
    """Return several PDFs as one. Typst would need gigabytes, and only one core, to set a whole class at once."""
    if len(documents) == 1:
        return documents[0]
    whole, written = PdfDocument.new(), BytesIO()
    for document in documents:
        with closing(PdfDocument(document)) as pages:
            whole.import_pages(pages)
    whole.save(written)
    return written.getvalue()
