"""Pack values as JSON and unpack them, to carry them into and out of the sandbox in which students' code runs.

The arguments of a call go in, and what it returns comes out, so this same file runs on each side. JSON's own values
stand for themselves. Anything else is `{tag: contents}`: (1, 2) is {"tuple": [1, 2]}, and a 2 by 1 array of floats is
{"array": ["f", [2, 1], [0.5, 1.5]]}.

Nothing here builds an object that the sender names, so reading what a student's code sent runs none of it. The limits
below keep a small message from costing much time or memory. A value that cannot be packed is `Opaque`; its handle is a
number by which the other side can ask for it to be used where it is.
"""

import math
import numbers
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping, MappingView
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from inspect import Parameter, signature
from itertools import groupby
from operator import index
from types import FunctionType
from typing import Any, TypeAlias

MOST_ENTRIES = 200_000  # in one array or table
MOST_AXES, MOST_EMPTY_ROWS = 8, 100
MOST_BITS = 10_000  # reducing a fraction takes the square of its length
MOST_COMPARISONS = 100  # for each key of a set or a dict, on average
MOST_TEXT = 5000  # characters that `as_text` returns
NOISE = 1e-13  # a float that is smaller than this is taken for 0
_NESTING = frozenset([list, dict])
# The type that an array is given, by NumPy's letter for its kind of entry.
DTYPES = {"b": "bool", "i": "int64", "u": "int64", "f": "float64", "U": "str"}


@dataclass(frozen=True)
class PrintedExpression:
    """A SymPy expression, as it prints."""

    text: str


@dataclass(frozen=True)
class Opaque:
    """A value that is not plain data, and stays where it is. Its sender may have given it a handle to be used by."""

    type: str
    handle: int | None = None


# The sender's function that gives a value its handle, and the receiver's that turns a handle into something to use.
HandleOf: TypeAlias = Callable[[Any], int | None] | None
Revive: TypeAlias = Callable[[Opaque], Any] | None


def _packed_array(numpy: Any, array: Any, handle_of: HandleOf) -> Any:
    """Return a NumPy array as its kind of entry, its shape, and its entries in one flat list."""
    if array.size > MOST_ENTRIES:
        return {"opaque": f"array of {array.size} entries"}
    kind = array.dtype.kind
    if not array.ndim or kind not in DTYPES:
        plain = array.tolist()
        return packed(float(plain) if isinstance(plain, numpy.floating) else plain, handle_of)
    entries = numpy.asarray(array).ravel().tolist()
    # Whether the entries can go as they are. JSON has no nan or infinity, and a finite sum shows that there is none.
    is_json = kind in "biU" or (kind == "f" and array.itemsize <= 8 and math.isfinite(sum(entries)))
    return {"array": [kind, list(array.shape), entries if is_json else packed(entries)]}


def _packed_table(pandas: Any, table: Any, handle_of: HandleOf) -> Any:
    """Return a pandas table as the names of its rows, and each column's name and values."""
    if table.size > MOST_ENTRIES:
        return {"opaque": f"table of {table.size} entries"}
    if isinstance(table, pandas.Index):
        return packed(table.to_numpy(), handle_of)
    rows = packed(list(table.index), handle_of)
    if isinstance(table, pandas.Series):
        return {"series": [rows, packed([table.name, table.to_numpy()], handle_of)]}
    return {"frame": [rows, [packed([name, column.to_numpy()], handle_of) for name, column in table.items()]]}


def _packed_number(number: Any) -> Any:
    """Return a number as JSON's own if that keeps it exactly, and otherwise under a tag."""
    if isinstance(number, numbers.Integral):
        bits = int(number).bit_length()
        if bits < 64:
            return int(number)
        return {"integer": hex(int(number))} if bits < MOST_BITS else {"opaque": "huge int"}
    if isinstance(number, numbers.Rational):
        is_huge = max(abs(int(number.numerator)), int(number.denominator)).bit_length() >= MOST_BITS
        return {"opaque": "huge fraction"} if is_huge else {"fraction": packed([number.numerator, number.denominator])}
    if isinstance(number, complex):
        return {"complex": [packed(number.real), packed(number.imag)]}
    return float(number) if math.isfinite(number) else {"float": str(float(number))}


