"""An instructor's own answer type, in a form that the key and a notebook can hold.

A kind is a family of questions, and an instructor may write one in Python, with an answer type of its own. The key is
the staff's file of questions and answers. It is stored as JSON, which can name only the built-in types. So it holds an
`Own`, which says where to find the real one. base.py says what each method of an answer type is for.
"""

import sys
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from problems.answers.base import AnswerType
from problems.answers.reading import Reading

OWN_MODULE = "kmquiz_own_"  # the start of the name under which an instructor's module is loaded
# The stand-in never passes these on to the real type. So an instructor's own type is always typed into a plain box.
_ANSWERED_HERE = {"expected", "rounds", "without_answers", "picks", "entry_layout", "comparisons", "as_option"}
_INTERFACE = {name for name in vars(AnswerType) if not name.startswith("_")} - _ANSWERED_HERE


class Own(AnswerType, frozen=True):
    """A stand-in for an answer type that an instructor's own kind defines.

    It acts as the real type wherever the kind's code has been loaded from the staff's own files.

    A student's machine has no such code, so there an answer is only shown as it was typed.
    """

    module: str  # the rest of that module's name: a digest of its source
    name: str  # the real type's class
    fields: dict[str, Any]  # the real type's fields, as JSON
    form: str  # the real type's `expected`
    rounded: bool  # the real type's `rounds`

    @classmethod
    def of(cls, real: AnswerType) -> "Own":
        """Return the stand-in for an instance of an instructor's type."""
        fields = {name: value for name, value in msgspec.to_builtins(real).items() if name != "type"}
        return cls(
            type(real).__module__.removeprefix(OWN_MODULE), type(real).__name__, fields, real.expected, real.rounds
        )

    @property
    def real(self) -> AnswerType | None:
        """Return the real type, or None where its module has not been loaded."""
        found = getattr(sys.modules.get(OWN_MODULE + self.module), self.name, None)
        is_type = isinstance(found, type) and issubclass(found, AnswerType)
        return msgspec.convert(self.fields, found) if is_type else None

    def __getattribute__(self, name: str) -> Any:
        """Return the real type's method or property if that is loaded, and otherwise the stand-in's."""
        real = self.real if name in _INTERFACE else None
        return super().__getattribute__(name) if real is None else getattr(real, name)

    @property
    def expected(self) -> str:
        return self.form

    @property
    def rounds(self) -> bool:
        return self.rounded

    def read(self, text: str) -> Reading:
        if (typed := text.strip()) in ("", "...", "Ellipsis"):
            return Reading("blank")
        return Reading("read", typed, typed, "This question has its own way of reading answers, used in marking.")

    def without_answers(self) -> Self:
        return replace(self, fields={})

    def load(self, stored: Any) -> Any:
        return stored

    def tex(self, value: Any) -> str:
        plain = "".join(letter for letter in str(value) if letter not in '\\{}$&#%^_~"')
        return rf"\text{{{plain}}}"
