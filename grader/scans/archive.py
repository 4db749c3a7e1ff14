"""What the database keeps for paper: each sheet that was printed, with its PDF, and each picture that came back.

A sheet is one printed copy of a quiz, and its layout says where its answer boxes are. The QR codes on a scanned page
give the sheet's code, by which `printed` finds both. A sheet is one student's own, or a master, which is a version that
is photocopied for anyone to take, or a spare. The PDF is kept only for sheets with bubbles to fill in.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from grader.scans.layout import ID_BOX, Layout
from grader.store.database import Database
from grader.store.scans import PrintedSheet


class ArchivedSheet(NamedTuple):
    """A sheet as it was printed, with its quiz and the places of its boxes."""

    quiz: str
    sheet: PrintedSheet
    layout: Layout


class PrintedBatch(NamedTuple):
    """Some sheets that were set together, each with its layout, and their PDF."""

    sheets: Sequence[tuple[PrintedSheet, Layout]] = ()
    pdf: bytes = b""


def save_printed(database: Database, quiz: str, batches: Iterable[PrintedBatch]) -> None:
    """Keep these sheets with their layouts, and with their PDF if a scan may have to be compared with it.

    A sheet's code is printed on its pages, and is a digest of what they show. So one that is known needs no update.
    """
    with database.writing() as connection:
        for sheets, pdf in batches:
            digest, pages_before = sha256(pdf).hexdigest(), 0
            for sheet, layout in sheets:
                needs_pdf = any(box.bubbles and box.part != ID_BOX for box in layout.boxes)
                kept = replace(layout, pdf_digest=digest, pages_before=pages_before) if needs_pdf else layout
                packed = zlib.compress(msgspec.json.encode(kept))
                row = sheet.code, quiz, sheet.student, msgspec.json.encode(sheet), packed
                is_new = connection.execute("INSERT OR IGNORE INTO printed VALUES (?, ?, ?, ?, ?)", row).rowcount
                if is_new and needs_pdf:
                    save_pictures(database, {digest: pdf})
                pages_before += layout.pages


def was_printed(database: Database, quiz: str) -> bool:
    return bool(database.rows("SELECT 1 FROM printed WHERE quiz = ? LIMIT 1", quiz))


def printed(database: Database, code: str) -> ArchivedSheet | None:
    """Return the sheet that has this code, from whichever quiz of the course."""
    for quiz, sheet, layout in database.rows("SELECT quiz, sheet, layout FROM printed WHERE code = ?", code):
        unpacked = msgspec.json.decode(zlib.decompress(layout), type=Layout)
        if unpacked.pdf_digest:
            unpacked = replace(unpacked, pdf=picture(database, unpacked.pdf_digest))
        return ArchivedSheet(quiz, msgspec.json.decode(sheet, type=PrintedSheet), unpacked)
    return None


def printed_for(database: Database, quiz: str, student: str) -> list[PrintedSheet]:
    """Return a student's own sheets, the latest first, and then the masters and spares, which name no student."""
    query = "SELECT sheet FROM printed WHERE quiz = ?1 AND student IN (?2, '') ORDER BY student = '', rowid DESC"
    return [msgspec.json.decode(sheet, type=PrintedSheet) for (sheet,) in database.rows(query, quiz, student)]


def masters_printed(database: Database, quiz: str) -> dict[str, str]:
    """Return the label of each version that has been printed for anyone to take, by the name of its holder."""
    return {sheet.holder: sheet.label for sheet in printed_for(database, quiz, "") if sheet.is_master}


def save_pictures(database: Database, files: Mapping[str, bytes]) -> None:
    """Keep these files by their digests. Each is the JPEG of a scanned page, or the PDF of some printed ones."""
    with database.writing() as connection:
        connection.executemany("INSERT OR IGNORE INTO pictures VALUES (?, ?)", files.items())


def picture(database: Database, digest: str) -> bytes:
    """Return the kept file that has this digest."""
    file: bytes = database.rows("SELECT jpeg FROM pictures WHERE digest = ?", digest)[0][0]
    return file
