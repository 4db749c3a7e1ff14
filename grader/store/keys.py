"""The key and the keys that it replaced, opened so that one student's questions cost little in any class."""

import re
from collections.abc import Callable
from functools import cache
from hashlib import sha1
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.store.folder import KEY, KEY_INDEX, Staging, cache_bytes, read_cache
from grader.store.ids import digest_of
from grader.store.key import Key, key_from, require_key
from grader.store.likeness import likeness
from grader.store.program import program_digest
from grader.store.variants import data_digest
from problems.errors import InputError

_FORMER = re.compile(r"key-([1-9][0-9]*)\.json")  # key-1.json and on


class _Part(msgspec.Struct, gc=False):
    text: str = ""


class _Question(msgspec.Struct, gc=False):
    kind: str
    given: msgspec.Raw
    parts: dict[str, _Part]


_glance = msgspec.json.Decoder(dict[str, _Question])


class Place(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Where one student's questions are in the file, and what the class's reports need of them."""

    start: int
    length: int
    digest: str
    data: str  # a digest of each question's data, with spaces between
    texts: str  # the likeness of each part's answer, with NUL between


class _Index(msgspec.Struct):
    stamp: str
    key: bytes  # JSON, without anyone's questions
    places: dict[str, Place]


def _digest(stored: bytes) -> str:
    return sha1(stored).hexdigest()[:20]


def _stamp(path: Path) -> str:
    status = path.stat()
    return digest_of(status.st_size, status.st_mtime_ns, str(status.st_ino), program_digest())


def _index(path: Path) -> _Index:
    stamp, data = _stamp(path), path.read_bytes()
    key, places, end = key_from(path, data), {}, 0
    for student, record in key.students.items():
        stored = bytes(record.questions)
        # Searching for the start alone is far quicker, and only a hand-edited key could make that ambiguous.
        start = data.index(stored[:200], end)
        start = start if data.startswith(stored, start) else data.index(stored, end)
        end, questions = start + len(stored), _glance.decode(stored).values()
        givens = " ".join(data_digest(q.kind, bytes(q.given)) for q in questions)
        texts = "\0".join(likeness(part.text) for question in questions for part in question.parts.values())
        places[student] = Place(start, len(stored), _digest(stored), givens, texts)
    light = {student: replace(record, questions=msgspec.Raw(b"{}")) for student, record in key.students.items()}
    return _Index(stamp, msgspec.json.encode(replace(key, students=light)), places)


class Keys:
    """`key` has everything but the students' questions. With `staging`, the keys are as that will leave them."""

    def __init__(self, folder: Path, staging: Staging | None = None) -> None:
        self.folder = folder
        self._path: Callable[[str], Path] = staging.current if staging else cache(folder.joinpath)
        if not (staging and staging.has(KEY)):
            require_key(folder)
        cached = read_cache(folder / KEY_INDEX, _Index)
        self._index = cached if cached and cached.stamp == _stamp(self._path(KEY)) else _index(self._path(KEY))
        self._is_cached = self._index is cached
        self.key = key_from(folder / KEY, self._index.key)
        self.roster_digest = sha1(self._index.key).hexdigest()
        self.places = self._index.places
        paths = [*folder.glob("key-*.json"), *(staging.waiting.glob("key-*.json") if staging else ())]
        self.numbers = sorted({int(match[1]) for path in paths if (match := _FORMER.fullmatch(path.name))})
        self.former_stamps = [_stamp(self._path(f"key-{number}.json")) for number in self.numbers]
        self._former: dict[int, Key] = {}

    @property
    def replaced(self) -> int:
        """How many keys have been replaced."""
        return max([self.key.replaced, *self.numbers])

    def is_current(self) -> bool:
        return self._index.stamp == _stamp(self._path(KEY))

    def keep_index(self, staging: Staging) -> None:
        if not self._is_cached:
            staging.write(KEY_INDEX, cache_bytes(self._index))

    def stored(self, student: str) -> bytes:
        """The student's questions, for `questions_of`."""
        place = self.places[student]
        with self._path(KEY).open("rb", buffering=0) as file:
            file.seek(place.start)
            stored = file.read(place.length)
        if _digest(stored) != place.digest:
            raise InputError(f"{self._path(KEY)} changed while it was being read. Try again.")
        return stored

    def answers(self, student: str) -> dict[str, str]:
        """Each part's right answer, as it would be typed."""
        questions = _glance.decode(self.stored(student)).values()
        return {name: part.text for question in questions for name, part in question.parts.items()}

    def replaced_data(self, student: str) -> set[tuple[str, str]]:
        """Each question's name and the digest of its data, in the variants that the student had before."""
        records = filter(None, (self.former(number).students.get(student) for number in self.numbers))
        stored = {
            each.variant: each.questions for each in records if each.variant != self.key.students[student].variant
        }
        questions = (pair for each in stored.values() for pair in _glance.decode(each).items())
        return {(name, data_digest(q.kind, bytes(q.given))) for name, q in questions if name in self.key.outline}

    def former(self, number: int) -> Key:
        if number not in self._former:
            path = self._path(f"key-{number}.json")
            self._former[number] = key_from(path, path.read_bytes())
        return self._former[number]
