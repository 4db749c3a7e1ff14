"""The workflow: issuing a quiz, reading what comes back, marking it and reporting."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.exports import export
    from grader.grading.history import history
    from grader.grading.run import grade
    from grader.issuing.making_up import makeup
    from grader.issuing.preview import preview
    from grader.issuing.run import generate
    from grader.student.checking import check
    from grader.student.live import new_question
    from grader.student.solving import solve
    from grader.terms import term
    from grader.undoing import undo
    from problems.errors import InputError
    from problems.questions.one_answer import mark_answer

__all__ = [
    "InputError",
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
    "check": "grader.student.checking",
    "export": "grader.exports",
    "generate": "grader.issuing.run",
    "grade": "grader.grading.run",
    "history": "grader.grading.history",
    "makeup": "grader.issuing.making_up",
    "mark_answer": "problems.questions.one_answer",
    "new_question": "grader.student.live",
    "preview": "grader.issuing.preview",
    "solve": "grader.student.solving",
    "term": "grader.terms",
    "undo": "grader.undoing",
}


def __getattr__(name: str) -> Any:
    """Each function loads only what it needs, so that the command starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
