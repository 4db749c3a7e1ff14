"""Read and check a quiz file.

`read_quiz` reads one from disk. Its text and the course's settings for it are kept as a `Source` in the records, so
`quiz_of_revision` can read it again later, to draw a latecomer's variant from the quiz as it was issued.

A quiz file is TOML: a name, a seed, any other settings (`QuizEntry`), and a [[question]] table for each question, which
question_entries.py reads. A variant is one student's own data, and a revision is one edition of the file.
"""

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
from grader.issuing.images import with_images
from grader.issuing.question_entries import read_entry
from grader.issuing.quiz_question import QuizQuestion
from grader.issuing.stated import Amount, Defaults, QuestionEntry, priceable
from grader.kinds import TEMPLATE
from grader.store.ids import digest_of
from grader.store.key import Mode
from grader.store.revisions import Revision, Source
from grader.store.tables import text_in
from grader.store.variants import SHARED_KINDS
from problems.drawing.variant import Recipe
from problems.errors import InputError, unknown
from problems.questions.marking import DECIMALS
from problems.questions.stated import converted
from templates.authored import in_dollars

MAX_BYTES, MAX_QUESTIONS = 2**20, 100
_BACKSLASHES = "Put text that has backslashes, such as TeX, in 'single quotes'."
# What gives away a file of questions that was written for another program.
_OTHER_FORMATS = {
    "an exercise of R/exams": re.compile(r"(?m)^(?:%+ *\\)?(?:extype|exsolution)[:{]"),  # "extype: num"
    "Moodle XML": re.compile(r"(?m)^\s{0,80}<question type="),
    "Moodle's GIFT format": re.compile(
        r"(?m)\A(?![\s\S]*\[\[question\]\])"  # a file that has [[question]] anywhere is meant for kmquiz
        r"[\s\S]*?(?:^::.{0,200}::"  # a title, as in ::Q1::
        r"|\{\s{0,80}(?:[=~#]|(?:T|F|TRUE|FALSE)\}))"  # or answers, as in {=right ~wrong}, {#3.14} or {TRUE}
    ),
}
_NAME = re.compile(r"\w[\w .-]{0,59}")  # up to 60 characters that a file's name may hold
# In double quotes, TOML turns the \f of \frac and the \n of \nu into control characters.
_SPOILT_TEX = re.compile(
    r"[\b\f\r]"  # these are never meant: they are what is left of \beta, \frac or \rho
    r"|\A(?:[^$]*+\$[^$]*+\$)*?[^$]*+"  # a tab or a new line may be meant, so pass over any whole formulas,
    r"\$[^$]*[\t\n][a-z][^$]*+\$"  # and find one in which it comes before a letter, as from $\theta$ or $\nu$
)


