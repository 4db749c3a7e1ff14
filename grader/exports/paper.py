"""Export a quiz for paper: the students' sheets, the staff's key and solutions, and a table to type answers into.

All are written as HTML. If the extra for scanning is installed, the sheets are also set as a PDF whose pages can be
scanned back in. copies.py chooses the sheets, and typesetting.py sets them.

A master is one lettered version's sheet, to be photocopied, and a spare is a sheet that anyone may take. In this file,
`main` is the path of the students' file, and `start` is the text with which the other files' paths begin.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from glob import escape
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from grader.exports import ExportRequest, copies, keying
from grader.exports.copies import MASTER, NAMED, SECTION, SPARES, Copy
from grader.exports.fonts import unprintable
from grader.exports.grids import id_drawing
from grader.exports.sheets import Style, expected
from grader.matching.directory import Directory
from grader.scans import INSTALL, LIBRARIES, archive, ids
from grader.scans.archive import PrintedBatch
from grader.scans.layout import ID_BOX
from grader.store.folder import write_whole
from grader.store.ids import file_stem
from grader.store.key import Key, Sheet, questions_of
from grader.store.results import decimal
from grader.store.scans import PrintedSheet
from grader.workers import spread
from problems.errors import InputError, unknown
from problems.words import counted, first_few
from templates.environment import render
from templates.media.html import html
from templates.media.typst import paper_svg
from templates.pages import render_page
from templates.wording import Wording

PAPERS = {"a4": "a4", "letter": "us-letter"}  # Typst's name for each size
_PAGES = ("sheet", "key", "solutions")  # the three HTML files: the students', and then the staff's two
BATCH = 5  # sheets to a run of Typst, which keeps its last ten runs in memory. Each has its own copy of the fonts


class _TypesetBatch(NamedTuple):
    """The result of typesetting a batch of sheets."""

    bodies: list[bytes]  # this batch's part of each of the HTML pages
    printed: PrintedBatch = PrintedBatch()


def _set_batch(sheet: Sheet, secret: str, style: Style | None, batch: list[Copy]) -> _TypesetBatch:
    """Return a batch as HTML and, with a `style`, as a PDF."""
    headings = [copy.heading for copy in batch]
    wordings = [
        {
            name: Wording(question, sheet.decimals)
            for name, question in sheet.whole(questions_of(copy.questions)).items()
        }
        for copy in batch
    ]
    as_html = partial(html, figure=paper_svg)
    page = partial(render_page, "paper-section", sheet=sheet, decimal=decimal, expected=expected, as_html=as_html)
    bodies = [
        "".join(
            page(
                section=section, student=heading.label, student_name=heading.name, variant=heading.variant, wordings=own
            )
            for heading, own in zip(headings, wordings)
        ).encode("utf-8", "replace")
        for section in _PAGES
    ]
    if not style:
        return _TypesetBatch(bodies)
    from grader.exports.typesetting import typeset

    pdf, layouts = typeset(sheet, style, secret, list(zip(headings, wordings)))
    printed = []
    for (heading, holder, _, student), (code, layout) in zip(batch, layouts):
        # Record the page of each part and, for a sheet with no student, which places of an id its bubbles ask for.
        parts = {box.part: box.page for box in layout.boxes if box.part != ID_BOX}
        is_master, id_places = heading.asks_id == "on every page", () if student else style.id_places
        record = PrintedSheet(code, heading.label, holder, heading.variant, parts, student, is_master, id_places)
        printed.append((record, layout))
    return _TypesetBatch(bodies, PrintedBatch(printed, pdf))


def _chosen(key: Key, typed: Sequence[str]) -> list[str]:
    """Return the ids of the students whom --student names."""
    directory = Directory(key.students, {})
    found = {text: directory.find(text) for text in typed}
    if stranger := next((text for text, student in found.items() if not student), None):
        raise InputError(f'unknown student "{stranger}". Use an id from the roster.')
    return list(dict.fromkeys(filter(None, found.values())))


def _paths(out: Path, chosen: list[str]) -> tuple[Path, str]:
    """Return the students' file, and how the others start. A few students' files never replace those of the class."""
    if out.suffix.lower() in (".html", ".pdf"):
        return out, f"{out.with_suffix('')}-"
    start = f"{out}/" + (f"{file_stem(chosen[0])}{'-and-others' * (len(chosen) > 1)}-" if chosen else "")
    return Path(f"{start}{NAMED}.html"), start


def _style(request: ExportRequest) -> Style | None:
    """Return how the PDF is to look, or None if the extra is not there to make one."""
    if (paper := request.paper.lower()) not in PAPERS:
        raise unknown("size of paper", paper, PAPERS)
    if not all(map(find_spec, LIBRARIES)):
        if request.bubbles or request.spares:
            raise InputError(f"--bubbles and --spares are for the PDF. To have that, {INSTALL}.")
        return None
    places = ids.telling_places(request.key.students)
    return Style(PAPERS[paper], request.bubbles, places, id_drawing(request.key.students, places))


def _bundles(request: ExportRequest, chosen: list[str], is_pdf: bool) -> dict[str, list[Copy]]:
    """Return the sheets to print, by the name of their file."""
    variants, students = request.issued, request.key.students
    if chosen or request.named or not is_pdf:
        bundles = copies.named(variants, chosen or list(students))
    else:
        own_data = [student for student, record in students.items() if not record.version]
        bundles = copies.named(variants, own_data) | copies.masters(variants)
    usual = copies.usual_spares(variants) if is_pdf and not chosen else 0
    spares = copies.spares(variants, usual if request.spares is None else request.spares)
    return bundles | ({SPARES: spares} if spares else {})


def _pdfs(main: Path, start: str, documents: Mapping[str, list[bytes]]) -> dict[Path, list[bytes]]:
    """Return the pieces of each PDF. The students' own sheets are all in `main`, and in a file for each section too."""
    sections = [name for name in documents if name.startswith(SECTION)]
    files = {main.with_suffix(".pdf"): [piece for name in sections for piece in documents[name]]} if sections else {}
    separate = (name for name in documents if name not in sections or len(sections) > 1)
    return files | {Path(f"{start}{name}.pdf"): documents[name] for name in separate}


