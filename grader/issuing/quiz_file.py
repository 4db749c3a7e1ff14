"""Read and check quiz.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from grader.grading.policy import SETTINGS, as_stated
from grader.issuing.entries import read_entry
from grader.issuing.entry import Entry
from grader.issuing.images import with_images
from grader.issuing.stated import Amount, Defaults, QuestionEntry, priceable
from grader.store.key import Mode
from grader.store.results import Policy
from grader.store.tables import text_in
from problems.drawing.variant import Recipe
from problems.errors import InputError, unknown
from problems.questions.marking import DECIMALS
from problems.questions.stated import converted
from templates.authored import in_dollars

MAX_BYTES, MAX_QUESTIONS = 2**20, 100
_BACKSLASHES = "Put text that has backslashes, such as TeX, in 'single quotes'."
_NAME = re.compile(r"\w[\w .-]{0,59}")  # up to 60 characters that a file's name may hold
# In double quotes, TOML turns the \f of \frac and the \n of \nu into control characters.
_SPOILT_TEX = re.compile(r"[\b\f\r]|\A(?:[^$]*+\$[^$]*+\$)*?[^$]*+\$[^$]*[\t\n][a-z][^$]*+\$")


class QuizEntry(msgspec.Struct, frozen=True):
    name: str
    seed: str | int
    question: list[dict[str, Any]]
    title: str = ""
    intro: str = ""
    mode: Mode = "graded"
    decimals: Annotated[int, Meta(ge=0, le=8)] = DECIMALS
    partial: bool = False
    credit: dict[str, Amount] = {}
    versions: Annotated[int, Meta(ge=1, le=26)] = 0
    install: str = ""
    due: str = ""
    late_penalty: str = ""
    grace: str = ""
    attempt: str = ""


_OF_THE_QUIZ_ALONE = set(QuizEntry.__struct_fields__) - set(QuestionEntry.__struct_fields__)


@dataclass(frozen=True)
class Quiz:
    path: Path
    text: str
    settings: QuizEntry
    entries: tuple[Entry, ...]
    fingerprint: str
    policy: dict[str, str]

    @property
    def recipes(self) -> list[Recipe]:
        return [entry.recipe for entry in self.entries]

    def __reduce__(self) -> tuple[Any, ...]:
        """Kinds hold functions, so a worker is sent the text and reads it again."""
        return _parsed_once, (self.path, self.text, self.fingerprint)


def _check_tex(value: Any) -> None:
    if isinstance(value, str) and _SPOILT_TEX.search(value):
        raise InputError(f"a backslash in {value[:40]!r} has become a control character. {_BACKSLASHES}")
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _check_tex(item)


def _quiz(path: Path, text: str) -> Quiz:
    data = tomllib.loads(text)
    if not isinstance(data.setdefault("question", []), list):
        raise InputError("write [[question]], with two brackets, above each question.")
    if "intro" in data:
        _check_tex(data["intro"])
        data["intro"] = with_images(in_dollars(data["intro"]), path.parent)
    # The policy is no part of what is issued, so it stays out of the fingerprint.
    policy = {name: str(data.pop(name)) for name in SETTINGS if name in data}
    as_stated(Policy(), policy, {})
    settings = converted(data | policy, QuizEntry, "setting")
    if not _NAME.fullmatch(settings.name) or not str(settings.seed).strip():
        raise InputError('name must be up to 60 letters, digits, spaces, ".", "_" or "-", and seed must not be empty.')
    if not 0 < len(settings.question) <= MAX_QUESTIONS:
        raise InputError(f"a quiz needs 1 to {MAX_QUESTIONS} [[question]] sections.")
    entries, names = [], set[str]()
    defaults = Defaults(path.parent, settings.decimals, settings.partial, settings.credit)
    for at, stated in enumerate(settings.question):
        name = str(stated.get("id") or f"q{at + 1}")
        try:
            _check_tex(stated)
            for misplaced in stated.keys() & _OF_THE_QUIZ_ALONE:
                raise InputError(f'"{misplaced}" is a setting of the whole quiz. Move it above the first [[question]].')
            data["question"][at] = with_images(stated, path.parent)
            entries.append(read_entry(name, data["question"][at], defaults))
            own = {each.lower() for each in (name, *entries[-1].recipe.asks)}
            if clash := own & names:
                raise InputError(f'an earlier question or part is also called "{min(clash)}". Give it another id.')
            names |= own
        except InputError as error:
            raise InputError(f"question {name}: {error}") from None
    known = {mistake for entry in entries for mistake in priceable(entry.recipe.kind)}
    for name in settings.credit.keys() - known:
        raise unknown("mistake under credit", name, sorted(known))
    # Of the file's own values, so that neither comments nor a later release's new settings change it.
    meaning = msgspec.json.encode(data, order="sorted")
    return Quiz(path, text, settings, tuple(entries), sha256(meaning).hexdigest(), policy)


def parse_quiz(path: Path, text: str) -> Quiz:
    try:
        return _quiz(path, text)
    except tomllib.TOMLDecodeError as error:
        advice = _BACKSLASHES if "\\" in str(error) else 'Text needs straight "quotes", and so does a time.'
        raise InputError(f"{path} is not valid TOML: {error}. {advice}") from None
    except RecursionError:
        raise InputError(f"{path} has brackets nested too deeply.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


@lru_cache(4)
def _parsed_once(path: Path, text: str, fingerprint: str) -> Quiz:
    return parse_quiz(path, text)


def read_quiz(path: Path) -> Quiz:
    path = path / "quiz.toml" if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"{path} does not exist. `kmquiz init` writes a quiz file to start from.")
    text = text_in(path, MAX_BYTES)
    if text is None:
        raise InputError(f"{path} is not a quiz file: that is plain text of up to 1 MB.")
    return parse_quiz(path, text.replace("\r\n", "\n").replace("\r", "\n"))
