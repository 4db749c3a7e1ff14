"""`undo`: take back the last run or change. The records keep it, and that it was taken back."""

from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from grader.grading.ledger import Ledger
from grader.grading.overrides import as_typed
from grader.grading.publishing import Grading, commit, regraded
from grader.store.facts import Rekeyed
from grader.store.folder import KEY, Staging, changing
from grader.store.key import Key, key_from, read_key, require_key
from grader.store.records import Change, state_of, undone_in
from grader.workers import same_workers
from problems.errors import InputError


@dataclass(frozen=True)
class Undoing:
    change: Change
    regraded: Grading | None
    rows: list[str]  # of overrides.csv: they are not applied now, but the next `grade` will apply them
    key_restored: bool
    dropped: list[str]  # students who were added after the key that is back


def _put_back(name: str, ledger: Ledger, staging: Staging) -> Key:
    """The key that is taken back is kept in its turn, since its notebooks may have gone out."""
    from grader.issuing.replacing import list_versions, notebooks_of, set_aside, write_again

    # A run that was killed may have recorded a new key and never put it in place.
    was_replaced = name in (f"key-{number}.json" for number in range(1, ledger.keys.key.replaced + 1))
    path = ledger.folder / (name if was_replaced else KEY)
    if not path.is_file():
        raise InputError(f"{path} is missing, so that key cannot be put back. Edit the quiz file and use --force.")
    data, current = path.read_bytes(), read_key(ledger.folder)
    old = key_from(path, data)
    if stranded := sorted(ledger.cases().sorted.claims.keys() - old.students.keys()):
        raise InputError(f"{stranded[0]} has handed in, and is not in {path}. Edit the quiz file and use --force.")
    set_aside(current, old, ledger.keys.replaced + 1, staging)
    jobs = {record.notebook: (student, record) for student, record in old.students.items()}.values()
    for job in jobs:
        write_again(old.sheet, staging, job)
    # A lettered version that nobody takes is in neither key. `generate` writes it when somebody does.
    staging.remove(*(n for n in notebooks_of(current) & notebooks_of(old) if not staging.has(n)))
    list_versions(old.students, staging)
    staging.write(KEY, data)
    return old


def undo(folder: str | PathLike[str], *, author: str | None = None, change: int | None = None) -> Undoing:
    """With `change`, the number of the one that the caller has in mind, it fails if that is no longer the last."""
    folder = Path(folder)
    require_key(folder)
    with changing(folder) as staging, same_workers():
        ledger = Ledger(folder)
        undone = undone_in(ledger.changes)
        last = next((each for each in reversed(ledger.changes) if each.undoable and each.number not in undone), None)
        if last is None:
            raise InputError(f"{folder} has nothing to undo.")
        if change not in (None, last.number):
            raise InputError(f"the last change is now “{last.what}”, by {last.author}, so nothing was undone.")
        written = []
        with suppress(InputError):  # if overrides.csv cannot be read, the next `grade` will say so
            written = ledger.note_rows()
        students = list(ledger.keys.key.students)
        replaced = next((fact.replaced for fact in last.facts if isinstance(fact, Rekeyed)), None)
        staying = _put_back(replaced, ledger, staging).students if replaced else ledger.keys.key.students
        ledger.state = state_of([*ledger.changes, Change(0, "", "", "", False, last.number, ledger.added)])
        grading = regraded(ledger, staging)
        commit(ledger, staging, f"undo “{last.what}”", author, undoes=last.number)
    rows = [f"{student},{as_typed(part)}" for student, part in ledger.state.noted if (student, part) in written]
    return Undoing(last, grading, rows, bool(replaced), [student for student in students if student not in staying])
