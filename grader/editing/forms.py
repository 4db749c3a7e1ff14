"""The form for a question or a quiz, made from the same declarations that read the quiz file.

A form is a list of groups of fields (boxes.py). The declarations are msgspec structs, here called shapes, such as
`QuestionEntry`. `stated` is the question's table in the quiz file, as a dict.

No form has a box for Python, or for the name of a file of it. Such a setting can only be changed in the file itself.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from grader.editing import rows
from grader.editing.boxes import (
    Field,
    FieldGroup,
    SettingBox,
    as_lines,
    as_typed,
    as_words,
    controls,
    lines_in,
    listed,
    value_in,
    values_in,
)
from grader.editing.declared import box_for, given_box, plain_box, setting_box
from grader.editing.toml_text import Settings, written
from grader.issuing.authoring import PART_SETTINGS
from grader.issuing.quiz_file import QuizEntry
from grader.issuing.stated import QuestionEntry
from grader.kinds import own_names
from problems.authored.choice import ChoiceEntry
from problems.authored.formula import FormulaEntry, FormulaPart
from problems.authored.written import WrittenEntry
from problems.kind import AnyKind
from problems.questions.stated import fields_of
from problems.topics import KINDS, kind_named

Form = list[FieldGroup]
Shape = type[msgspec.Struct]
# The settings that are shown as tables, and not as one box.
_TABLES = {table.setting: table for table in (rows.VARY, rows.LET, rows.MISTAKES, rows.RUBRIC)}
_OF_AN_ANSWER = ("answer", "variables", "wrong", "type", "accept", "mistakes")
_MORE = "More settings"
_ONE_MARK = SettingBox("marks", "Marks", placeholder="1", read=values_in, write=as_typed)
_REWORDING = SettingBox(
    "text",
    "In place of the usual wording",
    "{{ table }}, {{ figure }} and {{ situation }} print the student's data, its figure and the usual opening.",
    look="prose",
)


def _fields(shape: Shape, *names: str) -> list[Field]:
    """Return the fields for these settings of a struct."""
    return [_TABLES.get(name) or box_for(name, fields_of(shape)[name]) for name in names]


def _placed(form: Form) -> set[str]:
    """Return the question's own settings that the form has a place for."""
    own = {name for group, field in controls(form) if not group.path for name in field.settings}
    return own | {str(group.path[0]) for group in form if group.path}


def _with_the_rest(form: Form, shapes: Iterable[Shape], left_out: Collection[str], *extra: Field) -> Form:
    """Return the form with one more group, for every declared setting that has no place yet.

    So a new setting appears in the editor by itself. `left_out` are those that do not apply.
    """
    more: dict[str, Field] = {}
    for shape in shapes:
        names = [name for name in fields_of(shape) if name not in {*_placed(form), *left_out, *more}]
        more |= zip(names, _fields(shape, *names))
    return [*form, FieldGroup(_MORE, (*more.values(), *extra), is_folded=True)]


def _built_in_form(kind: AnyKind) -> Form:
    """Return the form for a question of a built-in kind."""
    form_box = box_for("form", fields_of(QuestionEntry)["form"])
    # form = "code" is offered only if one of the kind's asks can be answered by a function.
    if not any(ask.code for ask in kind.asks.values()):
        form_box = replace(form_box, choices=tuple(choice for choice in form_box.choices if choice.text != "code"))
    settings = (setting_box(kind, name) for name in kind.setting_names)
    givens = tuple(given_box(kind, name) for name in fields_of(kind.given))
    form = [
        FieldGroup("", (rows.asks(kind), *_fields(QuestionEntry, "marks"), form_box, *settings)),
        FieldGroup("Your own words", (*_fields(QuestionEntry, "intro"), _REWORDING), is_folded=True),
        FieldGroup("Your own data, the same for everyone", givens, ("given",), is_folded=True),
    ]
    return _with_the_rest(form, [QuestionEntry], ("kind", "credit", "practice"), rows.credit(kind.mistake_names))


def _spellings_in(text: str) -> str | list[str]:
    """Return a word answer. A single line may be a formula, which a list could not hold."""
    return lines_in(text) if "\n" in text else text


def _variables_in(text: str) -> list[str] | dict[str, str]:
    """Return the variables of a text such as "w, lam: positive"."""
    if ":" not in text:
        return text.replace(",", " ").split()
    domains = {}
    for item in filter(str.strip, text.split(",")):
        name, _, domain = item.partition(":")
        domains[name.strip()] = domain.strip() or "real"
    return domains


def _as_variables(stated: Any) -> str:
    """Return an expression's variables as the text that `_variables_in` reads."""
    if isinstance(stated, dict):
        return ", ".join(f"{name}: {domain}" for name, domain in stated.items())
    return ", ".join(map(as_words, listed(stated)))


def _answer_fields(stated: Settings) -> tuple[list[Field], list[Field]]:
    """Return the fields of a formula's answer, or a part's: those that it needs, and those that it may have."""
    if stated.get("type") == "word":
        about = "One on each line. Case and spacing do not count."
        spellings = SettingBox("answer", "Right answers", about, look="lines", read=_spellings_in, write=as_lines)
        return [spellings, *_fields(FormulaPart, "wrong")], []
    if stated.get("type") == "expression":
        variables = replace(plain_box("variables"), read=_variables_in, write=_as_variables)
        return [variables, *_fields(FormulaPart, "answer")], _fields(FormulaPart, "mistakes", "accept")
    return _fields(FormulaPart, "answer"), _fields(FormulaPart, "mistakes", "accept")


