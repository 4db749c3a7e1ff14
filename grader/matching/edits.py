"""A table that is graded again: is it the same one, edited, or another section's under the same name?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from grader.matching.directory import Directory
from grader.matching.owners import owner_of
from grader.store.results import Submission

GONE = "Its row is no longer in the table, which has other changes too. To withdraw it, leave its id with no answers."
CLEARED = (
    'Its answers are cleared in {name}. To withdraw it, clear them in the table of this name, or use "-,file:NAME".'
)


@dataclass(frozen=True)
class Edit:
    table: str
    gone: list[Submission]  # rows that were corrected, cleared or deleted
    doubted: list[Submission]  # rows that may have been deleted by accident
    keys: dict[tuple[str, ...], int]  # a corrected row is still work on the key that it first came under


def table_name(submission: Submission) -> str:
    return submission.file.partition(": ")[0] if submission.origin.lms == "table" else ""


def _answers(row: Submission) -> tuple[str, ...]:
    return tuple(answer.typed for answer in row.answers.values())


def _whole(row: Submission) -> tuple[object, ...]:
    return row.origin.ids, row.origin.time[:19], row.variant, _answers(row)


def _mostly_same(old: Sequence[str], new: Sequence[str]) -> bool:
    """Otherwise the row may have been typed over with the answers of a new sitting."""
    kept = [was == now for was, now in zip(old, new) if was and now]
    return 2 * sum(kept) > len(kept)


def cleared_in_a_copy(name: str, rows: Sequence[Submission], others: Sequence[Submission]) -> list[Submission]:
    """Rows of other tables that this one has empty. One with none of their answers is another section's, not a copy."""
    wholes = {_whole(row) for row in rows if not row.cleared}
    cleared = {row.origin.ids for row in rows if row.cleared} - {row.origin.ids for row in rows if not row.cleared}
    copied = {old.table for old in others if not wholes or _whole(old) in wholes} if cleared else set()
    emptied = (old for old in others if old.table in copied and old.origin.ids in cleared and not old.doubt)
    return [replace(old, doubt=CLEARED.format(name=name)) for old in emptied]


def edit_of(name: str, rows: Sequence[Submission], known: Sequence[Submission], directory: Directory, run: int) -> Edit:
    earlier = [old for old in known if table_name(old) == name]
    written = [row for row in rows if not row.cleared]
    senders, cleared = {row.origin.ids for row in written}, {row.origin.ids for row in rows if row.cleared}
    wholes, old_wholes = set(map(_whole, written)), set(map(_whole, earlier))
    old_senders, times = {old.origin.ids for old in earlier}, {(row.origin.ids, row.origin.time) for row in written}
    retyped = {_answers(row): row for row in written if row.origin.ids not in old_senders}
    # It is the table that it shares most senders with. One that shares none is another section's.
    shared = Counter(old.table for old in earlier if old.origin.ids in (senders or cleared))
    table = shared.most_common(1)[0][0] if shared else f"{name} #{run}"
    own = [old for old in earlier if old.table == table]
    absent = [old for old in own if old.origin.ids not in senders | cleared and _answers(old) not in retyped]
    only_deletions = wholes <= old_wholes and 2 * len(absent) <= len(own)

    def is_gone(old: Submission) -> bool:
        if old.origin.ids in senders:
            # A form's responses have times, and one of them does not correct another.
            return not old.origin.time or (old.origin.ids, old.origin.time) in times
        if _answers(old) in retyped:
            owner = owner_of(old, directory)
            return old.table == table or not owner.student or owner.weak
        return old.table == table and (old.origin.ids in cleared or (only_deletions and not old.origin.time))

    gone = [old for old in earlier if _whole(old) not in wholes and is_gone(old)]
    ids = {old.id for old in gone}
    doubted = [replace(old, doubt=GONE) for old in absent if old.id not in ids and not (old.doubt or old.origin.time)]
    now = {row.origin.ids: _answers(row) for row in written}
    keys = {old.origin.ids: old.key for old in gone if _mostly_same(_answers(old), now.get(old.origin.ids, ()))}
    keys |= {retyped[_answers(old)].origin.ids: old.key for old in gone if _answers(old) in retyped}
    return Edit(table, gone, doubted, keys)
