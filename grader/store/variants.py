"""What makes two variants the same: their data, and not their wording, marks or key."""

import re
from base64 import b32encode
from collections.abc import Collection
from difflib import SequenceMatcher
from hashlib import blake2b, sha256
from typing import Any

import msgspec

from grader.store.key import Questions
from problems.answers.choice import Choice
from problems.questions.question import Question

_WORD = re.compile(r"\w+|[-+*/^<>=]")  # or a sign, but no punctuation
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


def variant_code(questions: Questions, taken: Collection[str] = (), sitting: int = 0) -> str:
    """A digest of the data, so it tells nothing about the seed. It is none that is `taken` by the student's others."""
    statements: list[str] = []
    digest = sha256(msgspec.json.encode([_printed(question, statements) for question in questions.values()]))
    if statements:  # their order tells one shuffle from another
        digest.update(msgspec.json.encode(sorted(range(len(statements)), key=statements.__getitem__)))
    digest.update(b"make-up" * sitting)  # which has a code of its own, even with the same data
    while (code := "{}-{}".format(*_halves(digest.digest()))) in taken:
        digest.update(code.encode())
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


def _is_typo(old: str, new: str) -> bool:
    """One letter added, dropped, changed or moved. One in front may make the opposite, as in "never"."""
    if old == new or not (old + new).isalpha() or max(len(old), len(new)) < 3 or old == new[1:] or new == old[1:]:
        return old == new
    kept = sum(block.size for block in SequenceMatcher(None, old, new, False).get_matching_blocks())
    return kept >= max(len(old), len(new)) - 1


def _same_but_for_typos(old: str, new: str) -> bool:
    were, are = _WORD.findall(old.casefold()), _WORD.findall(new.casefold())
    return len(were) == len(are) and all(map(_is_typo, were, are))


def _own_words(question: Question) -> str:
    """What the instructor wrote: the whole prompt, or the statements in a built-in one."""
    if not question.own:
        _data(question.given, statements := list[str]())
        return " ".join(statements)
    from templates.wording import Wording

    wording = Wording(question, 0)
    blocks = [*wording.own_situation(), *(block for name in question.parts for block in wording.prompt(name))]
    return " ".join(block for block in blocks if isinstance(block, str))


def same_question(old: Question, new: Question) -> bool:
    """Other words make the same question if the key stays, and another key does if the words stay but for typos."""
    if not same_data(old, new):
        return False
    if old.kind == "written":  # it has only its words to be known by
        were, are = _own_words(old), _own_words(new)
        return were in are or _is_reworded(were, are)
    answers = (msgspec.json.encode([part.answer for part in each.parts.values()]) for each in (old, new))
    if bool(old.own) != bool(new.own) or len(set(answers)) == 1:
        return True
    return _same_but_for_typos(_own_words(old), _own_words(new))


def _as_true_as(now: list[dict[str, Any]], rows: list[dict[str, Any]], one_is_right: bool) -> list[dict[str, Any]]:
    """A statement that has gone stays as it was, unless another has become the one right option."""
    by_text, texts = {each["text"]: each for each in now}, {each["text"] for each in rows}

    def successor(text: str) -> dict[str, Any] | None:
        alike = [each for each in now if each["text"] not in texts and _is_reworded(text.lower(), each["text"].lower())]
        found = by_text.get(text) or (alike[0] if len(alike) == 1 else None)
        # Other words stay with their truth, so that a "not" that has been added is not taken for a corrected key.
        return found | {"text": text} if found and _same_but_for_typos(text, found["text"]) else found

    found = [successor(each["text"]) for each in rows]
    gone = {"true": False} if one_is_right and any(each and each["true"] for each in found) else {}
    return [new or old | gone for old, new in zip(rows, found)]


def _are_statements(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(e, dict) and {"text", "true"} <= e.keys() for e in value)


def with_truths_of(now: Question, old: Question) -> dict[str, Any]:
    """The old data, each of whose statements or options is as true as it is now."""
    one_is_right = all(isinstance(part.type, Choice) for part in now.parts.values())
    names = [name for name, rows in old.given.items() if _are_statements(rows) and _are_statements(now.given.get(name))]
    return old.given | {name: _as_true_as(now.given[name], old.given[name], one_is_right) for name in names}


def lacks_right_option(old: Question, now: Question) -> bool:
    """Has a choice been corrected so that none of the options that it had is right?"""
    options = with_truths_of(now, old).get("options") if old.kind == now.kind == "choice" else None
    return bool(options and _are_statements(options) and not any(each["true"] for each in options))


def data_digest(kind: str, given: bytes) -> str:
    """The same for two students if one's solution would help the other, as it does however options are shuffled."""
    if b'"true"' in given:
        statements: list[str] = []
        given = msgspec.json.encode([_data(msgspec.json.decode(given), statements), sorted(statements)])
    return blake2b(kind.encode() + given, digest_size=6).hexdigest()
