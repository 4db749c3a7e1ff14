"""What makes two variants the same: their data, and not their wording, marks or key."""

from base64 import b32encode
from difflib import SequenceMatcher
from hashlib import blake2b, sha256
from typing import Any

import msgspec

from grader.store.key import Questions
from problems.questions.question import Question

REWORDED = 0.8  # a statement that is less like the old one than this is another statement


def _data(given: Any, statements: list[str]) -> Any:
    """An instructor's own statement is wording and key, so only its place is data. Its text goes to `statements`."""
    if isinstance(given, dict):
        if "text" in given and "true" in given:
            statements.append(given["text"])
            return "own"
        return {name: _data(value, statements) for name, value in given.items()}
    return [_data(value, statements) for value in given] if isinstance(given, list | tuple) else given


def _printed(question: Question, statements: list[str]) -> tuple[Any, ...]:
    parts = [(name, part.ask, part.form, part.options) for name, part in question.parts.items()]
    return question.kind, _data(question.given, statements), parts


def variant_code(questions: Questions, unlike: str = "", sitting: int = 0) -> str:
    """A digest of the data, so it tells nothing about the seed. It is never `unlike`, the code of other data."""
    digest = sha256(msgspec.json.encode([_printed(question, []) for question in questions.values()]))
    digest.update(b"make-up" * sitting)  # which has a code of its own, even with the same data
    while (code := "{}-{}".format(*_halves(digest.digest()))) == unlike:
        digest.update(unlike.encode())
    return code


def _halves(digest: bytes) -> tuple[str, str]:
    letters = b32encode(digest).decode()
    return letters[:4], letters[4:8]


def same_data(old: Question, new: Question) -> bool:
    """Would a student who answered the one have answered the other?"""
    were: list[str] = []
    are: list[str] = []
    if msgspec.json.encode(_printed(old, were)) != msgspec.json.encode(_printed(new, are)):
        return False
    moved = any(text in are and text != now for text, now in zip(were, are))
    return not moved and all(map(_is_reworded, were, are))


def _is_reworded(old: str, new: str) -> bool:
    """Another number makes another statement, however alike the two look."""
    same_digits = list(filter(str.isdigit, old)) == list(filter(str.isdigit, new))
    return same_digits and SequenceMatcher(None, old, new, False).ratio() >= REWORDED


def data_digest(kind: str, given: bytes) -> str:
    """The same for two students if one's solution would help the other, as it does however options are shuffled."""
    if b'"true"' in given:
        statements: list[str] = []
        given = msgspec.json.encode([_data(msgspec.json.decode(given), statements), sorted(statements)])
    return blake2b(kind.encode() + given, digest_size=6).hexdigest()
