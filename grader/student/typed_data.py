"""Read a kind's givens as people type them: in a command's options, in a form's boxes, or in a JSON or TOML file.

The givens are the data of a kind of question, such as its `points`. Each one's declared type, as msgspec's `inspect`
describes it, decides how its text is read: as numbers in brackets, a pasted table, words, or a tree. Its depth is how
many levels of lists it has. The result is plain JSON values, which `solve` then checks.
"""

import json
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from msgspec import inspect

from grader.store.tables import MAX_BYTES, text_in
from grader.student.pasted import Pasted, is_table, table_in, values_in
from grader.student.typed_trees import tree_in
from problems.answers import rounding
from problems.errors import InputError, unknown
from problems.kind import AnyKind
from problems.parsing import dialects
from problems.parsing.closed import Closed
from problems.parsing.evaluate import evaluate
from problems.parsing.plain.tidy import tidy
from problems.parsing.values import Num, NumberStyle, Seq, Unreadable, Value
from problems.questions.categories import CLASSES, categories_of, names_in
from problems.questions.given import depth_of
from problems.questions.stated import alternatives, fields_of, options_of

_BETWEEN_POINTS = re.compile(r"(?<=[0-9]) +(?=[-0-9])")  # the space in "1,2 3,4"
_ONE_ROW = re.compile(r"\([^()]*\)")  # "(1, 2)" is one point, where "1, 2" is two in one dimension
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_BLANK_LINE = re.compile(r"\n[ \t]*\n\s*")  # between matrices
_SETTING = re.compile(r"(\w+) *[=:] *([^\s,;]+)")  # "a = 3"
LABEL_GIVENS = ("y", "labels")  # those that the last column of `points` can stand for


@dataclass
class TypedData:
    """The result of reading the texts that were typed for a kind's givens."""

    given: dict[str, Any] = field(default_factory=dict)
    headings: dict[str, list[str]] = field(default_factory=dict)  # of the givens that were pasted with some
    faults: dict[str, str] = field(default_factory=dict)  # why each of the others could not be read


