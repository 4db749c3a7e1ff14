"""One [[question]] of the quiz file, checked and made ready to draw."""

import keyword
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from grader.issuing import coding
from grader.issuing.authoring import AUTHORS, Authored
from grader.kinds import blamed_on, find_kind, own_names
from problems.drawing.contract import check_heeded
from problems.drawing.hidden import in_code_form
from problems.drawing.variant import NoData, Recipe, Variant, draw
from problems.errors import InputError, unknown
from problems.kind import AnyKind, Given, Settings
from problems.questions.code import Tested
from problems.questions.given import read_given
from problems.questions.question import Criterion, Form, Part, Question
from problems.questions.stated import converted, fields_of, settings_of
from templates.authored import reworded
from templates.passage import Passage, without_figures
from templates.wording import Wording

Amount = int | float | str
_TAKEN = ("quiz", "student_id", "checked", "x", "y", "z", "x1", "x2", "x3", "print", "student", "name", "total")
_ID = re.compile("[A-Za-z][A-Za-z0-9_]{0,29}")
_AMOUNT = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,20}|/0*[1-9][0-9]{0,8})?")  # whole, a decimal or a fraction


class QuestionEntry(msgspec.Struct, frozen=True):
    """What any question may state. The rest are its kind's own settings."""

    kind: str
    id: str = ""
    ask: str | list[str] = []
    marks: Amount | list[Amount] | dict[str, Amount] | None = None
    form: Form = "typed"
    figure: bool = True
    intro: str = ""
    text: str = ""
    partial: bool | None = None
    follow_through: bool = True
    credit: dict[str, Amount] = {}
    given: dict[str, Any] | None = None


@dataclass(frozen=True)
class Defaults:
    """What the whole quiz states for its questions."""

    folder: Path
    decimals: int
    partial: bool
    credit: Mapping[str, Amount]


@dataclass(frozen=True)
class Entry:
    recipe: Recipe
    script: Any = None  # an own kind's template
    text: str = ""  # in place of the kind's own prompt
    authored: Authored | None = None
    stated: Mapping[str, Any] = field(default_factory=dict)  # the kind's own settings
    tested: Tested | None = None
    _coded: dict[int, Wording] = field(default_factory=dict)

    def _with_code(self, seed: int) -> tuple[Variant, dict[str, Part]]:
        if not self.tested:
            return in_code_form(self.recipe, seed, self.stated)
        variant = draw(self.recipe, seed)
        ((name, part),) = variant.question.parts.items()
        return variant, {name: Part(part.ask, part.marks, part.type, "code", code=self.tested)}

    def coded(self, seed: int) -> Wording:
        """A question whose answer is code. It is worded as its example, and is the same for the whole class."""
        if seed not in self._coded:
            with blamed_on(self.recipe.kind.name, self.script):
                example, parts = self._with_code(seed)
                question = msgspec.structs.replace(self._words(example).question, parts=parts)
            self._coded[seed] = Wording(question, self.recipe.decimals)
        return self._coded[seed]

    def _words(self, variant: Variant, phrases: bytes = b"") -> Wording:
        wording = Wording(variant.question, self.recipe.decimals, (variant.given, variant.working), self.script)
        own = self.authored.words(variant) if self.authored else self._reworded(variant, wording)
        return wording.finished(own, phrases)

    def worded(self, seed: int, issued: Question | None = None, phrases: bytes = b"") -> Wording:
        recipe, authored = self.recipe, self.authored
        with blamed_on(recipe.kind.name, self.script):
            try:
                variant = draw(recipe, seed, issued.given if issued else None)
            except NoData:
                if authored and authored.why_none:
                    raise InputError(authored.why_none(recipe.decimals)) from None
                raise
            return self._words(variant, phrases)

    def on_data(self, given: Mapping[str, Any], phrases: bytes) -> Wording:
        with blamed_on(self.recipe.kind.name, self.script):
            recipe = replace(self.recipe, given=read_given(self.recipe.kind.given, given))
            return self._words(draw(recipe, 0), phrases)

    def _reworded(self, variant: Variant, usual: Wording) -> dict[str, Passage]:
        """With one part, the text is the whole prompt. With several, each keeps its own ask."""
        if not self.text:
            return {}
        situation = usual.own_situation() if variant.question.figure else without_figures(usual.own_situation())
        blocks = reworded(self.text, asdict(variant.given), situation)
        first, *others = self.recipe.settings.asks
        if others:
            return {"situation": blocks}
        asking: Passage = [blocks.pop()] if blocks and isinstance(blocks[-1], str) and blocks[-1][0] != "-" else [" "]
        return {"situation": blocks, f"ask {first}": asking}


