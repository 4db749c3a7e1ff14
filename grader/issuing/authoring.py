"""The kinds that are written wholly in the quiz file: each entry becomes a kind and its words."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from problems.answers import AnswerType, Expression, Line, Region, Set, exact
from problems.authored import vetting, written
from problems.authored.choice import ChoiceEntry, ChoiceQuestion
from problems.authored.formula import FormulaEntry, FormulaPart, FormulaQuestion
from problems.authored.varying import Names, Values, Varying, names_in
from problems.drawing.variant import Recipe, Variant, with_class_precision
from problems.errors import InputError
from problems.kind import AnyKind
from problems.parsing.arrays import Unknown
from problems.parsing.values import Unreadable
from problems.questions.stated import converted
from templates.author_filters import Tex
from templates.authored import filled, printed_by, printed_whole, rounded_by
from templates.environment import macros
from templates.passage import Passage, passage

Words = Callable[[Variant], dict[str, Passage]]
WORDS = "shared/authored.md.j2"
PART_SETTINGS = ("marks", "decimals", "tolerance")  # which a part of a formula states as any question does
MOST_SAMPLED = 40  # an author's ranges may give answers of any size, so their places need a large sample


@dataclass(frozen=True)
class Authored:
    kind: AnyKind
    words: Words  # every passage, under the name that the key gives it
    given: Any = None  # where everyone has the same data
    parts: list[dict[str, Any]] = field(default_factory=list)  # each part's PART_SETTINGS
    source: str = ""  # what follow-through needs
    # Refuses an unfair question, or else returns its recipe with the precision for the class.
    vetted: Callable[[Recipe], Recipe] = lambda recipe: recipe
    why_none: Callable[[Recipe], str] | None = None
    rubric: tuple[written.RubricRow, ...] = ()


class _TextFiller:
    """A writer that fills in the texts of a question that has values.

    `texts` are all that a student reads before answering.
    """

    def __init__(self, varying: Varying, vary: Mapping[str, Any], texts: list[str], needed: set[str]) -> None:
        self.varying, self.needed = varying, needed
        self.decimals = "." in str(vary).replace("..", "")  # numbers are shown as the instructor wrote them
        left_out = varying.untold(needed, printed_by(" ".join(texts)))
        self.text = "\n\n".join([texts[0].strip(), *(f"Here {name} = {{{{ {name} }}}}." for name in left_out)])
        self.all_text = "\n\n".join([self.text, *texts[1:]])

    def _printable(self, value: Any) -> Any:
        """Return a value that has the student's variables in it as TeX, and any other as it is."""
        entries = exact.numbers_in(value) if self.varying.unknowns else ()
        if not any(isinstance(entry, Unknown) for entry in entries):
            return value
        asked = Expression(tuple(self.varying.unknowns))
        try:
            return Tex(asked.tex(asked.canonical(", ".join(map(str, entries)))))
        except Unreadable:
            return None  # which is an error only if a text prints it

    def fill(self, place: str, text: str, names: Names) -> Passage:
        return filled(text, {name: self._printable(value) for name, value in names.items()}, place, self.decimals)

    def asking(self, place: str, text: str, names: Names) -> Passage:
        """Return a text that is read before answering, which therefore cannot print any part's answer."""
        return self.fill(place, text, {name: names[name] for name in self.varying.taken})

    def check_shown(self, differ: Callable[[Values, Values], bool], steps: int) -> None:
        whole, hidden = printed_whole(self.all_text), set(self.needed)
        for name, formula in reversed(list(self.varying.let.items())):
            hidden |= names_in([formula]) if name in hidden - whole else set()
        if (hidden - whole) & self.varying.ranges.keys():
            vetting.check_shown(
                self.varying, lambda names: repr(self.asking("text", self.all_text, names)), differ, steps
            )


def _situation_and_ask(blocks: Passage) -> tuple[Passage, Passage]:
    """Split one text, so that any tables and figures stand in the situation and the ask is made of words."""
    last = max((at for at, block in enumerate(blocks, 1) if not isinstance(block, str)), default=0)
    return blocks[:last], blocks[last:] or [" "]