def packed(value: Any, handle_of: HandleOf = None) -> Any:
    """Return a value as JSON's own values. `handle_of` gives a handle to whatever is not plain data."""
    if value is None or isinstance(value, (bool, str)):
        return value
    # None of these is imported here, which would be slow. A value can be theirs only if they are already loaded.
    numpy, pandas, sympy = map(sys.modules.get, ("numpy", "pandas", "sympy"))
    if numpy and isinstance(value, (numpy.ndarray, numpy.generic)):
        return _packed_array(numpy, value, handle_of)
    if isinstance(value, (int, float, complex, Decimal, numbers.Real)):
        return _packed_number(value)
    if isinstance(value, (list, range, deque, Iterator, MappingView)):
        return [packed(item, handle_of) for item in value]  # type: ignore[union-attr]
    if isinstance(value, (tuple, set, frozenset)):
        return {"tuple" if isinstance(value, tuple) else "set": [packed(item, handle_of) for item in value]}
    if isinstance(value, Mapping):
        return {"dict": [[packed(key), packed(item, handle_of)] for key, item in value.items()]}
    if pandas and isinstance(value, pandas.DataFrame | pandas.Series | pandas.Index):
        return _packed_table(pandas, value, handle_of)
    if sympy and isinstance(value, sympy.MatrixBase):
        return packed(list(value) if 1 in value.shape else value.tolist())
    if sympy and isinstance(value, sympy.Basic):
        return _packed_number(value) if isinstance(value, sympy.Float) else {"symbolic": str(value)}
    return {"opaque": type(value).__name__, "handle": handle_of(value) if handle_of else None}


def _array(kind: str, shape: list[int], entries: list[Any]) -> Any:
    import numpy

    if kind == "U" and len(entries) * max((len(str(entry)) for entry in entries), default=0) > 50 * MOST_ENTRIES:
        raise ValueError("the texts are too long")  # NumPy pads each to the longest
    # The machine's own whole numbers: under WebAssembly they have 32 bits, and NumPy counts and indexes with no other.
    is_small = kind in "iu" and max(map(abs, entries), default=0) < 2**31
    return numpy.array(entries, dtype=int if is_small else DTYPES[kind]).reshape(shape)


def _nested(shape: list[int], entries: list[Any]) -> list[Any]:
    """Return a flat list of entries as nested lists of this shape."""
    if len(shape) <= 1:
        return entries
    size = math.prod(shape[1:])
    return [_nested(shape[1:], entries[row * size : (row + 1) * size]) for row in range(shape[0])]


def _unpacked_array(kind: str, shape: list[int], entries: list[Any], arrays: bool) -> Any:
    if len(shape) > MOST_AXES or min(shape) < 0 or math.prod(shape) != len(entries):
        raise ValueError("the shape does not fit the entries")
    if not entries and math.prod(shape[: shape.index(0)]) > MOST_EMPTY_ROWS:
        raise ValueError("a few bytes would stand for a great many empty lists")
    if not _NESTING.isdisjoint(map(type, entries)):
        entries = unpacked(entries, arrays=False)
    return _array(kind, shape, entries) if arrays else _nested(shape, entries)


def _is_in_order(names: list[Any]) -> bool:
    """Return whether the names of rows or columns rise, so that x2 comes before x10."""
    keys = [(len(str(name)), str(name)) for name in names]
    return keys == sorted(keys)


def _table(tag: str, rows: list[Any], columns: list[Any], arrays: bool) -> Any:
    """Return a Series or a DataFrame, or its entries as lists. Each column is its name and its values."""
    if not arrays:
        # The lists lose the names, so they mean the same only if the names are in order.
        if not (_is_in_order(rows) and _is_in_order([name for name, _ in columns])):
            return Opaque("table whose rows or columns are not in order")
        return columns[0][1] if tag == "series" else list(map(list, zip(*(values for _, values in columns))))
    import pandas

    series = [pandas.Series(values, index=rows, name=name) for name, values in columns]
    if tag == "series":
        return series[0]
    frame = pandas.DataFrame({position: column.array for position, column in enumerate(series)}, index=rows)
    return frame.set_axis([name for name, _ in columns], axis=1)


def _refuse_collisions(keys: list[Any]) -> None:
    """Raise ValueError if many keys share a hash, since a set or a dict compares each of those with all the others."""
    sharing = [len(list(same)) for _, same in groupby(sorted(map(hash, keys)))]
    if sum(count**2 for count in sharing) > MOST_COMPARISONS * len(keys):
        raise ValueError("too many keys have the same hash")


