"""Describe an error in a student's code: its place, and whether the student's machine would raise it too.

That matters for marks. An error of the code's own, such as a division by zero, makes the answer wrong. But code may
fail only because the sandbox lacks a package, or has another version of NumPy. Such a failure gets the cause "lacking",
and goes to a person. `failure_of` is the way in.
"""

import builtins
import errno
import traceback
from collections.abc import Mapping
from typing import Any

from grader.sandbox.inside.libraries import groups_for
from grader.sandbox.inside.replies import Cause, Failure

CELL = "<cell "  # the file's name under which cell 3 is compiled is "<cell 3>"
# The words of errors that come of the sandbox, and not of the code.
NOT_AT_HOME = (
    # a newer NumPy
    "module 'numpy", "in NumPy 2", "the NumPy 2", "no attribute 'ptp'", "Unable to avoid copy", "3-dimensional vectors",
    "only 0-dimensional arrays", "setting an array element with a sequence",
    # WebAssembly's 32-bit integers, or having no threads
    "C long", "int32", "start new thread",
    # an older Python, or quotes and spaces that were changed on the way
    "f-string", "invalid character", "invalid non-printable character",
)  # fmt: skip


class TooMuchOutput(BaseException):
    """The code has printed more than it may."""


def _may_be_another_version(error: BaseException, source: str) -> bool:
    """Return whether an error may come from another version of a library.

    pandas, SciPy and scikit-learn often drop a method, a keyword or a setting's value.
    """
    is_gone = isinstance(error, AttributeError) or type(error).__name__ == "InvalidParameterError"
    # "data" is the group of those three libraries, so this asks whether the code names any of them.
    return (is_gone or "unexpected keyword" in str(error)) and "data" in groups_for(source)


def _may_be_a_hidden_builtin(error: BaseException, names: Mapping[str, Any]) -> bool:
    """Return whether an error may come from a built-in name that the student's code has hidden.

    After `sum = 0` in some cell, whether `sum(x)` works depends on the order in which the cells were run.
    """
    hidden = (name for name, value in names.items() if callable(vars(builtins).get(name)) and not callable(value))
    return "object is not callable" in str(error) and any(not name.startswith("_") for name in hidden)


def _cause(error: BaseException, names: Mapping[str, Any], source: str) -> Cause:
    """Return the cause of an error: a limit that was passed, something that the sandbox lacks, or the code itself."""
    if isinstance(error, TooMuchOutput):
        return "output"
    if isinstance(error, MemoryError):
        return "memory"
    if isinstance(error, OSError) and error.errno == errno.EFBIG:  # a file has passed the limit on size
        return "files"
    if isinstance(error, ImportError | OSError | EOFError):  # a package, a file or a keyboard
        return "lacking"
    if any(words in str(error) for words in NOT_AT_HOME):
        return "lacking"
    return "lacking" if _may_be_another_version(error, source) or _may_be_a_hidden_builtin(error, names) else "error"


def _place(error: BaseException, names: Mapping[str, Any]) -> tuple[int, int]:
    """Return the cell and the line of the student's own code that were the last to run. Each is 0 if unknown."""
    frames = traceback.walk_tb(error.__traceback__)
    places = [(frame.f_code.co_filename, line) for frame, line in frames if frame.f_globals is names]
    if isinstance(error, SyntaxError) and (error.filename or "").startswith(CELL):
        places.append((error.filename or "", error.lineno or 0))
    file, line = places[-1] if places else ("", 0)
    return int(file[len(CELL) : -1]) if file.startswith(CELL) else 0, line


def failure_of(error: BaseException, names: Mapping[str, Any], source: str) -> Failure:
    """Return the failure for an error of the code in `source`, whose global names are `names`."""
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    classes = tuple(f"{ancestor.__module__}.{ancestor.__name__}" for ancestor in type(error).__mro__)
    cell, line = _place(error, names)
    return Failure(_cause(error, names, source), type(error).__name__, str(message)[:300], cell, line, classes)
