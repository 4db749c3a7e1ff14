"""What a TA can say of scanned pages: whose one is, that it is nobody's, and which of several copies counts.

A scanned page normally says whose it is, by its printed codes or by the id that the student filled into its bubbles.
These functions are for the pages where that failed, and the web app's page of scans calls them. A script is all the
pages of one student's sheet, and a master is a sheet that was photocopied for many students.

Each function returns the facts to record, for `LiveQuiz.record`.
"""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from grader.grading.cases import Cases
from grader.scans import archive
from grader.store.asking import Changed
from grader.store.facts import Placed
from grader.store.ids import digest_of
from grader.store.scans import Page, PrintedSheet, Scans, Script
from problems.errors import InputError


def token_of(pages: Iterable[Page]) -> str:
    """Return what a form about these pages carries, as proof of how they stood when it was made."""
    return digest_of(list(pages))


def check_token(pages: Iterable[Page], token: str) -> None:
    if token_of(pages) != token:
        raise Changed("Someone has changed that since you saw it, so nothing was recorded. Look at it again.")


def sheets_for(cases: Cases, page: Page, student: str) -> list[PrintedSheet]:
    """Return the sheets that a student's page could be from, the likeliest first."""
    if page.sheet and not page.sheet_was_chosen:
        return [page.sheet]
    variants, scripts = cases.variants, cases.state.scans.scripts.values()
    handed_in = [script.sheet for script in scripts if script.student == student]
    printed = archive.printed_for(variants.course.database, variants.quiz, student)
    return list({sheet.code: sheet for sheet in handed_in + printed}.values())


def _sheet_meant(cases: Cases, page: Page, student: str, code: str) -> PrintedSheet:
    """Return the sheet with this code or, with none, the one that the student surely had."""
    sheets = [sheet for sheet in sheets_for(cases, page, student) if code in ("", sheet.code)]
    if not sheets:
        raise InputError(f"No such sheet was printed for {student}. Give their marks in the queue or in overrides.csv.")
    begun = {script.sheet.code for script in cases.state.scans.scripts.values() if script.student == student}
    sheets = [sheet for sheet in sheets if sheet.code in begun] or sheets
    if len(sheets) > 1:
        raise InputError("Choose the sheet that it is from, as the foot of the page names it.")
    return sheets[0]


def _rest_of_its_sheet(scans: Scans, page: Page) -> list[Page]:
    """Return the other pages that surely belong with this one. None does on a master, or if any is doubled."""
    script = scans.script_with(page)
    if not script or script.sheet.is_master or any(len(copies) > 1 for copies in script.copies.values()):
        return []
    return [other for other in script.pages if other.digest != page.digest]


def _given_to(page: Page, student: str) -> Page:
    return replace(page, student=student, fault="", is_set_aside=False, is_id_unchecked=False)


def give(cases: Cases, page: Page, student: str, number: int = 0, sheet_code: str = "") -> list[Placed]:
    """Give a page to a student. If its codes were not read, `number` and `sheet_code` say which page it is."""
    if not page.has_picture:
        raise InputError(f"{page.source} could not be opened, so it can only be set aside.")
    if page.placement:  # its codes were read, so its sheet and number are known
        return [Placed(_given_to(moved, student)) for moved in (page, *_rest_of_its_sheet(cases.state.scans, page))]
    sheet = _sheet_meant(cases, page, student, sheet_code)
    if number not in sheet.parts.values():
        numbers = ", ".join(map(str, sorted({*sheet.parts.values()})))
        raise InputError(
            f"Give the number at the foot of the page. The pages of {sheet.label} with boxes are {numbers}."
        )
    was_chosen = page.sheet_was_chosen or not page.sheet
    return [Placed(replace(_given_to(page, student), sheet=sheet, number=number, sheet_was_chosen=was_chosen))]


def confirm_ids(scripts: Iterable[Script]) -> list[Placed]:
    """Record that the id which is written on each of these scripts is the one in its bubbles."""
    return [Placed(_given_to(page, script.student)) for script in scripts for page in script.unchecked]


def set_aside(pages: Iterable[Page]) -> list[Placed]:
    return [Placed(replace(page, is_set_aside=True)) for page in pages if not page.is_set_aside]


def keep(script: Script, kept: Page) -> list[Placed]:
    """Set aside the other copies of a page. They may be all that says whose it is, so it is given to its student."""
    facts = set_aside(page for page in script.copies[kept.number] if page.digest != kept.digest)
    if not kept.student:
        facts.append(Placed(replace(kept, student=script.student, fault="", is_id_unchecked=bool(script.unchecked))))
    return facts


def _may_be_one_paper(copies: Sequence[Page]) -> bool:
    """Return whether nothing shows that these copies of a page are different pieces of paper.

    Two students' pages have one id if one of them slipped in the bubbles, and a page with no code may be a loose sheet.
    """
    if any(page.is_id_unchecked or page.sheet_was_chosen for page in copies):
        return False
    read = {(part, box.text) for page in copies for part, box in page.readings.items() if not box.doubt}
    # No box was surely read in two different ways.
    return len(read) == len({part for part, _ in read})


def keep_one_of_each(scripts: Iterable[Script], latest: bool) -> list[Placed]:
    """Keep the first or the latest copy of each page that was scanned twice, as when a whole pile was."""
    doubled = ((script, script.copies[number]) for script in scripts for number in script.doubled)
    rescanned = ((script, copies) for script, copies in doubled if _may_be_one_paper(copies))
    return [fact for script, copies in rescanned for fact in keep(script, copies[-1 if latest else 0])]
