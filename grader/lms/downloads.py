"""What the names in an LMS's bulk download say of who sent each file, and when."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

from grader.store.origins import Origin

_CANVAS = re.compile(
    r"(?:(.*?)_)??((?:LATE|late)_)?(?:([0-9]+)|anon_([A-Za-z0-9]+))_(?:([0-9]{1,18})_|(?=(?:link|text)\.html$))"
)
_MOODLE = re.compile(r"(.*)_([0-9]+)_assignsubmission_")
_BLACKBOARD = re.compile(r"(.+)_[^\W\d_]+_([0-9]{4}(?:-[0-9]{2}){5})(?:_|(\.txt$))")
_BRIGHTSPACE = re.compile(r"([0-9]+)-[0-9]+ - (.+?)(?: ?- (.*[0-9]{4}.*?)(?: - .*)?)?")
_TIMES = (
    "%Y-%m-%d-%H-%M-%S", "%b %d, %Y %I%M %p", "%B %d, %Y %I%M %p", "%d %B %Y %I%M %p", "%d %B, %Y %I%M %p",
    "%d %b %Y %I%M %p", "%d %B %Y %H:%M", "%d %B %Y %H%M", "%d %B, %Y %H%M", "%b %d, %Y %H%M",
    "%Y/%m/%d %I:%M:%S %p", "%Y/%m/%d %H:%M:%S", "%Y/%m/%d %H:%M",
)  # fmt: skip


def moment(text: str) -> str:
    """In ISO form, or "" for a spelling that could be misread, like 03/04/2031."""
    text = " ".join(text.split())
    with suppress(ValueError):
        return datetime.fromisoformat(re.sub(r" (?=Z$|[-+][0-9:]{4,5}$)", "", text)).isoformat(timespec="seconds")
    # Forms adds a zone's nickname; Brightspace writes 1:05 as 105.
    text = re.sub(r" (?:[A-Z]{3,4}|GMT[-+][0-9:]+)$", "", text)
    text = re.sub(r" ([0-9]{3})(?= [AP]M$|$)", r" 0\1", text)
    for spelling in _TIMES:
        with suppress(ValueError):
            return datetime.strptime(text, spelling).isoformat()
    return ""


def moments(texts: list[str]) -> list[str]:
    """A column of times. One date such as 3/14/2031 settles whether the day or the month comes first."""
    dates = [re.fullmatch(r"([0-9]{1,2})[/.]([0-9]{1,2})[/.]([0-9]{4}),? (.*)", text) for text in texts]
    days = {field for date in dates if date for field in (1, 2) if int(date[field]) > 12}
    day = days.pop() if len(days) == 1 else 0
    return [moment(f"{d[3]}/{d[3 - day]}/{d[day]} {d[4]}" if d and day else text) for d, text in zip(dates, texts)]


def _canvas(piece: str) -> Origin | None:
    match = _CANVAS.match(piece)
    # Canvas writes names in lower case with no spaces; "Quiz 3_2031_03_x.ipynb" is a student's own name for a file.
    if not match or not (match[4] or (match[1] and re.fullmatch(r"[\w-]+", match[1]) and match[1] == match[1].lower())):
        return None
    late = bool(match[2]) or match[1] == "LATE" or (match[1] or "").endswith("-late")
    return Origin("canvas", match[3] or f"anon_{match[4]}", serial=int(match[5] or 0), late=late, prefix=match[0])


def _moodle(piece: str) -> Origin | None:
    match = _MOODLE.match(piece)
    return match and Origin("moodle", match[2], name=match[1], prefix=f"{match[0]}file/")


def _blackboard(piece: str) -> Origin | None:
    if not (match := _BLACKBOARD.match(piece)) or not moment(match[2]):
        return None
    # Both the title and the username may hold underscores, so offer each tail, the longest first.
    words = match[1].split("_")
    return Origin("blackboard", ids=tuple("_".join(words[at:]) for at in range(1, len(words))), time=moment(match[2]))


def _brightspace(piece: str) -> Origin | None:
    match = _BRIGHTSPACE.fullmatch(piece)
    if not match:
        return None
    name = match[2].split(" - ")[0]
    # Some sites put the username or the student number before the name.
    ids = tuple(word for word in name.split()[:1] if re.search("[0-9]", word))
    time = moment(match[3] or "")
    return Origin("brightspace", match[1], ids, name, time, "" if time else match[3] or "")


_PATTERNS: tuple[Callable[[str], Origin | None], ...] = (_moodle, _blackboard, _brightspace, _canvas)


def origin_of(path: str, described: dict[str, Origin]) -> Origin:
    """The outermost name decides: the LMS made that one, and the student those inside it."""
    for piece in path.split("/"):
        if piece in described:
            return described[piece]
        for pattern in _PATTERNS if "_" in piece or " - " in piece else ():
            if origin := pattern(piece[:400]):
                return origin
    return Origin()


def own_words(piece: str) -> str:
    """The part of a name that the student chose. The LMS's own numbers could be taken for someone's id."""
    if not origin_of(piece, {}).lms:
        return piece
    made = _CANVAS.match(piece) or _MOODLE.match(piece) or _BLACKBOARD.match(piece)
    return piece[made.end() :] if made else piece.rpartition(" - ")[2] * ("." in piece[-8:])


def is_receipt(path: str) -> bool:
    match = _BLACKBOARD.match(path.rpartition("/")[2][:400])
    return bool(match and match[3])


def gradescope_origins(metadata: bytes) -> dict[str, Origin]:
    """Each submission's folder or file, from submission_metadata.yml."""
    import yaml

    # The base loader keeps the id 0123 as text. Real exports have had a bare "..." between entries.
    entries: Any = yaml.load(re.sub(rb"(?m)^\.\.\.\r?$", b"", metadata), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    origins = {}
    for name, entry in entries.items():
        people = entry.get(":submitters") or []
        ids = [person.get(field) for person in people for field in (":sid", ":email")]
        known = tuple(each for each in ids if isinstance(each, str) and each not in ("", "~", "null"))
        origins[name] = Origin("gradescope", ids=known, time=moment(str(entry.get(":created_at", ""))))
    return origins