def _part_groups(index: int, part: Settings) -> Form:
    """Return the two groups for one part of a formula question: its main fields, and the folded rest."""
    needed, optional = _answer_fields(part)
    title, path = f"Part {index + 1}", ("part", index)
    main = [*_fields(FormulaPart, "text"), *needed, *_fields(FormulaPart, "type"), _ONE_MARK]
    rest = _fields(FormulaPart, *(name for name in fields_of(FormulaPart) if name not in ("text", *_OF_AN_ANSWER)))
    precision = (plain_box(name) for name in PART_SETTINGS if name != "marks")
    more = FieldGroup(f"More for {title.lower()}", (*rest, *optional, *precision), path, is_folded=True)
    return [FieldGroup(title, tuple(main), path), more]


def parts_of(stated: Settings) -> list[Settings]:
    """Return a question's [[question.part]] tables, or none if they are malformed."""
    parts = stated.get("part")
    return parts if isinstance(parts, list) and all(isinstance(part, dict) for part in parts) else []


def _formula_form(stated: Settings) -> Form:
    """Return the form for a question by formula. One with parts has a group of boxes for each."""
    parts = parts_of(stated)
    needed, optional = ([], []) if parts else _answer_fields(stated)
    answer_type = [] if parts else _fields(FormulaEntry, "type")
    form = [
        FieldGroup(
            "", (*_fields(FormulaEntry, "text", "vary"), *needed, *answer_type, *_fields(QuestionEntry, "marks"))
        ),
        *(group for index, part in enumerate(parts) for group in _part_groups(index, part)),
        FieldGroup("Worked-out values and conditions", tuple(_fields(FormulaEntry, "let", "require")), is_folded=True),
        FieldGroup(
            "Solution, mistakes and other answers",
            (*_fields(FormulaEntry, "solution", "hint"), *optional),
            is_folded=True,
        ),
    ]
    left_out = ("kind", "ask", "given", "figure", "credit", "part", "name", *_OF_AN_ANSWER)
    return _with_the_rest(form, [FormulaEntry, QuestionEntry], left_out, plain_box("week"), rows.credit())


# The settings that apply only to a question whose answer is worked out from data.
_NEEDS_A_KEY = ("kind", "ask", "given", "figure", "credit", "form", "follow_through", "decimals", "tolerance")


def _choice_form(stated: Settings) -> Form:
    form = [
        FieldGroup("", (*_fields(ChoiceEntry, "text"), rows.options(stated), _ONE_MARK)),
        FieldGroup("Solution and hint", tuple(_fields(ChoiceEntry, "solution", "hint")), is_folded=True),
        FieldGroup("Varied values", tuple(_fields(ChoiceEntry, "vary", "let", "require")), is_folded=True),
    ]
    return _with_the_rest(form, [ChoiceEntry, QuestionEntry], _NEEDS_A_KEY, plain_box("week"))


def _written_form(stated: Settings) -> Form:
    marks = replace(_ONE_MARK, placeholder="the rubric's sum")
    form = [
        FieldGroup("", (*_fields(WrittenEntry, "text", "rubric"), marks)),
        FieldGroup("Solution and hint", tuple(_fields(WrittenEntry, "solution", "hint")), is_folded=True),
    ]
    return _with_the_rest(
        form, [WrittenEntry, QuestionEntry], (*_NEEDS_A_KEY, "partial", "practice"), plain_box("week")
    )


OWN_FORMS = {"choice": _choice_form, "formula": _formula_form, "written": _written_form}


def has_python(stated: Settings, folder: Path) -> bool:
    """Return whether a question is a programming one, or of a kind that the instructor wrote in Python."""
    return stated.get("kind") == "code" or stated.get("kind") in own_names(folder)


def question_form(stated: Settings, folder: Path) -> Form:
    """Return the form for a question. One from a bank, or one with Python, has only a few boxes."""
    kind = str(stated.get("kind"))
    if "use" in stated or has_python(stated, folder) or kind not in {*KINDS, *OWN_FORMS}:
        return [FieldGroup("", tuple(_fields(QuestionEntry, "marks", "id", "intro")))]
    form = OWN_FORMS[kind](stated) if kind in OWN_FORMS else _built_in_form(kind_named(kind))
    # A setting that has no box, such as a misspelt one, gets one so that it can be cleared.
    strays = [
        SettingBox(name, name, read=value_in, write=written) for name in stated if name not in {*_placed(form), "kind"}
    ]
    return [*form, FieldGroup("Other settings in the file", tuple(strays))] if strays else form


def quiz_form() -> Form:
    """Return the form for the quiz as a whole. Its dates are set where it is issued."""
    return [
        FieldGroup("", tuple(_fields(QuizEntry, "title", "intro", "mode"))),
        FieldGroup(_MORE, tuple(_fields(QuizEntry, "decimals", "partial", "versions")), is_folded=True),
    ]