def _remove_old_pdfs(main: Path, start: str) -> None:
    """Remove the PDFs of an earlier export, or they might be printed in place of the new questions."""
    main.with_suffix(".pdf").unlink(missing_ok=True)
    for pattern in (f"{SECTION}*.pdf", f"{MASTER}?.pdf", f"{SPARES}.pdf"):
        for path in main.parent.glob(escape(start.rpartition("/")[2]) + pattern):
            path.unlink()


def _advice(main: Path, start: str, bundles: Mapping[str, list[Copy]]) -> Iterator[str]:
    """Yield what to print or copy, and whose names could not be printed."""
    sections = [f"{start}{name}.pdf" for name in bundles if name.startswith(SECTION)]
    if sections:
        by_section = f" For one section at a time, print {first_few(sections, 2)}." if sections[1:] else ""
        yield f"Print {main.with_suffix('.pdf')}, on one side or two: each student starts a new sheet.{by_section}"
    if masters := [f"{start}{name}.pdf" for name in bundles if name.startswith(MASTER)]:
        yield (
            f"Copy {first_few(masters, 4)}. Students give their id on every page, or --named prints each one's "
            "own sheet."
        )
    if SPARES in bundles:
        yield f"{start}{SPARES}.pdf has {counted(len(bundles[SPARES]), 'spare')}. Use each only once."
    everyone = (copy for bundle in bundles.values() for copy in bundle)
    if nameless := [copy.student for copy in everyone if unprintable(copy.heading.name)]:
        yield (
            f"The sheets of {first_few(nameless)} have the id and no name, since this computer has no font "
            "for the name's "
            "letters. One of the Noto family would do."
        )


def write(request: ExportRequest) -> list[str]:
    """Write all the files, record the sheets' layouts, and return what to do with them."""
    key, style, chosen = request.key, _style(request), _chosen(request.key, request.students)
    main, start = _paths(request.out, chosen)
    bundles = _bundles(request, chosen, bool(style))
    batches = [
        (name, bundle[first : first + BATCH])
        for name, bundle in bundles.items()
        for first in range(0, len(bundle), BATCH)
    ]
    seconds = BATCH * len(key.outline) * (0.005 if style else 0.0015)
    job = partial(_set_batch, key.sheet, key.secret, style)
    done = spread(job, (batch for _, batch in batches), len(batches), seconds, "Printing")
    # The layouts are kept before any sheet is written, so that whatever is printed can be read.
    variants = request.issued
    archive.save_printed(variants.course.database, variants.quiz, (batch.printed for batch in done))

    pages = [main.with_suffix(".html"), *(Path(f"{start}{name}.html") for name in _PAGES[1:])]
    for place, (path, section) in enumerate(zip(pages, _PAGES)):
        # A spare is of no use without its codes, so the sheets for a browser leave the spares out.
        bodies = [
            batch.bodies[place] for (name, _), batch in zip(batches, done) if (name, section) != (SPARES, "sheet")
        ]
        opening, _, closing = render("pages/paper.html.j2", sheet=key, section=section).encode().partition(b"</main>")
        write_whole(path, b"".join([opening, *bodies, b"</main>", closing]))
    _remove_old_pdfs(main, start)
    table = Path(f"{start}answers.csv" if main == request.out else f"{request.out}/answers.csv")
    for_staff = f"For staff only: {pages[1]} and {pages[2]}."
    if not style:
        advice = f"Print {pages[0]} from a browser, one-sided. For a PDF that can be scanned, {INSTALL}."
        return [advice, for_staff, keying.write_table(key, table, chosen or key.students)]
    from grader.exports.typesetting import bound

    documents: dict[str, list[bytes]] = {}
    for (name, _), batch in zip(batches, done):
        documents.setdefault(name, []).append(batch.printed.pdf)
    for path, pieces in _pdfs(main, start, documents).items():
        write_whole(path, bound(pieces))
    scanning = f"Afterwards scan the sheets, and run `kmquiz grade {request.folder} SCANS`."
    has_masters = any(name.startswith(MASTER) for name in bundles)
    about_the_table = keying.write_table(key, table, chosen or key.students, has_masters)
    return [*_advice(main, start, bundles), for_staff, scanning, about_the_table]
