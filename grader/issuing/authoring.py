"""Build the questions that an instructor writes wholly in the quiz file: "choice", "formula" and "written".

A built-in kind has a module and a template. For these three, `problems/authored` makes a `Kind` from the entry, and
this module makes its words from the entry's texts, filling in each student's values. `AUTHORS` has one builder for
each, and each returns an `Authored`.

For example, a formula question may have `vary = { n = "3..9" }` and `text = "What is {{ n }} squared?"`. Each student's
variant then has its own n. A passage is a text as a list of blocks (words, tables and figures), the situation is what
comes before the parts, and an ask is one part's request. A `Recipe` is a kind with the settings under which it is
drawn.
"""

import re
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

# Gives a variant's passages, under names such as "situation", "ask NAME" and "hint NAME".
Words = Callable[[Variant], dict[str, Passage]]
WORDS = "shared/authored.md.j2"  # the template of the sentences that all such questions share
# The general settings that each part of a formula may state for itself.
PART_SETTINGS = ("marks", "decimals", "tolerance")
MOST_SAMPLED = 40  # an author's ranges may give answers of any size, so their places need a large sample
# A formula whose last step gives an eigenvector, such as "eigvec(C, 1)".
_EIGENVECTOR = re.compile(r"\s*eigvec\(.*, *-?[0-9]+\s*\)\s*")


@dataclass(frozen=True)
class Authored:
    """A question from the quiz file, as a kind with the function that words its variants."""

    kind: AnyKind
    words: Words  # every passage, under the name that the key gives it
    given: Any = None  # the question's data, if everyone has the same
    parts: list[dict[str, Any]] = field(default_factory=list)  # each part's PART_SETTINGS
    source: str = ""  # the entry as JSON, from which follow-through works a part out from a student's own answers
    # Refuses an unfair question, or else returns its recipe with the precision for the class.
    vetted: Callable[[Recipe], Recipe] = lambda recipe: recipe
    why_none: Callable[[Recipe], str] | None = None  # explains to the author why no values gave a usable variant
    rubric: tuple[written.RubricRow, ...] = ()
    slip: str = ""  # why it cannot be issued as it stands, or "". A quiz that is already out is still drawn


class _TextFiller:
    """A writer that fills a student's values into the texts of one question.

    `texts` are all that a student reads before answering, and `needed` are the names that the answers depend on. A
    needed value that no text prints is added to the first text, as "Here n = 3."

    `vary` is the entry's own setting, and `varying` is that with `let` and `require`, once read. Its `ranges` are the
    names that are drawn, and `taken` is those with the names under `let`.
    """

    def __init__(self, varying: Varying, vary: Mapping[str, Any], texts: list[str], needed: set[str]) -> None:
        self.varying, self.needed = varying, needed
        # Numbers are shown as decimals if the instructor wrote any so. The ".." of a range is no decimal point.
        self.decimals = "." in str(vary).replace("..", "")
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
        """Return a text with these values filled in. `place` is the setting that it came from, for messages."""
        return filled(text, {name: self._printable(value) for name, value in names.items()}, place, self.decimals)

    def asking(self, place: str, text: str, names: Names) -> Passage:
        """Return a text that is read before answering, which therefore cannot print any part's answer."""
        return self.fill(place, text, {name: names[name] for name in self.varying.taken})

    def check_shown(self, differ: Callable[[Values, Values], bool], steps: int) -> None:
        """Refuse the question if two students could see the same text and yet need different answers.

        `differ` tells whether two sets of values need different answers. `steps` is the cost of one draw, as
        `vetting.check_values` returns it, and limits how many are tried.
        """
        printed = printed_whole(self.all_text)
        relevant = set(self.needed)
        # A `let` that is not printed whole depends on the names in its formula, which are defined before it.
        for name, formula in reversed(list(self.varying.let.items())):
            if name in relevant - printed:
                relevant |= names_in([formula])
        if (relevant - printed) & self.varying.ranges.keys():
            vetting.check_shown(
                self.varying, lambda names: repr(self.asking("text", self.all_text, names)), differ, steps
            )


