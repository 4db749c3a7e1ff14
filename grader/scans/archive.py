"""What the database keeps for paper: each sheet that was printed, and each picture that came back."""

import zlib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec

from grader.scans.layout import Layout
from grader.store.database import Database
from grader.store.scans import PrintedSheet


class ArchivedSheet(NamedTuple):
    """A sheet as it was printed, with its quiz and the places of its boxes."""

    quiz: str
    sheet: PrintedSheet
    layout: Layout


def packed(layout: Layout) -> bytes:
    return zlib.compress(msgspec.json.encode(layout))


def save_printed(database: Database, quiz: str, sheets: Iterable[tuple[PrintedSheet, bytes]]) -> None:
    """Keep these sheets with their packed layouts.

    A sheet's code is printed on its pages, and is a digest of what they show. So one that is known needs no update.
    """
    rows = ((sheet.code, quiz, sheet.student, msgspec.json.encode(sheet), layout) for sheet, layout in sheets)
    with database.writing() as connection:
        connection.executemany("INSERT OR IGNORE INTO printed VALUES (?, ?, ?, ?, ?)", rows)


def was_printed(database: Database, quiz: str) -> bool:
    return bool(database.rows("SELECT 1 FROM printed WHERE quiz = ? LIMIT 1", quiz))


def printed(database: Database, code: str) -> ArchivedSheet | None:
    """Return the sheet that has this code, from whichever quiz of the course."""
    for quiz, sheet, layout in database.rows("SELECT quiz, sheet, layout FROM printed WHERE code = ?", code):
        unpacked = msgspec.json.decode(zlib.decompress(layout), type=Layout)
        return ArchivedSheet(quiz, msgspec.json.decode(sheet, type=PrintedSheet), unpacked)
    return None


def printed_for(database: Database, quiz: str, student: str) -> list[PrintedSheet]:
    """Return a student's own sheets, the latest first, and then the masters and spares, which name no student."""
    query = "SELECT sheet FROM printed WHERE quiz = ?1 AND student IN (?2, '') ORDER BY student = '', rowid DESC"
    return [msgspec.json.decode(sheet, type=PrintedSheet) for (sheet,) in database.rows(query, quiz, student)]


def save_pictures(database: Database, jpegs: Mapping[str, bytes]) -> None:
    with database.writing() as connection:
        connection.executemany("INSERT OR IGNORE INTO pictures VALUES (?, ?)", jpegs.items())


def picture(database: Database, digest: str) -> bytes:
    jpeg: bytes = database.rows("SELECT jpeg FROM pictures WHERE digest = ?", digest)[0][0]
    return jpeg
