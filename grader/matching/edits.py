"""A table that is graded again: is it the same one, edited, or another section's under the same name?"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from grader.matching.directory import Directory
from grader.matching.owners import owner_of
from grader.store.results import Submission

GONE = "Its row is no longer in the table, which has other changes too. To withdraw it, leave its id with no answers."
CLEARED = (
    'Its answers are cleared in {name}. To withdraw it, clear them in the table of this name, or use "-,file:NAME".'
)
Ids = tuple[str, ...]


@dataclass(frozen=True)
class Edit:
    table: str
    gone: list[Submission]  # rows that were corrected, cleared or deleted
    doubted: list[Submission]  # rows that may have been deleted by accident
    keys: dict[Ids, int]  # a corrected row is still work on the key that it first came under


def table_name(submission: Submission) -> str:
    return submission.file.partition(": ")[0] if submission.origin.lms == "table" else ""


def _answers(row: Submission) -> tuple[str, ...]:
    return tuple(answer.typed for answer in row.answers.values())


def sender_of_row(ids: Ids, directory: Directory) -> Ids:
    """The same whichever of their ids a row gives, and however a spreadsheet has spelt them."""
    return tuple(directory.everyone(ids)) or ids


def _senders(rows: Sequence[Submission], directory: Directory) -> Callable[[Submission], Ids]:
    found = {ids: sender_of_row(ids, directory) for ids in {row.origin.ids for row in rows}}
    return lambda row: found[row.origin.ids]


def _whole(row: Submission, who: Callable[[Submission], Ids]) -> tuple[object, ...]:
    return who(row), row.origin.time[:19], row.variant, _answers(row)


def _mostly_same(old: Sequence[str], new: Sequence[str]) -> bool:
    """Otherwise the row may have been typed over with the answers of a new sitting."""
    kept = [was == now for was, now in zip(old, new) if was and now]
    return 2 * sum(kept) > len(kept)


def _is_at(row: Submission, time: str) -> bool:
    """A spreadsheet that saves a form's table may drop the zone or the seconds."""
    return row.origin.time[:19] in (time[:19], f"{time[:16]}:00")


def cleared_in_a_copy(
    name: str, rows: Sequence[Submission], others: Sequence[Submission], directory: Directory
) -> list[Submission]:
    """Rows of other tables that this one has empty. One with none of their answers is another section's, not a copy."""
    if not (others and any(row.cleared for row in rows)):
        return []
    who = _senders((*rows, *others), directory)
    wholes = {_whole(row, who) for row in rows if not row.cleared}
    cleared = {who(row) for row in rows if row.cleared} - {who(row) for row in rows if not row.cleared}
    copied = {old.table for old in others if not wholes or _whole(old, who) in wholes}
    emptied = (old for old in others if old.table in copied and who(old) in cleared and not old.doubt)
    return [replace(old, doubt=CLEARED.format(name=name)) for old in emptied]


def edit_of(name: str, rows: Sequence[Submission], known: Sequence[Submission], directory: Directory, run: int) -> Edit:
    if not (earlier := [old for old in known if table_name(old) == name]):
        return Edit(f"{name} #{run}", [], [], {})
    who, written = _senders((*rows, *earlier), directory), [row for row in rows if not row.cleared]
    senders, cleared = set(map(who, written)), {who(row) for row in rows if row.cleared}
    wholes, old_wholes = ({_whole(row, who) for row in each} for each in (written, earlier))
    old_senders = set(map(who, earlier))
    retyped = {_answers(row): row for row in written if who(row) not in old_senders}
    moved = {(row.origin.time[:19], _answers(row)) for row in written if _whole(row, who) not in old_wholes}
    theirs: dict[Ids, list[Submission]] = {}
    for row in rows:
        theirs.setdefault(who(row), []).append(row)
    # It is the table that it shares most senders with. One that shares none is another section's.
    shared = Counter(old.table for old in earlier if who(old) in (senders or cleared))
    table = shared.most_common(1)[0][0] if shared else f"{name} #{run}"
    own = [old for old in earlier if old.table == table]
    absent = [old for old in own if who(old) not in theirs and _answers(old) not in retyped]
    only_deletions = wholes <= old_wholes and 2 * len(absent) <= len(own)

    def is_gone(old: Submission) -> bool:
        # A form's responses have times, and one of them neither corrects nor clears another.
        if time := old.origin.time:
            about_it = (row for row in theirs.get(who(old), ()) if old.table == table or not row.cleared)
            if same := [(row.variant, _answers(row)) for row in about_it if _is_at(row, time)]:
                return (old.variant, _answers(old)) not in same
            if old.table == table and (time[:19], _answers(old)) in moved:
                return True
        if who(old) in senders:
            return not time
        if _answers(old) in retyped:
            owner = owner_of(old, directory)
            return old.table == table or not owner.student or owner.weak
        if who(old) in cleared:
            return old.table == table and not (time and all(row.origin.time for row in theirs[who(old)]))
        return old.table == table and only_deletions and not time

    gone = [old for old in earlier if _whole(old, who) not in wholes and is_gone(old)]
    ids = {old.id for old in gone}
    doubted = [replace(old, doubt=GONE) for old in absent if old.id not in ids and not (old.doubt or old.origin.time)]
    edited = ((old, row) for old in gone for row in theirs.get(who(old), ()))
    keys = {row.origin.ids: old.key for old, row in edited if _mostly_same(_answers(old), _answers(row))}
    keys |= {retyped[_answers(old)].origin.ids: old.key for old in gone if _answers(old) in retyped}
    return Edit(table, gone, doubted, keys)
