"""The files of an issued quiz: its notebooks, key.json and versions.csv. All are written from the database."""

from collections.abc import Mapping
from functools import partial
from string import ascii_uppercase

from grader.issuing.drawing import Holder
from grader.issuing.notebook import notebook
from grader.store.folder import KEY, Staging
from grader.store.ids import folded
from grader.store.key import Sheet, questions_of, write_key
from grader.store.tables import csv_bytes
from grader.store.variants import StoredVariant, Variants, notebook_name
from grader.workers import spread
from templates.wording import Wording

VERSIONS = "versions.csv"
Notebooks = dict[str, tuple[Holder, StoredVariant]]  # by the name of its file


def notebook_of(sheet: Sheet, holder: Holder, code: str, stored: bytes) -> bytes:
    questions = sheet.whole(questions_of(stored))
    wordings = {name: Wording(question, sheet.decimals) for name, question in questions.items()}
    return notebook(sheet, holder.student, holder.version, code, wordings)


def _write_notebook(sheet: Sheet, staging: Staging, job: tuple[str, Holder, str, bytes]) -> None:
    name, holder, code, stored = job
    staging.write(name, notebook_of(sheet, holder, code, stored))


def notebooks_of(variants: Variants) -> Notebooks:
    """Return the notebook of each variant that has been drawn. A lettered version has one even if nobody takes it."""
    if not variants.state.revisions:
        return {}
    holders = [Holder("", letter) for letter in ascii_uppercase[: variants.sheet.versions]]
    holders += [Holder(student, "", variants.sitting(student)) for student in variants.students]
    return {
        notebook_name(holder.student, holder.version): (holder, variant)
        for holder in holders
        if (variant := variants.issued(holder.name, holder.sitting)) and variant.version == holder.version
    }


def has_files(variants: Variants) -> bool:
    """Return whether a quiz has been written out. Once it has, its files are kept up to date."""
    return variants.course.settings.is_lone or (variants.folder / KEY).exists()


def stage_files(variants: Variants, staging: Staging, before: Mapping[str, object]) -> list[str]:
    """Stage key.json and each notebook that differs from those `before`, or is missing. Return the missing ones."""
    variants.draw_for(variants.students)
    now = notebooks_of(variants)
    unstaged = [name for name in now if not staging.has(name)]
    lost = [name for name in unstaged if before.get(name) == now[name] and not (variants.folder / name).exists()]
    names = [name for name in unstaged if before.get(name) != now[name]] + lost
    jobs = ((name, now[name][0], now[name][1].code, variants.stored(now[name][1])) for name in names)
    seconds = 0.001 * len(variants.sheet.outline)
    spread(partial(_write_notebook, variants.sheet, staging), jobs, len(names), seconds, "Writing notebooks")
    in_use = set(map(folded, now))
    staging.remove(*(name for name in before if folded(name) not in in_use))
    write_key(variants.key, partial(variants.record_of, with_questions=True), staging)
    rows = [[student, r.name, r.version, r.notebook] for student, r in variants.key.students.items() if r.version]
    if rows:
        staging.write(VERSIONS, csv_bytes([["student", "name", "version", "notebook"], *rows]))
    else:
        staging.remove(VERSIONS)
    return lost
