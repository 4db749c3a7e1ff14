"""Read one [[question]] of the quiz file, of any kind."""

import keyword
import re
from dataclasses import replace
from fractions import Fraction
from typing import Any

import msgspec

from grader.issuing import coding
from grader.issuing.authoring import AUTHORS, Authored
from grader.issuing.entry import Entry
from grader.issuing.stated import Amount, Defaults, QuestionEntry, amount_of, recipe_of
from grader.kinds import AUTHORED, blamed_on, find_kind, own_names
from problems.drawing.contract import check_heeded
from problems.errors import InputError
from problems.kind import AnyKind, Given, Settings
from problems.questions.given import read_given
from problems.questions.question import Criterion
from problems.questions.stated import converted, fields_of, settings_of
from templates.authored import in_dollars
from templates.passage import Passage

_TAKEN = ("quiz", "student_id", "checked", "x", "y", "z", "x1", "x2", "x3", "print", "student", "name", "total")
_ID = re.compile("[A-Za-z][A-Za-z0-9_]{0,29}")  # a name in Python, of up to 30 plain characters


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


def _tested(name: str, entry: QuestionEntry, own: dict[str, Any], quiz: Defaults) -> Entry:
    """Each test has 1 mark, unless `marks` gives a total, a list in their order, or a table by their names."""
    tested, hint = coding.tested_by(name, own, quiz.folder)
    marks = entry.marks
    if isinstance(marks, list) and len(marks) != len(tested.shares):
        raise InputError(f"marks lists {len(marks)} numbers, but the tests are: {', '.join(tested.shares)}.")
    table = dict(zip(tested.shares, marks)) if isinstance(marks, list) else marks if isinstance(marks, dict) else {}
    each = {test: amount_of(amount, "marks", 1000) for test, amount in table.items()}
    total = marks if isinstance(marks, Amount) else str(coding.worth_of(tested, each))
    entry = msgspec.structs.replace(entry, marks=total, form="code", partial=entry.partial is not False)
    words: dict[str, Passage] = {"situation": [], "ask tests": [entry.text.strip()], "solution": []}
    words["hint tests"] = [hint or "Try your code on a small example that you can work out by hand."]
    recipe = recipe_of(name, entry, quiz, coding.KIND, (Settings(("tests",)), Given()), lambda follows: "")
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
    amounts = [amount_of(row.marks, "marks in the rubric", 1000) for row in authored.rubric]
    if amounts and not any(amounts):
        raise InputError("the rubric gives no marks. To drop the question, set its own marks = 0.")
    summed = str(sum(amounts)) if amounts and entry.marks is None else None
    entry = msgspec.structs.replace(entry, marks=authored.marks or summed or entry.marks)
    data = Settings(tuple(authored.kind.asks)), authored.given
    recipe = recipe_of(name, entry, quiz, authored.kind, data, lambda follows: authored.source * follows)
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
    prose = stated.keys() if str(stated.get("kind")) in AUTHORS else stated.keys() & {"intro", "text"}
    stated = stated | {setting: in_dollars(stated[setting]) for setting in prose}
    own = {setting: value for setting, value in stated.items() if setting not in QuestionEntry.__struct_fields__}
    # With no kind, its misspelling is among the rest.
    common = {setting: value for setting, value in stated.items() if setting not in own or "kind" not in stated}
    entry = converted(common, QuestionEntry, "setting")
    if entry.kind in AUTHORED and entry.kind not in own_names(quiz.folder):
        return _authored(name, entry, own, quiz)
    found = find_kind(entry.kind, quiz.folder)
    with blamed_on(entry.kind, found.source):
        settings, given = data = _data(found.kind, entry, own)
        if found.source and given is None:
            check_heeded(found.kind, settings.asks, own)
    source = (lambda follows: found.source * (follows or found.has_types)) if found.source else None
    return Entry(recipe_of(name, entry, quiz, found.kind, data, source), found.script, entry.text.strip(), stated=own)
