"""Sort a quiz's attempts (its hand-ins) by student. One that is nobody's for sure goes to a person.

owners.py says whose each attempt seems to be, and a TA's decision in overrides.csv overrules that. `sort_out` first
gives each student the attempts that are surely theirs, as claims. It then deals with the doubtful ones, so that none of
those can displace sure work. choosing.py goes on to pick one claim for each student.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from itertools import chain

from msgspec.structs import replace

from grader.lms.names import names_agree
from grader.matching.directory import Directory
from grader.matching.owners import Claim, Owner, senders_of
from grader.store.facts import FILE, NOBODY, Decision
from grader.store.origins import WEB
from grader.store.results import Attempt, Concern


def how_to_assign(file: str) -> str:
    """Return the words that tell staff how to give a file to a student."""
    return f'a row to overrides.csv with the student\'s id and the part "file:{file}"'


@dataclass
class SortedAttempts:
    """A quiz's attempts, by the student whose they are, and the concerns about those that are in doubt."""

    claims: dict[str, list[Claim]] = field(default_factory=dict)
    concerns: dict[str, list[Concern]] = field(default_factory=dict)  # about files that may be the student's
    unidentified: list[Concern] = field(default_factory=list)
    is_plain: bool = True  # every file is surely one student's, so a new one changes nothing about the others


def _lapsed_decisions(attempts: Collection[Attempt], assigned: Mapping[str, Decision]) -> list[Decision]:
    """Return the decisions that gave a student an attempt which is no longer in the records."""
    standing = {attempt.id for attempt in attempts} if assigned else set()
    return [decision for about, decision in assigned.items() if about not in standing and decision.student != NOBODY]


def _given_away_before(attempt: Attempt, student: str, lapsed: list[Decision]) -> str:
    """Return a doubt if the attempt takes the place of one that a TA gave to another student, or else "".

    A corrected row, or a sheet that has gained a page, is a new attempt under the old name.
    """
    for decision in lapsed:
        if decision.student != student and f"/{attempt.file}".endswith(f"/{decision.part.removeprefix(FILE)}"):
            return f"It was given to {decision.student}, and has changed since."
    return ""


def _given_by(decision: Decision, attempt: Attempt, whose: Owner, directory: Directory) -> Claim:
    """Return the claim that a TA's decision makes, with a way back for feedback only if the student sent the file.

    An LMS hands feedback to whoever uploaded the file, who may be a friend of the student whose work it is.
    """
    student, sender_name = directory.students.get(decision.student), attempt.origin.name
    has_their_name = bool(student and student.name and sender_name and names_agree(sender_name, student.name))
    if whose.student == decision.student or (has_their_name and not whose.student):
        return Claim(attempt, assigned=decision)
    # `prefix` is how feedback is named to reach the sender, so without one none goes back.
    return Claim(replace(attempt, origin=replace(attempt.origin, prefix="")), assigned=decision)


def sort_out(
    attempts: Collection[Attempt],
    owner: Callable[[Attempt], Owner],
    directory: Directory,
    assigned: Mapping[str, Decision],
) -> SortedAttempts:
    """Return the attempts sorted by whose they are. `assigned` has the TAs' decisions by their file's id."""
    found, unsure, groups = SortedAttempts(), [], []
    lapsed = _lapsed_decisions(attempts, assigned)
    for attempt in attempts:
        decision, whose = assigned.get(attempt.id), owner(attempt)
        if decision and (decision.student == NOBODY or decision.student in directory.students):
            found.claims.setdefault(decision.student, []).append(_given_by(decision, attempt, whose, directory))
        elif attempt.origin.lms == WEB and not senders_of(attempt, directory):
            continue  # its student has left the class. It is surely theirs, and counts again if they come back
        # An owner is `weak` if the attempt could well be someone else's.
        elif whose.student and not whose.weak:
            doubt = whose.doubt or _given_away_before(attempt, whose.student, lapsed)
            found.claims.setdefault(whose.student, []).append(Claim(attempt, doubt))
            if len(attempt.origin.members) > 1:
                groups.append(attempt)
        else:
            unsure.append((attempt, whose))
    found.claims.pop(NOBODY, None)
    found.is_plain = not (unsure or groups)
    # Now the doubtful attempts. `sure` has the students who already have answers that are surely theirs.
    sure = {student for student, claims in found.claims.items() if any(claim.attempt.answers for claim in claims)}
    own = _own_folders(found.claims) if any(attempt.attachment for attempt, _ in unsure) else set()
    group_origins = {attempt.origin for attempt in groups}
    for attempt, whose in unsure:
        # `suspects` are those who may have sent it. These of them get a concern, which holds their result for review.
        waiting = [student for student in whose.suspects if student not in sure or student == whose.student]
        if attempt.attachment and (own & _folders(attempt.file) or attempt.origin in group_origins):
            continue  # it only came along with work whose owner is known
        if whose.student and whose.student not in sure:
            found.claims.setdefault(whose.student, []).append(Claim(attempt, whose.doubt))
        elif waiting:
            for student in waiting:
                found.concerns.setdefault(student, []).append(_unidentified(attempt, whose))
        else:
            found.unidentified.append(_unidentified(attempt, whose))
    _left_out_of_groups(groups, directory, found)
    return found


def _left_out_of_groups(attempts: list[Attempt], directory: Directory, found: SortedAttempts) -> None:
    """Add a concern for each member of a group that handed in nothing of theirs."""
    for attempt in attempts:
        members = senders_of(attempt, directory)
        for student in (member for member in members if member not in found.claims and member not in found.concerns):
            reason = f"Not marked: their group, {', '.join(members)}, handed in no notebook of theirs."
            remedy = "Ask for their own notebook and grade it, or give each part's marks in overrides.csv."
            found.concerns[student] = [Concern(reason, remedy, attempt.file)]


def _folders(file: str) -> set[str]:
    """Return the folders and zips that a file is in, below the batch itself."""
    pieces = file.split("/")
    return {"/".join(pieces[:end]) for end in range(2, len(pieces))}


def _own_folders(claims: Mapping[str, list[Claim]]) -> set[str]:
    """Return the folders that hold only one student's work. Other files there are that student's attachments."""
    folders_by_student = (set().union(*(_folders(claim.attempt.file) for claim in own)) for own in claims.values())
    return {folder for folder, students in Counter(chain.from_iterable(folders_by_student)).items() if students == 1}


def _unidentified(attempt: Attempt, whose: Owner) -> Concern:
    """Return the concern about an attempt that is not marked, because it is not surely anyone's."""
    stated_id = attempt.student or next(iter(attempt.origin.ids), "")
    if whose.student:
        doubt = whose.doubt.replace(", whose variant it is marked against,", ",")
        reason = f"{whose.student} has handed in other work, and this may not be theirs. {doubt}"
    else:
        reason = whose.doubt or (f'"{stated_id}" is not in the roster' if stated_id else "nothing says whose it is")
        reason += f", and {attempt.fault}." if attempt.fault else "."
    remedy = f'Add {how_to_assign(attempt.file)}; the student "{NOBODY}" sets it aside.'
    return Concern(f"Not marked: {reason}", remedy, attempt.file)
