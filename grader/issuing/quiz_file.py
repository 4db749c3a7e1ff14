"""Read and check quiz.toml."""

import keyword
import re
import tomllib
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from grader.kinds import blamed_on, find_kind
from grader.store.key import Mode
from grader.store.tables import as_text
from problems.drawing.contract import check_heeded
from problems.drawing.variant import Recipe
from problems.errors import InputError, unknown
from problems.kind import AnyKind, Settings
from problems.questions.given import read_given
from problems.questions.marking import DECIMALS
from problems.questions.question import Form
from problems.questions.stated import converted, fields_of, settings_of

MAX_BYTES, MAX_QUESTIONS = 2**20, 100
_TAKEN = {
    "quiz",
    "student_id",
    "checked",
    "x",
    "y",
    "z",
    "x1",
    "x2",
    "x3",
    "print",
    "student",
    "name",
    "total",
}
_BACKSLASHES = "Put text that has backslashes, such as TeX, in 'single quotes'."
# In double quotes, TOML turns the \f of \frac and the \n of \nu into control characters.
_SPOILT_TEX = re.compile(r"[\b\f\r]|\A(?:[^$]*+\$[^$]*+\$)*?[^$]*+\$[^$]*[\t\n][a-z][^$]*+\$")
Amount = int | float | str


class QuestionEntry(msgspec.Struct, frozen=True):
    """What any question may state. The rest are its kind's own settings."""

    kind: str
    id: str = ""
    ask: str | list[str] = []
    marks: Amount | list[Amount] | None = None
    form: Form = "typed"
    figure: bool = True
    intro: str = ""
    partial: bool | None = None
    follow_through: bool = True
    credit: dict[str, Amount] = {}
    given: dict[str, Any] | None = None


class QuizEntry(msgspec.Struct, frozen=True):
    name: str
    seed: str | int
    question: list[dict[str, Any]]
    title: str = ""
    mode: Mode = "graded"
    decimals: Annotated[int, Meta(ge=0, le=8)] = DECIMALS
    partial: bool = False
    credit: dict[str, Amount] = {}
    versions: Annotated[int, Meta(ge=1, le=26)] = 0
    install: str = ""


@dataclass(frozen=True)
class Quiz:
    path: Path
    text: str
    settings: QuizEntry
    recipes: tuple[Recipe, ...]
    scripts: dict[str, Any]  # for each question; None for a built-in kind
    fingerprint: str

    def __reduce__(self) -> tuple[Any, ...]:
        """Kinds hold functions, so a worker is sent the text and reads it again."""
        return _parsed_once, (self.path, self.text, self.fingerprint)


def _check_tex(value: Any) -> None:
    if isinstance(value, str) and _SPOILT_TEX.search(value):
        raise InputError(f"a backslash in {value[:40]!r} has become a control character. {_BACKSLASHES}")
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _check_tex(item)


def _amount(value: Amount, setting: str, most: int) -> Fraction:
    text = str(value).strip()
    if not re.fullmatch(r"[0-9]{1,9}(?:\.[0-9]{1,20}|/0*[1-9][0-9]{0,8})?", text) or Fraction(text) > most:
        raise InputError(f"{setting} must be a number from 0 to {most}, not {value}.")
    return Fraction(text)


def _marks(marks: Amount | list[Amount] | None, parts: int) -> tuple[str, ...]:
    if not isinstance(marks, list):
        return ("1" if marks is None else str(_amount(marks, "marks", 1000) / parts),) * parts
    if len(marks) != parts:
        raise InputError(
            f"marks lists {len(marks)} numbers for {parts} part{'s' * (parts > 1)}. Give one for each ask."
        )
    return tuple(str(_amount(each, "marks", 1000)) for each in marks)


def _credit(entry: QuestionEntry, quiz: QuizEntry, kind: AnyKind) -> dict[str, str]:
    known = [*kind.mistake_names, "transposed"]
    for name in entry.credit:
        if name not in known:
            raise unknown(f"{kind.name} mistake", name, kind.mistake_names)
    prices = {name: share for name, share in (quiz.credit | entry.credit).items() if name in known}
    return {name: str(_amount(share, f"credit for {name}", 1)) for name, share in prices.items()}


