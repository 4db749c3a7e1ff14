"""The kinds that are written wholly in the quiz file: each entry becomes a kind and its words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from problems.answers import AnswerType, Line, Region, Set
from problems.authored import written
from problems.authored.choice import ChoiceEntry, choice_kind
from problems.authored.formula import FormulaEntry, FormulaPart, formula_kind, untold, why_none
from problems.drawing.variant import Variant
from problems.errors import InputError
from problems.kind import AnyKind
from problems.questions.stated import converted
from templates.authored import Tex, filled, printed_by
from templates.environment import macros
from templates.passage import Passage, passage

Words = Callable[[Variant], dict[str, Passage]]
WORDS = "shared/authored.md.j2"


@dataclass(frozen=True)
class Authored:
    kind: AnyKind
    words: Words  # every passage, under the name that the key gives it
    given: Any = None  # where everyone has the same data
    marks: list[Any] | None = None  # where its parts state them
    source: str = ""  # what follow-through needs
    why_none: Callable[[int], str] | None = None
    rubric: tuple[written.RubricRow, ...] = ()


def _choice(stated: Mapping[str, Any], folder: Path) -> Authored:
    entry = converted(stated, ChoiceEntry, "choice setting")
    several, say = isinstance(entry.right, list), macros(WORDS)

    def words(variant: Variant) -> dict[str, Passage]:
        options = variant.given.options
        return {
            "situation": [],
            "ask right": [entry.text.strip(), *passage(say.options, options, several)],
            "hint right": [entry.hint] if entry.hint else passage(say.no_hint),
            "solution": passage(say.right_options, options, several) + [entry.solution] * bool(entry.solution),
        }

    return Authored(choice_kind(entry), words)


def _bare(part: FormulaPart) -> Any:
    return replace(part, text="", solution="", hint="", mistakes={})


def _printable(asked: AnswerType, key: Any) -> Any:
    """A line is held as its coefficients, and a set as a list. Neither would read as the answer."""
    is_list = isinstance(asked, Line | Region | Set)
    return Tex(asked.tex(asked.load(asked.dump(key)))) if is_list else key


def _formula(stated: Mapping[str, Any], folder: Path) -> Authored:
    sections = stated.get("part", [])
    if not isinstance(sections, list) or not all(isinstance(each, dict) for each in sections):
        raise InputError("write [[question.part]], with two brackets, above each part.")
    parts = [{name: value for name, value in each.items() if name != "marks"} for each in sections]
    for part in parts:
        converted(part, FormulaPart, "setting of a part")
    entry = converted({**stated, "part": parts}, FormulaEntry, "formula setting")
    kind, say = formula_kind(entry), macros(WORDS)
    decimals = "." in str(entry.vary).replace("..", "")  # numbers are shown as the instructor wrote them
    left_out = untold(entry, printed_by(" ".join(each.text for each in (entry, *entry.part))))
    text = "\n\n".join([entry.text.strip(), *(f"Here {name} = {{{{ {name} }}}}." for name in left_out)])

    def words(variant: Variant) -> dict[str, Passage]:
        names = variant.working
        # Neither a later part nor the question itself may print an answer.
        shown = {name: value for name, value in names.items() if name in entry.vary or name in entry.let}
        said = {"situation": filled(text, shown, "text", decimals), "solution": []}
        types = [part.type for part in variant.question.parts.values()]
        keys = {
            ask: _printable(asked, kind.asks[ask].answer(variant.given, names))
            for ask, asked in zip(entry.parts, types)
        }
        names = names | {part.name: keys[ask] for ask, part in entry.parts.items() if part.name}
        for ask, part in entry.parts.items():
            solved = names | {"answer": keys[ask]}
            asking = filled(part.text, shown, "text", decimals) if entry.part else said.pop("situation")
            said[f"ask {ask}"] = asking or [" "]
            said[f"hint {ask}"] = filled(part.hint or entry.hint, shown, "hint", decimals) or passage(say.no_hint)
            said["solution"] += filled(part.solution, solved, "solution", decimals)
            for name, mistake in part.wrong.items():
                sentence = filled(mistake.text, solved, f"mistakes.{name}", decimals)
                said[f"mistake {name} {ask}"] = sentence or passage(say.mistake)
        if entry.part:
            said["solution"] += filled(entry.solution, names, "solution", decimals)
        return {"situation": [], **said}

    marks = [each.get("marks", 1) for each in sections] if any("marks" in each for each in sections) else None
    source = msgspec.json.encode(replace(_bare(entry), part=list(map(_bare, entry.part)))).decode()
    fixed = None if entry.vary else kind.given()
    return Authored(kind, words, fixed, marks, source, lambda places: why_none(entry, places))


def _written(stated: Mapping[str, Any], folder: Path) -> Authored:
    entry = converted(stated, written.WrittenEntry, "written setting")
    rubric = tuple(written.RubricRow(row) if isinstance(row, str) else row for row in entry.rubric)
    if not all(row.text.strip() for row in rubric):
        raise InputError("each row of the rubric needs a text.")
    words: dict[str, Passage] = {
        "situation": [],
        f"ask {written.ASK}": [entry.text.strip()],
        f"hint {written.ASK}": [entry.hint] if entry.hint else passage(macros(WORDS).no_hint),
        "solution": [entry.solution.strip()] * bool(entry.solution.strip()),
    }
    return Authored(written.KIND, lambda _: words, written.KIND.given(), rubric=rubric)


AUTHORS: dict[str, Callable[[Mapping[str, Any], Path], Authored]] = {
    "choice": _choice,
    "formula": _formula,
    "written": _written,
}
