"""Read and check quiz.toml."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from grader.grading.policy import SETTINGS, as_text
from grader.issuing.bank import resolved
from grader.issuing.entries import read_entry
from grader.issuing.entry import QuizQuestion
from grader.issuing.images import with_images
from grader.issuing.stated import Amount, Defaults, QuestionEntry, priceable
from grader.kinds import TEMPLATE
from grader.store.ids import digest_of
from grader.store.key import Mode
from grader.store.revisions import Revision, Source
from grader.store.tables import text_in
from problems.drawing.variant import Recipe
from problems.errors import InputError, unknown
from problems.questions.marking import DECIMALS
from problems.questions.stated import converted
from templates.authored import in_dollars

MAX_BYTES, MAX_QUESTIONS = 2**20, 100
_BACKSLASHES = "Put text that has backslashes, such as TeX, in 'single quotes'."
# What gives away a file of questions that was written for another program.
_OTHER_FORMATS = {
    "an exercise of R/exams": re.compile(r"(?m)^(?:%+ *\\)?(?:extype|exsolution)[:{]"),
    "Moodle XML": re.compile(r"(?m)^\s{0,80}<question type="),
    "Moodle's GIFT format": re.compile(
        r"(?m)\A(?![\s\S]*\[\[question\]\])[\s\S]*?(?:^::.{0,200}::|\{\s{0,80}(?:[=~#]|(?:T|F|TRUE|FALSE)\}))"
    ),
}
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
    timezone: str = ""
    opens: str = ""
    due: str = ""
    closes: str = ""
    taken: str = ""
    time_limit: str = ""
    password: str = ""
    late_penalty: str = ""
    grace: str = ""
    attempt: str = ""


_OF_THE_QUIZ_ALONE = set(QuizEntry.__struct_fields__) - set(QuestionEntry.__struct_fields__)


@dataclass(frozen=True)
class Quiz:
    source: Source
    settings: QuizEntry
    entries: tuple[QuizQuestion, ...]
    tables: tuple[dict[str, Any], ...]  # each question as it is stated, with its images
    fingerprint: str
    policy: dict[str, str]

    @property
    def path(self) -> Path:
        return Path(self.source.path)

    @property
    def recipes(self) -> list[Recipe]:
        return [entry.recipe for entry in self.entries]

    @cached_property
    def digests(self) -> dict[str, str]:
        """Return, for each question, a digest of all that its variants depend on apart from its name."""
        quiz = self.settings
        shared = quiz.seed, quiz.name, quiz.mode, quiz.versions, quiz.decimals, quiz.partial, quiz.credit
        digests = {}
        for entry, table in zip(self.entries, self.tables):
            own_kind = [self.path.with_name(entry.recipe.kind.name + end) for end in (".py", TEMPLATE)]
            files = [path.read_bytes() for path in own_kind] if entry.script else []
            stated = msgspec.json.encode({name: table[name] for name in table if name != "id"}, order="sorted")
            digests[entry.recipe.id] = digest_of(shared, stated, files, entry.tested)
        return digests

    @property
    def needs_other_files(self) -> bool:
        """Return whether the quiz reads other files, such as images or tests, which may change after it is issued."""
        try:
            alone = quiz_from(msgspec.structs.replace(self.source, path=f"{os.devnull}/{self.path.name}"))
        except (InputError, OSError):
            return True
        return alone.digests != self.digests

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the quiz as its text, which a worker reads again, because kinds hold functions."""
        return _parsed_once, (msgspec.json.encode(self.source), self.fingerprint)


def _check_tex(value: Any) -> None:
    if isinstance(value, str) and _SPOILT_TEX.search(value):
        raise InputError(f"a backslash in {value[:40]!r} has become a control character. {_BACKSLASHES}")
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _check_tex(item)


