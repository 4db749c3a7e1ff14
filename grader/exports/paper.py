"""Paper: the students' sheets, the staff's key and solutions, and a table to key the answers into."""

import warnings
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from grader.exports import Request, keying, sheets
from grader.exports.fonts import unprintable
from grader.matching.directory import Directory
from grader.store.folder import write_whole
from grader.store.ids import file_stem
from grader.store.key import Key, Sheet, questions_of
from grader.store.results import decimal
from grader.workers import spread
from problems.errors import InputError, unknown
from templates.environment import render
from templates.pages import render_page
from templates.wording import Wording

_INSTALL = 'run pip install ".[print]" in the folder of kmquiz'
_SECTIONS = ("sheet", "key", "solutions")
BATCH = 5  # students to a run of Typst, which keeps its last ten runs in memory. Each has its own copy of the fonts
Job = tuple[tuple[str, str, str], bytes]  # a student's id, name and variant, and their stored questions


def _batch(sheet: Sheet, paper: str | None, jobs: list[Job]) -> tuple[list[bytes], bytes]:
    """These students' share of each page, and their PDF."""
    students = [
        (who, {name: Wording(each, sheet.decimals) for name, each in sheet.whole(questions_of(stored)).items()})
        for who, stored in jobs
    ]
    page = partial(render_page, "paper-section", sheet=sheet, decimal=decimal, expected=sheets.expected)
    pages = [
        "".join(
            page(section=section, student=student, student_name=name, variant=variant, wordings=wordings)
            for (student, name, variant), wordings in students
        ).encode("utf-8", "replace")
        for section in _SECTIONS
    ]
    return pages, sheets.typeset(sheet, paper, students) if paper else b""


def _chosen(key: Key, typed: Sequence[str]) -> list[str]:
    directory = Directory(key.students, {})
    found = {each: directory.find(each) for each in typed}
    if stranger := next((each for each, student in found.items() if not student), None):
        raise InputError(f'unknown student "{stranger}". Use an id from the roster.')
    return list(dict.fromkeys(filter(None, found.values())))


def _paths(out: Path, chosen: list[str]) -> tuple[Path, str]:
    """The students' file, and how the others start. A few students' files never replace those of the class."""
    if out.suffix.lower() in (".html", ".pdf"):
        return out, f"{out.with_suffix('')}-"
    start = f"{out}/" + (f"{file_stem(chosen[0])}{'-and-others' * (len(chosen) > 1)}-" if chosen else "")
    return Path(f"{start}quiz.html"), start


def write(request: Request) -> list[str]:
    key, paper = request.key, request.paper.lower()
    if paper not in sheets.PAPERS:
        raise unknown("size of paper", paper, sheets.PAPERS)
    chosen = _chosen(key, request.students)
    main, start = _paths(request.out, chosen)
    pages, pdf = [main.with_suffix(".html"), *(Path(f"{start}{name}.html") for name in _SECTIONS[1:])], None
    if find_spec("typst") and find_spec("pypdfium2"):
        pdf = main.with_suffix(".pdf")
    records = [(student, key.students[student]) for student in chosen or key.students]
    jobs = [((student, record.name, record.variant), bytes(record.questions)) for student, record in records]
    batches = [jobs[at : at + BATCH] for at in range(0, len(jobs), BATCH)]
    seconds = BATCH * len(key.outline) * (0.004 if pdf else 0.0015)
    with warnings.catch_warnings():
        # loky takes Typst's cache for a leak, and starts a fresh worker. No work is lost.
        warnings.filterwarnings("ignore", "A worker ", module="loky")
        done = spread(partial(_batch, key.sheet, paper if pdf else None), batches, len(batches), seconds, "Printing")
    for path, section, bodies in zip(pages, _SECTIONS, zip(*(bodies for bodies, _ in done))):
        opening, _, closing = render("pages/paper.html.j2", sheet=key, section=section).encode().partition(b"</main>")
        write_whole(path, b"".join([opening, *bodies, b"</main>", closing]))
    if pdf:
        write_whole(pdf, sheets.bound([document for _, document in done]))
        advice = f"Print {pdf}, on one side or two: each student starts a new sheet."
    else:
        main.with_suffix(".pdf").unlink(missing_ok=True)  # or it would be printed in place of the new questions
        advice = f"Print {pages[0]} from a browser, one-sided. For a PDF with numbered pages, {_INSTALL}."
    notes = [advice, f"For staff only: {pages[1]} and {pages[2]}."]
    if pdf and (nameless := [student for student, record in records if unprintable(record.name)]):
        notes.append(
            f"The sheets of {', '.join(nameless[:5])}{' and others' * (len(nameless) > 5)} have the id and no name, "
            "since this computer has no font for the name's letters. One of the Noto family would do."
        )
    table = Path(f"{start}answers.csv" if main == request.out else f"{request.out}/answers.csv")
    return [*notes, keying.write_table(key, table)]
