"""Read who sent each file of an LMS's bulk download, and when, from the names that the LMS gave its files and folders.

A bulk download is the zip of a whole class's work that a TA fetches from the LMS. Its names look like these:

    Canvas       doejane_LATE_4101_880012_week3.ipynb
    Moodle       Jane Doe_5512_assignsubmission_file/week3.ipynb
    Blackboard   Week 3_jdoe_attempt_2031-03-14-09-30-00_week3.ipynb
    Brightspace  4101-77 - Jane Doe - Mar 14, 2031 930 AM - week3.ipynb

Each of these LMSs has one function, which takes one piece of a path (a folder's or a file's name) and returns an
`Origin`, or None if the name is not in its style. Gradescope lists the senders in a file of its own instead.
"""

import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from grader.lms.times import iso_time
from grader.store.origins import Origin

# The start of a name such as doejane_LATE_4101_880012_week3.ipynb. Canvas writes the sender's name in any script, but
# with no spaces or capitals.
_CANVAS = re.compile(
    r"(?:(?:(?P<flagged>[^\sA-Z]*)[_-])?(?P<late>LATE|(?<=[_-])late)_"  # the name and a flag: "doejane_LATE_"
    r"|(?P<name>[^\sA-Z]*?)_"  # or, with no flag to end it, the shortest name that fits: "doejane_"
    r"|(?=anon_))"  # or no name, where marking is anonymous
    r"(?:(?P<account>[1-9][0-9]*)|anon_(?P<code>[A-Za-z0-9]+))_"  # the sender: "4101_" or "anon_x7Qa_"
    r"(?:(?P<serial>[1-9][0-9]{0,17})_|(?=(?:link|text)\.html$))"  # the file's number, which a link or a text lacks
)
# Names that would fit that pattern by chance.
_NOT_CANVAS = re.compile(
    r"(?:submissions?|gradebook|download|export)_"  # a whole download's, such as submissions_12_345_all
    r"|(?:[^_]*_)?(?:20[2-9][0-9]_[0-9]{1,2}|[0-9]{1,2}_[0-9]{1,2}_20[2-9][0-9])(?![0-9])"  # a date: quiz_2031_3_14
)
# A name and a participant's number. The default group has no number.
_MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<account>[0-9]+))?_assignsubmission_")
# The usual words in the name of a team, such as "Group 3" or "Team_A". No letter may touch the word, so "Steam" is
# none. A team with another name is noticed later, when that name is not its number's owner's (matching/owners.py).
_TEAM = re.compile(r"(?i)(?<![^\W\d])(?:team|group|gruppe|groupe|grupo|gruppo|groep|equipo|[eé]quipe)(?![^\W\d])")
# A title and a username, the local word for "attempt", a time, and then a file or the receipt's ending.
_BLACKBOARD = re.compile(r"(?P<title_and_user>.+)_[^_0-9]+_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:_|(?P<receipt>\.txt$))")
# The sender's number and the assignment's; a name; a time; and a file's own name. The look-ahead rules out a folder
# that starts with an academic year, such as "2030-31 - Week 3".
_BRIGHTSPACE = re.compile(
    r"(?!20[0-9]{2}-(?:20)?[0-9]{2} )(?P<account>[0-9]+)-[0-9]+ - (?P<name>.+?)"
    r"(?: ?- (?P<time>.*[0-9]{4}.*?)(?: - .*)?)?"
)
_LONGEST_NAME = 400  # no more of a name is matched, so that a very long one cannot make the patterns slow


def _canvas(piece: str) -> Origin | None:
    if not (match := _CANVAS.match(piece)) or _NOT_CANVAS.match(piece):
        return None
    name, account = match["flagged"] or match["name"] or "", match["account"] or f"anon_{match['code']}"
    # `prefix` is how the feedback's file must be named to reach the sender. Canvas takes the first two numbers in that
    # for the sender's and the file's, so a sender's name that has a number in it is replaced by "student".
    prefix = "student" + match[0][len(name) :] if any(map(str.isdigit, name.split("_"))) else match[0]
    return Origin(
        "canvas", account, name=name, serial=int(match["serial"] or 0), late=bool(match["late"]), prefix=prefix,
        upload=PurePosixPath(piece).suffix.lower(),
    )  # fmt: skip


