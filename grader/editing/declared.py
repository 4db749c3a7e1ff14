"""Choose the editor's box for a setting from the type that the setting is declared with.

A setting declared as a `Literal` or a bool gets a menu, a bounded int gets a box that shows its range, and so on. So a
kind of question's new setting or given (a piece of its data) appears in the editor with no code here. `inspect` is
msgspec's, which describes a struct's fields. A box's `read` turns its text into a value, and `write` does the reverse.
"""

import json
from dataclasses import replace
from typing import Any

from msgspec import inspect

from grader.editing.boxes import MenuItem, SettingBox, as_lines, as_typed, lines_in, listed, value_in, values_in
from grader.editing.words import SettingLabel, label_of
from grader.student.catalogue import description
from grader.student.typed_data import is_switch, read_texts
from problems.errors import InputError
from problems.kind import AnyKind
from problems.questions.stated import alternatives, fields_of, options_of
from templates.titles import given_title, in_words


def _list_in(text: str) -> list[Any]:
    return listed(values_in(text))


def plain_box(setting: str) -> SettingBox:
    """Return a box that takes a number, a list or a text."""
    words = label_of(setting)
    return SettingBox(setting, words.label, words.help, words.placeholder, words.look, read=values_in, write=as_typed)


def box_for(setting: str, declared: inspect.Field, words: SettingLabel | None = None) -> SettingBox:
    """Return the box for a declared field: a menu if it has options, and otherwise a box that reads its type."""
    words = words or label_of(setting)
    types = [option for option in alternatives(declared.type) if not isinstance(option, inspect.NoneType)]
    about = description(declared.type)
    box = SettingBox(setting, words.label, words.help or about[:1].upper() + about[1:], words.placeholder, words.look)
    choices = {as_typed(option): words.choices.get(str(option), str(option)) for option in options_of(declared.type)}
    if all(isinstance(option, inspect.BoolType) for option in types):
        choices = {"true": "Yes", "false": "No"}
    if choices := choices or words.choices:
        usual = choices.get(as_typed(declared.default)) if isinstance(declared.default, str | int) else None
        placeholder = words.placeholder or (f"{usual} (default)" if usual else "Left to kmquiz")
        offered = tuple(MenuItem(*pair) for pair in choices.items())
        return replace(box, look="select", choices=offered, placeholder=placeholder, read=value_in, write=as_typed)
    if words.look == "lines":
        return replace(box, read=lines_in, write=as_lines)
    if words.look != "line" or all(isinstance(option, inspect.StrType) for option in types):
        return box
    if all(isinstance(option, inspect.CollectionType) for option in types):
        return replace(box, read=_list_in, write=lambda value: as_typed(value, _list_in))
    first = types[0]
    if not box.placeholder and isinstance(first, inspect.IntType) and None not in (first.ge, first.le):
        box = replace(box, placeholder=f"{first.ge} to {first.le}")
    return replace(box, read=values_in, write=as_typed)


def setting_box(kind: AnyKind, name: str) -> SettingBox:
    """Return the box for one of a kind's own settings. A short name, such as k, goes by its description."""
    # `difficulty` means the same in every kind, so it alone takes its label from the editor's own words.
    box = box_for(name, fields_of(kind.settings)[name], None if name == "difficulty" else SettingLabel(in_words(name)))
    return replace(box, label=f"{box.help} ({name})", help="") if len(name) < 3 and 0 < len(box.help) < 40 else box


def given_box(kind: AnyKind, name: str) -> SettingBox:
    """Return the box for one of a kind's givens. It takes what "Your data" takes, such as a spreadsheet's cells."""

    def read(text: str) -> Any:
        data = read_texts(kind, {name: text})
        if name in data.faults:
            raise InputError(f"{data.faults[name]}.")
        if "null" in json.dumps(data.given[name]):
            raise InputError("a quiz file cannot hold a missing value.")
        # A tree that is typed with <= also sets the given `inclusive`, which this box cannot store.
        if data.given.keys() != {name}:
            raise InputError(f"write it with < alone, and set {', '.join(data.given.keys() - {name})} in its own box.")
        return data.given[name]

    def write(value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, default=str)

    declared = fields_of(kind.given)[name]
    placeholder = "yes or no" if is_switch(declared.type) else ", ".join(map(str, options_of(declared.type)))
    about = description(declared.type) or ("" if declared.required else "Optional.")
    return SettingBox(name, given_title(kind.name, name), about, placeholder, "lines", read=read, write=write)