def given_in(path: Path) -> dict[str, Any]:
    """Return the givens in a JSON or TOML file."""
    text = text_in(path, MAX_BYTES) or ""
    try:
        # A TOML file may start with a bracket too, as in [given], so one bracket alone does not show JSON.
        data = (json.loads if text.lstrip().startswith(("{", "[[", "[\n")) else tomllib.loads)(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is neither JSON nor TOML: {error}.") from None
    if not isinstance(data, dict) or not data:
        raise InputError(f'{path} must name its data, as in {{"points": [[1, 2], [3, 4]], "labels": [1, 2]}}.')
    return data["given"] if isinstance(data.get("given"), dict) else data


def _stored(value: Value) -> Any:
    """Return a parsed value as JSON: whole numbers as ints, decimals as floats, and any other number as text."""
    if isinstance(value, Seq):
        return [_stored(item) for item in value.items]
    if isinstance(value, Num):
        number = value.value
        if type(number) is Closed:
            return rounding.show(number)
        if value.style is NumberStyle.DECIMAL and number == Fraction(str(float(number))):
            return float(number)  # so that the working is shown in decimals too
        return number.numerator if number.denominator == 1 else str(number)
    if value is None:
        return None
    raise Unreadable("it is not made of numbers")


def _numbers(text: str, depth: int) -> Any:
    """Return the numbers in a text, for a given with `depth` levels of lists."""
    plain, faults = tidy(text), []
    for spelling in dialects.spaced(_BETWEEN_POINTS.sub(";", plain) if "," in plain and depth > 1 else plain):
        try:
            value = _stored(evaluate(spelling))
        except Unreadable as fault:
            faults.append(fault)
        else:
            return [value] if depth > 1 and _ONE_ROW.fullmatch(plain) else value
    raise faults[0]


def _item_types(declared: inspect.Type) -> list[inspect.Type]:
    """Return the types that the items of a list may have."""
    return [item for option in alternatives(declared) for item in alternatives(getattr(option, "item_type", option))]


def is_switch(declared: inspect.Type) -> bool:
    """Return whether a given is yes or no."""
    return any(isinstance(option, inspect.BoolType) for option in alternatives(declared))


def is_tree(declared: inspect.Type) -> bool:
    """Return whether a given is a decision tree."""
    structs = (option for option in alternatives(declared) if isinstance(option, inspect.StructType))
    return any({"feature", "threshold", "yes", "no"} <= {part.name for part in struct.fields} for struct in structs)


def _records(text: str) -> list[dict[str, str]]:
    """Return one record for each line such as "form = power, a = 2"."""
    lines = [line for line in text.replace(";", "\n").splitlines() if line.strip()]
    for line in lines:
        if _SETTING.sub("", line).strip(" ,\t"):
            raise InputError(f"“{line.strip()[:40]}” is not a list of names and values, such as a = 2, b = 3")
    return [dict(_SETTING.findall(line)) for line in lines]


def _from_table(table: Pasted, depth: int, may_name: bool) -> Any:
    """Return a pasted table as rows, or as one flat list for a given that is one."""
    rows = values_in(table.rows, may_name)
    if depth > 1:
        return rows
    if len(rows) > 1 and len(rows[0]) > 1 and len({len(row) for row in rows}) == 1:
        size = f"{len(rows)} rows and {len(rows[0])} columns"
        raise InputError(f"it is a table of {size}, where one list belongs. Give one row, or one column")
    return [value for row in rows for value in row]


def _from_text(text: str, declared: inspect.Type, may_name: bool) -> Any:
    """Return the value of a text that is on one line, or that has its shape from brackets."""
    depth, items = depth_of(declared), _item_types(declared)
    if is_switch(declared) and text.strip().lower() in _TRUTHS:
        return _TRUTHS[text.strip().lower()]
    if options_of(declared) or any(isinstance(option, inspect.StrType) for option in alternatives(declared)):
        return text.strip()
    if depth and any(isinstance(item, inspect.StrType | inspect.LiteralType) for item in items):
        return text.replace(",", " ").split()
    if depth and any(isinstance(item, inspect.StructType) for item in items):
        return _records(text)
    try:
        return _numbers(text, depth)
    except Unreadable as fault:
        if may_name and depth < 2 and (names := names_in(text.strip("[]() ").replace(",", " ").split())):
            return names
        raise InputError(str(fault)) from None


def _read(data: TypedData, name: str, text: str, declared: inspect.Type, may_name: bool) -> None:
    """Add one given to the data, in whichever of the accepted ways it was written.

    With `may_name`, it may hold the names of classes or categories in place of numbers.
    """
    depth = depth_of(declared)
    holds_words = any(
        isinstance(item_type, inspect.StrType | inspect.LiteralType | inspect.StructType)
        for item_type in _item_types(declared)
    )
    # Brackets with quotes in them are most likely JSON. If they are not, the other ways are tried.
    if text.lstrip().startswith(("{", "[")) and '"' in text:
        with suppress(ValueError, RecursionError):
            data.given[name] = json.loads(text)
            return
    if is_tree(declared):
        data.given[name], inclusive = tree_in(text)
        if inclusive:  # its questions ask ≤ and not <, which is a given of its own
            data.given["inclusive"] = True
    elif holds_words or not depth or not is_table(text):
        data.given[name] = _from_text(text, declared, may_name)
    elif depth == 3:  # a list of matrices
        data.given[name] = [values_in(table_in(block).rows, may_name) for block in _BLANK_LINE.split(text.strip())]
    else:
        table = table_in(text)
        data.given[name], data.headings[name] = _from_table(table, depth, may_name), table.headings


def label_given(kind: AnyKind) -> str:
    """Return the given that a last column of `points` could stand for, or "" if the kind has none."""
    fields = fields_of(kind.given)
    return next((name for name in LABEL_GIVENS if name in fields and "points" in fields), "")


def read_texts(kind: AnyKind, texts: Mapping[str, str], labelled: bool = False) -> TypedData:
    """Return what each given's text says. With `labelled`, the last column of `points` holds the labels."""
    fields, data = fields_of(kind.given), TypedData()
    may_name = CLASSES + categories_of(kind.given, texts)  # the givens that may hold names, such as "spam"
    for name, text in texts.items():
        try:
            if name == "points" and labelled and (labels := label_given(kind)):
                if labels in texts:
                    raise InputError("its last column is said to hold the labels, but they are also given separately")
                if not is_table(text):
                    raise InputError("for its last column to hold the labels, give one row to a line, with no brackets")
                table, column = table_in(text).without_last_column()
                data.given[name], data.headings[name] = values_in(table.rows, name in may_name), table.headings
                data.given[labels] = [row[0] for row in values_in([[cell] for cell in column], labels in may_name)]
            else:
                _read(data, name, text.replace("\r\n", "\n"), fields[name].type, name in may_name)
        except InputError as fault:
            data.faults[name] = str(fault).rstrip(".")
    return data


def given_as_typed(kind: AnyKind, texts: Mapping[str, str], prefix: str = "", labelled: bool = False) -> dict[str, Any]:
    """Return the givens in some options, such as "(1, 2) (3, 4)" for the points, or raise the first fault.

    `prefix` goes before a given's name in an error, as "--" does for a command's option.
    """
    fields = fields_of(kind.given)
    spelt = {name.lower().replace("_", "-"): name for name in fields}
    named = {}
    for typed_name, text in texts.items():
        if (name := spelt.get(typed_name.lower().replace("_", "-"))) is None:
            raise unknown(f"{kind.name} given", typed_name, fields)
        named[name] = text
    data = read_texts(kind, named, labelled)
    for name, fault in data.faults.items():
        raise InputError(f"{prefix}{name} cannot be read: {fault}.")
    return data.given
