"""Write the files of an issued quiz from the database: its notebooks, key.json and versions.csv.

A notebook shows one variant, which is a set of questions with its own data. A variant's holder is a student or, in a
quiz with `versions`, a letter that many students share. A make-up gives a student another variant, in a later sitting.
Files are staged, which means written aside, and go into place only once the command has recorded its change.
"""

from collections.abc import Mapping
from functools import partial
from string import ascii_uppercase

from grader.issuing.drawing import Holder
from grader.issuing.notebook import NotebookContent, notebooks
from grader.store.folder import KEY, Staging
from grader.store.ids import caseless
from grader.store.key import Sheet, questions_of, write_key
from grader.store.tables import csv_bytes
from grader.store.variants import StoredVariant, Variants, notebook_name
from grader.workers import spread
from templates.wording import Wording

VERSIONS = "versions.csv"
SECONDS_A_QUESTION = 0.001  # a rough guess, from which `spread` decides whether to use more cores
Notebooks = dict[str, tuple[Holder, StoredVariant]]  # by the name of its file


def notebook_of(sheet: Sheet, holder: Holder, code: str, stored: bytes) -> bytes:
    """Return the notebook of a variant's `stored` questions, in which its identifying `code` is printed.

    `sheet` is the part of the quiz that is the same for the whole class, such as its title and its shared phrases.
    """
    questions = sheet.whole(questions_of(stored))
    wordings = {name: Wording(question, sheet.decimals) for name, question in questions.items()}
    return next(notebooks(sheet, [NotebookContent(holder.student, holder.version, code, wordings)]))


def _write_notebook(sheet: Sheet, staging: Staging, job: tuple[str, Holder, str, bytes]) -> None:
    name, holder, code, stored = job
    staging.write(name, notebook_of(sheet, holder, code, stored))


def notebooks_of(variants: Variants) -> Notebooks:
    """Return the notebook of each variant that has been drawn. A lettered version has one even if nobody takes it."""
    if not variants.state.revisions:  # the quiz has never been issued
        return {}
    holders = [Holder("", letter) for letter in ascii_uppercase[: variants.sheet.versions]]
    holders += [Holder(student, "", variants.sitting(student)) for student in variants.students]
    # A student who takes a lettered version has that version's variant, and so no notebook of their own.
    return {
        notebook_name(holder.student, holder.version): (holder, variant)
        for holder in holders
        if (variant := variants.issued(holder.name, holder.sitting)) and variant.version == holder.version
    }


def has_files(variants: Variants) -> bool:
    """Return whether a quiz's files are in its folder, and so must be kept up to date.

    A lone quiz always has them. A course's quiz is usually answered online, so it has them only once they are wanted.
    """
    return variants.course.settings.is_lone or (variants.folder / KEY).exists()


def _stage_notebooks(variants: Variants, staging: Staging, wanted: Notebooks) -> None:
    jobs = ((name, holder, variant.code, variants.stored(variant)) for name, (holder, variant) in wanted.items())
    seconds = SECONDS_A_QUESTION * len(variants.sheet.outline)
    spread(partial(_write_notebook, variants.sheet, staging), jobs, len(wanted), seconds, "Writing notebooks")


def _stage_versions(variants: Variants, staging: Staging) -> None:
    """Stage the table of who takes which lettered version, or its removal if the quiz has no versions."""
    records = variants.key.students.items()
    rows = [[student, record.name, record.version, record.notebook] for student, record in records if record.version]
    if rows:
        staging.write(VERSIONS, csv_bytes([["student", "name", "version", "notebook"], *rows]))
    else:
        staging.remove(VERSIONS)


def stage_files(
    variants: Variants, staging: Staging, before: Mapping[str, tuple[Holder, StoredVariant] | None]
) -> list[str]:
    """Stage key.json, versions.csv, and each notebook that has changed or is missing. Return the missing ones' names.

    `before` is what `notebooks_of` gave before this command, with None for a file that may be out of date.
    """
    variants.draw_for(variants.students)
    now = notebooks_of(variants)
    unstaged = [name for name in now if not staging.has(name)]  # drawing a variant may have staged its notebook
    changed = [name for name in unstaged if before.get(name) != now[name]]
    lost = [name for name in unstaged if before.get(name) == now[name] and not (variants.folder / name).exists()]
    _stage_notebooks(variants, staging, {name: now[name] for name in changed + lost})
    in_use = set(map(caseless, now))  # on macOS and Windows, names that differ only in case are one file
    staging.remove(*(name for name in before if caseless(name) not in in_use))
    write_key(variants.key, partial(variants.record_of, with_questions=True), staging)
    _stage_versions(variants, staging)
    return lost