class QuizEntry(msgspec.Struct, frozen=True):
    """The top level of a quiz file, as the instructor writes it."""

    name: str
    seed: str | int
    question: list[dict[str, Any]]
    title: str = ""
    intro: str = ""
    mode: Mode = "graded"
    decimals: Annotated[int, Meta(ge=0, le=8)] = DECIMALS
    partial: bool = False
    credit: dict[str, Amount] = {}
    versions: Annotated[int, Meta(ge=1, le=26)] = 0  # how many lettered versions, or 0 for each student's own data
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
    """A quiz file that has been read and checked."""

    source: Source
    settings: QuizEntry
    entries: tuple[QuizQuestion, ...]
    tables: tuple[dict[str, Any], ...]  # each question as it is stated, with its images
    fingerprint: str  # a digest of all that is issued, which leaves out comments and the policy
    policy: dict[str, str]  # its dates, late penalty and the like, as text. They can change without a new revision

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
            # Only an instructor's own kind has a `script`, and its Python and its template lie beside the quiz file.
            files = [path.read_bytes() for path in own_kind] if entry.script else []
            stated = msgspec.json.encode({name: table[name] for name in table if name != "id"}, order="sorted")
            digests[entry.recipe.id] = digest_of(shared, stated, files, entry.tested)
        return digests

    @property
    def common_questions(self) -> dict[str, str]:
        """Return a digest of each question whose solution helps everyone. It is the same in any quiz that asks it.

        Those are the questions with one key for the whole class: a choice, a concept or a written question, a coding
        task, and any whose data are fixed.
        """
        digests = {}
        for entry, table in zip(self.entries, self.tables):
            recipe = entry.recipe
            is_drawn = "vary" in table if recipe.kind.name == "formula" else recipe.given is None
            if recipe.kind.name in SHARED_KINDS or recipe.form == "code" or not is_drawn:
                # An author's question is known by its words, and any other by its data, or else by what it asks.
                texts = [table.get("text"), *(part.get("text") for part in table.get("part", ()))]
                words = texts, table.get("let"), sorted(map(str, table.get("options", ())))
                data = table.get("given") or (recipe.settings.asks, table.get("week"))
                asked = msgspec.json.encode(words if entry.authored or entry.tested else data, order="sorted")
                digests[recipe.id] = digest_of(recipe.kind.name, asked)
        return digests

    @property
    def needs_other_files(self) -> bool:
        """Return whether the quiz reads other files, such as images or tests, which may change after it is issued."""
        try:  # read it again as if it stood in a folder that has nothing else
            alone = quiz_from(msgspec.structs.replace(self.source, path=f"{os.devnull}/{self.path.name}"))
        except (InputError, OSError):
            return True
        return alone.digests != self.digests

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the quiz as its text, which a worker reads again, because kinds hold functions."""
        return _parsed_once, (msgspec.json.encode(self.source), self.fingerprint)


def _check_tex(value: Any) -> None:
    """Refuse any text, however deeply nested, in which TOML has swallowed a backslash of TeX."""
    if isinstance(value, str) and _SPOILT_TEX.search(value):
        raise InputError(f"a backslash in {value[:40]!r} has become a control character. {_BACKSLASHES}")
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_tex(item)


def _read_questions(settings: QuizEntry, folder: Path) -> tuple[list[dict[str, Any]], list[QuizQuestion]]:
    """Return each [[question]] table, with any `use` resolved and its images embedded, and the question it states."""
    defaults = Defaults(folder, settings.decimals, settings.partial, settings.credit)
    tables, questions = [], []
    taken_names: set[str] = set()
    for number, written in enumerate(settings.question, 1):
        name = str(written.get("id") or f"q{number}")
        try:
            stated = resolved(written, folder)
            _check_tex(stated)
            for misplaced in stated.keys() & _OF_THE_QUIZ_ALONE:
                raise InputError(f'"{misplaced}" is a setting of the whole quiz. Move it above the first [[question]].')
            table = with_images(stated, folder)
            question = read_entry(name, table, defaults)
            own_names = {label.lower() for label in (name, *question.recipe.asks)}
            if clash := own_names & taken_names:
                raise InputError(f'an earlier question or part is also called "{min(clash)}". Give it another id.')
        except InputError as error:
            raise InputError(f"question {name}: {error}") from None
        taken_names |= own_names
        tables.append(table)
        questions.append(question)
    return tables, questions


def _quiz(source: Source, in_file: dict[str, Any]) -> Quiz:
    """Return the quiz from its file's values. They win over the course's defaults, but not over its [[quiz]] table."""
    folder = Path(source.path).parent
    data = source.defaults | in_file | source.stated
    if source.course_seed:
        data["seed"] = f"{source.course_seed} {data.get('seed', '')}"
    if not isinstance(data.setdefault("question", []), list):
        raise InputError("write [[question]], with two brackets, above each question.")
    if "intro" in data:
        _check_tex(data["intro"])
        data["intro"] = with_images(in_dollars(data["intro"]), folder)
    # The policy is no part of what is issued, so it stays out of the fingerprint.
    policy = {name: as_text(data.pop(name)) for name in SETTINGS if name in data}
    timezone = as_text(data.pop("timezone", ""))
    settings = converted(data | policy | {"timezone": timezone}, QuizEntry, "setting")
    if not _NAME.fullmatch(settings.name) or not str(settings.seed).strip():
        raise InputError('name must be up to 60 letters, digits, spaces, ".", "_" or "-", and seed must not be empty.')
    if not 0 < len(settings.question) <= MAX_QUESTIONS:
        raise InputError(f"a quiz needs 1 to {MAX_QUESTIONS} [[question]] sections.")
    tables, questions = _read_questions(settings, folder)
    data["question"][:] = tables
    known = {mistake for question in questions for mistake in priceable(question.recipe.kind)}
    # The course's default prices may name mistakes that this quiz cannot have.
    for name in settings.credit.keys() - known - source.defaults.get("credit", {}).keys():
        raise unknown("mistake under credit", name, sorted(known))
    # The fingerprint is of the file's own values, so neither comments nor a later release's new settings change it.
    fingerprint = sha256(msgspec.json.encode(data, order="sorted")).hexdigest()
    return Quiz(source, settings, tuple(questions), tuple(tables), fingerprint, policy)


def toml_text(path: Path) -> str:
    """Return the text of a quiz file or a course file, in whatever encoding it was saved."""
    if not path.is_file():
        raise InputError(f"{path} does not exist. `kmquiz init` writes a file to start from.")
    text = text_in(path, MAX_BYTES)
    if text is None:
        raise InputError(f"{path} is not a quiz file or a course file: those are plain text of up to 1 MB.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def toml_data(path: Path, text: str) -> dict[str, Any]:
    """Return the values in a TOML text, or raise an error that says how to mend it."""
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
    """Return the quiz that a source describes. Any error names its file."""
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
    """Return the quiz of an encoded `Source`. The fingerprint only tells apart quizzes whose other files differ."""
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


def _with_policy_as_text(settings: Mapping[str, Any] | None) -> dict[str, Any]:
    return {name: as_text(value) if name in SETTINGS else value for name, value in (settings or {}).items()}


def read_quiz(
    path: Path,
    defaults: Mapping[str, Any] | None = None,
    stated: Mapping[str, Any] | None = None,
    course_seed: str = "",
) -> Quiz:
    """Read a quiz file. In a course it has the course's `defaults` and seed, and what is `stated` for it there."""
    path = path / "quiz.toml" if path.is_dir() else path
    text = toml_text(path)
    return quiz_from(Source(str(path), text, _with_policy_as_text(defaults), _with_policy_as_text(stated), course_seed))
