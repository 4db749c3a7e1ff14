"""Read everything that a TA names in `kmquiz grade`: files, folders, zips and tables of answers.

`read_batch` lists the files (files.py), finds each one's `Origin`, which is who sent it and when as an LMS's download
tells (grader/lms/downloads.py), and reads each into an `Attempt` (attempts.py). Each row of a table is an attempt too.
Scans of paper are only set apart here, for grader/scans to read.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from hashlib import sha256
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.lms.downloads import gradescope_origins, is_receipt, origin_in_batch
from grader.reading.attempts import attempt_of, cells_or_fault
from grader.reading.files import File, Unopenable, close_zips, files_in
from grader.reading.notebook.cells import Cell
from grader.reading.typed_table import typed_attempts
from grader.sandbox import runtime
from grader.store.folder import KEY, LINKS, NOTEBOOKS, STAMP
from grader.store.origins import Origin
from grader.store.results import Attempt
from grader.store.tables import SUFFIXES
from grader.workers import SECONDS_A_FILE, streamed_in_batches
from problems.errors import InputError
from problems.questions.question import Part

GRADESCOPE_METADATA = "submission_metadata.yml"
SCAN_ENDINGS = (".pdf", ".jpg", ".jpeg", ".png", ".tif", ".tiff", ".heic", ".heif", ".webp", ".bmp")
_EXPORTED = re.compile(r"/submission_[0-9]+/")  # a student's folder in Gradescope's export


class Batch(NamedTuple):
    """What a run's paths hold: the attempts, and the scans."""

    attempts: list[Attempt]
    scans: list[File]  # which have not been read yet


def _failed(file: File, origin: Origin, error: Exception) -> Attempt:
    """Return an attempt that goes to a person. Our own bug is never a student's failure, and never stops the batch."""
    return Attempt(file.name, origin, f"kmquiz failed on it ({error!r:.200}); please report this")


def _opened(file: File, origin: Origin) -> tuple[list[Cell] | Attempt, str]:
    """Return a file's cells, or an attempt that says why it has none, and the digest of its bytes."""
    try:
        content = file.read()
    except Unopenable as fault:
        return Attempt(file.name, origin, str(fault)), ""
    digest = sha256(content).hexdigest()[:24]
    if origin.lms == "blackboard" and is_receipt(file.name):
        reason = "it is Blackboard's receipt, and no notebook came with it"
        return Attempt(file.name, origin, reason, attachment=True), digest
    try:
        return cells_or_fault(file.name, content, origin), digest
    except Exception as error:
        return _failed(file, origin, error), digest


def _read(parts: Mapping[str, Part], handed_in: list[tuple[File, Origin]]) -> list[Attempt]:
    """Return the attempt in each file.

    All the files are opened first, or their bytes would keep pushing the reader's code out of the processor's cache.
    """
    attempts = []
    for (file, origin), (found, digest) in zip(handed_in, list(starmap(_opened, handed_in))):
        try:
            attempt = found if isinstance(found, Attempt) else attempt_of(file.name, found, origin, parts)
        except Exception as error:
            attempt = _failed(file, origin, error)
        attempts.append(replace(attempt, digest=digest, zipped=file.zipped) if digest else attempt)
    return attempts


def _described(files: Sequence[File]) -> dict[str, Origin]:
    """Return the origins that Gradescope's metadata files describe.

    Only the export's own metadata counts, not a file of that name that a student handed in.
    """
    described: dict[str, Origin] = {}
    for file in (file for file in files if file.name.endswith(GRADESCOPE_METADATA)):
        # It is a student's own if it is in a submission's folder, or has a name that an LMS gave it.
        if "/submission_" in file.name.removesuffix(GRADESCOPE_METADATA) or origin_in_batch(file.name, {}, False).lms:
            continue
        try:
            described |= gradescope_origins(file.read())
        except Exception as error:  # PyYAML's errors, or any that an unexpected layout brings
            raise InputError(f"{file.name} cannot be read ({error!s:.200}). Export the submissions again.") from None
    return described


def _with_origins(files: Sequence[File]) -> Iterator[tuple[File, Origin]]:
    """Yield each file that may hold work, with what its name or the LMS's metadata says of where it came from."""
    described = _described(files)
    # How many notebooks each folder or zip that the TA named holds. With only one, its name may be the sender's.
    notebooks = Counter(file.name.partition("/")[0] for file in files if ".ipynb" in file.name.lower())
    for file in files:
        if not file.name.endswith(GRADESCOPE_METADATA):
            yield file, origin_in_batch(file.name, described, notebooks[file.name.partition("/")[0]] <= 1)


def _own_files(quiz_folder: Path, given: Path) -> tuple[str, ...]:
    """Return how the paths of the quiz's own files start, if the given folder contains the quiz folder."""
    if not quiz_folder.is_relative_to(given):
        return ()
    names = [f"{NOTEBOOKS}/", "results/", KEY, "key-", "overrides.", "versions.csv", "records", ".cache/"]
    names += ["web-format", LINKS, STAMP]
    return tuple(f"{quiz_folder.relative_to(given.parent).as_posix()}/{name}" for name in names)


def _is_scan(file: File) -> bool:
    """Return whether the staff may have scanned this file. A picture in an LMS's download is a student's own."""
    return (
        file.name.lower().endswith(SCAN_ENDINGS)
        and not origin_in_batch(file.name, {}, False).lms
        and not _EXPORTED.search(file.name)
    )


def _code_in(attempt: Attempt, names: Sequence[str]) -> list[str]:
    """Return the source of the attempt's answer to each of these parts."""
    answers = (attempt.answers[name] for name in names if name in attempt.answers)
    return ["\n".join(piece.source for piece in answer.code) for answer in answers if answer.code]


def read_batch(
    paths: Sequence[Path],
    quiz_folder: Path,
    parts: Mapping[str, Part],
    id_column: str | None = None,
    takes_scans: bool = False,
    replaced_parts: Mapping[str, Part] | None = None,
) -> Batch:
    """Return the attempts in these files, folders, zips and tables. The quiz's own files among them are passed over.

    A notebook may have been issued before an edit, so its answers to any `replaced_parts` are read too.
    """
    attempts: list[Attempt] = []
    files: list[File] = []
    in_code = [name for name, part in parts.items() if part.code]
    try:
        for path in dict.fromkeys(paths):
            if not path.exists():
                raise InputError(f"{path} does not exist. Give the submissions as files, folders or zips.")
            # A table counts only when it is named: one inside a download could be any student's.
            if path.suffix.lower() in SUFFIXES and path.is_file():
                attempts += typed_attempts(path, parts, id_column)
            else:
                ours = _own_files(quiz_folder.resolve(), path.resolve())
                files += [file for file in files_in(path) if not file.name.startswith(ours)]
        scans = [file for file in files if takes_scans and _is_scan(file)]
        files = [file for file in files if not (takes_scans and _is_scan(file))]
        read = partial(_read, {**(replaced_parts or {}), **parts})
        for attempt in streamed_in_batches(read, _with_origins(files), len(files), SECONDS_A_FILE, "Reading"):
            attempts.append(attempt)
            # The sandbox imports its libraries in the background while the other files are read.
            runtime.start_ahead(_code_in(attempt, in_code))
        return Batch(attempts, scans)
    finally:
        close_zips()
