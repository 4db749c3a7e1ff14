"""The answer types, such as `Number`, `Vector` and `Line`.

An answer type knows how to read a student's text, compare it with the key, say what is wrong with it and write it out.
Question kinds choose among these types, and never read text themselves. base.py describes the interface.
"""

from typing import TypeAlias

from problems.answers.base import AnswerType, WrongShape
from problems.answers.choice import Choice
from problems.answers.classes import Classes
from problems.answers.direction import Direction
from problems.answers.exact import is_exact, to_sympy
from problems.answers.expression import Expression
from problems.answers.line import Line
from problems.answers.matrix import Matrices, Matrix
from problems.answers.number import Number, one_number
from problems.answers.own import Own
from problems.answers.region import Region
from problems.answers.sets import Labels, Set
from problems.answers.vector import Vector, entries
from problems.answers.word import Word
from problems.answers.written import Written

__all__ = [
    "AnswerType", "AnyType", "Classes", "Direction", "Expression", "Labels", "Line", "Matrices", "Matrix", "Number",
    "Region", "Set", "Vector", "Word", "WrongShape", "entries", "is_exact", "one_number", "to_sympy",
]  # fmt: skip

# The types that a stored question can name.
AnyType: TypeAlias = (
    Number | Vector | Matrix | Matrices | Direction | Labels | Classes | Set | Line | Region | Choice | Own
    | Written | Expression | Word
)  # fmt: skip