def _moodle(piece: str) -> Origin | None:
    if not (match := _MOODLE.match(piece)):
        return None
    name, account = match["name"], match["account"]
    # A team's folder names no person. But before Moodle 4.1 a member's own folder had the team's name too, as in
    # "Team A-Jane Doe_5512", which the pattern knows by a dash and then two words.
    if not account or (_TEAM.search(name) and not re.search(r"-\S+ \S", name)):
        return Origin("moodle", group=name)
    return Origin("moodle", account, name=name, prefix=f"{match[0]}file/")


def _blackboard(piece: str) -> Origin | None:
    if not (match := _BLACKBOARD.match(piece)) or not (time := iso_time(match["time"])):
        return None
    # Both the title and the username may hold underscores, so offer each tail as the username, the longest first.
    words = match["title_and_user"].split("_")
    ids = tuple("_".join(words[start:]) for start in range(1, len(words)))
    # The download itself is called gradebook_COURSE_TITLE_TIME.
    return Origin("blackboard", ids=ids, time=time) if ids and words[0] != "gradebook" else None


def _brightspace(piece: str) -> Origin | None:
    match = _BRIGHTSPACE.fullmatch(piece)
    if not match:
        return None
    name = match["name"].split(" - ")[0]
    # Some sites put the username or the student number before the name.
    ids = tuple(word for word in name.split()[:1] if any(map(str.isdigit, word)))
    written_time = match["time"] or ""
    time = iso_time(written_time)
    return Origin("brightspace", match["account"], ids, name, time, unclear_time="" if time else written_time)


_PATTERNS: tuple[Callable[[str], Origin | None], ...] = (_moodle, _blackboard, _brightspace, _canvas)


def origin_of(path: str, described: dict[str, Origin]) -> Origin:
    """Return the origin that the outermost LMS name in a path gives.

    The LMS made that name, and the student made those inside it. `described` has the origins of the names that
    Gradescope lists.
    """
    for piece in path.split("/"):
        if piece in described:
            return described[piece]
        if "_" not in piece and " - " not in piece:  # every LMS's names have one or the other
            continue
        for pattern in _PATTERNS:
            if origin := pattern(piece[:_LONGEST_NAME]):
                return origin
    return Origin()


def origin_in_batch(path: str, described: dict[str, Origin], is_alone: bool) -> Origin:
    """Return the origin of a file whose path starts with the folder or zip that the TA named.

    Anyone may have chosen that first name, so the names inside it usually decide. But it may also be one sender's own
    folder or zip. Canvas's and Brightspace's names are easily hit by chance, so these count only round a single
    notebook: `is_alone` says that the folder or zip holds no more than one.
    """
    batch, _, within = path.partition("/")
    inner, outer = origin_of(within, described), origin_of(batch, described)
    is_sure = outer.lms in ("moodle", "gradescope") or outer.time
    return outer if is_sure or (is_alone and not inner.lms) else inner


def own_words(piece: str) -> str:
    """Return the part of a name that the student chose. The LMS's own numbers could be taken for an id."""
    if not origin_of(piece, {}).lms:
        return piece
    lms_part = _MOODLE.match(piece) or _BLACKBOARD.match(piece) or _CANVAS.match(piece)
    if lms_part:
        return piece[lms_part.end() :]
    # Brightspace ends a file's name with the student's own. A folder's name has no extension, and nothing of theirs.
    has_extension = "." in piece[-8:]
    return piece.rpartition(" - ")[2] if has_extension else ""


def is_receipt(path: str) -> bool:
    """Return whether a file is the receipt that Blackboard puts beside each upload."""
    match = _BLACKBOARD.match(path.rpartition("/")[2][:_LONGEST_NAME])
    return bool(match and match["receipt"])


def _ids(person: dict[str, Any]) -> tuple[str, ...]:
    """Return the student id and the e-mail address of one of Gradescope's submitters."""
    given = (person.get(":sid"), person.get(":email"))
    return tuple(
        identifier for identifier in given if isinstance(identifier, str) and identifier not in ("", "~", "null")
    )


def gradescope_origins(metadata: bytes) -> dict[str, Origin]:
    """Return the origin of each submission's folder or file, read from submission_metadata.yml."""
    import yaml

    # The base loader keeps the id 0123 as text. Real exports have had a bare "..." between entries.
    entries: Any = yaml.load(re.sub(rb"(?m)^\.\.\.\r?$", b"", metadata), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    origins = {}
    for name, entry in entries.items():
        members = tuple(map(_ids, entry.get(":submitters") or []))
        origins[name] = Origin(
            "gradescope",
            ids=sum(members, ()),
            time=iso_time(str(entry.get(":created_at", ""))),
            members=members if len(members) > 1 else (),
        )
    return origins
