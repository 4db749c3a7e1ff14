"""A kind's givens as people type them: in options, in a form's boxes, or in a JSON or TOML file."""

import json
import re
import tomllib
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

from msgspec import inspect

from grader.store.tables import MAX_BYTES, text_in
from problems.answers import rounding
from problems.errors import InputError, unknown
from problems.kind import AnyKind
from problems.parsing import dialects
from problems.parsing.closed import Closed
from problems.parsing.evaluate import evaluate
from problems.parsing.plain.tidy import tidy
from problems.parsing.values import Num, Seq, Spelt, Unreadable, Value
from problems.questions.categories import CLASSES, categories_of, names_in
from problems.questions.given import depth_of
from problems.questions.stated import alternatives, fields_of, options_of

_BETWEEN_POINTS = re.compile(r"(?<=[0-9]) +(?=[-0-9])")  # the space in "1,2 3,4"
_ONE_ROW = re.compile(r"\([^()]*\)")  # "(1, 2)" is one point, where "1, 2" is two in one dimension
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


def given_in(path: Path) -> dict[str, Any]:
    """A JSON or TOML file of givens."""
    text = text_in(path, MAX_BYTES) or ""
    try:
        data = (json.loads if text.lstrip().startswith(("{", "[[", "[\n")) else tomllib.loads)(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is neither JSON nor TOML: {error}.") from None
    if not isinstance(data, dict) or not data:
        raise InputError(f'{path} must name its data, as in {{"points": [[1, 2], [3, 4]], "labels": [1, 2]}}.')
    return data["given"] if isinstance(data.get("given"), dict) else data


def _stored(value: Value) -> Any:
    if isinstance(value, Seq):
        return [_stored(item) for item in value.items]
    if isinstance(value, Num):
        number = value.value
        if type(number) is Closed:
            return rounding.show(number)
        if value.spelt is Spelt.DECIMAL and number == Fraction(str(float(number))):
            return float(number)  # so that the working is shown in decimals too
        return number.numerator if number.denominator == 1 else str(number)
    if value is None:
        return None
    raise Unreadable("it is not made of numbers")


def _numbers(text: str, depth: int) -> Any:
    plain, faults = tidy(text), []
    for spelling in dialects.spaced(_BETWEEN_POINTS.sub(";", plain) if "," in plain and depth > 1 else plain):
        try:
            value = _stored(evaluate(spelling))
        except Unreadable as fault:
            faults.append(fault)
        else:
            return [value] if depth > 1 and _ONE_ROW.fullmatch(plain) else value
    raise faults[0]


def _typed(text: str, declared: inspect.Type) -> Any:
    kinds, depth = alternatives(declared), depth_of(declared)
    if any(isinstance(each, inspect.BoolType) for each in kinds) and text.strip().lower() in _TRUTHS:
        return _TRUTHS[text.strip().lower()]
    if options_of(declared) or any(isinstance(each, inspect.StrType) for each in kinds):
        return text.strip()
    if text.lstrip().startswith(("{", "[")) and '"' in text:
        try:
            return json.loads(text)  # such as a tree, or a list of names
        except (ValueError, RecursionError):
            pass
    items = [item for each in kinds for item in alternatives(getattr(each, "item_type", each))]
    if depth and any(isinstance(item, inspect.StrType | inspect.LiteralType) for item in items):
        return text.replace(",", " ").split()
    return _numbers(text, depth)


def given_as_typed(kind: AnyKind, texts: Mapping[str, str], prefix: str = "") -> dict[str, Any]:
    """Each text, such as "(1, 2) (3, 4)" for the points, read with the grammar of answers."""
    fields, given = fields_of(kind.given), {}
    spelt = {name.lower().replace("_", "-"): name for name in fields}
    may_name = CLASSES + categories_of(kind.given, texts)
    for typed_name, text in texts.items():
        if (name := spelt.get(typed_name.lower().replace("_", "-"))) is None:
            raise unknown(f"{kind.name} given", typed_name, fields)
        try:
            given[name] = _typed(text, fields[name].type)
        except Unreadable as fault:
            if (
                name in may_name
                and depth_of(fields[name].type) < 2
                and (names := names_in(text.strip("[]() ").replace(",", " ").split()))
            ):
                given[name] = names
                continue
            raise InputError(f"{prefix}{typed_name} cannot be read: {fault}.") from None
    return given
