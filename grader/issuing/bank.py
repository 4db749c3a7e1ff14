"""Resolve `use = "bank.toml#ridge-by-hand"`, by which a quiz takes a question from another file.

The question's settings are copied into the quiz's own entry, so nothing later needs to know where they came from.
"""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from grader.issuing.images import with_images_under
from grader.store.tables import text_in
from problems.errors import InputError, unknown

MAX_BYTES = 2**20
MAX_CHAIN = 5  # the most files that one `use` may lead through, since a question in a bank may use another
_PYTHON_FILES = ("starter", "tests", "solution")  # the settings of a code question that may name a file


def _questions_in(path: Path) -> list[dict[str, Any]]:
    """Return the [[question]] tables of the file that a `use` names."""
    if path.suffix != ".toml" or not path.is_file():
        raise InputError(f"use names {path}, which is not a .toml file. Its path is taken from the quiz file's folder.")
    text = text_in(path, MAX_BYTES)
    if text is None:
        raise InputError(f"use names {path}, which is not plain text of up to 1 MB.")
    try:
        questions = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n")).get("question", [])
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"use names {path}, which is not valid TOML: {error}.") from None
    if not isinstance(questions, list) or not all(isinstance(question, dict) for question in questions):
        raise InputError(f"use names {path}: write [[question]], with two brackets, above each of its questions.")
    return questions


def _moved(question: dict[str, Any], prefix: Path) -> dict[str, Any]:
    """Return a question of a file in the folder `prefix`, with the paths of its images and files starting there."""
    question = dict(with_images_under(question, str(prefix)))
    if question.get("kind") != "code":
        return question
    scripts = {name: str(question.get(name)) for name in _PYTHON_FILES}
    question |= {
        name: str(prefix / text) for name, text in scripts.items() if text.endswith(".py") and "\n" not in text
    }
    if isinstance(question.get("files"), list):
        question["files"] = [str(prefix / str(name)) for name in question["files"]]
    return question


def _without(settings: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in names}


def _inherited(used: Mapping[str, Any], stated: Mapping[str, Any]) -> dict[str, Any]:
    """Return the bank's settings, without those that would contradict the ones stated beside `use`."""
    inherited = _without(used, "id")  # which only finds it in the bank. The answer's name is this quiz's to give
    if "decimals" in stated or "tolerance" in stated:
        inherited = _without(inherited, "decimals", "tolerance")
    if "marks" in stated and isinstance(parts := inherited.get("part"), list):
        inherited["part"] = [_without(part, "marks") if isinstance(part, dict) else part for part in parts]
    return inherited


def resolved(stated: Mapping[str, Any], folder: Path, within: Path | None = None, depth: int = 0) -> dict[str, Any]:
    """Return a question's settings, with those of the question that it uses wherever it states none.

    With `within`, a file outside that folder is refused.
    """
    if "use" not in stated:
        return dict(stated)
    name, _, wanted = (piece.strip() for piece in str(stated["use"]).rpartition("#"))
    if not name or not wanted or "\0" in name:
        raise InputError('use must name a file and the id of a question in it, as in "bank.toml#ridge-by-hand".')
    if depth == MAX_CHAIN:
        raise InputError(f"use leads round in a circle, or through more than {MAX_CHAIN} files.")
    relative = Path(name.replace("\\", "/"))
    path = folder / relative
    if within and not path.resolve().is_relative_to(within.resolve()):
        raise InputError(f"use names {name}, which is outside the course's folder.")
    questions = _questions_in(path)
    ids = [str(question.get("id") or f"q{number}") for number, question in enumerate(questions, 1)]
    if wanted not in ids:
        raise InputError(f"use names {name}: {unknown('id', wanted, ids)}")
    if ids.count(wanted) > 1:
        raise InputError(f'use names {name}, where two questions have the id "{wanted}".')
    used = _moved(resolved(questions[ids.index(wanted)], path.parent, within, depth + 1), relative.parent)
    return _inherited(used, stated) | _without(stated, "use")
