"""`export`: write an issued quiz in another form, for an LMS's own quizzes, for the web or for paper.

Each form is one module with a function `write(request)`, and one line in `EXPORTS`. That function returns the lines to
print for the instructor.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path

from grader.operations.issuing import write_out
from grader.store.folder import KEY, NOTEBOOKS, OVERRIDES, RECORDS
from grader.store.key import Key
from grader.store.variants import Variants
from problems.errors import InputError, unknown

# The module for each value of --to.
EXPORTS = {
    "moodle": "moodle",
    "canvas": "canvas",
    "gradescope": "gradescope",
    "print": "paper",
    "web": "web",
    "notebooks": "notebooks",
    "moodle-handout": "moodle_handout",
}


@dataclass(frozen=True)
class ExportRequest:
    """The options of `export`, with the quiz's whole `key` and its `issued` variants."""

    key: Key
    folder: Path
    out: Path
    variants: int  # the most of each question that go into a question bank
    base_url: str
    roster: Path | None
    students: Sequence[str]
    paper: str
    bubbles: bool
    spares: int | None
    named: bool
    issued: Variants

    def file(self, name: str) -> Path:
        """Return the path to write to: `out` itself, or this name in it if it is a folder."""
        return self.out / name if self.out.is_dir() else self.out


def export(
    folder: str | PathLike[str],
    to: str,
    out: str | PathLike[str],
    *,
    variants: int = 50,
    base_url: str = "",
    roster: str | PathLike[str] | None = None,
    students: str | Sequence[str] = (),
    paper: str = "a4",
    bubbles: bool = False,
    spares: int | None = None,
    named: bool = False,
) -> list[str]:
    """Write the export, and return what the instructor should know about it."""
    if to not in EXPORTS:
        raise unknown("export", to, EXPORTS)
    if variants < 1:
        raise InputError("--variants must be at least 1.")
    folder, out = Path(folder), Path(out)
    if any(out.resolve().is_relative_to((folder / name).resolve()) for name in (KEY, OVERRIDES, NOTEBOOKS, RECORDS)):
        raise InputError(
            f"{out} is part of the issued quiz, and students get all of {NOTEBOOKS}/. Choose another --out."
        )
    if to != "print" and (students or bubbles or spares or named):
        raise InputError("--student, --bubbles, --spares and --named are only for --to print.")
    chosen = [students] if isinstance(students, str) else students
    issued, worksheet = write_out(folder).variants, Path(roster) if roster else None
    request = ExportRequest(
        issued.whole_key(), folder, out, variants, base_url, worksheet, chosen, paper, bubbles, spares, named, issued
    )
    coded = [name for name, part in request.key.parts.items() if part.code]
    if coded and to in ("moodle", "canvas", "gradescope"):
        raise InputError(
            f"{', '.join(coded)} must be answered in code, which the {to} export cannot mark. "
            "Hand out the notebooks and run `kmquiz grade`, or issue a quiz that has no code."
        )
    written = [name for name, part in request.key.parts.items() if part.is_written and part.worth]
    if written and to == "gradescope":
        raise InputError(
            f"{', '.join(written)} must be marked by a person, so the autograder's score would be too low. Collect the "
            "notebooks in Gradescope and run `kmquiz grade` on its export, or issue a quiz with no written question."
        )
    notes: list[str] = import_module(f"{__name__}.{EXPORTS[to]}").write(request)
    return notes
