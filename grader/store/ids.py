"""Compare students' ids, turn them into safe file names, and make ids for content from its digest."""

import re
import unicodedata
from hashlib import sha256

import msgspec

_PLAIN = re.compile(r"[A-Za-z0-9]{1,80}")  # an id that can be a file's name as it is, as most can
# Names that Windows keeps for devices, with any ending.
_RESERVED = re.compile(r"(?i)(?:con|prn|aux|nul|com.|lpt.)(?:\.|$)")


def caseless(student: str) -> str:
    """Return an id in a form in which case, and the way that an accent is stored, make no difference."""
    return student.strip().lower() if student.isascii() else unicodedata.normalize("NFKC", student.strip()).casefold()


def file_stem(student: str) -> str:
    """Return a file name for an id that is safe on every system and in every locale.

    An id that had to be changed gets a digest, so that no two ids share a name.
    """
    if _PLAIN.fullmatch(student) and not _RESERVED.match(student):
        return student
    unaccented = unicodedata.normalize("NFKD", student).encode("ascii", "ignore").decode()
    # Unsafe characters, a leading dot or dash, a trailing dot, or nothing at all.
    stem = re.sub(r"[^\w@.+-]|^[.-]|\.$|^$", "_", unaccented)[:80]
    if stem == student and not _RESERVED.match(stem):
        return stem
    return f"{stem.replace('.', '_')}-{sha256(caseless(student).encode()).hexdigest()[:8]}"


def digest_of(*values: object) -> str:
    """Return a short digest of any values that JSON can hold."""
    return sha256(msgspec.json.encode(values)).hexdigest()[:24]