def _amount(value: Amount, setting: str, most: int) -> Fraction:
    text = str(value).strip()
    if not _AMOUNT.fullmatch(text) or Fraction(text) > most:
        raise InputError(f"{setting} must be a number from 0 to {most}, not {value}.")
    return Fraction(text)


def _marks(marks: Amount | list[Amount] | dict[str, Amount] | None, parts: int) -> tuple[str, ...]:
    if isinstance(marks, dict):
        raise InputError('marks must be a number, or a list with one for each ask. Only kind = "code" takes a table.')
    if not isinstance(marks, list):
        return ("1" if marks is None else str(_amount(marks, "marks", 1000) / parts),) * parts
    if len(marks) != parts:
        raise InputError(
            f"marks lists {len(marks)} numbers for {parts} part{'s' * (parts > 1)}. Give one for each ask."
        )
    return tuple(str(_amount(each, "marks", 1000)) for each in marks)


def priceable(kind: AnyKind) -> list[str]:
    return [*kind.mistake_names, "transposed"]


def _credit(entry: QuestionEntry, quiz: Defaults, kind: AnyKind) -> dict[str, str]:
    for name in entry.credit.keys() - set(priceable(kind)):
        raise unknown(f"{kind.name} mistake", name, kind.mistake_names)
    prices = {name: share for name, share in {**quiz.credit, **entry.credit}.items() if name in priceable(kind)}
    return {name: str(_amount(share, f"credit for {name}", 1)) for name, share in prices.items()}


def _data(kind: AnyKind, entry: QuestionEntry, stated: dict[str, Any]) -> tuple[Settings, Any]:
    """The kind's own settings, and the given data if there are any."""
    asks = kind.checked_asks([entry.ask] if isinstance(entry.ask, str) else entry.ask)
    if entry.given is None:
        return settings_of(kind, asks, stated, QuestionEntry.__struct_fields__), None
    # A convention, such as `halved`, is both a setting and a given.
    for name in stated.keys() - (fields_of(kind.given).keys() - entry.given.keys()):
        if name not in kind.setting_names:
            settings_of(kind, asks, {name: stated[name]}, QuestionEntry.__struct_fields__)
        raise InputError(f'given fixes the data, so remove "{name}".')
    try:
        return Settings(asks), read_given(kind.given, stated | entry.given)
    except InputError as error:
        raise InputError(f"in given, {error}") from None


def _recipe(
    name: str,
    entry: QuestionEntry,
    quiz: Defaults,
    kind: AnyKind,
    data: tuple[Settings, Any],
    source: Callable[[bool], str] | None,
) -> Recipe:
    """`source` gives what the key must keep of a kind that is not built in, with follow-through or without."""
    settings, given = data
    follows = entry.follow_through and any(kind.asks[ask].follows.keys() & settings.asks for ask in settings.asks)
    extras = {
        "intro": entry.intro.strip(),
        "figure": entry.figure,
        "partial": quiz.partial if entry.partial is None else entry.partial,
        "credit": _credit(entry, quiz, kind),
        "own": bool(source),
        "source": source(follows) if source else "",
    }
    marks = _marks(entry.marks, len(settings.asks))
    return Recipe(name, kind, settings, marks, entry.form, given, quiz.decimals, follows, extras)