def _quiz(source: Source, in_file: dict[str, Any]) -> Quiz:
    path, data = Path(source.path), source.defaults | in_file | source.stated
    if source.course_seed:
        data["seed"] = f"{source.course_seed} {data.get('seed', '')}"
    if not isinstance(data.setdefault("question", []), list):
        raise InputError("write [[question]], with two brackets, above each question.")
    if "intro" in data:
        _check_tex(data["intro"])
        data["intro"] = with_images(in_dollars(data["intro"]), path.parent)
    # The policy is no part of what is issued, so it stays out of the fingerprint.
    policy = {name: as_text(data.pop(name)) for name in SETTINGS if name in data}
    timezone = as_text(data.pop("timezone", ""))
    settings = converted(data | policy | {"timezone": timezone}, QuizEntry, "setting")
    if not _NAME.fullmatch(settings.name) or not str(settings.seed).strip():
        raise InputError('name must be up to 60 letters, digits, spaces, ".", "_" or "-", and seed must not be empty.')
    if not 0 < len(settings.question) <= MAX_QUESTIONS:
        raise InputError(f"a quiz needs 1 to {MAX_QUESTIONS} [[question]] sections.")
    entries, names = [], set[str]()
    defaults = Defaults(path.parent, settings.decimals, settings.partial, settings.credit)
    for at, written in enumerate(settings.question):
        name = str(written.get("id") or f"q{at + 1}")
        try:
            stated = resolved(written, path.parent)
            _check_tex(stated)
            for misplaced in stated.keys() & _OF_THE_QUIZ_ALONE:
                raise InputError(f'"{misplaced}" is a setting of the whole quiz. Move it above the first [[question]].')
            data["question"][at] = with_images(stated, path.parent)
            entries.append(read_entry(name, data["question"][at], defaults))
            own = {label.lower() for label in (name, *entries[-1].recipe.asks)}
            if clash := own & names:
                raise InputError(f'an earlier question or part is also called "{min(clash)}". Give it another id.')
            names |= own
        except InputError as error:
            raise InputError(f"question {name}: {error}") from None
    known = {mistake for entry in entries for mistake in priceable(entry.recipe.kind)}
    for name in settings.credit.keys() - known - source.defaults.get("credit", {}).keys():
        raise unknown("mistake under credit", name, sorted(known))
    # Of the file's own values, so that neither comments nor a later release's new settings change it.
    meaning = msgspec.json.encode(data, order="sorted")
    return Quiz(source, settings, tuple(entries), tuple(data["question"]), sha256(meaning).hexdigest(), policy)


def toml_text(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{path} does not exist. `kmquiz init` writes a file to start from.")
    text = text_in(path, MAX_BYTES)
    if text is None:
        raise InputError(f"{path} is not a quiz file or a course file: those are plain text of up to 1 MB.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def toml_data(path: Path, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        if other := next((name for name, sign in _OTHER_FORMATS.items() if sign.search(text)), None):
            raise InputError(
                f"{path} looks like {other}, which kmquiz does not read. Write each question as a [[question]] of kind "
                '"choice", "formula" or "written": docs/reference/own-questions.md shows how, '
                "and `kmquiz init` writes a start."
            ) from None
        advice = _BACKSLASHES if "\\" in str(error) else 'Text needs straight "quotes", and so does a time.'
        raise InputError(f"{path} is not valid TOML: {error}. {advice}") from None
    except RecursionError:
        raise InputError(f"{path} has brackets nested too deeply.") from None


def quiz_from(source: Source) -> Quiz:
    in_file = toml_data(Path(source.path), source.text)
    try:
        return _quiz(source, in_file)
    except RecursionError:
        raise InputError(f"{source.path} has brackets nested too deeply.") from None
    except InputError as error:
        raise InputError(f"{source.path}: {error}") from None


def parse_quiz(path: Path, text: str) -> Quiz:
    return quiz_from(Source(str(path), text))


@lru_cache(64)
def _parsed_once(source: bytes, fingerprint: str) -> Quiz:
    return quiz_from(msgspec.json.decode(source, type=Source))


def quiz_of_revision(revision: Revision) -> Quiz:
    """Return a quiz as it was issued, whatever has become of its file."""
    remedy = f"Run `kmquiz generate` for {revision.sheet.quiz} again."
    if revision.source is None:
        raise InputError(f"this folder does not hold its quiz file yet, so no variant can be drawn. {remedy}")
    quiz = _parsed_once(msgspec.json.encode(revision.source), str(revision.entries))
    if quiz.digests != revision.entries:
        raise InputError(f"a file that {quiz.path} uses has changed, so no variant can be drawn. {remedy}")
    return quiz


def read_quiz(
    path: Path,
    defaults: Mapping[str, Any] | None = None,
    stated: Mapping[str, Any] | None = None,
    course_seed: str = "",
) -> Quiz:
    """Read a quiz file. In a course it has the course's `defaults` and seed, and what is `stated` for it there."""
    path = path / "quiz.toml" if path.is_dir() else path
    course = (
        {name: as_text(value) if name in SETTINGS else value for name, value in (settings or {}).items()}
        for settings in (defaults, stated)
    )
    return quiz_from(Source(str(path), toml_text(path), next(course), next(course), course_seed))
