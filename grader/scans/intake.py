"""Read a batch of scanned files, and return the facts that they add to a quiz's records. The way in is `take_in`.

Each file is cut into stretches of a few pages, which worker processes read (pages.py). A page's corner codes name the
printed sheet that it is from, and so usually its student. A file or page that cannot be opened is recorded too, as a
refusal, for staff to see. Each picture goes into the database as soon as it is read, so memory does not grow.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from msgspec.structs import replace

from grader.reading.files import File, Unopenable, close_zips
from grader.scans import archive, ids
from grader.scans.archive import ArchivedSheet
from grader.scans.layout import ID_BOX, Layout
from grader.scans.pages import SeenPage, read_picture
from grader.scans.pictures import Refusal, Stretch, pictures_in, stretches_of
from grader.store.database import Database
from grader.store.facts import Fact, Placed, Scanned
from grader.store.ids import digest_of
from grader.store.scans import BoxReading, Page, Scans
from grader.workers import streamed

SECONDS_A_PAGE = 0.06


class Intake(NamedTuple):
    """The facts that some scans add, and how many of their pages were new, repeated or blank."""

    facts: list[Fact]
    new: int  # pages that had not come before
    again: int
    blank: int


class _StretchPages(NamedTuple):
    """The pages that were read from one stretch of a file."""

    pages: list[Page]
    jpegs: dict[str, bytes]
    blank: int


def _refused(source: str, reason: Exception, path: Path | None) -> Page:
    """Return the record of what cannot be opened. Its file's size tells it from an earlier one of the same name."""
    size = path.stat().st_size if path else 0
    return Page(digest_of(source, str(reason), size), source, fault=str(reason), has_picture=False)


def _page(seen: SeenPage, source: str, quiz: str, found: ArchivedSheet | None) -> Page:
    """Return the record of a page that was seen. `found` is the printed sheet that its code names, if any."""
    if not seen.code:
        return Page(seen.digest, source, fault="none of its corner codes can be read")
    if not found or found.quiz != quiz:
        whose = f'the quiz "{found.quiz}"' if found else "another quiz, or was printed from another copy of this folder"
        return Page(seen.digest, source, fault=f"it is a page of {whose}")
    sheet = found.sheet
    return Page(seen.digest, source, sheet, seen.code.page, sheet.student, seen.placement or (), seen.readings)


def _read_stretch(folder: Path, quiz: str, stretch: Stretch) -> _StretchPages:
    """Read a run of pages from one file. A page that cannot be read is recorded with the reason."""
    database = Database(folder)
    printed = cache(partial(archive.printed, database))

    def layout_of(code: str) -> Layout | None:
        found = printed(code)
        return found.layout if found else None

    pages, jpegs, blank = list[Page](), dict[str, bytes](), 0
    try:
        for source, picture in pictures_in(stretch):
            if isinstance(picture, Refusal):
                pages.append(_refused(source, picture, stretch.path))
                continue
            seen_pages = read_picture(picture.image, layout_of, picture.is_black_and_white)
            pages += [_page(page, source, quiz, page.code and printed(page.code.sheet)) for page in seen_pages]
            jpegs |= {page.digest: page.jpeg for page in seen_pages}
            if not seen_pages:
                blank += 1
    except Refusal as refusal:  # the file has changed since it was listed
        pages.append(_refused(stretch.name, refusal, None))
    finally:
        database.close()
    return _StretchPages(pages, jpegs, blank)


class _OwnerFinder:
    """A finder of whose each new page is: by the name that is printed on it, or by the id in its bubbles."""

    def __init__(self, students: Collection[str], scans: Scans) -> None:
        self._spelt = cache(partial(ids.by_spelling, students))
        # A script is the scanned pages of one sheet, with the student who wrote on them.
        scripts = scans.scripts.values()
        # The codes of the sheets that have been used by someone other than the student whom they were printed for.
        self._borrowed = {script.sheet.code for script in scripts if script.student != script.sheet.student}

    def with_student(self, page: Page) -> Page:
        """Return the page with its student, found from its id bubbles if need be, or else with why it has none."""
        if not page.sheet or (page.student and page.sheet.code not in self._borrowed):
            return page
        if page.student:  # with no student, it goes with the sheet's other pages, as a spare's later pages do
            fault = f"it is page {page.number} of the sheet of {page.student}, which someone else has used"
            return replace(page, student="", fault=fault)
        reading = page.readings.get(ID_BOX, BoxReading())
        fitting = self._spelt(page.sheet.id_places).get(reading.text, []) if reading.text else []
        if len(fitting) == 1:
            return replace(page, student=fitting[0], is_id_unchecked=True)
        if reading.text:
            why = f"the id in its bubbles fits {'several students' if fitting else 'no student'}"
        elif reading.doubt:
            why = f"its id cannot be read, as {reading.doubt}"
        else:
            why = "it has no id in bubbles"
        return replace(page, fault=f"it is page {page.number} of {page.sheet.label}, and {why}")


def _listed(files: Sequence[File], scratch: Path) -> Iterator[Stretch | Page]:
    """Yield the stretches of each file, or else its refusal."""
    try:
        for number, file in enumerate(files):
            path = None
            try:
                path = file.on_disk(scratch / str(number))
                yield from stretches_of(path, file.name)
            except (Unopenable, Refusal) as reason:
                yield _refused(file.name, reason, path)
    finally:
        close_zips()


def _new_facts(pages: Sequence[Page], opened: Collection[str], known: Mapping[str, Page], run: int) -> list[Fact]:
    """Return the pages that are new or whose sheet is now known, and set aside the refusal of a file that now opens."""
    new: dict[str, Page] = {}
    for page in pages:
        if page.digest not in known or (page.sheet and not known[page.digest].sheet):
            new.setdefault(page.digest, replace(page, run=run))
    # `Scanned` is the fact that a page came in, and `Placed` that it was given to a student or set aside.
    refusals = (page for page in known.values() if not (page.has_picture or page.is_set_aside))
    mended = [Placed(replace(page, is_set_aside=True)) for page in refusals if page.source in opened]
    return [*map(Scanned, new.values()), *mended]


def take_in(
    files: Sequence[File], database: Database, quiz: str, students: Collection[str], scans: Scans, run: int
) -> Intake:
    """Read these files, keep their pictures, and return the facts that they add to the quiz's scans.

    `scans` is what the quiz has taken in already. `run` numbers this batch, by which it is later known whether a page
    came before or after a make-up was given or the solutions were shown.
    """
    with TemporaryDirectory() as scratch:
        listed = list(_listed(files, Path(scratch)))
        stretches = [stretch for stretch in listed if isinstance(stretch, Stretch)]
        pages = [page for page in listed if isinstance(page, Page)]
        blank, finder = 0, _OwnerFinder(students, scans)
        pages_in_a_stretch = sum(len(stretch.pages) for stretch in stretches) / max(len(stretches), 1)
        seconds = SECONDS_A_PAGE * max(pages_in_a_stretch, 1)  # from which the number of workers is chosen
        job = partial(_read_stretch, database.folder, quiz)
        for read in streamed(job, stretches, len(stretches), seconds, "Reading scans"):
            archive.save_pictures(database, read.jpegs)
            pages += map(finder.with_student, read.pages)
            blank += read.blank
    pictures = [page for page in pages if page.has_picture]
    opened = {stretch.name for stretch in stretches} | {page.source for page in pictures}
    opened -= {page.source for page in pages if not page.has_picture}
    new = len({page.digest for page in pictures} - scans.pages.keys())
    return Intake(_new_facts(pages, opened, scans.pages, run), new, len(pictures) - new, blank)
