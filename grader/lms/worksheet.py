"""Recognise Moodle's grading worksheet, and read what it says of each student's work.

The worksheet is the table that Moodle exports for one assignment, and takes back with the grades filled in:

    Identifier        Full name  Status                               Grade  Maximum Grade  Last modified (grade)
    Participant 5512  Jane Doe   Submitted for grading - 3 mins late         100.00         -

Its headings are translated into the site's language, so `worksheet_of` knows it mainly by its layout. The other public
functions read the cell under "Status".
"""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, TypeAlias

from grader.lms.times import iso_time, length_of
from grader.store.tables import TableFile, plain_heading

HandInStatus: TypeAlias = Literal["", "on-time", "late", "draft", "absent", "unread"]
IDENTIFIERS = ("identifier", "id", "identifiant", "identificador", "identificativo", "identificatie")
_GRADES = ("grade", "bewertung", "note", "calificacion", "nota", "valutazione", "cijfer")
# The local word for "Participant", in any script, and a number.
_PARTICIPANT = re.compile(r"([^\d@]{2,}?)[0-9]+")
# Moodle writes the maximum with its decimals, like 100.00 or 10,00.
_MAXIMUM = re.compile(r"[0-9]+[.,][0-9]{1,5}")
# A heading that ends in brackets, like "Last modified (grade)".
_BRACKETED = re.compile(r".*[(（].*[)）]\s*")
# How the status starts in English, German, French, Spanish, Portuguese, Italian and Dutch, as a plain heading.
_SUBMITTED = ("submitted", "zurbewertung", "remis", "devoirsrendus", "enviado", "submetido", "consegnato", "ingestuurd")
_ABSENT = ("nosubmission", "noattempt", "keineabgabe", "pasdetravail", "sinentrega", "noentregado", "nenhum",
           "naosubmetido", "semsubmiss", "nessunaconsegna", "geeninzending")  # fmt: skip
_REOPENED = ("reopened", "erneutgeoffnet", "rouvert", "reabierto", "reaberto", "riaperto", "heropend")
_DRAFT = ("draft", "entwurf", "brouillon", "borrador", "rascunho", "bozza", "concept", *_REOPENED)


@dataclass(frozen=True)
class Worksheet:
    """The position of each column of a worksheet that matters here, or None for one that it lacks."""

    grade: int
    modified: int | None  # when the grade last changed, without which Moodle refuses an upload
    status: int | None
    group: int | None
    submitted: int | None  # when the work last changed


def _by_maximum(table: TableFile) -> int | None:
    """Return the grade's column. It comes just before the maximum, which is the same in every row."""
    columns = ((index, set(table.cells(index))) for index in range(len(table.headings) - 1, 1, -1))
    return next((index - 1 for index, cells in columns if len(cells) == 1 and _MAXIMUM.fullmatch(cells.pop())), None)


def worksheet_of(table: TableFile) -> Worksheet | None:
    """Return where the columns of a Moodle grading worksheet are, or None if the table is not one."""
    if not table.headings:
        return None
    people = [_PARTICIPANT.fullmatch(cell) for cell in table.cells(0)]
    words = {person[1] if person else "" for person in people}
    # The "Last modified (...)" columns, which are known in any language by their brackets.
    dated = [index for index, heading in enumerate(table.headings) if _BRACKETED.fullmatch(heading)]
    if len(words) != 1 or not (word := words.pop()):  # every row must start with the same word for "Participant"
        return None
    # A class list may have ids like "s001" and a column of grades too, so a short word is not taken for "Participant".
    # If the headings are in an unknown language, the grade's column is found from the layout.
    named = table.column(*_GRADES) if len(word) > 4 and table.column(*IDENTIFIERS) == 0 else None
    grade = _by_maximum(table) if named is None and len(dated) > 1 else named
    if grade is None:
        return None
    status = table.column("status", "statut", "estado", "estatus", "stato")
    if status is None:  # in another language, it is the last column before the grade with a dash in every cell
        status = next(
            (index for index in range(grade - 1, 1, -1) if all(" -" in cell for cell in table.cells(index))), None
        )
    group = table.column("group", "gruppe", "groupe", "grupo", "gruppo", "groep")
    # "Last modified (submission)" comes before "Last modified (grade)", and may be left out.
    modified = dated[-1] if dated else None
    submitted = dated[0] if len(dated) > 1 else None
    return Worksheet(grade, modified, status, group, submitted)


def _pieces(status: str) -> list[str]:
    """Return a status's state, and then its remarks. A spreadsheet may have changed the dashes between them."""
    return [piece.strip() for piece in re.split(" [-–] ", f"{status} ")]


def overdue_in(status: str) -> timedelta | None:
    """Return the length in a remark such as "1 day 3 hours late", or None if there is no such remark in English."""
    remarks = (remark for remark in _pieces(status) if remark.endswith(" late"))
    return next((length_of(remark.removesuffix(" late")) for remark in remarks), None)


def extension_in(status: str) -> str | None:
    """Return in ISO form the end of the extension that a status states: None if none, and "" if it cannot be read."""
    remarks = (remark for remark in _pieces(status) if remark.startswith("Extension granted until"))
    return next((iso_time(remark.partition(":")[2]) for remark in remarks), None)


def standing(status: str) -> HandInStatus:
    """Return whether a Moodle status says that the work is on time, late, a draft or absent.

    A status is a state, and then remarks such as "3 mins late", "Graded" and "Extension granted until: …". A state in
    words that are not known gives "unread".
    """
    state, *remarks = _pieces(status)
    known: dict[HandInStatus, tuple[str, ...]] = {"on-time": _SUBMITTED, "absent": _ABSENT, "draft": _DRAFT}
    unknown: HandInStatus = "unread" if state else ""
    found = next((name for name, starts in known.items() if plain_heading(state).startswith(starts)), unknown)
    if found in ("absent", "draft"):  # a remark then says that work is overdue, and not that any came late
        return found
    # A length of time has a number, and no year as the date of an extension has.
    is_late = any(re.search(r"\d|(?i:\blate\b)", remark) and not re.search(r"\d{4}|:", remark) for remark in remarks)
    return "late" if is_late else found
