"""Convert a question's given data from and to JSON, and check it.

`read_given` takes data in any of the shapes that people and libraries give it. The checks at the end are for kinds to
call on their own givens; each raises an `InputError` that names the given at fault.

The givens are a question's data, such as its points and its starting centres. Each kind of question declares them as
the fields of a `Given` class. They are usually drawn at random, but an instructor may state them in a quiz file, and a
student may pass their own to `solve`.
"""

from collections.abc import Mapping, Sequence
from math import lcm
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from problems.answers import exact
from problems.errors import InputError, Undefined
from problems.kind import G, Given
from problems.maths.points import Point
from problems.questions.numbers import MAX_DIGITS, exact_number
from problems.questions.stated import alternatives, converted, fields_of

MAX_POINTS, MAX_DIMENSIONS, MAX_DEPTH = 1000, 50, 8
T = TypeVar("T")


def depth_of(declared: inspect.Type) -> int:
    """Return how many levels of lists a field has: 0 for a number, 1 for a point, 2 for points."""
    depths = [0]
    for alternative in alternatives(declared):  # the members of a union, such as `Point | None`
        if isinstance(alternative, inspect.CollectionType):
            depths.append(1 + depth_of(alternative.item_type))
        elif isinstance(alternative, inspect.TupleType):
            depths.append(1 + depth_of(alternative.item_types[0]))
    return max(depths)


def plain(value: Any, level: int = 0) -> Any:
    """Return the value with lists in place of pandas' frames, NumPy's arrays and SymPy's matrices.

    `level` counts the lists that the value is inside.
    """
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    has_numpy_floats = getattr(getattr(value, "dtype", None), "kind", "") == "f"
    if has_numpy_floats and value.dtype.itemsize < 8:  # such as float32
        value = list(value.__array__()) if value.ndim else value  # as a Python float, 0.1 would gain digits
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range) and level < MAX_DEPTH:
        if len(value) > MAX_POINTS:
            raise InputError(f"a list must hold 1 to {MAX_POINTS} points or numbers")
        return [plain(item, level + 1) for item in value]
    # Inside a list, True and False are labels. Outside one they may be the value of a given that is a switch.
    return int(value) if level and isinstance(value, bool) else value


def nested(value: Any, depth: int) -> Any:
    """Return the value with `depth` levels of lists.

    People leave out the inner brackets of points in one dimension, and NumPy adds them to a column.
    """
    if not isinstance(value, list):
        return value if depth == 0 or value is None else [nested(value, depth - 1)]
    if depth == 0:
        return nested(value[0], 0) if len(value) == 1 else value
    return [nested(item, depth - 1) for item in value]


def read_given(given_type: type[G], data: Mapping[str, Any], side: int = 0) -> G:
    """Return stated data as a kind's `Given`.

    A root or a logarithm where a fraction belongs is refused. A `side` of -1 or 1 rounds it down or up instead.
    """
    fields = fields_of(given_type)
    depths = {name: depth_of(fields[name].type) for name in data if name in fields}
    shaped = {name: nested(plain(value), depths.get(name, 0)) for name, value in data.items()}
    # Not strict, because an array of floats may hold labels.
    return converted(shaped, given_type, "given", strict=False, side=side)


def leaves(value: Any) -> list[Any]:
    """Return everything inside nested lists and mappings, as one flat list."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def has_decimals(stated: Mapping[str, Any]) -> bool:
    """Return whether the data were given as decimals. The float 4/3 counts as a fraction."""
    decimals = [leaf for leaf in leaves([plain(value) for value in stated.values()]) if _is_decimal(str(leaf))]
    denominators = (exact_number(number).q for number in decimals)  # `q` is SymPy's name for the denominator
    # A decimal that ends has a denominator that divides a power of 10. A whole number such as 2.0 does not count.
    return any(bottom > 1 and 10**MAX_DIGITS % bottom == 0 for bottom in denominators)


def _is_decimal(text: str) -> bool:
    return text.removeprefix("-").replace(".", "", 1).isdecimal() and "." in text


def write_given(given: Given) -> dict[str, Any]:
    """Return a kind's `Given` as JSON, with each exact number as text."""
    written: dict[str, Any] = msgspec.to_builtins(given, enc_hook=exact.dump)
    return written


def check_points(**lists: Sequence[Point | None] | None) -> None:
    """Check that each list of points is not empty, is within the limits, and has the same dimension as the others.

    Each keyword is a given's name, for the messages. A list or a point that is None was not given, and is passed over.
    """
    dimensions, common_denominator = 0, 1
    for name, points in lists.items():
        if points is None:
            continue
        if not any(points) or len(points) > MAX_POINTS:
            raise InputError(f"{name} must hold 1 to {MAX_POINTS} points")
        for number, point in enumerate(points, 1):
            if point is not None:
                dimensions = dimensions or len(point)
                if len(point) != dimensions or not 0 < dimensions <= MAX_DIMENSIONS:
                    raise InputError(
                        f"{name}, entry {number} has {len(point)} coordinates, but every point needs "
                        f"the same number of them (1 to {MAX_DIMENSIONS})"
                    )
        # Exact arithmetic is slow with long denominators. `q` is a SymPy fraction's denominator, which a root lacks.
        common_denominator = lcm(common_denominator, *{getattr(x, "q", 1) for point in points for x in point or ()})
        if common_denominator > 10**MAX_DIGITS:
            raise InputError(f"the common denominator of {name} has more than {MAX_DIGITS} digits")


def alone(point: Point | None) -> list[Point] | None:
    """Return an optional point as a list of one, for `check_points`."""
    return None if point is None else [point]


def on_a_line(numbers: Sequence[Any] | None) -> list[Point] | None:
    """Return optional numbers as points in one dimension, for `check_points`."""
    return None if numbers is None else [(number,) for number in numbers]


def check_numbers(name: str, numbers: Sequence[int | None] | None, most: int, noun: str) -> None:
    """Check that a given which numbers things, such as clusters, runs from 1 to `most`."""
    for number in numbers or ():
        if number is not None and not 1 <= number <= most:
            raise InputError(f"{name} has {number}, but {noun} are numbered from 1 to {most}")


def check_length(name: str, entries: Sequence[Any] | None, length: int, noun: str = "points") -> None:
    """Check that a given has one entry for each point, or for each of whatever `noun` names."""
    if entries is not None and len(entries) != length:
        raise InputError(f"{name} has {len(entries)} entries, but there are {length} {noun}")


def needed(value: T | None, what: str) -> T:
    """Return an optional given that this ask needs, or raise `Undefined`: `needed(given.point, '"point"')`."""
    if value is None:
        raise Undefined(f"it needs {what}")
    return value
