"""Find a kind of question by its name, such as the "pca" of `kind = "pca"` in a quiz file.

A kind is the Python that draws one sort of question and works out its answers. It is either built in (problems/topics)
or an instructor's own: NAME.py, with its wording in NAME.md.j2, beside the quiz file. An own kind's Python is run only
from the staff's files or from the copy in their key, and never from anything that a student hands in.

`find_kind` is for reading a quiz file. `issued_kind` and `built_in_kind` are for a question that has been issued.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import Any

import msgspec

from problems.answers import AnswerType
from problems.answers.own import OWN_MODULE
from problems.errors import InputError, unknown
from problems.kind import AnyKind, Kind
from problems.questions.question import Question
from problems.topics import KINDS, kind_named

TEMPLATE = ".md.j2"
AUTHORED = ("choice", "formula", "written", "code")  # written wholly in the quiz file


@dataclass(frozen=True)
class Found:
    """A kind that was found by name. For an own kind, `script` is its template and `source` its Python."""

    kind: AnyKind
    script: Any = None
    source: str = ""
    has_types: bool = False  # whether it defines answer types of its own


class _TextLoader(SourceFileLoader):
    """A module loader that runs a text that was read once, so that what the key keeps is what ran."""

    def __init__(self, name: str, path: str, source: str) -> None:
        super().__init__(name, path)
        self._source = source

    def get_code(self, fullname: str) -> Any:
        return self.source_to_code(self._source, self.path)


@contextmanager
def blamed_on(name: str, own: object = True) -> Iterator[None]:
    """Report a fault in an own kind's files with its file and line, since it is the instructor's to mend.

    If `own` is false the kind is built in, so the fault is our bug and is raised as it is.
    """
    try:
        yield
    except Exception as error:
        if isinstance(error, InputError) or not own:
            raise
        frames = [
            frame for frame in extract_tb(error.__traceback__) if Path(frame.filename).name.startswith(f"{name}.")
        ]
        place = frames[-1].filename if frames else f"the kind {name}"
        # A template's frames count the lines of the Python that Jinja made of it, unless it did not compile.
        if place.endswith(".py") or (frames and hasattr(error, "lineno")):
            place += f", line {frames[-1].lineno}"
        raise InputError(f"{place}: {type(error).__name__}: {error}") from error


@lru_cache(64)
def _module(name: str, source: str, path: str) -> ModuleType:
    """Run the instructor's own file, as Python would, and return its module. No student's text ever gets here."""
    module = ModuleType(OWN_MODULE + sha256(source.encode()).hexdigest()[:16])
    module.__file__, sys.modules[module.__name__] = path, module
    with blamed_on(name):
        _TextLoader(module.__name__, path, source).exec_module(module)
    return module


def _load_own_kind(name: str, path: Path, template: Path) -> Found:
    """Load an instructor's kind from its two files, and check that they fit together."""
    from templates.scripts import MACROS, own_script

    with blamed_on(name):
        source = decode_source(path.read_bytes())
    module = _module(name, source, str(path))
    kind = getattr(module, "KIND", None)
    if not isinstance(kind, Kind) or kind.name != name:
        raise InputError(f'{path} must set KIND = Kind(name="{name}", ...).')
    # An ask is one thing that the kind can ask for. It names the mistakes that it shows up, and the asks that it builds
    # on.
    for ask in kind.asks.values():
        for mistake in ask.catches:
            if mistake not in kind.mistake_names:
                raise InputError(f"{path}: in catches, {unknown('mistake', mistake, kind.mistake_names)}")
        for earlier in ask.sources:
            if earlier not in kind.asks:
                raise InputError(f"{path}: in follows, {unknown('ask', earlier, kind.asks)}")
    with blamed_on(name):
        script = own_script(template.resolve(), vars(module))
    for macro in MACROS:
        if not hasattr(script, macro):
            raise InputError(f"{template} needs the macro {macro}, even if it is empty.")
    classes = [
        member for member in vars(module).values() if isinstance(member, type) and member.__module__ == module.__name__
    ]
    return Found(kind, script, source, any(issubclass(own_class, AnswerType) for own_class in classes))


def own_names(folder: Path | None) -> list[str]:
    """Return the names of the own kinds in a folder.

    A kind needs both of its files, so that a script which happens to be called pca.py is never run.
    """
    names = [path.name.removesuffix(TEMPLATE) for path in folder.glob(f"*{TEMPLATE}")] if folder else []
    return sorted(name for name in names if folder and (folder / f"{name}.py").is_file())


def find_kind(name: str, folder: Path | None = None) -> Found:
    """Return the kind with this name. An own kind in `folder` wins over a built-in one of the same name."""
    own = own_names(folder)
    if folder and name in own:
        return _load_own_kind(name, folder / f"{name}.py", folder / f"{name}{TEMPLATE}")
    if isinstance(name, str) and name in KINDS:
        return Found(kind_named(name))
    if name in AUTHORED:
        raise InputError(f"a {name} question is written in a quiz file, and has no data of its own.")
    if folder and any(path.stem == name for path in folder.glob("*.py")):
        raise InputError(f"the kind {name} needs its wording in {folder / f'{name}{TEMPLATE}'}.")
    raise _unknown_kind(str(name), [*KINDS, *own, *AUTHORED])


def _unknown_kind(name: str, known: list[str]) -> InputError:
    """Return the error for a name that is no kind's. It may be a teacher's word for one, such as "kmeans"."""
    from templates.titles import kind_title, kinds_matching

    found = [f'"{kind}" ({kind_title(kind)})' for kind in kinds_matching(name[:100].replace("_", " "))[:3]]
    if not found:
        return unknown("kind", name, known)
    return InputError(f'unknown kind "{name}". Did you mean {" or ".join(found)}?')


def built_in_kind(question: Question) -> AnyKind | None:
    """Return a question's built-in kind, or None if it has an own kind.

    Use this for a question from outside, such as a notebook's: it may carry any code, and none is run.
    """
    return None if question.own else kind_named(question.kind)


@lru_cache(64)
def _formula_kind(entry: str) -> AnyKind:
    """Return the kind of a formula question, from the JSON of its entry in the quiz file."""
    from problems.authored.formula import FormulaEntry, formula_kind

    return formula_kind(msgspec.json.decode(entry, type=FormulaEntry))


def issued_kind(question: Question) -> AnyKind | None:
    """Return a question's kind, running an own kind's code if it has any.

    Use this only for a question from the staff's own key, which keeps that code where marking needs it.
    """
    if not question.source:
        return built_in_kind(question)
    if question.source.startswith("{"):  # a formula question keeps its entry as JSON, in place of Python
        return _formula_kind(question.source)
    kind: AnyKind = _module(question.kind, question.source, f"{question.kind}.py").KIND
    return kind