def _choice(stated: Mapping[str, Any], folder: Path) -> Authored:
    entry, say = converted(stated, ChoiceEntry, "choice setting"), macros(WORDS)

    def option_text(text: str, names: Names) -> str:
        blocks = writer.asking("options", text, names)
        if not all(isinstance(block, str) for block in blocks):
            raise InputError("options cannot hold a table or a plot. Put it in text.")
        return "".join(map(str, blocks))

    question = ChoiceQuestion(entry, option_text)
    varies = bool(question.varying.taken)  # otherwise {{ and }} are only TeX's braces
    texts = [entry.text, *question.texts] if varies else [""]
    writer = _TextFiller(question.varying, entry.vary, texts, names_in(question.formulas))

    def words(variant: Variant) -> dict[str, Passage]:
        names, options = variant.working

        def said(place: str, text: str) -> Passage:
            return writer.fill(place, text, names) if varies else [text] * bool(text)

        situation, asking = _situation_and_ask(said("text", writer.text if varies else entry.text.strip()))
        solution = passage(say.right_options, options, question.ticks_several)
        return {
            "situation": situation,
            "ask right": asking + passage(say.options, options, question.ticks_several),
            "hint right": said("hint", entry.hint) or passage(say.no_hint),
            "solution": solution + said("solution", entry.solution),
        }

    def differ(first: Values, second: Values) -> bool:
        return question.offered(first).options != question.offered(second).options

    def vetted(recipe: Recipe) -> Recipe:
        steps = vetting.check_values(question.varying, lambda values: question.work(question.offered(values)))
        writer.check_shown(differ, steps)
        return recipe

    why_none = "options: two of them are the same, or right meets a tie, for all the values in vary."
    return Authored(question.kind, words, vetted=vetted, why_none=lambda recipe: why_none)


def _without_words(part: FormulaPart) -> Any:
    return replace(part, text="", solution="", hint="", mistakes={})


def _printable_key(asked: AnswerType, stored: Any) -> Any:
    """Return a key for a solution to print. A line is held as its coefficients, which would not read as the answer."""
    key = asked.load(stored)
    return Tex(asked.tex(key)) if isinstance(asked, Line | Region | Set | Expression) else key


def _formula_words(
    entry: FormulaEntry, question: FormulaQuestion, writer: _TextFiller, variant: Variant
) -> dict[str, Passage]:
    say, names = macros(WORDS), variant.working
    keys = {
        part.ask: _printable_key(part.type, variant.typed[part.ask].answer) for part in variant.question.parts.values()
    }
    names = names | {part.name: keys[ask] for ask, part in question.parts.items() if part.name}
    said = {"situation": writer.asking("text", writer.text, names), "solution": []}
    for ask, part in question.parts.items():
        solved = names | {"answer": keys[ask]}
        with question.blamed(ask):
            if entry.part:
                asking = writer.asking("text", part.text, names)
                said[f"ask {ask}"] = asking if asking and isinstance(asking[0], str) else [" ", *asking]
            else:
                said["situation"], said[f"ask {ask}"] = _situation_and_ask(said["situation"])
            said[f"hint {ask}"] = writer.asking("hint", part.hint or entry.hint, names) or passage(say.no_hint)
            said["solution"] += writer.fill("solution", part.solution, solved)
            for name, mistake in part.named_mistakes.items():
                sentence = writer.fill(f"mistakes.{name}", mistake.text, solved)
                said[f"mistake {name} {ask}"] = sentence or passage(say.mistake)
    if entry.part:
        said["solution"] += writer.fill("solution", entry.solution, names)
    return said


def _precisions(recipe: Recipe) -> dict[str, int]:
    return {ask: recipe.precision(ask) for ask in recipe.settings.asks}


def _vetted_formula(question: FormulaQuestion, writer: _TextFiller, recipe: Recipe) -> Recipe:
    steps = vetting.check_values(question.varying, partial(vetting.typed_parts, question))
    recipe = with_class_precision(recipe, vetting.affordable(MOST_SAMPLED, steps))
    places = {name: count for name, count in rounded_by(writer.all_text).items() if name in writer.varying.taken}
    vetting.check_roundings(question, places, _precisions(recipe), steps)
    writer.check_shown(partial(vetting.keys_differ, question, _precisions(recipe)), steps)
    return recipe


def _sections(stated: Mapping[str, Any]) -> list[dict[str, Any]]:
    sections = stated.get("part", [])
    if not isinstance(sections, list) or not all(isinstance(section, dict) for section in sections):
        raise InputError("write [[question.part]], with two brackets, above each part.")
    return sections


def _without(section: Mapping[str, Any], settings: Iterable[str]) -> dict[str, Any]:
    return {name: value for name, value in section.items() if name not in settings}


def _formula(stated: Mapping[str, Any], folder: Path) -> Authored:
    parts = [_without(section, PART_SETTINGS) for section in _sections(stated)]
    for number, part in enumerate(parts, 1):
        try:
            converted(part, FormulaPart, "setting of a part")
        except InputError as error:
            raise InputError(f"part {number}: {error}") from None
    entry = converted({**stated, "part": parts}, FormulaEntry, "formula setting")
    question = FormulaQuestion(entry)
    needed = names_in(part.answer for part in question.parts.values())
    writer = _TextFiller(question.varying, entry.vary, [section.text for section in (entry, *entry.part)], needed)
    source = replace(_without_words(entry), part=list(map(_without_words, entry.part)))
    return Authored(
        question.kind,
        partial(_formula_words, entry, question, writer),
        given=None if entry.vary else question.kind.given(),
        parts=[_without(section, part) for section, part in zip(_sections(stated), parts)],
        source=msgspec.json.encode(source).decode(),
        vetted=partial(_vetted_formula, question, writer),
        why_none=lambda recipe: vetting.why_none(question, _precisions(recipe)),
    )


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
