"""Add a run's submissions to those of earlier runs."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from grader.store.results import Submission


def _table_of(submission: Submission) -> str:
    return submission.file.partition(": ")[0] if submission.origin.lms == "table" else ""


def _still_standing(known: Sequence[Submission], new: Sequence[Submission]) -> list[Submission]:
    """Without what the new files correct: a zip that now opens, or a table's row whose id or answers were retyped."""
    rows = [each for each in new if each.origin.lms == "table"]
    again = {each.file for each in rows}
    senders = {(_table_of(each), each.origin.ids) for each in rows}
    answers = {(_table_of(each), msgspec.json.encode(each.answers)) for each in rows}
    zips = {each.file[: at + 4] for each in new if (at := each.file.lower().rfind(".zip/")) > 0}

    def corrected(old: Submission) -> bool:
        if (table := _table_of(old)) and old.file not in again:
            return (table, old.origin.ids) in senders or (table, msgspec.json.encode(old.answers)) in answers
        return old.file in zips

    return [old for old in known if not corrected(old)]


def _is_again(old: Submission, new: Submission, run: int) -> bool:
    if replace(new, file=old.file, run=old.run) == old:
        return True
    same_sender = old.origin.ids == new.origin.ids and (old.student == new.student or bool(old.fault))
    # A file that can no longer be read must not wipe out the marks of the one that could.
    return same_sender and old.run < run and (bool(old.fault) or not new.fault)


def merged(known: Sequence[Submission], new: Sequence[Submission]) -> tuple[Submission, ...]:
    """Earlier submissions stay, unless the same student's file of the same name has come again."""
    new = [submission for submission in new if not submission.cleared]
    run = 1 + max((submission.run for submission in known), default=0)
    kept = {submission.file: submission for submission in _still_standing(known, new)}
    for submission in new:
        file, copy = submission.file, 1
        while (old := kept.get(file)) and not _is_again(old, submission, run):
            copy += 1
            file = f"{submission.file} #{copy}"
        again = replace(submission, file=file, run=old.run if old else run)
        kept[file] = again if again == old else replace(again, run=run)
    return tuple(kept.values())