def _situation_and_ask(blocks: Passage) -> tuple[Passage, Passage]:
    """Split one text, so that any tables and figures stand in the situation and the ask is made of words."""
    last = max((position for position, block in enumerate(blocks, 1) if not isinstance(block, str)), default=0)
    return blocks[:last], blocks[last:] or [" "]


def _as_passage(text: str) -> Passage:
    return [text] if text else []


def _choice(stated: Mapping[str, Any], folder: Path) -> Authored:
    """Return a multiple-choice question from its entry."""
    entry, shared_words = converted(stated, ChoiceEntry, "choice setting"), macros(WORDS)

    def option_text(text: str, names: Names) -> str:
        blocks = filler.asking("options", text, names)
        if not all(isinstance(block, str) for block in blocks):
            raise InputError("options cannot hold a table or a plot. Put it in text.")
        return "".join(map(str, blocks))

    # `option_text` uses `filler`, which is made from the question below, before any option is written.
    question = ChoiceQuestion(entry, option_text)
    varies = bool(question.varying.taken)  # otherwise {{ and }} are only TeX's braces
    texts = [entry.text, *question.texts] if varies else [""]
    filler = _TextFiller(question.varying, entry.vary, texts, names_in(question.formulas))

    def words(variant: Variant) -> dict[str, Passage]:
        names, options = variant.working

        def own_text(place: str, text: str) -> Passage:
            return filler.fill(place, text, names) if varies else _as_passage(text)

        situation, asking = _situation_and_ask(own_text("text", filler.text if varies else entry.text.strip()))
        solution = passage(shared_words.right_options, options, question.ticks_several)
        return {
            "situation": situation,
            "ask right": asking + passage(shared_words.options, options, question.ticks_several),
            "hint right": own_text("hint", entry.hint) or passage(shared_words.no_hint),
            "solution": solution + own_text("solution", entry.solution),
        }

    def differ(first: Values, second: Values) -> bool:
        return question.offered(first).options != question.offered(second).options

    def vetted(recipe: Recipe) -> Recipe:
        steps = vetting.check_values(question.varying, lambda values: question.work(question.offered(values)))
        filler.check_shown(differ, steps)
        return recipe

    why_none = "options: two of them are the same, or right meets a tie, for all the values in vary."
    return Authored(question.kind, words, vetted=vetted, why_none=lambda recipe: why_none)


def _without_words(part: FormulaPart) -> Any:
    """Return a part with only what marking needs, so that rewording it does not change the key."""
    formulas: dict[str, Any] = {name: mistake.answer for name, mistake in part.named_mistakes.items()}
    return replace(part, text="", solution="", hint="", mistakes=formulas)


def _printable_key(asked: AnswerType, stored: Any) -> Any:
    """Return a key for a solution to print. A line is held as its coefficients, which would not read as the answer."""
    key = asked.load(stored)
    return Tex(asked.tex(key)) if isinstance(asked, Line | Region | Set | Expression) else key


def _formula_words(
    entry: FormulaEntry, question: FormulaQuestion, filler: _TextFiller, variant: Variant
) -> dict[str, Passage]:
    """Return all the passages of one variant of a formula question."""
    shared_words, names = macros(WORDS), variant.working
    keys = {
        part.ask: _printable_key(part.type, variant.typed[part.ask].answer) for part in variant.question.parts.values()
    }
    names = names | {part.name: keys[ask] for ask, part in question.parts.items() if part.name}
    passages = {"situation": filler.asking("text", filler.text, names), "solution": []}
    for ask, part in question.parts.items():
        names_with_answer = names | {"answer": keys[ask]}
        # `blamed` puts the part's number before any error. Without `entry.part`, the entry is its own only part.
        with question.blamed(ask):
            if entry.part:
                asking = filler.asking("text", part.text, names)
                passages[f"ask {ask}"] = asking if asking and isinstance(asking[0], str) else [" ", *asking]
            else:
                passages["situation"], passages[f"ask {ask}"] = _situation_and_ask(passages["situation"])
            passages[f"hint {ask}"] = filler.asking("hint", part.hint or entry.hint, names) or passage(
                shared_words.no_hint
            )
            passages["solution"] += filler.fill("solution", part.solution, names_with_answer)
            for name, mistake in part.named_mistakes.items():
                sentence = filler.fill(f"mistakes.{name}", mistake.text, names_with_answer)
                passages[f"mistake {name} {ask}"] = sentence or passage(shared_words.mistake)
    if entry.part:
        passages["solution"] += filler.fill("solution", entry.solution, names)
    return passages


