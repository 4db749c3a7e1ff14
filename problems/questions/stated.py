"""Turn what a person has stated into a kind's givens or settings, or refuse it in plain words.

A kind of question (kind.py) declares two structs: its givens, which are the data that a question prints, and its
settings. The values come from a quiz file, a command's options or a form. msgspec checks them against those fields.
This module forgives other spellings of an option, keeps numbers exact and rewords msgspec's errors.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from problems.errors import InputError, unknown
from problems.kind import AnyKind, Settings

Shape = TypeVar("Shape", bound=msgspec.Struct)
_UNIT = 10**16  # an irrational given is rounded to one part in this many
_TYPE_WORDS = {"int": "whole number", "float": "decimal", "str": "text", "bool": "true or false", "array": "list"}
# Other usual names for the options that kinds declare.
_ALSO_CALLED = {
    "normal": "gaussian", "gauss": "gaussian", "rbf": "gaussian", "poly": "polynomial", "exp": "exponential",
    "multinomial": "categorical", "l1": "lasso", "l2": "ridge", "identity": "linear", "logistic": "sigmoid",
    "01": "zero-one", "ln": "e", "natural": "e", "centers": "centroids", "centres": "centroids",
}  # fmt: skip


def in_plain_words(error: msgspec.ValidationError) -> str:
    """Return msgspec's error, such as "Expected `int` >= 1 - at `$.labels[2]`", in words for a teacher."""
    reason, _, path = str(error).partition(" - at `$")
    if (missing := reason.removeprefix("Object missing required field ")) != reason:
        reason = f"{missing} is missing"
    reason = reason.replace("`", '"').replace('Expected "int" <= ', "must be at most ")
    reason = reason.replace('Expected "int" >= ', "must be at least ")
    for name, words in _TYPE_WORDS.items():
        reason = re.sub(rf'(?<=["| ]){name}(?="| \|)', words, reason)  # a type's name, alone or in a union
    place = re.sub(r"\[(\d+)\]", lambda index: f", entry {int(index[1]) + 1}", path.strip("`."))  # people count from 1
    return f"{place}: {reason}" if place else reason


def alternatives(declared: inspect.Type) -> list[inspect.Type]:
    """Return the types that a field may have."""
    if isinstance(declared, inspect.Metadata):
        return alternatives(declared.type)
    if isinstance(declared, inspect.UnionType):
        return [alternative for member in declared.types for alternative in alternatives(member)]
    return [declared]


def options_of(declared: inspect.Type) -> list[Any]:
    """Return the values that a field declared as a `Literal` may have, or an empty list for any other field."""
    return [
        option
        for alternative in alternatives(declared)
        if isinstance(alternative, inspect.LiteralType)
        for option in alternative.values
    ]


def _fields_of(shape: type[msgspec.Struct]) -> dict[str, inspect.Field]:
    """Return a struct's fields, by the names under which people state them."""
    described = inspect.type_info(shape)
    assert isinstance(described, inspect.StructType)
    return {field.encode_name: field for field in described.fields}


fields_of: Callable[[type[msgspec.Struct]], dict[str, inspect.Field]] = cache(_fields_of)


def _bare(word: Any) -> str:
    """Return a word without its capitals, spaces and hyphens, for comparing."""
    return "".join(letter for letter in str(word).lower() if letter not in " _-/")


def _option(name: str, value: Any, options: Sequence[Any]) -> Any:
    """Return the option that the value means, whatever its capitals and hyphens, or by its other usual name."""
    if value in options:
        return value
    if isinstance(value, str) and not value.startswith("-"):  # "-1" must not be taken for "1"
        by_spelling = {_bare(option): option for option in options}
        for word in (value, _ALSO_CALLED.get(_bare(value), value)):
            if _bare(word) in by_spelling:
                return by_spelling[_bare(word)]
    raise unknown(name, str(value), map(str, options))


def _with_options_meant(name: str, value: Any, declared: inspect.Type) -> Any:
    """Return a field's value with each option spelt as the kind declares it, also inside a list."""
    if isinstance(value, list | tuple):
        for alternative in alternatives(declared):
            if isinstance(alternative, inspect.CollectionType) and options_of(alternative.item_type):
                return [_with_options_meant(name, item, alternative.item_type) for item in value]
    options = options_of(declared)
    return _option(name, value, options) if options and value is not None else value


def converted(data: Mapping[str, Any], shape: type[Shape], noun: str, strict: bool = True, side: int = 0) -> Shape:
    """Return the stated data as a `shape`, or raise an error that names the field at fault.

    With a `side` of -1 or 1, a root or logarithm where a fraction belongs is rounded down or up.
    `noun` is what an error calls a field, such as "setting". Without `strict`, msgspec takes 2.0 for a whole number.
    """
    fields = fields_of(shape)
    meant = {}
    for name, value in data.items():
        if name not in fields:
            raise unknown(noun, str(name), fields)
        meant[name] = _with_options_meant(name, value, fields[name].type)
    try:
        return msgspec.convert(meant, shape, strict=strict, dec_hook=partial(_number, side))
    except msgspec.ValidationError as error:
        raise InputError(in_plain_words(error).rstrip(".") + ".") from None
    except RecursionError:  # a shape that holds itself, such as a tree
        raise InputError(f"a {noun} is nested too deeply.") from None


def _number(side: int, wanted: type, value: Any) -> Any:
    """Return a stated value as an exact number. msgspec calls this for each field that holds a SymPy type."""
    from problems.questions.numbers import exact_number  # most quiz files can be read without SymPy

    if not side:
        return exact_number(value, wanted)
    number = exact_number(value, object)
    if isinstance(number, wanted):
        return number
    # Each root is rounded by itself, so that multiples of one root still cancel.
    total = 0
    for term, factor in number.expand().as_coefficients_dict().items():
        total += factor if term == 1 else factor * ((term * _UNIT).round() + side) / _UNIT
    return total


def settings_of(
    kind: AnyKind, asks: Sequence[str] = (), stated: Mapping[str, Any] | None = None, others: Iterable[str] = ()
) -> Settings:
    """Return a kind's settings, checked and with their defaults filled in.

    `others` are further names to suggest for a misspelt setting.
    """
    for name in stated or ():
        if name not in kind.setting_names:
            slip = unknown("setting", name, [*kind.setting_names, *others])
            takes = f'"{name}" does not apply to the kind {kind.name}, which takes: {", ".join(kind.setting_names)}.'
            # A name that is near a known one is a slip of spelling. Any other may be a setting of some other kind.
            raise slip if "Did you mean" in str(slip) else InputError(takes)
    return kind.settle(converted({**(stated or {}), "asks": kind.checked_asks(asks)}, kind.settings, "setting"))
