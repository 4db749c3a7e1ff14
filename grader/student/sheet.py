"""Pack and unpack the sheet that a notebook carries, so that it can be checked without the course's records.

The `Sheet` is the quiz's outline: its parts, and what type of answer each takes. In a practice notebook it has the
answers too. It is written into the notebook's set-up cell as one line of text, "kmquiz1:eJyr...", from which
`quiz.check()` reads it back on the student's own computer.
"""

import re
import zlib
from base64 import b64decode, b64encode
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from grader.store.key import Sheet
from problems.errors import InputError

MAX_UNPACKED = 10 * 2**20
# What `packed` writes: a label and Base64.
PACKED = re.compile(r"kmquiz1:[A-Za-z0-9+/=]+")


def packed(sheet: Sheet) -> str:
    """Return the sheet as compressed text.

    That keeps the cell short and a practice answer out of sight. It does not keep a secret.
    """
    # The sheet's `phrases` are the words of a sample variant, which hold a solution, so no notebook may carry them.
    return _compressed(msgspec.json.encode(replace(sheet, phrases={})))


@lru_cache(8)  # the students of a graded quiz mostly have the same sheet
def _compressed(encoded: bytes) -> str:
    return "kmquiz1:" + b64encode(zlib.compress(encoded)).decode()


def unpacked(text: str) -> Sheet:
    """Return the sheet in a packed text, which a student may have damaged."""
    try:
        data = zlib.decompressobj().decompress(b64decode(text.partition(":")[2]), MAX_UNPACKED)
        return msgspec.json.decode(data, type=Sheet)
    except (ValueError, zlib.error, msgspec.DecodeError):
        raise InputError("the set-up cell has been changed. Copy it back from the notebook as it was issued.") from None
