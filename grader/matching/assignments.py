"""Check that a Moodle worksheet and a download are of one assignment. Moodle numbers people afresh for each.

A download is Moodle's zip of the files that were handed in. A worksheet is its table of who handed in and when. Both
give each student a participant number, so if they share no number, they are of different assignments. The `Directory`
finds which student a row or a file belongs to, and `state.standings` has what earlier worksheets said.
"""

from collections.abc import Iterable, Sequence

from grader.lms.names import sorted_letters
from grader.lms.roster import Roster
from grader.matching.directory import Directory
from grader.matching.owners import owner_of
from grader.store.results import Attempt
from grader.store.state import State
from problems.errors import InputError


def check_worksheet(export: Roster, attempts: Iterable[Attempt], directory: Directory) -> None:
    """Refuse a Moodle worksheet that is for another assignment than the downloads, which number its people otherwise.

    A worksheet of other people may be another section's. A team's folder has the team's number, and so tells nothing.
    """
    if export.lms != "moodle":
        return
    numbers = {person.accounts.get("moodle") for person in export.people}
    teams = {sorted_letters(person.group) for person in export.people if person.group}
    files = [attempt for attempt in attempts if attempt.origin.lms == "moodle" and attempt.origin.account]
    if any(attempt.origin.account in numbers for attempt in files):
        return
    listed = set(map(directory.person, export.people))
    for attempt in files:
        student = owner_of(attempt, directory).student
        if student in listed and sorted_letters(attempt.origin.name) not in teams:
            raise InputError(
                f"{export.table.path} seems to be the worksheet of another assignment: none of its participant numbers "
                f"is in a download, where {student} has {attempt.origin.account}. Give this assignment's worksheet. "
                "If the quiz has a second assignment, give that one's download together with its worksheet."
            )


def check_download(new: Sequence[Attempt], state: State, directory: Directory) -> None:
    """Refuse the first Moodle download if the worksheet that came before it numbers the same students otherwise.

    That worksheet is another assignment's, so what it says of lateness and drafts must not be applied to this work.
    """
    # There is nothing to check if no worksheet has come, or if this is not the first download.
    if not state.standings or any(attempt.origin.lms == "moodle" for attempt in state.attempts.values()):
        return
    files = [attempt for attempt in new if attempt.origin.lms == "moodle" and attempt.origin.account]
    if any(attempt.origin.account in directory.accounts.get("moodle", ()) for attempt in files):
        return
    if any(owner_of(attempt, directory).student in state.standings for attempt in files):
        raise InputError(
            "the worksheet that was given earlier seems to be of another assignment: none of its participant numbers "
            "is in this download. Give the download together with its own worksheet, by --roster."
        )