def _data(kind: AnyKind, entry: QuestionEntry, stated: dict[str, Any]) -> tuple[Settings, Any]:
    """The kind's own settings, and the given data if there are any."""
    asks = kind.checked_asks([entry.ask] if isinstance(entry.ask, str) else entry.ask)
    for name in (stated.keys() - set(kind.setting_names)) & set(QuizEntry.__struct_fields__):
        raise InputError(f'"{name}" is a setting of the whole quiz. Move it above the first [[question]].')
    if entry.given is None:
        return settings_of(kind, asks, stated, QuestionEntry.__struct_fields__), None
    # A convention, such as `halved`, is both a setting and a given.
    for name in stated.keys() - (fields_of(kind.given).keys() - entry.given.keys()):
        settings_of(kind, asks, {name: stated[name]}, QuestionEntry.__struct_fields__)
        raise InputError(f'given fixes the data, so remove "{name}".')
    try:
        return Settings(asks), read_given(kind.given, stated | entry.given)
    except InputError as error:
        raise InputError(f"in given, {error}") from None


def _recipe(name: str, stated: dict[str, Any], quiz: QuizEntry, folder: Path) -> tuple[Recipe, Any]:
    """With its script, if its kind is the instructor's own."""
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,29}", name):
        raise InputError(f'id = "{name}" cannot name an answer. Use letters, digits and _, such as "q7" or "means".')
    if keyword.iskeyword(name) or name.lower() in _TAKEN:
        raise InputError(f'id = "{name}" is reserved. Choose another.')
    common = {setting: value for setting, value in stated.items() if setting in QuestionEntry.__struct_fields__}
    if "kind" not in common:
        converted(stated, QuestionEntry, "setting")
    entry = converted(common, QuestionEntry, "setting")
    found = find_kind(entry.kind, folder)
    kind = found.kind
    own = {setting: value for setting, value in stated.items() if setting not in common}
    with blamed_on(kind.name, found.source):
        settings, given = _data(kind, entry, own)
        if found.source and given is None:
            check_heeded(kind, settings.asks, own)
    follows = entry.follow_through and any(kind.asks[ask].follows.keys() & settings.asks for ask in settings.asks)
    extras = {
        "intro": entry.intro.strip(),
        "figure": entry.figure,
        "partial": quiz.partial if entry.partial is None else entry.partial,
        "credit": _credit(entry, quiz, kind),
        "own": bool(found.source),
        "source": found.source if follows or found.has_types else "",
    }
    marks = _marks(entry.marks, len(settings.asks))
    return Recipe(name, kind, settings, marks, entry.form, given, quiz.decimals, follows, extras), found.script


def _quiz(path: Path, text: str) -> Quiz:
    data = tomllib.loads(text)
    if not isinstance(data.setdefault("question", []), list):
        raise InputError("write [[question]], with two brackets, above each question.")
    settings = converted(data, QuizEntry, "setting")
    if not re.fullmatch(r"[\w][\w .-]{0,59}", settings.name) or not str(settings.seed).strip():
        raise InputError('name must be up to 60 letters, digits, spaces, ".", "_" or "-", and seed must not be empty.')
    if not 0 < len(settings.question) <= MAX_QUESTIONS:
        raise InputError(f"a quiz needs 1 to {MAX_QUESTIONS} [[question]] sections.")
    recipes, scripts, names = [], {}, set[str]()
    for number, stated in enumerate(settings.question, 1):
        name = str(stated.get("id") or f"q{number}")
        try:
            _check_tex(stated)
            recipe, scripts[name] = _recipe(name, stated, settings, path.parent)
            recipes.append(recipe)
            own = {each.lower() for each in (name, *recipes[-1].asks)}
            if clash := own & names:
                raise InputError(f'an earlier question or part is also called "{min(clash)}". Give it another id.')
            names |= own
        except InputError as error:
            raise InputError(f"question {name}: {error}") from None
    for name in settings.credit:
        if name not in (known := {"transposed"}.union(*(recipe.kind.mistake_names for recipe in recipes))):
            raise unknown("mistake under credit", name, sorted(known))
    # Of the file's own values, so that neither comments nor a later release's new settings change it.
    meaning = msgspec.json.encode(data, order="sorted")
    return Quiz(path, text, settings, tuple(recipes), scripts, sha256(meaning).hexdigest())


def parse_quiz(path: Path, text: str) -> Quiz:
    try:
        return _quiz(path, text)
    except tomllib.TOMLDecodeError as error:
        advice = _BACKSLASHES if "\\" in str(error) else 'Text needs straight "quotes".'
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
    text = as_text(path.read_bytes()) if path.stat().st_size <= MAX_BYTES else None
    if text is None:
        raise InputError(f"{path} is not a quiz file: that is plain text of up to 1 MB.")
    return parse_quiz(path, re.sub("\r\n?", "\n", text))
