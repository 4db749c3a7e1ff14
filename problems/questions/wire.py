"""Plain data as JSON, both ways through the sandbox's wall. The same file runs on each side.

JSON's own values stand for themselves. Anything else is `{tag: contents}`. Nothing here builds an object that
the sender names, so reading what a student's code sent runs none of it.
"""

import math
import numbers
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from inspect import signature
from typing import Any

MOST_ENTRIES = 200_000
MOST_BITS = 10_000  # reducing a fraction takes the square of its length
MOST_TEXT = 5000
NOISE = 1e-13
DTYPES = {"b": "bool", "i": "int64", "u": "int64", "f": "float64", "U": "str"}


@dataclass(frozen=True)
class Symbolic:
    """A SymPy expression, as it prints."""

    text: str


@dataclass(frozen=True)
class Opaque:
    """A value that is not plain data. Only the name of its type comes through."""

    type: str


def packed(value: Any) -> Any:
    numpy, sympy = sys.modules.get("numpy"), sys.modules.get("sympy")
    if numpy and isinstance(value, numpy.ndarray | numpy.generic):
        if value.size > MOST_ENTRIES:
            return {"opaque": f"array of {value.size} entries"}
        if value.ndim and value.dtype.kind in DTYPES:
            return {"array": [value.dtype.kind, value.shape, packed(numpy.asarray(value).ravel().tolist())]}
        plain = value.tolist()
        return packed(float(plain) if isinstance(plain, numpy.floating) else plain)
    if sympy and isinstance(value, sympy.MatrixBase):
        return packed(list(value) if 1 in value.shape else value.tolist())
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Integral):
        bits = int(value).bit_length()
        return int(value) if bits < 64 else {"integer": hex(int(value))} if bits < MOST_BITS else {"opaque": "huge int"}
    if isinstance(value, numbers.Rational):
        huge = max(abs(int(value.numerator)), int(value.denominator)).bit_length() >= MOST_BITS
        return {"opaque": "huge fraction"} if huge else {"fraction": packed([value.numerator, value.denominator])}
    if isinstance(value, float) or (sympy and isinstance(value, sympy.Float)):
        return float(value) if math.isfinite(value) else {"float": str(value)}
    if isinstance(value, complex):
        return {"complex": [packed(value.real), packed(value.imag)]}
    if sympy and isinstance(value, sympy.Basic):
        return {"symbolic": str(value)}
    if isinstance(value, Mapping):
        return {"dict": [[packed(key), packed(item)] for key, item in value.items()]}
    if isinstance(value, list | range | Iterator):
        return [packed(item) for item in value]
    if isinstance(value, tuple | set | frozenset):
        return {"tuple" if isinstance(value, tuple) else "set": [packed(item) for item in value]}
    return {"opaque": "function" if callable(value) else type(value).__name__}


def unpacked(data: Any, arrays: bool = True) -> Any:
    """Without `arrays`, an array comes as nested lists, and NumPy is not loaded."""
    if isinstance(data, list):
        return [unpacked(item, arrays) for item in data]
    match data:
        case {"array": [kind, shape, entries]}:
            if math.prod(max(size, 1) for size in shape) > MOST_ENTRIES or math.prod(shape) != len(entries):
                raise ValueError("the shape does not fit the entries")
            return _array(kind, shape, unpacked(entries)) if arrays else _nested(shape, unpacked(entries))
        case {"integer": str(digits)} if len(digits) < MOST_BITS:
            return int(digits, 16)
        case {"fraction": [numerator, denominator]}:
            return Fraction(unpacked(numerator), unpacked(denominator))
        case {"float": str(text)}:
            return float(text)
        case {"complex": [real, imaginary]}:
            return complex(unpacked(real), unpacked(imaginary))
        case {"symbolic": str(text)}:
            return Symbolic(text)
        case {"opaque": str(name)}:
            return Opaque(name)
        case {"dict": pairs}:
            return dict(unpacked(pairs, arrays))
        case {"tuple": items}:
            return tuple(unpacked(items, arrays))
        case {"set": items}:
            return set(unpacked(items, arrays))
        case dict():
            raise ValueError("not plain data")
    return data


def called(function: Any, givens: Mapping[str, Any]) -> Any:
    """With packed givens. A parameter that has a given's name gets it, and renamed ones get the rest in order."""
    values = {name: unpacked(each) for name, each in givens.items()}
    own = signature(function).parameters
    if any(each.kind in (each.POSITIONAL_ONLY, each.VAR_POSITIONAL) for each in own.values()):
        return function(*values.values())
    names = [name for name, each in own.items() if each.kind is not each.VAR_KEYWORD]
    spare = {name: value for name, value in values.items() if name not in names}
    renamed = dict(zip((name for name in names if name not in values), spare.values()))
    rest = dict([*spare.items()][len(renamed) :]) if len(names) < len(own) else {}
    return function(**{name: values[name] for name in names if name in values}, **renamed, **rest)


def as_text(data: Any) -> str:
    """A packed value as a student would type it, without the noise in a float's last digits."""
    return _written(unpacked(data, arrays=False))[:MOST_TEXT]


def _written(value: Any) -> str:
    match value:
        case complex() if abs(value.imag) < NOISE:  # as np.linalg.eig gives them
            return _written(value.real)
        case float():
            return "0" if abs(value) < NOISE else f"{value:.12g}"
        case int() if abs(value) > 10**100:
            return "a huge number"
        case Fraction():
            return f"{_written(value.numerator)}/{_written(value.denominator)}"
        case list() | tuple() | set():
            items = list(map(_written, value))
            return "[" + ", ".join(sorted(items) if isinstance(value, set) else items) + "]"
        case dict():
            return "{" + ", ".join(f"{_written(key)}: {_written(item)}" for key, item in value.items()) + "}"
        case Symbolic(text):
            return text
        case Opaque(name):
            return f"<{name}>"
    return repr(value)


def _array(kind: str, shape: list[int], entries: list[Any]) -> Any:
    import numpy

    if kind == "U" and len(entries) * max((len(str(entry)) for entry in entries), default=0) > 50 * MOST_ENTRIES:
        raise ValueError("the texts are too long")  # NumPy pads each to the longest
    # The machine's own whole numbers: under WebAssembly they have 32 bits, and NumPy counts and indexes with no other.
    small = kind in "iu" and all(abs(entry) < 2**31 for entry in entries)
    return numpy.array(entries, dtype=int if small else DTYPES[kind]).reshape(shape)


def _nested(shape: list[int], entries: list[Any]) -> list[Any]:
    if len(shape) <= 1:
        return entries
    size = math.prod(shape[1:])
    return [_nested(shape[1:], entries[row * size : (row + 1) * size]) for row in range(shape[0])]
