"""Read one [[question]] table of a quiz file into a `QuizQuestion`.

A table mixes the settings that any question may have (`QuestionEntry`) with its kind's own, which are called `own`
here. `read_entry` separates them, and then follows one of three paths: a built-in or own kind, a question written in
the file (authoring.py), or a code question (coding.py).

A kind is the Python that draws one sort of question, and an own kind is one that the instructor wrote. An ask is one
thing that a kind can ask for, and becomes a part. The givens are a question's data, which `given = {...}` fixes for
everyone. A twist is a change to the usual task, which only the kind's own words explain.
"""

import keyword
import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import msgspec

from grader.issuing import coding
from grader.issuing.authoring import AUTHORS, Authored
from grader.issuing.quiz_question import QuizQuestion
from grader.issuing.stated import Amount, Defaults, QuestionEntry, amount_of, precision_of, recipe_of
from grader.kinds import AUTHORED, blamed_on, find_kind, own_names
from problems.authored.written import RubricRow
from problems.drawing.contract import check_heeded
from problems.errors import InputError
from problems.kind import AnyKind, Given, Settings
from problems.questions.given import read_given
from problems.questions.question import Criterion
from problems.questions.stated import converted, fields_of, settings_of
from problems.topics import TOPICS
from templates.authored import in_dollars
from templates.passage import Passage

# These already mean something in a notebook, in an answer, in the web app's form or in a table of marks.
_TAKEN = ("quiz", "student_id", "checked", "x", "y", "z", "x1", "x2", "x3", "print", "student", "name", "total", "do")
_ID = re.compile("[A-Za-z][A-Za-z0-9_]{0,29}")  # a name in Python, of up to 30 plain characters


def _without_an_untold_twist(entry: QuestionEntry, stated: dict[str, Any]) -> dict[str, Any]:
    """Return a kind's settings with no twist, where other words than the kind's own would leave it untold."""
    if entry.form == "code" and stated.get("twist"):
        raise InputError('twist = true does not go with form = "code", whose task is the same for all data.')
    return {"twist": False} | stated if entry.text.strip() or entry.form == "code" else stated


def _settings_and_given(kind: AnyKind, entry: QuestionEntry, stated: dict[str, Any]) -> tuple[Settings, Any]:
    """Return the kind's own settings, and the given data if there are any."""
    asks = kind.checked_asks([entry.ask] if isinstance(entry.ask, str) else entry.ask)
    if entry.given is None:
        return settings_of(kind, asks, stated, QuestionEntry.__struct_fields__), None
    # A convention, such as `halved`, is both a setting and a given.
    # Only such a setting may stand beside `given`, and only if `given` does not state it too.
    for name in stated.keys() - (fields_of(kind.given).keys() - entry.given.keys()):
        if name not in kind.setting_names:  # `settings_of` then raises an error that suggests the right spelling
            settings_of(kind, asks, {name: stated[name]}, QuestionEntry.__struct_fields__)
        raise InputError(f'given fixes the data, so remove "{name}".')
    try:
        return Settings(asks), read_given(kind.given, stated | entry.given)
    except InputError as error:
        raise InputError(f"in given, {error}") from None


def _code_question(name: str, entry: QuestionEntry, own: dict[str, Any], quiz: Defaults) -> QuizQuestion:
    """Return a code question. A test has 1 mark, unless `marks` gives a total, a list, or a table by name."""
    tested, hint = coding.tested_by(name, own, quiz.folder)
    marks = entry.marks
    if isinstance(marks, list) and len(marks) != len(tested.shares):
        raise InputError(f"marks lists {len(marks)} numbers, but the tests are: {', '.join(tested.shares)}.")
    table = {}
    if isinstance(marks, list):
        table = dict(zip(tested.shares, marks))
    elif isinstance(marks, dict):
        table = marks
    test_marks = {test: amount_of(amount, "marks", 1000) for test, amount in table.items()}
    total = marks if isinstance(marks, Amount) else str(coding.worth_of(tested, test_marks))
    entry = msgspec.structs.replace(entry, marks=total, form="code", partial=entry.partial is not False)
    words: dict[str, Passage] = {"situation": [], "ask tests": [entry.text.strip()], "solution": []}
    words["hint tests"] = [hint or "Try your code on a small example that you can work out by hand."]
    recipe = recipe_of(name, entry, quiz, coding.KIND, (Settings(("tests",)), Given()), source=lambda follows: "")
    return QuizQuestion(
        recipe, authored=Authored(coding.KIND, lambda _: words), tested=coding.weighted(tested, test_marks)
    )


def _rubric(rows: Sequence[RubricRow], marks: Any) -> tuple[tuple[Criterion, ...], Any]:
    """Return the rubric scaled to the question's marks, and those marks: by default, its ordinary rows' sum."""
    if not rows:
        return (), marks
    signs = [-1 if str(row.marks).strip().startswith("-") else 1 for row in rows]
    sizes = [amount_of(str(row.marks).strip().removeprefix("-"), "marks in the rubric", 1000) for row in rows]
    if any(row.bonus and sign < 0 for row, sign in zip(rows, signs)):
        raise InputError("rubric has a bonus with negative marks.")
    ordinary = sum(size for row, sign, size in zip(rows, signs, sizes) if sign > 0 and not row.bonus)
    if not ordinary and (marks is None or -1 not in signs):
        raise InputError("the rubric gives no marks. Add a row that does, or give marks for deductions to come off.")
    stated = marks[0] if isinstance(marks, list) and len(marks) == 1 else marks
    worth = ordinary if marks is None else amount_of(stated, "marks", 1000)
    scale = Fraction(worth) / ordinary if ordinary else 1
    criteria = [
        Criterion(str(sign * size * scale), row.text.strip(), row.bonus) for row, sign, size in zip(rows, signs, sizes)
    ]
    # A rubric of deductions alone starts from full marks.
    start = [] if ordinary else [Criterion(str(worth), "An answer to the question")]
    return (*start, *criteria), str(worth)


