"""Turn the key files of the old releases (formats 1 and 2) into today's revisions and variants.

A key held every student's questions and answers. Each time that a quiz was issued again, the last key was set aside as
key-N.json. So key-N.json becomes revision N, and key.json the last. A student's questions under one revision are their
variant, which is known by the code that their notebook prints.
"""

import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.store.folder import FORMAT, KEY, load
from grader.store.key import Key, Questions, Student, questions_of
from grader.store.revisions import Revision
from grader.store.variants import DrawnVariant, Variants, as_drawn, version_holder
from grader.upgrading.old_edits import Edition, as_format_2_marked

PRACTICE = "It was done on the practice quiz, whose notebook holds the solutions."


class OldStudent(Student, frozen=True):
    """A student's record in an old key."""

    corrected: tuple[msgspec.Raw, ...] = ()  # own questions as they then stood, each on data that had been replaced


class OldKey(Key, frozen=True, kw_only=True):
    """A key of format 1 or 2, with the fields that today's key no longer has."""

    replaced: int = 0  # how many keys came before it
    students: dict[str, OldStudent]  # type: ignore[assignment]

    def questions(self, student: str) -> Questions:
        return self.whole(questions_of(self.students[student].questions))

    def edition(self, student: str) -> Edition:
        on_replaced_data = [self.whole(questions_of(stored)) for stored in self.students[student].corrected]
        return Edition(self.decimals, self.questions(student), on_replaced_data)


def read_keys(folder: Path) -> dict[int, OldKey]:
    """Return a folder's keys, in order, by the numbers of the revisions that they become."""
    remedy = "Restore it, or run `kmquiz generate` with the same quiz file into a new folder."
    current = load(folder / KEY, OldKey, remedy)
    matches = (re.fullmatch(r"key-([1-9][0-9]*)\.json", path.name) for path in folder.glob("key-*.json"))
    numbers = sorted(int(match[1]) for match in matches if match and current.format < FORMAT)
    former = {number: load(folder / f"key-{number}.json", OldKey, remedy) for number in numbers}
    return former | {max([current.replaced, *numbers]) + 1: current}


def _with_fields(drawn: DrawnVariant, record: Student, **fields: object) -> DrawnVariant:
    """Return a variant with the sitting and the version of an old record, and any other fields."""
    return drawn._replace(variant=replace(drawn.variant, sitting=record.sitting, version=record.version, **fields))


def _replaced_codes(student: str, keys: dict[int, OldKey], revision: Revision) -> list[DrawnVariant]:
    """Return each code that a student once had, with the questions that the old release marked it against."""
    own_keys = {number: key for number, key in keys.items() if student in key.students}
    # For each code, the number of the last key that had it.
    last_with = {key.students[student].variant: number for number, key in own_keys.items()}
    found = []
    for code, last_key in last_with.items():
        if last_key != revision.number:
            editions = [key.edition(student) for number, key in own_keys.items() if number >= last_key]
            questions, gone, doubt = as_format_2_marked(editions)
            if keys[last_key].mode == "practice" and revision.sheet.mode != "practice":
                doubt = PRACTICE
            # `gone` names the questions whose data another has taken over. Origin 0 sets them apart from every
            # revision's own.
            drawn = as_drawn(code, questions, revision, dict.fromkeys(gone, 0))
            record, decimals = keys[last_key].students[student], keys[last_key].decimals
            found.append(_with_fields(drawn, record, is_issued=False, decimals=decimals, doubt=doubt))
    return found


def add_revisions(variants: Variants, keys: dict[int, OldKey]) -> None:
    """Add a revision for each old key, with every student's variants under it."""
    current = keys[max(keys)]
    for number, key in keys.items():
        sheet = replace(key.sheet, phrases=current.phrases)
        # A question's origin is the revision that first asked it. Old keys did not record that, so all count as from 1.
        revision = Revision(number, sheet, key.fingerprint, key.secret, dict.fromkeys(key.outline, 1))
        variants.revise(revision)
        for student, record in key.students.items():
            drawn = _with_fields(as_drawn(record.variant, key.questions(student), revision), record)
            variants.add(student, drawn)
            # A lettered version is also kept once under a name of its own, for the whole class.
            if record.version and not variants.issued(version_holder(record.version), revision=number):
                variants.add(version_holder(record.version), drawn)
    for student in current.students if len(keys) > 1 else ():
        for drawn in _replaced_codes(student, keys, revision):
            variants.add(student, drawn)
    variants.save()
