"""Given data from and to JSON, and the checks that several kinds make of them."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import lcm
from numbers import Real
from typing import Any

import msgspec
from sympy import Rational

from problems.answers.rounding import show
from problems.errors import InputError, unknown
from problems.kind import G, Given
from problems.maths.points import Labelling, Point, ratio

MAX_POINTS, MAX_CLUSTERS, MAX_DIMENSIONS, MAX_DIGITS = 1000, 50, 50, 30
_TYPE_WORDS = {"int": "whole number", "float": "decimal", "str": "text", "bool": "true or false", "array": "list"}
_NUMBER = re.compile(r"[-+]?(?:[0-9]+/0*[1-9][0-9]*|(?=\.?[0-9])[0-9]*\.?[0-9]*(?:[eE][-+]?[0-9]{1,2})?)")


@lru_cache(1 << 14)
def _rational(text: str) -> Rational:
    text = text.replace(" ", "").replace("−", "-")
    if len(text) > MAX_DIGITS or not _NUMBER.fullmatch(text):
        raise ValueError(f"“{text[:40]}” is not an integer, decimal or fraction of up to {MAX_DIGITS} digits")
    return ratio(*Fraction(text).as_integer_ratio())


def _decode(_: type, value: Any) -> Rational:
    # A float's shortest spelling is what its author typed: 0.1 means exactly 1/10.
    if isinstance(value, bool) or not isinstance(value, str | int | Decimal | Real):
        raise ValueError("Expected a number")
    return _rational(str(value))


def _as_points(name: str, value: Any) -> Any:
    """In one dimension, people leave out the inner brackets."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if name in ("points", "centroids") and isinstance(value, list | tuple):
        return [_as_points("point", point) for point in value]
    return [value] if name == "point" and not isinstance(value, list | tuple | None) else value


def read_given(given_type: type[G], data: Mapping[str, Any]) -> G:
    for name in data:
        if name not in given_type.__struct_fields__:
            raise unknown("given", name, given_type.__struct_fields__)
    try:
        plain = {name: _as_points(name, value) for name, value in data.items()}
        return msgspec.convert(plain, given_type, dec_hook=_decode)
    except msgspec.ValidationError as error:
        raise InputError(in_plain_words(error)) from None


def in_plain_words(error: msgspec.ValidationError) -> str:
    reason, _, path = str(error).partition(" - at `$")
    reason = re.sub(r"Object missing required field (\S+)", r"\1 is missing", reason).replace("`", '"')
    reason = re.sub(
        r'Expected "int" ([<>])= ', lambda bound: f"must be at {'most' if bound[1] == '<' else 'least'} ", reason
    )
    for name, words in _TYPE_WORDS.items():
        reason = re.sub(rf'(?<=["| ]){name}(?="| \|)', words, reason)
    place = re.sub(r"\[(\d+)\]", lambda at: f", entry {int(at[1]) + 1}", path.strip("`."))
    return f"{place}: {reason}" if place else reason


def write_given(given: Given) -> dict[str, Any]:
    written: dict[str, Any] = msgspec.to_builtins(given, enc_hook=show)
    return written


def exact(value: Any) -> Any:
    """A student's answer, with SymPy rationals in place of its fractions."""
    if isinstance(value, tuple):
        return tuple(map(exact, value))
    return ratio(*value.as_integer_ratio()) if isinstance(value, Fraction) else value


def check_points(**lists: Sequence[Point | None] | None) -> None:
    """Each list is there to be used, within the limits, and in the same dimension as the others."""
    dimensions, unit = 0, 1
    for name, points in lists.items():
        if points is None:
            continue
        limit = MAX_CLUSTERS if name == "centroids" else MAX_POINTS
        if not any(points) or len(points) > limit:
            raise InputError(f"{name} must hold 1 to {limit} points")
        for number, point in enumerate(points, 1):
            if point is not None:
                dimensions = dimensions or len(point)
                if len(point) != dimensions or not 0 < dimensions <= MAX_DIMENSIONS:
                    raise InputError(
                        f"{name}, entry {number} has {len(point)} coordinates, but every point needs "
                        f"the same number of them (1 to {MAX_DIMENSIONS})"
                    )
                unit = lcm(unit, *[x.q for x in point])
        if unit > 10**MAX_DIGITS:
            raise InputError(f"the common denominator of {name} has more than {MAX_DIGITS} digits")


def check_numbers(name: str, numbers: Sequence[int | None] | None, most: int, noun: str) -> None:
    for number in numbers or ():
        if number is not None and not 1 <= number <= most:
            raise InputError(f"{name} has {number}, but {noun} are numbered from 1 to {most}")


def check_labels(labels: Labelling | None, n: int, k: int = MAX_CLUSTERS, name: str = "labels") -> None:
    if labels is not None and len(labels) != n:
        raise InputError(f"{name} has {len(labels)} entries, but there are {n} points")
    check_numbers(name, labels, k, "clusters")
