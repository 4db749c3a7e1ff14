"""The course's methods as steps of arithmetic, each with the mistake that is commonly made in it.

They are in week1.toml to week12.toml. One formula gives both a step's printed arithmetic and its value,
so the two always agree, and a mistake is carried through the later steps as a student would carry it.
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from importlib.resources import files
from typing import TypeAlias

import msgspec

from problems.errors import Undefined
from problems.parsing.formula import calculate
from problems.parsing.values import Refused
from problems.topics import weeks_of

Formulas: TypeAlias = dict[str, str]  # each name, and the formula of its value
Values: TypeAlias = dict[str, Fraction]


class Step(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    rule: str  # the step in general
    right: Formulas
    mistake: str
    wrong: Formulas  # those of `right` that the mistake changes
    why: str


class Method(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    task: str  # with <name> for each number
    vary: dict[str, tuple[int, int]]  # the least and the greatest value of each whole number
    symbols: dict[str, str]  # the TeX of each name that a step finds
    steps: list[Step]
    let: Formulas = {}
    where: str = "True"

    @property
    def result(self) -> str:
        """Return the name of the value that the task asks for."""
        return list(self.steps[-1].right)[-1]

    @property
    def is_in_bits(self) -> bool:
        return any("log2" in formula for step in self.steps for formula in step.right.values())

    @property
    def mistakes(self) -> list[str]:
        return [step.mistake for step in self.steps]

    def formulas(self, mistake: str | None) -> list[Formulas]:
        """Return each step's formulas in a solution that makes this mistake, or none."""
        return [step.right | step.wrong if step.mistake == mistake else step.right for step in self.steps]

    def data(self, numbers: Mapping[str, int]) -> Values:
        """Return the numbers that the task prints."""
        values = _with(self.let, {name: Fraction(number) for name, number in numbers.items()})
        if not calculate(self.where, values):
            raise Undefined(f"the numbers must have {self.where}")
        return values

    def carried_out(self, data: Values, mistake: str | None) -> Values:
        """Return every value of a solution that makes this mistake, or none."""
        return _with({name: formula for step in self.formulas(mistake) for name, formula in step.items()}, data)


def _with(formulas: Formulas, known: Values) -> Values:
    values = dict(known)
    try:
        for name, formula in formulas.items():
            values[name] = calculate(formula, values)
    except Refused as reason:
        raise Undefined(f"with these numbers {reason}") from None
    return values


@cache
def _methods_of_week(week: int) -> dict[str, Method]:
    return msgspec.toml.decode((files(__package__) / f"week{week}.toml").read_bytes(), type=dict[str, Method])


@cache
def methods_of(weeks: int | str = "1-12") -> dict[str, Method]:
    return {name: method for week in weeks_of(weeks) for name, method in _methods_of_week(week).items()}
