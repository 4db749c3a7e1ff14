"""Runs inside the sandbox: it loads a student's cells and calls their functions. Nothing that it says is trusted."""

import ast
import builtins
import importlib
import importlib.machinery
import importlib.util
import json
import re
import sys
import traceback
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

wire = importlib.import_module("wire")  # copied beside this file
PACKAGES = Path("/packages")
USUAL = (
    "collections copy dataclasses decimal fractions functools heapq itertools math operator random statistics typing"
)
# Errors that come of a newer NumPy than the student's, of 32-bit integers, or of having no threads.
ELSEWHERE = (
    "module 'numpy", "in NumPy 2", "the NumPy 2", "no attribute 'ptp'", "Unable to avoid copy", "3-dimensional vectors",
    "only 0-dimensional arrays", "setting an array element with a sequence", "C long", "int32", "start new thread",
)  # fmt: skip
CELL = "<cell "
names: dict[str, Any] = {}


class Extensions:
    """Finds NumPy's compiled modules, which cannot be imported from inside its wheel."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> importlib.machinery.ModuleSpec | None:
        file = PACKAGES / f"{name}.so"
        return importlib.util.spec_from_file_location(name, file) if file.exists() else None


def _real_where_possible(linalg: Any) -> None:
    """From NumPy 2.5, eigenvalues are always complex. Code written for an earlier one cannot round them."""
    eig, eigvals = linalg.eig, linalg.eigvals

    def real_eig(a: Any) -> Any:
        found = eig(a)
        return found if found[0].imag.any() else type(found)(found[0].real, found[1].real)

    def real_eigvals(a: Any) -> Any:
        found = eigvals(a)
        return found if found.imag.any() else found.real

    linalg.eig, linalg.eigvals = real_eig, real_eigvals


def prepare(package: str) -> None:
    """All that is done here is in the saved memory, and costs a student nothing."""
    sys.meta_path.insert(0, Extensions)
    sys.path.extend(str(wheel) for wheel in sorted(PACKAGES.glob("*.whl")))
    for name in [*USUAL.split(), "numpy", "numpy.ma", "wide", package]:
        importlib.import_module(name)
    _real_where_possible(sys.modules["numpy.linalg"])
    warnings.simplefilter("ignore")
    vars(builtins)["display"] = print  # notebooks have it without an import


def _failure(error: BaseException) -> dict[str, Any]:
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 0))
    cell, line = next(((int(file[len(CELL) : -1]), at) for file, at in places[::-1] if file.startswith(CELL)), (0, 0))
    # A package, a file or a keyboard that the student had, or another NumPy.
    lacking = isinstance(error, ImportError | OSError | EOFError) or any(sign in str(error) for sign in ELSEWHERE)
    cause = "memory" if isinstance(error, MemoryError) else "lacking" if lacking else "error"
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    return {"cause": cause, "type": type(error).__name__, "message": message[:300], "cell": cell, "line": line}


def _is_used(imported: ast.alias, everything: str) -> bool:
    name = imported.asname or imported.name.partition(".")[0]
    return len(re.findall(rf"\b{name}\b", everything)) > 1  # as a whole word, and not only in the import


def _compiled(number: int, source: str, everything: str) -> Any:
    """`import numpy as np, pandas as pd` must not fail for a package that nothing uses."""
    tree = ast.parse(source, f"{CELL}{number}>")
    for node in tree.body:
        if isinstance(node, ast.Import) and node.names[1:]:
            node.names = [each for each in node.names if _is_used(each, everything)] or node.names
    with suppress(RecursionError):  # a sum of hundreds of terms is too deep to rewrite
        return compile(sys.modules["wide"].with_checks(tree), f"{CELL}{number}>", "exec")
    return compile(source, f"{CELL}{number}>", "exec")


def _load(cells: list[tuple[int, str]]) -> list[dict[str, Any]]:
    """A failure stops its own cell only, as in a notebook."""
    main = sys.modules["__main__"] = type(sys)("__main__")
    globals()["names"] = vars(main)
    failures, everything = [], "\n".join(source for _, source in cells)
    for number, source in cells:
        try:
            exec(_compiled(number, source, everything), names)
        except BaseException as error:
            failures.append(_failure(error))
    return failures


def _named(name: str) -> Any:
    for spelling in (name, *(each for each in names if each.lower() == name.lower())):  # Q1 will do for q1
        if spelling in names:
            return names[spelling]
    raise NameError(f"name '{name}' is not defined")


def _done(request: dict[str, Any]) -> dict[str, Any]:
    match request:
        case {"load": cells}:
            return {"skipped": _load(cells)}
        case {"call": name, "givens": givens}:
            return {"value": wire.packed(wire.called(_named(name), givens))}
        case {"call": name, "arguments": arguments, "keywords": keywords}:
            given = {keyword: wire.unpacked(value) for keyword, value in keywords.items()}
            return {"value": wire.packed(_named(name)(*wire.unpacked(arguments), **given))}
    value = _named(request["value"])
    return {"value": wire.packed(value)}


def answer(line: str) -> str:
    try:
        sys.modules["wide"].start()
        return json.dumps(_done(json.loads(line)))
    except BaseException as error:
        return json.dumps({"failure": _failure(error)})
