"""The workflow: issuing a quiz, reading what comes back, marking it and reporting.

This file is the public Python API: `from grader import generate, grade` gives the functions behind the commands of the
same names. Each is imported only when it is first used, from the module that `_HOMES` gives for it.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.exports import export
    from grader.issuing.preview import preview
    from grader.operations.backing_up import backup
    from grader.operations.generating import generate
    from grader.operations.grading import grade
    from grader.operations.history import history
    from grader.operations.making_up import makeup
    from grader.operations.undoing import undo
    from grader.student.checking import check
    from grader.student.live import new_question
    from grader.student.solving import solve
    from grader.terms import term
    from problems.errors import InputError
    from problems.questions.one_answer import mark_answer

__all__ = [
    "InputError",
    "backup",
    "check",
    "export",
    "generate",
    "grade",
    "history",
    "makeup",
    "mark_answer",
    "new_question",
    "preview",
    "solve",
    "term",
    "undo",
]

_HOMES = {
    "InputError": "problems.errors",
    "backup": "grader.operations.backing_up",
    "check": "grader.student.checking",
    "export": "grader.exports",
    "generate": "grader.operations.generating",
    "grade": "grader.operations.grading",
    "history": "grader.operations.history",
    "makeup": "grader.operations.making_up",
    "mark_answer": "problems.questions.one_answer",
    "new_question": "grader.student.live",
    "preview": "grader.issuing.preview",
    "solve": "grader.student.solving",
    "term": "grader.terms",
    "undo": "grader.operations.undoing",
}


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that the command starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