def _fraction(numerator: Any, denominator: Any) -> Fraction:
    # Fractions of fractions would multiply up to numbers of any length, so `index` lets only whole numbers through.
    return Fraction(index(unpacked(numerator, False)), index(unpacked(denominator, False)))


def unpacked(data: Any, arrays: bool = True, revive: Revive = None) -> Any:
    """Return the value that was packed. Without `arrays`, an array or a table comes as lists, and needs no NumPy.

    `revive` turns what has a handle into the object itself, or into a stand-in for it.
    """
    if isinstance(data, list):
        return [unpacked(item, arrays, revive) if isinstance(item, (list, dict)) else item for item in data]
    if not isinstance(data, dict):
        return data
    if "array" in data:  # by far the commonest
        kind, shape, entries = data["array"]
        return _unpacked_array(kind, shape, entries, arrays)
    match data:
        case {"series": [rows, column]}:
            return _table("series", unpacked(rows, arrays), unpacked([column], arrays, revive), arrays)
        case {"frame": [rows, columns]}:
            return _table("frame", unpacked(rows, arrays), unpacked(columns, arrays, revive), arrays)
        case {"integer": str(digits)} if len(digits) < MOST_BITS:
            return int(digits, 16)
        case {"fraction": [numerator, denominator]}:
            return _fraction(numerator, denominator)
        case {"float": str(text)}:
            return float(text)
        case {"complex": [real, imaginary]}:
            return complex(unpacked(real, False), unpacked(imaginary, False))
        case {"symbolic": str(text)}:
            return PrintedExpression(text)
        case {"opaque": str(name), "handle": int(handle)} if revive:
            return revive(Opaque(name, handle))
        case {"opaque": str(name)}:
            return Opaque(name)
        case {"dict": list(pairs)}:
            entries = unpacked(pairs, arrays, revive)
            _refuse_collisions([key for key, _ in entries])
            return dict(entries)
        case {"tuple": items}:
            return tuple(unpacked(items, arrays, revive))
        case {"set": list(items)}:
            members = unpacked(items, arrays, revive)
            _refuse_collisions(members)
            return set(members)
    raise ValueError("not plain data")


@lru_cache(16)
def _keywords_for(function: Any, givens: tuple[str, ...]) -> list[str] | None:
    """Return the keyword under which the function takes each given, or "" for one that it does not take.

    A parameter that has a given's name gets that given, and renamed ones get the rest in order.
    The result is None if the givens can go by position, as they are.
    """
    if isinstance(function, FunctionType) and function.__code__.co_varnames[: function.__code__.co_argcount] == givens:
        return None
    parameters = signature(function).parameters.values()
    kinds = {parameter.kind for parameter in parameters}
    if kinds & {Parameter.POSITIONAL_ONLY, Parameter.VAR_POSITIONAL}:
        return None
    names = [parameter.name for parameter in parameters if parameter.kind is not Parameter.VAR_KEYWORD]
    renamed = (name for name in names if name not in givens)
    takes_any = Parameter.VAR_KEYWORD in kinds
    return [given if given in names else next(renamed, given if takes_any else "") for given in givens]


def called(function: Any, givens: Mapping[str, Any]) -> Any:
    """Return what a question's function gives for these givens, whatever it has named its parameters."""
    keywords = _keywords_for(function, tuple(givens)) if callable(function) else None
    if keywords is None:
        return function(*givens.values())
    return function(**{keyword: value for keyword, value in zip(keywords, givens.values()) if keyword})


def as_text(data: Any) -> str:
    """Return a packed value as a student would type it, without the noise in a float's last digits."""
    return _written(unpacked(data, arrays=False))[:MOST_TEXT]


def _written(value: Any) -> str:
    """Return an unpacked value as text that the answer types can read."""
    match value:
        case float():
            return "0" if abs(value) < NOISE else f"{value:.12g}"
        case int():
            return "a huge number" if abs(value) > 10**100 else repr(value)
        case list() | tuple():
            return "[" + ", ".join(map(_written, value)) + "]"
        case set():
            return "[" + ", ".join(sorted(map(_written, value))) + "]"
        case complex() if abs(value.imag) < NOISE:  # as np.linalg.eig gives them
            return _written(value.real)
        case Fraction():
            return f"{_written(value.numerator)}/{_written(value.denominator)}"
        case dict():
            return "{" + ", ".join(f"{_written(key)}: {_written(item)}" for key, item in value.items()) + "}"
        case PrintedExpression(text):
            return text
        case Opaque(name):
            return f"<{name}>"
    return repr(value)
