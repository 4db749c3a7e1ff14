"""Prepare a model solution: the arguments to call it with, and its source as a student would read it.

Where a question asks for code, the student writes a function, and the model solution is the kind's own NumPy version of
that function. Its parameters are named after the givens, which are the question's exact data. hidden.py calls it on
those, and feedback shows its source.
"""

import ast
import inspect
from collections.abc import Callable
from textwrap import dedent
from types import CodeType
from typing import Any

import msgspec
import numpy as np


def _argument(value: Any) -> Any:
    """Return a given as NumPy holds it. Labels and counts are whole numbers, and all other numbers are floats."""
    if isinstance(value, msgspec.Struct):
        return {name: _argument(field) for name, field in msgspec.structs.asdict(value).items()}
    if not isinstance(value, tuple | list):
        return value if value is None or isinstance(value, int | str) else float(value)
    items = [_argument(item) for item in value]
    # Items of one shape make an array, with nan for any that is None. Any other list stays a list.
    shapes = {
        np.shape(item) if isinstance(item, np.ndarray | int | float) else None for item in items if item is not None
    }
    if len(shapes) != 1 or (shape := shapes.pop()) is None:
        return items
    return np.array([np.full(shape, np.nan) if item is None else item for item in items])


def arguments_of(model: Callable[..., Any], given: Any) -> dict[str, Any]:
    """Return the model's arguments, by name, for one question's data.

    The data's `may_be_classes` names fields that hold either classes or any numbers. Whole ones become integers.
    """
    arguments = {name: _argument(getattr(given, name)) for name in inspect.signature(model).parameters}
    for name in getattr(given, "may_be_classes", ()):
        if name in arguments and not (arguments[name] % 1).any():
            arguments[name] = arguments[name].astype(int)
    return arguments


def _names(code: CodeType) -> list[str]:
    """Return the global names and attributes that this code uses, and any code inside it."""
    return [
        *code.co_names,
        *(name for inner in code.co_consts if isinstance(inner, CodeType) for name in _names(inner)),
    ]


def _helpers(function: Callable[..., Any], found: dict[str, Callable[..., Any]]) -> None:
    """Add to `found` the functions of the same module that this one calls, directly or not."""
    for used in map(function.__globals__.get, _names(function.__code__)):
        if inspect.isfunction(used) and used.__module__ == function.__module__ and used.__name__ not in found:
            found[used.__name__] = used
            _helpers(used, found)


def _source(function: Callable[..., Any], with_docstring: bool) -> str:
    """Return a function's source, with or without its docstring."""
    text = dedent(inspect.getsource(function))
    lines, first = text.splitlines(), ast.parse(text).body[0].body[0]  # type: ignore[attr-defined]
    if function.__doc__ and not with_docstring:
        del lines[first.lineno - 1 : first.end_lineno]
    return "\n".join(lines)


def model_source(model: Callable[..., Any], name: str) -> str:
    """Return the model under the part's name, below the helpers that it uses."""
    helpers: dict[str, Callable[..., Any]] = {}
    _helpers(model, helpers)
    # A helper with a docstring of several lines is itself a model solution, and that is its task, which is left out.
    sources = [
        _source(helper, with_docstring="\n" not in (helper.__doc__ or "")) for helper in reversed(helpers.values())
    ]
    renamed = _source(model, with_docstring=False).replace(f"def {model.__name__}(", f"def {name}(", 1)
    return "\n\n\n".join(["import numpy as np", *sources, renamed])