def _authored_question(name: str, entry: QuestionEntry, own: dict[str, Any], quiz: Defaults) -> QuizQuestion:
    """Return a question that is written wholly in the quiz file."""
    unstated = QuestionEntry(kind="")
    for setting in ("ask", "given") if entry.kind == "formula" else ("ask", "given", "form"):
        if getattr(entry, setting) != getattr(unstated, setting):
            raise InputError(f'"{setting}" does not apply to the kind {entry.kind}.')
    if not entry.text.strip():
        raise InputError('"text" is missing.')
    if entry.kind == "code":
        return _code_question(name, entry, own, quiz)
    authored = AUTHORS[entry.kind]({**own, "text": entry.text}, quiz.folder)
    if any("marks" in part for part in authored.parts):
        if entry.marks is not None:
            raise InputError("its parts state their marks, so remove the question's own.")
        entry = msgspec.structs.replace(entry, marks=[part.get("marks", 1) for part in authored.parts])
    rubric, marks = _rubric(authored.rubric, entry.marks)
    data = Settings(tuple(authored.kind.asks)), authored.given
    entry = msgspec.structs.replace(entry, marks=marks)
    recipe = recipe_of(name, entry, quiz, authored.kind, data, lambda follows: authored.source if follows else "")
    precisions = dict(recipe.stated_precision)
    for ask, part in zip(recipe.settings.asks, authored.parts):
        if (stated := precision_of(part.get("decimals"), part.get("tolerance"), quiz.decimals)) is not None:
            precisions[ask] = stated
    recipe = replace(recipe, extras={**recipe.extras, "rubric": rubric}, stated_precision=precisions)
    return QuizQuestion(recipe, authored=authored)


def _week(stated: Any) -> int:
    if type(stated) is not int or stated not in TOPICS:
        raise InputError(f"week must be a whole number from 1 to {len(TOPICS)}, not {stated}.")
    return stated


def _with_week(question: QuizQuestion, entry: QuestionEntry, week: Any) -> QuizQuestion:
    """Return the question with the week under which reports and Practice list it."""
    if entry.practice and (not question.authored or entry.kind not in ("choice", "formula") or week is None):
        raise InputError("practice = true is for a choice or a formula, which needs a week to be listed under.")
    extras = {**question.recipe.extras, "week": 0 if week is None else _week(week)}
    return replace(question, recipe=replace(question.recipe, extras=extras), practice=entry.practice)


def read_entry(name: str, stated: dict[str, Any], quiz: Defaults) -> QuizQuestion:
    """Return the question that a table states. `name` is its id, by which students' answers are found."""
    if not _ID.fullmatch(name):
        raise InputError(f'id = "{name}" cannot name an answer. Use letters, digits and _, such as "q7" or "means".')
    if keyword.iskeyword(name) or name.lower() in _TAKEN:
        raise InputError(f'id = "{name}" is reserved. Choose another.')
    # In the settings that may hold words, maths is put between dollar signs, however it was delimited.
    prose = stated.keys() if str(stated.get("kind")) in AUTHORS else stated.keys() & {"intro", "text"}
    stated = stated | {setting: in_dollars(stated[setting]) for setting in prose}
    own = {setting: value for setting, value in stated.items() if setting not in QuestionEntry.__struct_fields__}
    # If "kind" is missing it may be misspelt, so every setting is passed on, and the error can name the misspelling.
    common = {setting: value for setting, value in stated.items() if setting not in own or "kind" not in stated}
    entry = converted(common, QuestionEntry, "setting")
    if entry.kind in AUTHORED and entry.kind not in own_names(quiz.folder):
        week = own.pop("week", None)
        return _with_week(_authored_question(name, entry, own, quiz), entry, week)
    # `found.source` is an own kind's Python, and is empty for a built-in kind.
    found = find_kind(entry.kind, quiz.folder)
    # `week` says where reports list the question, unless the kind has a setting or a given of that name.
    week = None if "week" in (*found.kind.setting_names, *fields_of(found.kind.given)) else own.pop("week", None)
    if not found.source and entry.given is None and "twist" in found.kind.setting_names:
        own = _without_an_untold_twist(entry, own)
    # An exception in an own kind's Python is reported as that kind's fault.
    with blamed_on(entry.kind, found.source):
        settings, given = _settings_and_given(found.kind, entry, own)
        if found.source and given is None:
            check_heeded(found.kind, settings.asks, own)  # refuses a setting that the kind ignores

    def source_to_keep(follows: bool) -> str:
        """Return an own kind's Python if marking needs it: for follow-through, or for its own answer types."""
        return found.source if follows or found.has_types else ""

    recipe = recipe_of(name, entry, quiz, found.kind, (settings, given), source_to_keep if found.source else None)
    return _with_week(QuizQuestion(recipe, found.script, entry.text.strip(), stated=own), entry, week)
