"""Work out whose an attempt is.

The evidence is the sender that an LMS names, the file's name, and the student line in the notebook. Where those
disagree the attempt is doubted or given to nobody, so that one student's file can never change another's marks.

An attempt is one hand-in. `owner_of` is the way in, and sorting.py calls it for each attempt of the class. Below,
`stated` is the student whom the notebook's own line names, and a piece is one folder's or file's name in a path.
"""

import re

import msgspec

from grader.lms.downloads import own_words
from grader.lms.names import names_agree
from grader.matching.directory import Directory
from grader.store.facts import Decision
from grader.store.results import Attempt

# A copy number, any endings, and the " #2" that tells two files of one name apart.
_ENDING = re.compile(r"(?i)(?: ?\([0-9]+\))?(?:\.(?:ipynb|json|txt|py|zip|pdf|html|docx))*(?: #[0-9]+)?$")
_YEAR = re.compile("20[2-9][0-9]")  # 2020 to 2099
_BREAK = re.compile(r"([\s_.,()\[\]-]+)")  # what stands between the words of a file's name


class Owner(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The student whose attempt it is, with any doubt about that."""

    student: str = ""  # nobody, where nothing says or the identifiers disagree
    doubt: str = ""
    weak: bool = False  # it could be someone else's, so it never displaces work that is surely the student's
    suspects: tuple[str, ...] = ()  # who may have sent it, where its identifiers disagree


class Claim(msgspec.Struct, frozen=True, gc=False):
    """An attempt that is taken to be a student's. It is `assigned` if a TA has decided so."""

    attempt: Attempt
    doubt: str = ""
    assigned: Decision | None = None


def _may_be_an_id(text: str) -> bool:
    """Return whether some words of a name could be an id. The "3" of "week 3" and the "2027" of a date could not."""
    return len(text) > 2 and not _YEAR.fullmatch(text)


def _in_name(piece: str, stated: str | None, directory: Directory) -> str | None:
    """Return the student whose id is the file's or folder's name, or a run of whole words in that name."""
    stem = _ENDING.sub("", piece).removeprefix("Copy of ")
    look_up = directory.find if _may_be_an_id(stem) else directory.exactly
    if whole := look_up(stem):
        return whole
    words = _BREAK.split(stem)[:40]  # the words are at the even places, and what parts them at the odd ones
    runs = {
        "".join(words[start:end]) for start in range(0, len(words), 2) for end in range(start + 1, len(words) + 1, 2)
    }
    found = {directory.exactly(run) for run in runs if _may_be_an_id(run)} - {None}
    if stated in found:
        return stated
    return found.pop() if len(found) == 1 else None


def _foreign(sender: str, attempt: Attempt) -> str:
    """Return the doubt about a notebook whose student line names someone other than its sender."""
    return f"It came from {sender}, whose variant it is marked against, but says it is {attempt.student}'s."


def _under_another_name(name: str, student: str, directory: Directory) -> Owner | None:
    """Return a disputed owner if the name is another student's and not this one's, or else None."""
    namesake, own = directory.namesake(name) if name else None, directory.students[student].name
    if namesake in (None, student) or (own and names_agree(name, own)):
        return None
    doubt = f"it is {student}'s, but was sent under the name {name}, which the roster gives to {namesake}"
    return Owner(doubt=doubt, suspects=(student, str(namesake)))


def _from_names(attempt: Attempt, stated: str | None, directory: Directory) -> Owner:
    """Return the owner that a file's path or its own student line names, for a file that no LMS vouches for."""
    origin = attempt.origin
    batch, *pieces = [own_words(piece) for piece in attempt.file.split("/")]
    # The first piece is the TA's own name for the batch, so only a whole id counts there.
    named = [directory.exactly(_ENDING.sub("", batch)), *(_in_name(piece, stated, directory) for piece in pieces)]
    sender = next(filter(None, named), stated)
    if sender is None:
        return Owner()
    # Any words in the path may be a person's name, which must not be another student's. Underscores count as spaces
    # only if the path has no id.
    spaced = pieces if any(named) else (piece.replace("_", " ") for piece in pieces)
    possible_names = [words for piece in spaced if " " in piece for words in _ENDING.sub("", piece).split(" - ")]
    for name in (origin.name, *possible_names):
        if disputed := _under_another_name(name, sender, directory):
            return disputed
    if attempt.student and stated != sender:
        return Owner(sender, _foreign(sender, attempt), weak=True, suspects=(sender,))
    if origin.group:
        return Owner(sender, f"It came from the group {origin.group}, but only {sender} gets its marks.")
    # The LMS named a sender whom the roster lacks: by an id, or by an account although that LMS's accounts are known.
    is_stranger = origin.ids or (directory.accounts.get(origin.lms) and not origin.account.startswith("anon_"))
    if is_stranger and origin.lms != "brightspace":
        who = origin.account or next(iter(origin.ids), origin.name)
        return Owner(sender, f"{origin.lms.title()} says {who} sent it, who is not in the roster.", weak=True)
    return Owner(sender)


def senders_of(attempt: Attempt, directory: Directory) -> list[str]:
    """Return every student that the LMS, or a table row's own cells, name as the attempt's sender."""
    origin = attempt.origin
    # Blackboard's ids are the ways in which one name can be split, so the first that fits is the only one.
    ids = [directory.find(*origin.ids) or ""] if origin.lms == "blackboard" else origin.ids
    return directory.everyone(filter(None, ids), {origin.lms: origin.account}) if origin.lms else []


def _of_a_group(attempt: Attempt, stated: str | None, directory: Directory) -> Owner:
    """Return the owner of a group's hand-in: the member whom the notebook names, or else nobody."""
    members = senders_of(attempt, directory)
    if stated in members:
        return Owner(str(stated))
    doubt = f"it came from a group, {', '.join(members)}, and does not say that it is the work of any of them"
    return Owner(doubt=doubt, suspects=tuple(members))


def owner_of(attempt: Attempt, directory: Directory) -> Owner:
    """Return whose an attempt is.

    The sender that an LMS names comes first, then the file's name, and then the notebook's own student line.
    """
    origin = attempt.origin
    stated = directory.find(attempt.student) if attempt.student else None
    if len(origin.members) > 1:  # the LMS lists several senders
        return _of_a_group(attempt, stated, directory)
    senders = senders_of(attempt, directory)
    if len(senders) > 1:
        return Owner(doubt=f"its ids point to different students, {' and '.join(senders)}", suspects=tuple(senders))
    if not senders:
        return Owner() if origin.lms == "table" else _from_names(attempt, stated, directory)
    [sender] = senders
    known_as = directory.students[sender].name
    if origin.lms == "table":
        holder = directory.holder(attempt.variant) if attempt.variant else None
        if holder not in (None, sender):
            return Owner(sender, f"The row has the id of {sender}, but the variant of {holder}.", weak=True)
        return _under_another_name(origin.name, sender, directory) or Owner(sender)
    if origin.lms == "moodle" and known_as and not names_agree(origin.name, known_as) and stated != sender:
        # A team's number can be a participant's too.
        doubt = f"its folder has the number of {sender}, but the name {origin.name}"
        return Owner(doubt=doubt, suspects=(stated or sender,))
    return Owner(sender, _foreign(sender, attempt) if attempt.student and stated != sender else "")
