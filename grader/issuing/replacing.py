"""Putting one key in the place of another. The old one is kept, since work may have been done on it."""

from collections.abc import Mapping

from grader.issuing.notebook import notebook
from grader.store.folder import KEY, Staging
from grader.store.ids import folded
from grader.store.key import Key, Sheet, Student, questions_of
from grader.store.tables import csv_bytes
from templates.wording import Wording

VERSIONS = "versions.csv"


def write_again(sheet: Sheet, staging: Staging, job: tuple[str, Student]) -> str:
    """A notebook, from the key."""
    student, record = job
    questions = sheet.whole(questions_of(record.questions))
    wordings = {name: Wording(question, sheet.decimals) for name, question in questions.items()}
    staging.write(record.notebook, notebook(sheet, student, record.version, record.variant, wordings))
    return record.notebook


def notebooks_of(key: Key) -> set[str]:
    """A lettered version is written even if nobody takes it."""
    versions = (f"notebooks/version-{chr(ord('A') + at)}.ipynb" for at in range(key.versions))
    return {*versions, *(record.notebook for record in key.students.values())}


def set_aside(old: Key, new: Key, number: int, staging: Staging) -> str:
    """Keep the replaced key under this number, and take back the notebooks that nobody has any more."""
    staging.write(backup := f"key-{number}.json", (staging.folder / KEY).read_bytes())
    current = set(map(folded, notebooks_of(new)))
    staging.remove(*(name for name in notebooks_of(old) if folded(name) not in current))
    return backup


def list_versions(students: Mapping[str, Student], staging: Staging) -> None:
    rows = [[student, r.name, r.version, r.notebook] for student, r in students.items() if r.version]
    if rows:
        staging.write(VERSIONS, csv_bytes([["student", "name", "version", "notebook"], *rows]))
    else:
        staging.remove(VERSIONS)