def _tested(name: str, entry: QuestionEntry, own: dict[str, Any], quiz: Defaults) -> Entry:
    """Each test has 1 mark, unless `marks` gives a total, a list in their order, or a table by their names."""
    tested, hint = coding.tested_by(name, own, quiz.folder)
    marks = entry.marks
    if isinstance(marks, list) and len(marks) != len(tested.shares):
        raise InputError(f"marks lists {len(marks)} numbers, but the tests are: {', '.join(tested.shares)}.")
    table = dict(zip(tested.shares, marks)) if isinstance(marks, list) else marks if isinstance(marks, dict) else {}
    each = {test: _amount(amount, "marks", 1000) for test, amount in table.items()}
    total = marks if isinstance(marks, Amount) else str(coding.worth_of(tested, each))
    entry = msgspec.structs.replace(entry, marks=total, form="code", partial=entry.partial is not False)
    words: dict[str, Passage] = {"situation": [], "ask tests": [entry.text.strip()], "solution": []}
    words["hint tests"] = [hint or "Try your code on a small example that you can work out by hand."]
    recipe = _recipe(name, entry, quiz, coding.KIND, (Settings(("tests",)), Given()), lambda follows: "")
    return Entry(recipe, authored=Authored(coding.KIND, lambda _: words), tested=coding.weighted(tested, each))


def _authored(name: str, entry: QuestionEntry, own: dict[str, Any], quiz: Defaults) -> Entry:
    for setting in ("ask", "given", *["form"] * (entry.kind != "formula")):
        if getattr(entry, setting) != getattr(QuestionEntry(""), setting):
            raise InputError(f'"{setting}" does not apply to the kind {entry.kind}.')
    if not entry.text.strip():
        raise InputError('"text" is missing.')
    if entry.kind == "code":
        return _tested(name, entry, own, quiz)
    authored = AUTHORS[entry.kind]({**own, "text": entry.text}, quiz.folder)
    if authored.marks and entry.marks is not None:
        raise InputError("its parts state their marks, so remove the question's own.")
    amounts = [_amount(row.marks, "marks in the rubric", 1000) for row in authored.rubric]
    if amounts and not any(amounts):
        raise InputError("the rubric gives no marks. To drop the question, set its own marks = 0.")
    summed = str(sum(amounts)) if amounts and entry.marks is None else None
    entry = msgspec.structs.replace(entry, marks=authored.marks or summed or entry.marks)
    data = Settings(tuple(authored.kind.asks)), authored.given
    recipe = _recipe(name, entry, quiz, authored.kind, data, lambda follows: authored.source * follows)
    rubric = tuple(
        Criterion(str(amount * Fraction(recipe.marks[0]) / sum(amounts)), row.text.strip())
        for amount, row in zip(amounts, authored.rubric)
    )
    return Entry(replace(recipe, extras={**recipe.extras, "rubric": rubric}), authored=authored)


def read_entry(name: str, stated: dict[str, Any], quiz: Defaults) -> Entry:
    if not _ID.fullmatch(name):
        raise InputError(f'id = "{name}" cannot name an answer. Use letters, digits and _, such as "q7" or "means".')
    if keyword.iskeyword(name) or name.lower() in _TAKEN:
        raise InputError(f'id = "{name}" is reserved. Choose another.')
    own = {setting: value for setting, value in stated.items() if setting not in QuestionEntry.__struct_fields__}
    # With no kind, its misspelling is among the rest.
    common = {setting: value for setting, value in stated.items() if setting not in own or "kind" not in stated}
    entry = converted(common, QuestionEntry, "setting")
    if entry.kind in (*AUTHORS, "code") and entry.kind not in own_names(quiz.folder):
        return _authored(name, entry, own, quiz)
    found = find_kind(entry.kind, quiz.folder)
    with blamed_on(entry.kind, found.source):
        settings, given = data = _data(found.kind, entry, own)
        if found.source and given is None:
            check_heeded(found.kind, settings.asks, own)
    source = (lambda follows: found.source * (follows or found.has_types)) if found.source else None
    return Entry(_recipe(name, entry, quiz, found.kind, data, source), found.script, entry.text.strip(), stated=own)
