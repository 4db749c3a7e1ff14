"""Sort all the submissions by student. What is nobody's for sure goes to a person."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain

from grader.matching.directory import Directory
from grader.matching.owners import Claim, Owner, senders_of
from grader.store.facts import NOBODY, Decision
from grader.store.results import Attempt, Concern


def assigning(file: str) -> str:
    return f'a row to overrides.csv with the student\'s id and the part "file:{file}"'


@dataclass
class Sorted:
    claims: dict[str, list[Claim]] = field(default_factory=dict)
    concerns: dict[str, list[Concern]] = field(default_factory=dict)  # about files that may be the student's
    unidentified: list[Concern] = field(default_factory=list)
    is_plain: bool = True  # every file is surely one student's, so a new one changes nothing about the others


def sort_out(
    submissions: Iterable[Attempt],
    owner: Callable[[Attempt], Owner],
    directory: Directory,
    assigned: Mapping[str, Decision],
) -> Sorted:
    """Return the submissions sorted by whose they are. `assigned` has the TAs' decisions by their file's id."""
    found, unsure, groups = Sorted(), [], []
    for submission in submissions:
        decision, whose = assigned.get(submission.id), owner(submission)
        if decision and (decision.student == NOBODY or decision.student in directory.students):
            found.claims.setdefault(decision.student, []).append(Claim(submission, "", decision))
        elif whose.student and not whose.weak:
            found.claims.setdefault(whose.student, []).append(Claim(submission, whose.doubt))
            groups += [submission] if len(submission.origin.members) > 1 else []
        else:
            unsure.append((submission, whose))
    found.claims.pop(NOBODY, None)
    found.is_plain = not (unsure or groups)
    sure = {student for student, claims in found.claims.items() if any(claim.submission.answers for claim in claims)}
    own = _own_folders(found.claims) if any(submission.attachment for submission, _ in unsure) else set()
    group_origins = {submission.origin for submission in groups}
    for submission, whose in unsure:
        waiting = [student for student in whose.suspects if student not in sure or student == whose.student]
        if submission.attachment and (own & _folders(submission.file) or submission.origin in group_origins):
            continue
        if whose.student and whose.student not in sure:
            found.claims.setdefault(whose.student, []).append(Claim(submission, whose.doubt))
        elif waiting:
            for student in waiting:
                found.concerns.setdefault(student, []).append(_unidentified(submission, whose))
        else:
            found.unidentified.append(_unidentified(submission, whose))
    _left_out_of_groups(groups, directory, found)
    return found


def _left_out_of_groups(submissions: list[Attempt], directory: Directory, found: Sorted) -> None:
    for submission in submissions:
        members = senders_of(submission, directory)
        for student in (member for member in members if member not in found.claims and member not in found.concerns):
            reason = f"Not marked: their group, {', '.join(members)}, handed in no notebook of theirs."
            remedy = "Ask for their own notebook and grade it, or give each part's marks in overrides.csv."
            found.concerns[student] = [Concern(reason, remedy, submission.file)]


def _folders(file: str) -> set[str]:
    """Return the folders and zips that a file is in, below the batch itself."""
    pieces = file.split("/")
    return {"/".join(pieces[:end]) for end in range(2, len(pieces))}


def _own_folders(claims: Mapping[str, list[Claim]]) -> set[str]:
    """Return the folders that hold only one student's work. Other files there are that student's attachments."""
    folders_by_student = (set().union(*(_folders(claim.submission.file) for claim in own)) for own in claims.values())
    return {folder for folder, students in Counter(chain.from_iterable(folders_by_student)).items() if students == 1}


def _unidentified(submission: Attempt, whose: Owner) -> Concern:
    said = submission.student or next(iter(submission.origin.ids), "")
    if whose.student:
        doubt = whose.doubt.replace(", whose variant it is marked against,", ",")
        reason = f"{whose.student} has handed in other work, and this may not be theirs. {doubt}"
    else:
        reason = whose.doubt or (f'"{said}" is not in the roster' if said else "nothing says whose it is")
        reason += f", and {submission.fault}." if submission.fault else "."
    remedy = f'Add {assigning(submission.file)}; the student "{NOBODY}" sets it aside.'
    return Concern(f"Not marked: {reason}", remedy, submission.file)