def _precisions(recipe: Recipe) -> dict[str, int]:
    return {ask: recipe.precision(ask) for ask in recipe.settings.asks}


def _vetted_formula(question: FormulaQuestion, filler: _TextFiller, recipe: Recipe) -> Recipe:
    """Refuse a formula question that would be unfair, or return its recipe with the precision for the class."""
    steps = vetting.check_values(question.varying, partial(vetting.typed_parts, question))
    recipe = with_class_precision(recipe, vetting.affordable(MOST_SAMPLED, steps))
    places = {name: count for name, count in rounded_by(filler.all_text).items() if name in filler.varying.taken}
    vetting.check_roundings(question, places, _precisions(recipe), steps)
    filler.check_shown(partial(vetting.keys_differ, question, _precisions(recipe)), steps)
    return recipe


def _open_sign(parts: Iterable[FormulaPart]) -> str:
    """Return a complaint if an answer is an eigenvector and has no `type` to say whether its sign counts, or ""."""
    if any(not part.type and not part.accept and _EIGENVECTOR.fullmatch(str(part.answer)) for part in parts):
        return (
            'answer is an eigenvector, so its negative would be marked wrong. Set type = "direction", '
            'or type = "vector" if your text fixes its sign and length.'
        )
    return ""


def _part_tables(stated: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return the [[question.part]] tables of a question."""
    sections = stated.get("part", [])
    if not isinstance(sections, list) or not all(isinstance(section, dict) for section in sections):
        raise InputError("write [[question.part]], with two brackets, above each part.")
    return sections


def _without(section: Mapping[str, Any], settings: Iterable[str]) -> dict[str, Any]:
    return {name: value for name, value in section.items() if name not in settings}


def _formula(stated: Mapping[str, Any], folder: Path) -> Authored:
    """Return a formula question from its entry. Its answers are worked out from each student's values."""
    parts = [_without(section, PART_SETTINGS) for section in _part_tables(stated)]
    for number, part in enumerate(parts, 1):
        try:
            converted(part, FormulaPart, "setting of a part")
        except InputError as error:
            raise InputError(f"part {number}: {error}") from None
    entry = converted({**stated, "part": parts}, FormulaEntry, "formula setting")
    question = FormulaQuestion(entry)
    needed = names_in(part.answer for part in question.parts.values())
    filler = _TextFiller(question.varying, entry.vary, [section.text for section in (entry, *entry.part)], needed)
    source = replace(_without_words(entry), part=list(map(_without_words, entry.part)))
    return Authored(
        question.kind,
        partial(_formula_words, entry, question, filler),
        given=None if entry.vary else question.kind.given(),
        parts=[_without(section, part) for section, part in zip(_part_tables(stated), parts)],
        source=msgspec.json.encode(source).decode(),
        vetted=partial(_vetted_formula, question, filler),
        why_none=lambda recipe: vetting.why_none(question, _precisions(recipe)),
        slip=_open_sign(question.parts.values()),
    )


def _written(stated: Mapping[str, Any], folder: Path) -> Authored:
    """Return a question that is answered in words, and marked by a person with its rubric."""
    entry = converted(stated, written.WrittenEntry, "written setting")
    rubric = tuple(written.RubricRow(row) if isinstance(row, str) else row for row in entry.rubric)
    if not all(row.text.strip() for row in rubric):
        raise InputError("each row of the rubric needs a text.")
    words: dict[str, Passage] = {
        "situation": [],
        f"ask {written.ASK}": [entry.text.strip()],
        f"hint {written.ASK}": [entry.hint] if entry.hint else passage(macros(WORDS).no_hint),
        "solution": _as_passage(entry.solution.strip()),
    }
    return Authored(written.KIND, lambda _: words, written.KIND.given(), rubric=rubric)


AUTHORS: dict[str, Callable[[Mapping[str, Any], Path], Authored]] = {
    "choice": _choice,
    "formula": _formula,
    "written": _written,
}
